//! Metadata in a part. It keeps no global alive, so what it says of a dropped one is blanked.

use cyclens_db::{DefinitionId, ItemRef, Module};
use cyclens_syntax::{NameKind, Role, Span, llvm};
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
    let span = llvm::node_definition(&item.text, start);
    let mut edits = Vec::new();
    if dropped_in(part, item, span).next().is_some() {
        for operand in llvm::leaf_operands(&item.text, span) {
            // The verifier wants a value in the one operand of `!associated`.
            let blank = |name| if operand.is_alone { llvm::address_constant(&item.text, name) } else { operand.span };
            edits.extend(dropped_in(part, item, operand.span).last().map(|name| (blank(name), "null".to_owned())));
        }
    }
    Excerpt { item, span, edits, section: Section::Names(NameKind::Node) }
}

/// Blanks the dropped globals that debug records and inline metadata name.
pub(super) fn forget_in_code(part: Held, excerpt: &mut Excerpt) {
    let item = excerpt.item;
    let dropped = dropped_in(part, item, excerpt.span).filter(|&name| excerpt.keeps(name));
    let blanks: Vec<_> = dropped.map(|name| (llvm::address_constant(&item.text, name), "undef".to_owned())).collect();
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
