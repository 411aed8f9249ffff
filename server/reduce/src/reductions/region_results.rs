//! An MLIR op with regions loses a result: its type, what the regions yield for it, and what a loop carries for it.

use std::ops::RangeInclusive;

use cyclens_edit::Patch;
use cyclens_edit::signature::Signature;
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{OpId, Span, TokenKind};

use crate::code::layout::with_spaces;
use crate::code::operands;
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn region_results(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let is_typed =
            |&op: &OpId| Operation::new(tree, op).result_types().is_some_and(|it| it.len() == tree.results(op).count());
        let holders = tree.op_ids().filter(|&op| tree[op].has_regions).filter(is_typed);
        holders.flat_map(|op| (0..tree.results(op).count()).map(move |place| (op, place))).collect()
    };
    Parts::of_items(module, list, |chunk: &[(OpId, usize)], patch| {
        chunk.chunk_by(|a, b| a.0 == b.0).for_each(|own| _ = delete(patch, own[0].0, own[0].1..=own[own.len() - 1].1));
    })
}

fn delete(patch: &mut Patch, op: OpId, gone: RangeInclusive<usize>) -> Option<()> {
    let (tree, operation) = (patch.tree, Operation::new(patch.tree, op));
    let names: Vec<Span> = tree.results(op).map(|it| Some(tree[tree[it].name?].span)).collect::<Option<_>>()?;
    let types: Vec<Span> = operation.result_types()?.iter().map(|ty| ty.span).collect();
    let (count, goes) = (names.len(), |place: usize| gone.contains(&place));
    // Where a list is longer, as with a loop's bounds or its induction variable, the results' are the last.
    let among =
        |length: usize| move |place: usize| (place + count).checked_sub(length).is_some_and(goes) && length >= count;
    let are_all = (0..count).all(goes);
    if are_all {
        let arrow = operation.pieces().filter(|piece| piece.kind == TokenKind::Arrow).last()?.span;
        let brackets = tree.phrase(tree[op].span).after(arrow.end).pieces().eat(TokenKind::OpenParen);
        let written = with_spaces(&tree.text, arrow.to(brackets.map_or(types[count - 1], |it| it.span)));
        patch.replace(written, if operation.is_generic() { " -> ()" } else { "" });
        patch.replace(Span { end: tree[op].name.start - u32::from(operation.is_generic()), ..tree[op].span }, "");
    } else {
        patch.delete_elements(&names, goes);
        patch.delete_elements(&types, goes);
    }
    let mut is_loop = false;
    for blocks in tree.regions_of(op).map(|region| tree.blocks_of(region)) {
        let (Some(&entry), Some(last)) = (blocks.first(), blocks.last().and_then(|&it| tree.last_op(it))) else {
            continue;
        };
        operands::delete(patch, last, among(tree.operands(last).count()));
        if let Some((label, signature)) = tree[entry].label.zip(Signature::of_label(tree, entry)) {
            is_loop |= operation.is_generic() && signature.values.len() >= count;
            signature.delete_values(patch, label, among(signature.values.len()));
        }
    }
    if is_loop {
        operands::delete(patch, op, among(tree.operands(op).count()));
    }
    let carried: Vec<_> = operation.bindings().into_iter().filter(|binding| !binding.clause.is_empty()).collect();
    let spans: Vec<Span> = carried.iter().map(|it| tree[it.name].span.to(it.initial.span)).collect();
    if are_all && spans.len() == count {
        let word = operation.head().pieces().find(|piece| piece.is_word(carried[0].clause))?.span;
        let brackets = operation.head().after(word.end).pieces().next()?.span;
        patch.replace(with_spaces(&tree.text, word.to(brackets)), "");
    } else {
        patch.delete_elements(&spans, among(spans.len()));
    }
    Some(())
}
