//! Offsets in three texts: that of the base, that of the excerpt, and the edited text in full.

use cyclens_syntax::Span;

/// An edit of the base's text.
pub struct Replacement {
    pub old: Span,
    pub text: String,
}

/// Whole lines that an excerpt leaves out.
#[derive(Clone, Copy)]
pub struct Gap {
    pub in_base: Span,
    pub in_full: Span,
    pub in_excerpt: u32,
}

pub struct Layout {
    /// What each edit replaces, and where its text ends in the full text.
    edits: Vec<(Span, u32)>,
    pub gaps: Vec<Gap>,
}

impl Gap {
    /// How much is left out up to its end.
    fn left_out(&self) -> u32 {
        self.in_full.end - self.in_excerpt
    }
}

impl Layout {
    /// Also gives the excerpt's text. `runs` are the parts of `base` to keep. They hold all the edits, and both ends.
    pub(super) fn new(base: &str, runs: impl Iterator<Item = Span>, edits: &[Replacement]) -> (Layout, String) {
        let (mut layout, mut text) = (Layout { edits: Vec::new(), gaps: Vec::new() }, String::new());
        let (mut edits, mut passed, mut left_out) = (edits.iter().peekable(), 0, 0);
        for run in runs {
            if passed < run.start {
                let (at, length) = (text.len() as u32, run.start - passed);
                let in_full = Span { start: at + left_out, end: at + left_out + length };
                layout.gaps.push(Gap { in_base: Span { start: passed, end: run.start }, in_full, in_excerpt: at });
                (passed, left_out) = (run.start, left_out + length);
            }
            while let Some(edit) = edits.next_if(|edit| edit.old.end <= run.end) {
                text.extend([&base[Span { start: passed, end: edit.old.start }], &edit.text]);
                layout.edits.push((edit.old, text.len() as u32 + left_out));
                passed = edit.old.end;
            }
            text += &base[Span { start: passed, end: run.end }];
            passed = run.end;
        }
        (layout, text)
    }

    /// Where a span of the base is in the full text, unless an edit has replaced its first or its last byte.
    #[inline]
    pub fn moved(&self, span: Span) -> Option<Span> {
        let start = self.byte_in_full(span.start)?;
        Some(Span { start, end: if span.is_empty() { start } else { self.byte_in_full(span.end - 1)? + 1 } })
    }

    /// Where a span of the excerpt is in the full text.
    pub fn placed(&self, span: Span) -> Span {
        let left_out = |offset: u32| {
            self.gaps[..self.gaps.partition_point(|gap| gap.in_excerpt <= offset)].last().map_or(0, Gap::left_out)
        };
        let start = span.start + left_out(span.start);
        Span { start, end: if span.is_empty() { start } else { span.end + left_out(span.end - 1) } }
    }

    /// Where a byte of the base is in the excerpt, unless an edit has replaced it. It must not be in a gap.
    pub(super) fn byte_in_excerpt(&self, offset: u32) -> Option<u32> {
        Some(self.byte_in_full(offset)? - self.left_out_before(offset))
    }

    /// The same for the place between two statements. One that an edit has replaced moves to an end of the new text.
    pub(super) fn cut_in_excerpt(&self, offset: u32) -> u32 {
        let before = self.edits.partition_point(|(old, _)| old.start < offset || old.end <= offset);
        let in_full = self.edits[..before].last().map_or(offset, |(old, end)| offset.saturating_sub(old.end) + end);
        in_full - self.left_out_before(offset)
    }

    #[inline]
    fn byte_in_full(&self, offset: u32) -> Option<u32> {
        match self.edits[..self.edits.partition_point(|(old, _)| old.start <= offset)].last() {
            Some((old, end)) => Some(offset.checked_sub(old.end)? + end),
            None => Some(offset),
        }
    }

    fn left_out_before(&self, in_base: u32) -> u32 {
        self.gaps[..self.gaps.partition_point(|gap| gap.in_base.end <= in_base)].last().map_or(0, Gap::left_out)
    }
}
