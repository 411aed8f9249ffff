//! Hazards in the edges between blocks.

pub mod canonicalize_loop;
pub mod dead_edge_into_cycle;
pub mod endless_cycle;
pub mod irreducible_cycle;
pub mod orphaned_loop;
pub mod unreachable_block;
