//! Types: that of each LLVM value, and where an LLVM instruction or an MLIR branch has a wrong one.
//!
//! An item is first checked alone, as it is read. What that check had to assume of the module's named types and globals
//! is kept as a few [`Assumption`]s. Only an item for which one fails is checked again, with its module's definitions.

mod assumptions;
mod branches;
mod casts;
mod checker;
mod constants;
mod entities;
mod indices;
mod instructions;
mod mismatch;
mod parts;

pub use assumptions::{Assumption, Interface};
pub use entities::{Typing, ValueTypes};
pub use mismatch::{Mismatch, Replacement, Witness};
pub use parts::{Declaration, Environment, Shapes};
