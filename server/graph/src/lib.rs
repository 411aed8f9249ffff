//! Dense directed graphs: search, dominators, cycles, components, and the effects of divergent branches.
//!
//! This crate knows nothing of IR. Nothing in it recurses, and everything is near-linear in nodes plus edges.

mod components;
mod control;
mod cycles;
mod dominators;
mod graph;
mod joins;
mod minima;
mod path;
mod search;

pub use components::Components;
pub use control::deciding_branches;
pub use cycles::crossings::Crossings;
pub use cycles::forest::{CycleForest, CycleId, Entries};
pub use cycles::levels::Levels;
pub use dominators::Dominators;
pub use graph::{Graph, Node};
pub use joins::{Effect, Joins};
pub use path::shortest_path;
pub use search::{Search, reverse_postorder};
