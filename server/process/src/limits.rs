//! What a run may use, what it did use, and how it ended.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

/// Each counts the program and all that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident bytes. A limit on address space would keep a sanitizer's build from starting.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { cpu: Duration::from_secs(30), wall: Duration::from_secs(120), memory: 4 << 30 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident bytes, when they were last seen.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with a code or of a signal.
    Exited(ExitStatus),
    CpuLimit(Duration),
    WallLimit(Duration),
    MemoryLimit(u64),
    Cancelled,
}

impl Limits {
    pub(super) fn exceeded_by(&self, usage: Usage) -> Option<Ending> {
        if usage.memory > self.memory {
            Some(Ending::MemoryLimit(self.memory))
        } else if usage.cpu >= self.cpu {
            Some(Ending::CpuLimit(self.cpu))
        } else {
            (usage.wall >= self.wall).then_some(Ending::WallLimit(self.wall))
        }
    }
}

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Ending::Exited(status) if status.success())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => write!(f, "it ended with {status}"),
            Ending::CpuLimit(time) => write!(f, "it was stopped after {time:?} of CPU time"),
            Ending::WallLimit(time) => write!(f, "it was stopped after {time:?}"),
            Ending::MemoryLimit(bytes) => write!(f, "it was stopped at {} MiB of memory", bytes >> 20),
            Ending::Cancelled => f.write_str("it was cancelled"),
        }
    }
}
