//! Makes an input smaller for as long as an oracle accepts it.
//!
//! No edit adds or removes a line break, so a line of the result is the line of that number in the user's input.

mod blocks;
mod candidate;
mod chunks;
mod cuts;
mod entities;
mod form;
mod lines;
mod list;
mod module;
mod ops;
mod oracle;
mod search;
#[cfg(test)]
mod tests;
mod trials;
mod trimmings;
mod values;

pub use candidate::Candidate;
pub use form::{Form, Ir};
pub use list::{Minimised, minimise};
pub use module::Module;
pub use oracle::{Oracle, Stop, Trial};
pub use search::{Hints, Reduced, compact, needed_lines, reduce};
