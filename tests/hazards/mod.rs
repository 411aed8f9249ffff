//! The rules that predict a hang or a crash, against the tools themselves, on generated inputs.
//!
//! `CYCLENS_HAZARD_INPUTS` sets the number of inputs for each test, and `CYCLENS_HAZARD_SEED` the first seed.
//! With `--nocapture` each test prints its figures.

mod branch_rings;
mod call_tangles;
mod debug_scopes;
mod irreducible_terminators;
mod orphaned_loops;
mod resource_indices;
mod rewrite_loops;
mod self_references;
mod trial;
