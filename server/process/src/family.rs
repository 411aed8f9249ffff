//! A program with all that it started: what they use together, and ending them together.

use std::collections::HashMap;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

use crate::limits::{Limits, Usage};

/// Looking for new members reads every process on the machine, so it gets rarer, up to this.
const LONGEST_BETWEEN_SEARCHES: Duration = Duration::from_millis(250);

pub(super) struct Family {
    pub leader: Child,
    system: System,
    /// The living members, each with its milliseconds of CPU time.
    members: HashMap<Pid, u64>,
    /// The milliseconds of those that have gone.
    spent: u64,
    started: Instant,
    next_search: Duration,
    ended: bool,
}

impl Family {
    pub fn start(command: &mut Command, limits: Limits) -> io::Result<Family> {
        confine(command, limits);
        let leader = command.spawn()?;
        let members = HashMap::from([(Pid::from_u32(leader.id()), 0)]);
        let (started, next_search) = (Instant::now(), Duration::from_millis(40));
        Ok(Family { leader, system: System::new(), members, spent: 0, started, next_search, ended: false })
    }

    pub fn measure(&mut self) -> Usage {
        let wall = self.started.elapsed();
        if wall >= self.next_search {
            self.search();
            self.next_search = wall + wall.min(LONGEST_BETWEEN_SEARCHES);
        }
        let pids: Vec<Pid> = self.members.keys().copied().collect();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, figures().without_tasks());
        let mut memory = 0;
        self.members.retain(|pid, cpu| {
            let Some(process) = self.system.process(*pid) else {
                self.spent += *cpu;
                return false;
            };
            *cpu = process.accumulated_cpu_time().max(*cpu);
            memory += process.memory();
            true
        });
        Usage { cpu: Duration::from_millis(self.spent + self.members.values().sum::<u64>()), wall, memory }
    }

    /// Adds the members' descendants. One that left the process group, as `timeout` does, is found only this way.
    fn search(&mut self) {
        let parents_only = ProcessRefreshKind::nothing().without_tasks();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, parents_only);
        loop {
            let is_new_child = |(pid, process): &(&Pid, &sysinfo::Process)| {
                !self.members.contains_key(pid) && process.parent().is_some_and(|it| self.members.contains_key(&it))
            };
            let found: Vec<Pid> = self.system.processes().iter().filter(is_new_child).map(|(pid, _)| *pid).collect();
            if found.is_empty() {
                return;
            }
            self.members.extend(found.into_iter().map(|pid| (pid, 0)));
        }
    }

    /// Sends SIGABRT to the thread that does the work, not to a wrapper or a thread that waits for it.
    pub fn abort_busiest(&mut self) -> bool {
        self.search();
        self.measure();
        let Some((&busiest, _)) = self.members.iter().max_by_key(|(_, cpu)| **cpu) else { return false };
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[busiest]), false, figures().with_tasks());
        let Some(process) = system.process(busiest) else { return false };
        let threads = process.tasks().into_iter().flatten().filter_map(|thread| system.process(*thread));
        let running = threads.filter(|thread| thread.status() == ProcessStatus::Run);
        let worker = running.max_by_key(|thread| thread.accumulated_cpu_time());
        let worker = worker.filter(|_| process.status() != ProcessStatus::Run).unwrap_or(process);
        worker.kill_with(Signal::Abort) == Some(true)
    }

    /// The leader's status, once it has ended. Whatever it left running is ended then.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.leader.try_wait()?;
        if status.is_some() {
            self.members.remove(&Pid::from_u32(self.leader.id()));
            self.end();
        }
        Ok(status)
    }

    pub fn end(&mut self) {
        if std::mem::replace(&mut self.ended, true) {
            return;
        }
        if !self.members.is_empty() {
            self.search();
        }
        #[cfg(unix)]
        // SAFETY: a plain system call. The group is the leader's own.
        unsafe {
            libc::killpg(self.leader.id() as libc::pid_t, libc::SIGKILL);
        }
        for process in self.members.keys().filter_map(|pid| self.system.process(*pid)) {
            process.kill();
        }
        _ = self.leader.kill();
        _ = self.leader.wait();
        self.await_the_others();
    }

    /// They are not our children, so we can only watch them go.
    fn await_the_others(&mut self) {
        let pids: Vec<Pid> = self.members.keys().copied().collect();
        for _ in 0..500 {
            self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, figures().without_tasks());
            if pids.iter().filter_map(|pid| self.system.process(*pid)).all(|it| it.status() == ProcessStatus::Zombie) {
                return;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

fn figures() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().with_cpu().with_memory()
}

/// Gives the program a process group, no core file, and an end even if Cyclens itself is killed outright.
#[cfg(unix)]
fn confine(command: &mut Command, limits: Limits) {
    use std::os::unix::process::CommandExt;

    let last_resort = limits.cpu.as_secs().saturating_mul(2).saturating_add(10) as libc::rlim_t;
    let in_child = move || {
        // SAFETY: plain system calls on values of our own. One that fails leaves a limit that is lower already.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::setrlimit(libc::RLIMIT_CPU, &libc::rlimit { rlim_cur: last_resort, rlim_max: last_resort });
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        }
        Ok(())
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { command.process_group(0).pre_exec(in_child) };
}

#[cfg(not(unix))]
fn confine(_: &mut Command, _: Limits) {}
