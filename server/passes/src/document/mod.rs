//! A log that is open as a document, and what an editor offers on it.

mod changes;
mod difference;
mod log;

pub use changes::{Direction, PassChange, changed_function, changes, dump_title, neighbouring_change};
pub use difference::{Difference, difference};
pub use log::Log;
