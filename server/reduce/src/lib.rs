//! Makes an input smaller for as long as a judge accepts it.
//!
//! No edit adds or removes a line break, so a line of the result is the line of that number in the user's input.

mod blocks;
mod cuts;
mod entities;
mod form;
mod lines;
mod module;
mod ops;
mod search;
#[cfg(test)]
mod tests;
mod trimmings;
mod values;

pub use form::{Form, Ir};
pub use module::Module;
pub use search::{Judge, compact, needed_lines, reduce};
