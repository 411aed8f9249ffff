//! Hazards in how values depend on each other.

pub mod dead_value_cycle;
pub mod nonuniform_index;
mod related;
pub mod resource_index_cycle;
pub mod rewrite_loop;
pub mod self_reference;
