//! What can be told of one loop: how often it runs, and why it is irreducible.

mod cause;
mod counter;
mod trip_count;

pub use cause::{Cause, Causes};
pub use trip_count::TripCount;
