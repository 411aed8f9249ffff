//! Telling a crash from an exit with an error.

use std::fmt;
use std::process::ExitStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Crash {
    Signal(i32),
    /// On Windows, a program that crashes exits with the code of its exception.
    Exception(u32),
}

impl Crash {
    #[cfg(unix)]
    pub(crate) fn of(status: ExitStatus) -> Option<Crash> {
        use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGSYS, SIGTRAP};

        // A script reports the signal that ended its tool as 128 and the number.
        let is_fault =
            |signal: &i32| [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGSYS, SIGTRAP].contains(signal);
        let passed_on = status.code().map(|code| code - 128).filter(is_fault);
        std::os::unix::process::ExitStatusExt::signal(&status).or(passed_on).map(Crash::Signal)
    }

    #[cfg(windows)]
    pub(crate) fn of(status: ExitStatus) -> Option<Crash> {
        // LLVM's own test: a warning or an error of the system's facility. `exit(-1)` is neither.
        status.code().map(|code| code as u32).filter(|code| code & 0xBFFF_0000 == 0x8000_0000).map(Crash::Exception)
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Crash::Signal(number) => match signal_hook::low_level::signal_name(number) {
                Some(name) => f.write_str(name),
                None => write!(f, "signal {number}"),
            },
            Crash::Exception(code) => {
                write!(f, "exception 0x{code:08X}")?;
                f.write_str(match code {
                    0x8000_0003 => " (breakpoint)",
                    0xC000_0005 => " (access violation)",
                    0xC000_001D => " (illegal instruction)",
                    0xC000_0094 => " (division by zero)",
                    0xC000_00FD => " (stack overflow)",
                    0xC000_0135 => " (a DLL was not found)",
                    0xC000_0374 => " (heap corruption)",
                    0xC000_0409 => " (abort)",
                    _ => "",
                })
            }
        }
    }
}
