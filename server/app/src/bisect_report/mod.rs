//! The result of `bisect`, for both fronts: in words, as Markdown for a bug tracker, and as JSON.

mod json;
mod markdown;
mod words;

pub use json::json;
pub use markdown::markdown;
pub use words::{first_answers, last_answers, stage, title};
