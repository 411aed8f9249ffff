//! Logs of a pass pipeline: which pass changed a function's cycles, and which brought in a hazard.
//!
//! Here one snapshot of a log is a *dump*, to keep it apart from a [`crate::Snapshot`] of a document. A [`History`]
//! takes dumps one by one and keeps only each function's latest state. An open document feeds it all its modules
//! at once; a [`Stream`] feeds it from a text that never is in memory as a whole.

mod cause;
mod change;
mod editor;
mod hazards;
mod history;
mod log;
mod printed;
mod splitter;
mod stream;
#[cfg(test)]
mod tests;

pub use cause::{Cause, Dump};
pub use change::Change;
pub(crate) use editor::lenses;
pub use editor::{Difference, Direction, difference, neighbouring_change};
pub use hazards::Hazard;
pub use history::{Function, FunctionId, History, Sighting};
pub(crate) use log::Log;
pub use splitter::{Piece, Splitter};
pub use stream::Stream;
