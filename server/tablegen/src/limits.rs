//! What keeps any text from taking the reader's time, memory or stack.

use std::fmt;

pub(crate) const MOST_INCLUDE_DEPTH: usize = 64;
/// Of values within values as they are evaluated. A class that instantiates itself takes three to five each time.
pub(crate) const MOST_DEPTH: u32 = 10_000;
/// What a level of brackets or of statements counts as: its stack frames are larger.
pub(crate) const SYNTAX_DEPTH: u32 = 10;
pub(crate) const MOST_ELEMENTS: usize = 1 << 20;
/// A step is a few nanoseconds of work, or four bytes kept.
pub(crate) const MOST_STEPS: u64 = 100_000_000;
pub const MOST_FILE_BYTES: u64 = 64 << 20;
/// Enough for [`MOST_DEPTH`] in a build without optimization. Only what is used is ever touched.
pub(crate) const STACK_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    IncludeDepth,
    IncludeRing,
    Depth,
    Elements,
    Steps,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::IncludeDepth => write!(f, "includes nest deeper than the limit of {MOST_INCLUDE_DEPTH}"),
            Limit::IncludeRing => write!(
                f,
                "this include is in a ring that no #ifndef ends, so it would pass the limit of {MOST_INCLUDE_DEPTH} \
                 nested includes"
            ),
            Limit::Depth => write!(
                f,
                "this nests deeper than the limit of {MOST_DEPTH} values or {} brackets, as endless recursion of a \
                 class does",
                MOST_DEPTH / SYNTAX_DEPTH
            ),
            Limit::Elements => write!(f, "a range or list here is longer than the limit of {MOST_ELEMENTS} elements"),
            Limit::Steps => {
                write!(f, "evaluating the records up to here takes more than the limit of {MOST_STEPS} steps")
            }
        }
    }
}
