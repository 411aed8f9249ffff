//! Rewrite patterns, from TableGen (DRR) and from PDL, as one model; a simulated greedy driver; and the search for
//! inputs on which that driver never stops. It does no I/O.

mod driver;
pub mod drr;
mod input;
mod model;
pub mod pdl;
mod ring;
mod samples;
mod search;

pub use model::{Op, Pattern, PatternSet};
pub use ring::{Doubt, Link, Ring, Verdict};
pub use search::RingFinder;
