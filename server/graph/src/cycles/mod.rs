//! The cycle forest, as LLVM's `CycleInfo` defines it.
//!
//! - The outermost *cycles* are the maximal strongly connected regions, with at least one edge, of the reachable nodes.
//! - An *entry* is a node of the cycle with a reachable predecessor outside it.
//! - The *header* is the entry that the search reached first.
//! - A cycle's *children* are the cycles that remain once its header is removed.

pub(crate) mod crossings;
pub(crate) mod forest;
pub(crate) mod levels;
mod nesting;
