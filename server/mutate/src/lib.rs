//! Small changes to MLIR, in any dialect and with no knowledge of its ops. Internal to Cyclens: no stable interface.
//!
//! It reads and writes the generic form, in which every op has the same shape and every operand a type. A mutant keeps
//! its names defined and its types in agreement; whether its ops allow the change is for the tool's verifier to say.
//! This crate does no I/O.

mod excerpt;
mod mutant;
mod mutations;
mod op;
mod reader;
mod seeds;
#[cfg(test)]
mod tests;

pub use excerpt::{FUNCTION, SCAFFOLDING};
pub use mutant::{Mutant, Mutants};
pub use seeds::Seeds;
