//! Which pass made a change. One is named alone only if the log shows that no other could have.

mod births;
mod cause;
mod fragments;
mod gaps;
mod nested;
mod suspects;

pub(crate) use births::Births;
pub use cause::Cause;
pub(crate) use fragments::Fragments;
pub(crate) use gaps::Gaps;
pub(crate) use nested::NestedPipelines;
pub(crate) use suspects::{Likelihood, Suspects};
