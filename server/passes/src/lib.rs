//! Logs of a pass pipeline: which pass changed a function's cycles, and which brought in a hazard. Internal to
//! Cyclens: no stable interface.
//!
//! What a log prints under one banner is a *dump*. A [`History`]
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
mod stops;
mod stream;
#[cfg(test)]
mod tests;

pub use cause::{Cause, Dump};
pub use change::Change;
pub use editor::{Caption, Difference, Direction, captions, difference, neighbouring_change};
pub use hazards::Hazard;
pub use history::{Function, FunctionId, History, Sighting};
pub use log::Log;
pub use splitter::{Piece, Splitter};
pub use stops::{Stop, changed_function, dump_title, stops};
pub use stream::Stream;
