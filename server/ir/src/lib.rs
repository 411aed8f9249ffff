//! What the code of one item means: its control flow, nesting and values. Internal to Cyclens: no stable interface.
//!
//! This crate knows no document and no other item. Spans are relative to the item.

pub mod code;
pub mod debug_locations;
mod demangling;
pub mod excerpt;
pub mod flow;
pub mod function_cycles;
pub mod gpu;
pub mod locals;
mod loop_ops;
pub mod loops;
pub mod markdown;
pub mod nesting;
pub mod types;
pub mod values;
pub mod wording;

pub use demangling::demangled;
pub use loop_ops::{Carrying, LoopOps};
