//! What can be told of one loop: how often it runs, why it is irreducible, and what the vectorizer made of it.

mod cause;
mod counter;
mod trip_count;
mod vectorizing;

pub use cause::{Cause, Causes, shows_coroutine};
pub use trip_count::TripCount;
pub use vectorizing::VectorizerRole;
