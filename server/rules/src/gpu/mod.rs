//! Rules on what threads do together.

pub mod convergence_token;
pub mod divergent_barrier;
