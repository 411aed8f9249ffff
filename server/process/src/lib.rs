//! The one way to run a program: with no shell, under limits, and leaving no process behind.
//!
//! [`Program::output`] runs one to its end; [`Program::start`] gives its output line by line. Both block, and another
//! thread stops them through a [`Cancel`].

mod cancel;
mod family;
mod limits;
mod pipes;
mod process;
mod signals;
#[cfg(all(test, unix))]
mod tests;

pub use cancel::{Cancel, end_all};
pub use limits::{Ending, Limits, Usage};
pub use pipes::Stream;
pub use process::{Event, Output, Process, Program};
pub use signals::{Interruption, end_all_on_signal};
