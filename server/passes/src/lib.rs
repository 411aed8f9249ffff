//! Logs of a pass pipeline: which pass changed a function's cycles, and which brought in a hazard. Internal to
//! Cyclens: no stable interface.
//!
//! What a log prints under one banner is a *dump*. A [`History`] takes dumps one by one and keeps only each function's
//! latest state. An open document feeds it all its modules at once; a [`Stream`] feeds it from a text that never is in
//! memory as a whole.

mod barriers;
mod blame;
mod change;
mod dump;
mod editor;
mod ending;
mod function;
mod hazards;
mod history;
mod log;
mod namesakes;
mod printed;
mod step;
mod stops;
mod stream;
#[cfg(test)]
mod tests;
mod trend;

pub use blame::Cause;
pub use change::Change;
pub use dump::Dump;
pub use editor::{Caption, Difference, Direction, captions, difference, neighbouring_change};
pub use ending::{Fate, LastPass};
pub use function::{Function, FunctionId};
pub use hazards::Hazard;
pub use history::History;
pub use log::Log;
pub use stops::{Stop, changed_function, dump_title, stops};
pub use stream::*;
pub use trend::{Trend, TrendKind};
