//! Makes an input smaller for as long as an oracle accepts it. Internal to Cyclens: no stable interface.
//!
//! A *reduction* lists the *parts* of a text that it could take away. The search picks a chunk of them, `mending`
//! makes a valid *candidate* of what is left, and a *trial* asks the *oracle* about it. This crate does no I/O.

mod candidate;
mod chunks;
mod code;
mod entities;
mod form;
mod list;
mod mending;
mod module;
mod oracle;
mod parts;
mod reductions;
mod search;
mod size;
#[cfg(test)]
mod tests;
mod trials;
mod validity;

pub use candidate::Candidate;
pub use entities::without_body;
pub use form::{Form, Ir};
pub use list::{Minimised, minimise};
pub use module::Module;
pub use oracle::{Oracle, Stop, Trial};
pub use search::{Hints, Reduced, reduce};
