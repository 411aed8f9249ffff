//! The processes of a system with no `/proc`, such as macOS, through the sysinfo crate.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use libc::pid_t;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Reading;

/// Looking for new members reads every process on the machine, so a short run never does, and a long one ever less often.
const FIRST_SEARCH: Duration = Duration::from_millis(40);
const LONGEST_BETWEEN_SEARCHES: Duration = Duration::from_millis(250);

pub struct Processes {
    leader: pid_t,
    mark: String,
    system: System,
    started: Instant,
    next_search: Duration,
}

impl Processes {
    pub fn new(leader: pid_t, mark: String) -> Processes {
        Processes { leader, mark, system: System::new(), started: Instant::now(), next_search: FIRST_SEARCH }
    }

    pub fn add_relatives(&mut self, members: &mut Vec<pid_t>, is_thorough: bool) {
        let age = self.started.elapsed();
        if age < if is_thorough { FIRST_SEARCH } else { self.next_search } {
            return;
        }
        self.next_search = age + age.min(LONGEST_BETWEEN_SEARCHES);
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, parents_and_marks());
        loop {
            let is_new = |process: &&sysinfo::Process| {
                let pid = number(process.pid());
                !members.contains(&pid)
                    && (process.parent().is_some_and(|parent| members.contains(&number(parent)))
                        || process.environ().iter().any(|entry| *entry == *self.mark)
                        // SAFETY: a plain system call.
                        || unsafe { libc::getpgid(pid) } == self.leader)
            };
            let found: Vec<pid_t> =
                self.system.processes().values().filter(is_new).map(|it| number(it.pid())).collect();
            if found.is_empty() {
                return;
            }
            members.extend(found);
        }
    }

    pub fn marked_with(start: &str) -> Vec<pid_t> {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, parents_and_marks());
        let is_mark = |entry: &OsString| entry.as_encoded_bytes().starts_with(start.as_bytes());
        system.processes().values().filter(|it| it.environ().iter().any(is_mark)).map(|it| number(it.pid())).collect()
    }

    /// The time of a member that has gone shows only at the end, in the leader's.
    pub fn read(&mut self, pid: pid_t) -> Option<Reading> {
        let (pid, kind) = (Pid::from_u32(pid as u32), ProcessRefreshKind::nothing().with_cpu().with_memory());
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, kind.without_tasks());
        let process = self.system.process(pid)?;
        Some(Reading {
            cpu: Duration::from_millis(process.accumulated_cpu_time()),
            children_cpu: Duration::ZERO,
            memory: process.memory().max(footprint(number(pid))),
            is_zombie: process.status() == ProcessStatus::Zombie,
        })
    }

    /// A signal cannot be aimed at another process's thread here.
    pub fn working_thread(&self, pid: pid_t) -> pid_t {
        pid
    }
}

/// macOS compresses a growing program's pages, which are then no longer resident. Its footprint still has them.
fn footprint(_pid: pid_t) -> u64 {
    #[cfg(target_os = "macos")]
    // SAFETY: the call fills in plain data of the version that it is told.
    unsafe {
        let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
        libc::proc_pid_rusage(_pid, libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
        usage.ri_phys_footprint
    }
    #[cfg(not(target_os = "macos"))]
    0
}

fn parents_and_marks() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::OnlyIfNotSet)
}

fn number(pid: Pid) -> pid_t {
    pid.as_u32() as pid_t
}
