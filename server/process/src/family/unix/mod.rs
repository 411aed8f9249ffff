//! A process group, and the descendants that left it, as those of `timeout` do.

#[cfg(target_os = "linux")]
mod procfs;
mod stop;
#[cfg(not(target_os = "linux"))]
mod system;

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use libc::{c_int, pid_t};
#[cfg(target_os = "linux")]
use procfs::Processes;
#[cfg(not(target_os = "linux"))]
use system::Processes;

use crate::limits::{Ending, Limits};
use crate::stopwatch::without_pause;
use crate::watchdog::{MARK, watchdog};

/// What a living process has used.
struct Reading {
    cpu: Duration,
    /// That of the children that it has waited for.
    children_cpu: Duration,
    memory: u64,
    is_zombie: bool,
}

pub struct Family {
    pub leader: Child,
    processes: Processes,
    /// The leader and then the others, parents first.
    members: Vec<pid_t>,
    has_ended: bool,
}

impl Family {
    pub fn start(command: &mut Command, limits: Limits) -> io::Result<Family> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let mark = format!("{}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
        confine(command.env(MARK, &mark), limits);
        stop::pass_on();
        drop(watchdog());
        without_pause(|| {
            // macOS has no `pipe2`, so a child that another thread starts now could inherit our pipes and hold them open.
            static STARTING: Mutex<()> = Mutex::new(());
            let _alone = cfg!(target_vendor = "apple").then(|| STARTING.lock());
            let leader = command.spawn()?;
            let pid = leader.id() as pid_t;
            watchdog().edit_targets(|targets| _ = targets.insert(-pid));
            let processes = Processes::new(pid, format!("{MARK}={mark}"));
            Ok(Family { leader, processes, members: vec![pid], has_ended: false })
        })
    }

    fn pid(&self) -> pid_t {
        self.leader.id() as pid_t
    }

    /// A function that returns when the leader has exited.
    pub fn exit_waiter(&self) -> io::Result<impl FnOnce() + Send + 'static> {
        let pid = self.pid();
        Ok(move || _ = await_exit(pid, 0))
    }

    pub fn has_exited(&self) -> bool {
        await_exit(self.pid(), libc::WNOHANG)
    }

    /// The CPU time so far, and the resident bytes.
    pub fn measure(&mut self) -> (Duration, u64) {
        let readings = self.read(false);
        let cpu = readings.iter().map(|(_, it)| it.cpu + it.children_cpu).sum();
        (cpu, readings.iter().map(|(_, it)| it.memory).sum())
    }

    /// Brings the members up to date. Parents are read first, so a child that is reaped meanwhile is not counted twice.
    fn read(&mut self, is_thorough: bool) -> Vec<(pid_t, Reading)> {
        let mut members = self.members.clone();
        self.processes.add_relatives(&mut members, is_thorough);
        let readings: Vec<_> = members.iter().filter_map(|&pid| Some((pid, self.processes.read(pid)?))).collect();
        let others = readings.iter().map(|(pid, _)| *pid).filter(|&pid| pid != self.pid());
        self.set_members([self.pid()].into_iter().chain(others).collect());
        readings
    }

    fn set_members(&mut self, members: Vec<pid_t>) {
        if members != self.members {
            watchdog().edit_targets(|targets| {
                self.members.iter().for_each(|pid| _ = targets.remove(pid));
                targets.extend(&members[1..]);
            });
            self.members = members;
        }
    }

    /// Sends SIGABRT to the thread that does the work, not to a wrapper or a thread that waits for it.
    pub fn abort_busiest(&mut self) -> bool {
        let busiest = self.read(true).into_iter().filter(|(_, it)| !it.is_zombie).max_by_key(|(_, it)| it.cpu);
        busiest.is_some_and(|(pid, _)| signal(self.processes.working_thread(pid), libc::SIGABRT))
    }

    /// Ends whatever still runs. Gives the leader's ending, the CPU time and the peak of memory.
    pub fn end(&mut self) -> io::Result<(Ending, Duration, u64)> {
        let (pid, start) = (self.pid(), Instant::now());
        self.has_ended = true;
        let mut readings = self.read(true);
        let measured: Duration = readings.iter().map(|(_, it)| it.cpu + it.children_cpu).sum();
        signal(-pid, libc::SIGKILL);
        signal(pid, libc::SIGKILL);
        // The others are not our children, so we can only watch them go, and whatever they start on the way.
        loop {
            readings.retain(|(other, it)| *other != pid && !it.is_zombie && signal(*other, libc::SIGKILL));
            if readings.is_empty() || start.elapsed() > Duration::from_secs(2) {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
            readings = self.read(true);
        }
        // Until the leader is reaped, its number cannot go to another process.
        self.set_members(vec![pid]);
        watchdog().edit_targets(|targets| _ = targets.remove(&-pid));
        let (status, usage) = reap(pid)?;
        let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        // macOS counts bytes, and the others kibibytes.
        let peak = usage.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        Ok((Ending::Exited(status), measured.max(time(usage.ru_utime) + time(usage.ru_stime)), peak))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.has_ended {
            _ = self.end();
        }
    }
}

fn signal(target: pid_t, signal: c_int) -> bool {
    // SAFETY: a plain system call.
    unsafe { libc::kill(target, signal) == 0 }
}

fn uninterrupted(mut call: impl FnMut() -> c_int) -> io::Result<()> {
    while call() < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

/// Whether a child has exited. It is left to be reaped.
fn await_exit(pid: pid_t, flags: c_int) -> bool {
    // SAFETY: `siginfo_t` is plain data, which the call fills in.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let flags = flags | libc::WEXITED | libc::WNOWAIT;
        while uninterrupted(|| libc::waitid(libc::P_PID, pid as libc::id_t, &mut info, flags)).is_ok() {
            // macOS also reports a stop, though it was not asked to.
            let is_stop = info.si_code == libc::CLD_STOPPED;
            if !is_stop || flags & libc::WNOHANG != 0 {
                return info.si_pid() == pid && !is_stop;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        true
    }
}

fn reap(pid: pid_t) -> io::Result<(ExitStatus, libc::rusage)> {
    // SAFETY: `rusage` is plain data, which the call fills in.
    unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed());
        uninterrupted(|| libc::wait4(pid, &mut status, 0, &mut usage))?;
        Ok((ExitStatus::from_raw(status), usage))
    }
}

/// Gives the program a process group, no core file, and an end even while nothing watches it.
fn confine(command: &mut Command, limits: Limits) {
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
