//! A finding in the dump being read, and what it may be recognised by in the next.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use cyclens_db::{Finding, ItemRef, Rule, Severity};
use cyclens_syntax::Span;
use foldhash::quality::FixedState;

/// Hashes that an old and a new finding may share, from the most telling to the least, which is the rule alone.
pub(crate) type Likeness = [u64; 4];

#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: &'a Arc<str>,
    pub item: ItemRef<'a>,
    pub span: Span,
    /// A document has a diagnostic for it.
    pub is_marked: bool,
}

impl<'a> Found<'a> {
    /// None for an error that a log cannot be sure of.
    pub fn new<At>(finding: &'a Finding<At>, item: ItemRef<'a>, span: Span) -> Option<Found<'a>> {
        let Finding { rule, severity, ref message, .. } = *finding;
        (!finding.is_guess_in_a_log()).then_some(Found { rule, severity, message, item, span, is_marked: true })
    }

    /// One that takes earlier dumps to find.
    pub fn of(rule: &'static Rule, message: &'a Arc<str>, item: ItemRef<'a>, span: Span) -> Found<'a> {
        Found { rule, severity: rule.severity, message, item, span, is_marked: false }
    }

    pub fn offset(&self) -> usize {
        self.item.range(self.span).start
    }

    /// What identifies a finding outside any function: its rule and the name that it marks.
    pub fn subject(&self) -> u64 {
        let marked = self.item.text_at(self.span);
        let is_numbered = marked.starts_with(['%', '!', '#', '^']);
        self.hash(marked.bytes().filter(|byte| !(is_numbered && byte.is_ascii_digit()) && *byte != b' '))
    }

    pub fn likeness(&self) -> Likeness {
        let is_lasting = |byte: &u8| !byte.is_ascii_digit() && !byte.is_ascii_whitespace();
        let from_mark = &self.item.text[self.span.start as usize..];
        let from_mark = &from_mark[..from_mark.floor_char_boundary(512)];
        // A label's line lists its predecessors, which change sooner than the code below it.
        let code = from_mark.split_once('\n').map_or(from_mark, |(_, below)| below);
        let code = code.split("\n\n").next().unwrap_or(code).bytes().filter(is_lasting).take(96);
        let wording = self.message.bytes().filter(is_lasting);
        [self.hash(code.clone().chain(wording.clone())), self.hash(code), self.hash(wording), self.hash([])]
    }

    fn hash(&self, bytes: impl IntoIterator<Item = u8>) -> u64 {
        let mut state = FixedState::default().build_hasher();
        state.write(self.rule.code.as_bytes());
        bytes.into_iter().for_each(|byte| state.write_u8(byte));
        state.finish()
    }
}
