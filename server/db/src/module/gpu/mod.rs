//! Gives the analyses of a function for a GPU what they need from its module, and keeps their results.
//!
//! A result is kept with its item, under all that it was told of the module. So an edit elsewhere costs a function
//! nothing unless it changes that.

pub mod barriers;
pub mod divergence;
mod facts;
pub mod tokens;

pub use facts::{items, target};
