//! The stretches of text that a part is put together from.

use cyclens_db::ItemRef;
use cyclens_syntax::{NameKind, Span};

/// A stretch of an item, and what to change in it.
pub(super) struct Excerpt<'a> {
    pub item: ItemRef<'a>,
    pub span: Span,
    /// In order, and not overlapping.
    pub edits: Vec<(Span, String)>,
    pub section: Section,
}

/// A blank line comes between sections, and round each function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Body,
    Declarations,
    Names(NameKind),
}

impl Excerpt<'_> {
    pub fn keeps(&self, span: Span) -> bool {
        let next = self.edits.partition_point(|(edited, _)| edited.end < span.end);
        self.edits.get(next).is_none_or(|(edited, _)| !edited.covers(span))
    }

    pub fn write(&self, text: &mut String) {
        let mut from = self.span.start;
        for (span, replacement) in &self.edits {
            text.push_str(self.item.text_at(Span { start: from, end: span.start.max(from) }));
            text.push_str(replacement);
            from = span.end.max(from);
        }
        text.push_str(self.item.text_at(Span { start: from, end: self.span.end.max(from) }));
        text.push('\n');
    }
}
