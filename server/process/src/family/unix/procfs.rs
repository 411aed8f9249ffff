//! Linux's processes, read from `/proc` one at a time, so that a run costs the same on a busy machine.

use std::fs;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::Reading;

/// How often a run looks for orphans, which only their mark gives away.
const BETWEEN_SEARCHES: Duration = Duration::from_millis(250);

pub struct Processes {
    leader: pid_t,
    mark: String,
    started: Instant,
    searched: Instant,
}

impl Processes {
    pub fn new(leader: pid_t, mark: String) -> Processes {
        Processes { leader, mark, started: Instant::now(), searched: Instant::now() }
    }

    pub fn add_relatives(&mut self, members: &mut Vec<pid_t>, is_thorough: bool) {
        if is_thorough || self.searched.elapsed() > BETWEEN_SEARCHES {
            // Numbers rise until they wrap round. Past that, the last one given out is below the leader's.
            let has_wrapped = self.started.elapsed() > BETWEEN_SEARCHES && last_pid().is_none_or(|it| it < self.leader);
            let newer = numbers_in("/proc").filter(|pid| (has_wrapped || *pid > self.leader) && !members.contains(pid));
            let marked: Vec<pid_t> = newer.filter(|&pid| self.is_marked(pid)).collect();
            members.extend(marked);
            self.searched = Instant::now();
        }
        let mut next = 0;
        while let Some(&parent) = members.get(next) {
            for thread in numbers_in(&format!("/proc/{parent}/task")) {
                let children = fs::read_to_string(format!("/proc/{parent}/task/{thread}/children")).unwrap_or_default();
                for child in children.split_whitespace().filter_map(|child| child.parse().ok()) {
                    if !members.contains(&child) {
                        members.push(child);
                    }
                }
            }
            next += 1;
        }
    }

    fn is_marked(&self, pid: pid_t) -> bool {
        // SAFETY: a plain system call.
        (unsafe { libc::getpgid(pid) }) == self.leader || has_variable(pid, |entry| entry == self.mark.as_bytes())
    }

    pub fn marked_with(start: &str) -> Vec<pid_t> {
        numbers_in("/proc").filter(|&pid| has_variable(pid, |entry| entry.starts_with(start.as_bytes()))).collect()
    }

    pub fn read(&mut self, pid: pid_t) -> Option<Reading> {
        let stat = Stat::of(&format!("/proc/{pid}/stat"))?;
        // SAFETY: a plain query.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        let cpu = cpu_clock(pid).unwrap_or(stat.cpu);
        Some(Reading { cpu, children_cpu: stat.children_cpu, memory: stat.pages * page, is_zombie: stat.state == 'Z' })
    }

    /// The main thread if it runs, or else the busiest that does. A signal sent to its number goes to it.
    pub fn working_thread(&self, pid: pid_t) -> pid_t {
        let stat = |thread| Some((thread, Stat::of(&format!("/proc/{pid}/task/{thread}/stat"))?));
        let running = numbers_in(&format!("/proc/{pid}/task")).filter_map(stat).filter(|(_, it)| it.state == 'R');
        running.max_by_key(|(thread, it)| (*thread == pid, it.cpu)).map_or(pid, |(thread, _)| thread)
    }
}

struct Stat {
    state: char,
    cpu: Duration,
    children_cpu: Duration,
    pages: u64,
}

impl Stat {
    fn of(path: &str) -> Option<Stat> {
        let bytes = fs::read(path).ok()?;
        // The name, in parentheses, may hold anything. The fields are numbered as in proc(5).
        let after_name = str::from_utf8(bytes.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        // SAFETY: a plain query.
        let ticks_a_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as u64;
        let time = |user| Some(Duration::from_millis((field(user)? + field(user + 1)?) * 1000 / ticks_a_second));
        Some(Stat {
            state: fields.first()?.chars().next()?,
            cpu: time(14)?,
            children_cpu: time(16)?,
            pages: field(24)?,
        })
    }
}

/// Finer than the hundredths of a second in `stat`.
fn cpu_clock(pid: pid_t) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: plain system calls on values of our own.
    let is_read =
        unsafe { libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0 };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn has_variable(pid: pid_t, matches: impl Fn(&[u8]) -> bool) -> bool {
    fs::read(format!("/proc/{pid}/environ")).is_ok_and(|all| all.split(|&byte| byte == 0).any(matches))
}

fn last_pid() -> Option<pid_t> {
    fs::read_to_string("/proc/loadavg").ok()?.split_whitespace().last()?.parse().ok()
}

fn numbers_in(folder: &str) -> impl Iterator<Item = pid_t> + use<> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}
