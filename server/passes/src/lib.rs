//! Logs of a pass pipeline: which pass changed a function, and which brought in a hazard. Internal to Cyclens: no
//! stable interface.
//!
//! What a log prints under one banner is a *dump*, and one function in it a *print*. A [`History`] takes dumps one by
//! one and keeps only each function's latest state. An open document feeds it all its modules at once; a [`Stream`]
//! feeds it from a text that never is in memory as a whole, and can record a [`Pipeline`] with every version.

mod blame;
mod cause;
mod change;
mod diff_form;
mod document;
mod dump;
mod ending;
mod found;
mod functions;
mod hazards;
mod history;
mod pipeline;
mod printed;
mod step;
mod stream;
#[cfg(test)]
mod tests;
mod trend;

pub use cause::Cause;
pub use change::{Change, ChangedCycle, CycleEvent};
pub use document::*;
pub use dump::{Dump, FunctionId};
pub use ending::{LastPass, PassStatus};
pub use functions::{Function, Functions};
pub use hazards::Hazard;
pub use history::History;
pub use pipeline::{Comparison, Divergence, DivergenceKind, PassStep, Pipeline, Recorder, StepKind, divergences};
pub use stream::*;
pub use trend::{Trend, TrendKind};
