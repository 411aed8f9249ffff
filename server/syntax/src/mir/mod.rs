//! Machine IR of any target, from LLVM 7 on: the documents of a `.mir` file, and the functions that a log prints.
//!
//! A machine function is an item whose tree is in [`crate::Language::Mir`]. The IR beside it, in the same file or
//! log, makes items in [`crate::Language::Llvm`].

mod barriers;
pub(crate) mod dump;
mod file;
mod function;
mod lines;
mod locations;
mod resolve;
mod returns;
#[cfg(test)]
mod tests;

pub(crate) use file::{begins_item, is_telling, read_item};
pub use locations::{location_comment, places_in_comment};
pub use returns::may_return;
