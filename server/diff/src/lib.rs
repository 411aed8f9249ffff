//! Compares IR, whatever its values, blocks and metadata are called. Internal to Cyclens: no stable interface.
//!
//! A [`Module`] is read into *entities*: functions, globals and the like. Each is a sequence of *lines*, one for each op,
//! label and end of a region. A line has a *shape*, which is its tokens with local names left out and with what a
//! metadata node, attribute group or alias stands for put in its place. Two lines are the same if their shapes are, and
//! their locals correspond under one pairing for the whole entity. Finding that pairing is a heuristic, but a poor one
//! can only show too much: any pairing under which no line differs is a renaming.

mod comparison;
mod digest;
mod entities;
mod loops;
mod matching;
mod meanings;
mod module;
mod reading;
mod rendering;
mod report;
mod side;
#[cfg(test)]
mod tests;

pub use comparison::diff;
pub use entities::diff_modules;
pub use module::{Entity, Fingerprint, Module};
pub use reading::Options;
pub use report::{Change, Counts, Diff, Line, LoopChange};
