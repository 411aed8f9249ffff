//! LLVM's own grammar for types, constants and instructions. It heeds no layout, and stops at the first fault.
//!
//! The parser tries it on each instruction, and reads by shape only what it refuses. The views run it on demand.

mod constants;
mod cursor;
mod instructions;
mod modifiers;
mod types;

pub(super) use cursor::{GrammarCursor, GrammarFault, Missing, Read};
pub(super) use instructions::Head;
