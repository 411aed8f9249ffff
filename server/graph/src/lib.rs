//! Dense directed graphs: search, dominators, cycles and components.
//!
//! This crate knows nothing of IR. Nothing in it recurses, and everything is near-linear in nodes plus edges.

mod components;
mod cycles;
mod dominators;
mod graph;
mod minima;
mod path;
mod search;

pub use components::Components;
pub use cycles::{CycleForest, CycleId, Entries};
pub use dominators::Dominators;
pub use graph::Graph;
pub use path::shortest_path;
pub use search::Search;

/// A node, numbered from 0.
pub type Node = u32;

/// Stands for "none" in the dense tables.
const NONE: u32 = u32::MAX;
