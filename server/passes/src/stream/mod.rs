//! Reading a log that never is in memory as a whole, and what only the command line asks of it.

mod cycle_names;
mod extraction;
mod folder;
mod pass_options;
mod reader;
mod recent;
mod search;
mod splitter;

pub use extraction::{Extraction, PassInput};
pub use folder::FolderOrder;
pub use reader::{Row, Stream};
pub use search::{Event, EventKind, Search};
pub use splitter::{Piece, Splitter};
