//! Changes to a text that keep it valid: renaming and renumbering.

mod clashes;
mod label_comments;
mod numbers;
mod rename;
mod renumber;
mod spelling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

pub use rename::{prepare_rename, rename};
pub use renumber::renumber;
pub(crate) use spelling::symbol_reference;

#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// Why a change is not made, in words for the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<crate::Cancelled> for Refusal {
    fn from(_: crate::Cancelled) -> Refusal {
        Refusal("The request was cancelled.".to_owned())
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(reason.into()))
}

/// Puts edits into the order of the text, an insertion before a replacement at the same place.
fn sorted(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits
}
