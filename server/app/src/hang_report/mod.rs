//! The result of `hang`, for both fronts: in words, as Markdown for a bug tracker, and as JSON.

mod json;
mod markdown;
mod words;

pub use json::json;
pub use markdown::{markdown, reproducer};
pub use words::{answers, ending, line_ranges, on, pattern_name, seconds, stage, summary};
