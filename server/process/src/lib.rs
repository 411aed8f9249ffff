//! The one way to run a program: with no shell, under limits, and leaving no process behind.
//!
//! [`Program::output`] runs one to its end; [`Program::start`] gives its output line by line. Both block, and another
//! thread stops them through a [`Cancel`]. In a [`Sandbox`], it cannot change the user's files.
//!
//! All code that is compiled for only some platforms is in this crate.

mod cancel;
pub mod command_line;
mod crash;
mod family;
mod limits;
mod own_cpu;
pub mod own_memory;
mod pipes;
mod process;
mod program;
mod sandbox;
mod signals;
mod stopwatch;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod watchdog;
mod wrapper;

pub use cancel::{Cancel, end_all};
pub use crash::Crash;
pub use limits::{Ending, Limits, Usage};
pub use own_cpu::own_cpu;
pub use pipes::Stream;
pub use process::{Event, Output, Process};
pub use program::Program;
pub use sandbox::Sandbox;
pub use signals::{Interruption, end_all_on_signal};
pub use stopwatch::Stopwatch;
pub use wrapper::write_wrapper;
