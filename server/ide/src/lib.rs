//! What an editor shows and does. Internal to Cyclens: no stable interface.
//!
//! Every feature is a function of a snapshot, with positions as byte offsets into the whole text. This crate knows no
//! LSP, no JSON and no I/O.

pub mod colours;
pub mod completion;
pub mod diagnostics;
pub mod hover;
mod instructions;
pub mod invariants;
pub mod lenses;
pub mod loop_hints;
pub mod loop_lenses;
pub mod navigation;
pub mod picture;
pub mod remarks;
pub mod rename;
mod run_lines;
pub mod source;
pub mod tablegen;
#[cfg(test)]
mod testing;
