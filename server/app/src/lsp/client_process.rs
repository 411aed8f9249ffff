//! The editor's process, which the server must not outlive even if something else holds its pipes open.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// It is not our child, so no portable call can wait on it.
pub fn wait_for_exit(id: u32) {
    let (id, mut system) = (Pid::from_u32(id), System::new());
    loop {
        let status_only = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, status_only);
        if system.process(id).is_none_or(|process| process.status() == ProcessStatus::Zombie) {
            return;
        }
        std::thread::sleep(Duration::from_millis(500));
    }
}
