//! What a run may use, what it did use, and how it ended.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::crash::Crash;

/// Each counts the program and all that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident bytes. A limit on address space would keep a sanitizer's build from starting.
    /// It is also the most that a run may write to the files of its sandbox.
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
    /// Without the time for which Cyclens was stopped.
    pub wall: Duration,
    /// Resident bytes: at present while it runs, and the peak once it has ended.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with a code or of a signal.
    Exited(ExitStatus),
    CpuLimit(Duration),
    WallLimit(Duration),
    MemoryLimit(u64),
    DiskLimit(u64),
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

    pub fn crash(self) -> Option<Crash> {
        if let Ending::Exited(status) = self { Crash::of(status) } else { None }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => match self.crash() {
                Some(crash @ Crash::Exception(_)) => write!(f, "it ended with {crash}"),
                _ => write!(f, "it ended with {status}"),
            },
            Ending::CpuLimit(time) => write!(f, "it was stopped after {time:?} of CPU time"),
            Ending::WallLimit(time) => write!(f, "it was stopped after {time:?}"),
            Ending::MemoryLimit(bytes) => write!(f, "it was stopped at {} MiB of memory", bytes >> 20),
            Ending::DiskLimit(bytes) => write!(f, "it was stopped after writing {} MiB to files", bytes >> 20),
            Ending::Cancelled => f.write_str("it was cancelled"),
        }
    }
}
