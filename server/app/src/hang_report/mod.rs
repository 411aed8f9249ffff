//! The result of `hang`, for both fronts: in words, as Markdown for a bug tracker, and as JSON.

mod json;
mod markdown;
mod words;

pub use json::{json, pattern_json, reproducer_json, source_json};
pub use markdown::{markdown, pattern as pattern_markdown, reproducer as reproducer_markdown, shell};
pub use words::{
    answers, ending, function, line_ranges, on, pattern, pattern_name, place, reproducer, seconds, stage, summary,
};
