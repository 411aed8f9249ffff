//! Where the threads that part at a branch meet again, and which cycles they leave apart.
//!
//! The answers are those of LLVM 22's sync dependence analysis, after Rosemann, Moll and Hack, "An Abstract
//! Interpretation for SPMD Divergence on Reducible Control Flow Graphs" (2021). That walks from each branch to its
//! post-dominator, which is quadratic on nests and ladders. Here a walk jumps over what a node dominates, and stops
//! once all that it could still find is known. A graph that defeats both runs out of steps, and the branches that
//! remain are taken to have every effect that they could.

mod effects;
mod frontiers;
mod labels;
mod order;
mod reach;
mod walk;

pub use effects::Effect;
pub use walk::Joins;
