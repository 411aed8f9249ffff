//! MLIR in any dialect, in custom and generic syntax.
//!
//! Custom syntax is open-ended, so ops are read by their shape alone: results, a name, then tokens up to whatever
//! begins the next op. Only what no dialect could accept is an error.

mod containers;
mod contents;
mod lines;
mod ops;
mod parser;
mod plain;
mod reader;
mod regions;
mod resolve;
mod shapes;
mod views;

pub(crate) use lines::begins_item;
pub use lines::is_function_op;
pub(crate) use reader::read_item;
pub use views::*;
