//! Metadata in a part. It keeps no global alive, so what it says of a dropped one is blanked.

use cyclens_db::{DefinitionId, ItemRef, Module};
use cyclens_ir::cursor::{closes, opens, tokens_in};
use cyclens_syntax::{NameKind, Role, Span, TokenKind};
use foldhash::HashSet;

use super::excerpt::{Excerpt, Section};
use crate::uses::references_in;

/// The globals that a part has.
#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub module: Module<'a>,
    pub defined: &'a HashSet<DefinitionId>,
    /// Defined or declared.
    pub present: &'a HashSet<DefinitionId>,
}

/// The numbered node that starts at an offset, with `null` for each operand that names a dropped global.
pub(super) fn node<'a>(part: Held, item: ItemRef<'a>, start: u32) -> Excerpt<'a> {
    let mut excerpt =
        Excerpt { item, span: Span { start, end: start }, edits: Vec::new(), section: Section::Names(NameKind::Node) };
    // For each open bracket, whether it lists metadata rather than the inside of a constant.
    let mut lists_metadata = Vec::new();
    let (mut previous, mut operand_start, mut dropped) = (TokenKind::End, start, None);
    for (kind, span) in tokens_in(&item.text, Span::new(start as usize, item.text.len())) {
        let in_list = lists_metadata.last() == Some(&true);
        if in_list && (matches!(previous, TokenKind::Comma | TokenKind::Label) || opens(previous)) {
            operand_start = span.start;
        }
        if in_list && (kind == TokenKind::Comma || closes(kind)) {
            let operand = Span { start: operand_start, end: excerpt.span.end };
            // The verifier wants a value in the one operand of `!associated`.
            let is_alone = closes(kind) && item.text[..operand_start as usize].trim_end().ends_with('{');
            let blank = |name| if is_alone { constant_round(item, name) } else { operand };
            excerpt.edits.extend(dropped.take().map(|name| (blank(name), "null".to_owned())));
        }
        if kind == TokenKind::At && dropped_in(part, item, span).next().is_some() {
            dropped = Some(span);
        }
        excerpt.span.end = span.end;
        if opens(kind) {
            lists_metadata.push(previous == TokenKind::Bang);
        } else if closes(kind) && lists_metadata.pop().is_some() && lists_metadata.is_empty() {
            break;
        }
        previous = kind;
    }
    excerpt
}

/// Blanks the dropped globals that debug records and inline metadata name.
pub(super) fn forget_in_code(part: Held, excerpt: &mut Excerpt) {
    let item = excerpt.item;
    let dropped = dropped_in(part, item, excerpt.span).filter(|&name| excerpt.keeps(name));
    let blanks: Vec<_> = dropped.map(|name| (constant_round(item, name), "undef".to_owned())).collect();
    excerpt.edits.extend(blanks);
    excerpt.edits.sort_by_key(|&(span, _)| span);
}

/// The globals that metadata names in a span, and that the part does not have.
fn dropped_in(part: Held, item: ItemRef, span: Span) -> impl Iterator<Item = Span> {
    let references = &item.get().summary.references;
    let is_dropped = move |&index: &usize| {
        let needs_body = references.get(index + 1).is_some_and(|next| next.role == Role::Address);
        let held = if needs_body { part.defined } else { part.present };
        references[index].role == Role::Mention
            && part.module.resolve(item, index).is_some_and(|id| !held.contains(&id))
    };
    references_in(references, span).filter(is_dropped).map(|index| references[index].span)
}

/// A global's name, with the words round it that take nothing but a global.
fn constant_round(item: ItemRef, name: Span) -> Span {
    let before = item.text[..name.start as usize].trim_end();
    if let Some(start) = before.strip_suffix('(').and_then(|it| it.trim_end().strip_suffix("blockaddress")) {
        let rest = tokens_in(&item.text, Span::new(name.end as usize, item.text.len()));
        return Span { start: start.len() as u32, end: rest.take(3).last().map_or(name.end, |(_, span)| span.end) };
    }
    let start = ["dso_local_equivalent", "no_cfi"].into_iter().find_map(|word| before.strip_suffix(word));
    Span { start: start.map_or(name.start, |it| it.len() as u32), ..name }
}
