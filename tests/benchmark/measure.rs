//! Times and memory, and how they are printed.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mib: f64,
}

/// Runs a command to its end, with its output thrown away.
pub fn process(command: &mut Command) -> Cost {
    let started = Instant::now();
    let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert!(matches!(usage.status.code(), Some(0 | 1)), "{command:?}: {}", usage.status);
    Cost { seconds: started.elapsed().as_secs_f64(), peak_mib: usage.rusage.maxrss as f64 / (1 << 20) as f64 }
}

pub fn median(costs: &[Cost]) -> Cost {
    let median = |part: fn(&Cost) -> f64| percentile(&costs.iter().map(part).collect::<Vec<_>>(), 50);
    Cost { seconds: median(|cost| cost.seconds), peak_mib: median(|cost| cost.peak_mib) }
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) * percent / 100]
}

/// `field` is `VmHWM` for the peak of a running process, or `VmRSS` for now.
pub fn resident_mib(pid: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

pub fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        0.01.. => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

pub fn header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
