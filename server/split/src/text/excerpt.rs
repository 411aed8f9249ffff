//! The stretches of text that a part is put together from.

use cyclens_db::ItemRef;
use cyclens_edit::changes::{Change, apply, disjoint};
use cyclens_syntax::{NameKind, Span};

/// A stretch of an item, and what to change in it.
pub(super) struct Excerpt<'a> {
    pub item: ItemRef<'a>,
    pub span: Span,
    /// In order, and not overlapping.
    pub edits: Vec<Change>,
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
        let within = self.edits.iter().filter(|(span, _)| self.span.covers(*span)).cloned();
        text.push_str(&apply(self.item.text_at(self.span), self.span.start, &disjoint(within.collect())));
        text.push('\n');
    }
}
