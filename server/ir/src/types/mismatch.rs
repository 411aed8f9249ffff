//! What the checker reports.

use cyclens_syntax::names::Key;
use cyclens_syntax::{OpId, Span};

/// The first thing wrong with an op's types.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub op: OpId,
    pub span: Span,
    pub message: String,
    /// What it conflicts with, and a caption for that.
    pub witness: Option<(Witness, &'static str)>,
    /// Edits that may mend it, the likeliest first.
    pub replacements: Vec<Replacement>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Witness {
    InItem(Span),
    /// The named type or global with this key.
    Definition(Key),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Mismatch {
    pub(super) fn new(op: OpId, span: Span, message: String) -> Mismatch {
        Mismatch { op, span, message, witness: None, replacements: Vec::new() }
    }

    pub(super) fn witness(mut self, witness: Witness, caption: &'static str) -> Mismatch {
        self.witness = Some((witness, caption));
        self
    }

    /// Does nothing if the span is empty, as that of an implied type is.
    pub(super) fn or_write(mut self, span: Span, text: impl Into<String>) -> Mismatch {
        self.replacements.extend((!span.is_empty()).then(|| Replacement { span, text: text.into() }));
        self
    }
}
