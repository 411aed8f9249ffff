//! A branch keeps fewer of its targets.

use cyclens_edit::Patch;
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{OpId, Span, TokenKind, Tree};
use foldhash::HashSet;

use crate::code::flow::{edges, inner_blocks, jump};
use crate::code::is_llvm;
use crate::module::{Item, Module};
use crate::parts::Parts;

/// All first targets come before all second ones, so that a chunk has one choice for each branch.
pub fn to_one_target(module: &Module) -> Parts<'_> {
    Parts::of_replacements(module, |tree| {
        let mut parts = Vec::new();
        for block in inner_blocks(tree) {
            let Some((op, edges)) = tree.last_op(block).zip(edges(tree, block)) else { continue };
            let mut seen = HashSet::default();
            let has_choice = edges.len() > 1 || is_llvm(tree) && tree.op_name(op) != "br";
            let distinct = edges.iter().filter(|edge| has_choice && seen.insert(&edge.text)).enumerate();
            parts.extend(distinct.map(|(place, edge)| (place, (tree[op].span, jump(tree, op, edge)))));
        }
        parts.sort_by_key(|(place, _)| *place);
        parts.into_iter().map(|(_, change)| change).collect()
    })
}

pub fn cases(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let terminators = inner_blocks(tree).filter_map(|block| tree.last_op(block));
        terminators.flat_map(|op| (0..case_spans(tree, op).len()).map(move |case| (op, case))).collect()
    };
    Parts::of_items(module, list, |chunk: &[(OpId, usize)], patch| {
        for own in chunk.chunk_by(|a, b| a.0 == b.0) {
            delete_cases(patch, own[0].0, |case| (own[0].1..=own[own.len() - 1].1).contains(&case));
        }
    })
}

/// `goes` gets the places of a switch's cases, the default not counted.
pub fn delete_cases(patch: &mut Patch, op: OpId, goes: impl Fn(usize) -> bool) {
    let cases = case_spans(patch.tree, op);
    for (index, &case) in cases.iter().enumerate().filter(|(index, _)| goes(*index)) {
        if is_llvm(patch.tree) {
            patch.cut(case);
            continue;
        }
        let before = patch.tree.text[..case.start as usize].trim_end();
        match (before.strip_suffix(','), cases.get(index + 1)) {
            (Some(before), _) => patch.replace(Span { start: before.len() as u32, ..case }, ""),
            (None, next) => patch.replace(Span { end: next.map_or(case.end, |next| next.start), ..case }, ""),
        }
    }
}

fn case_spans(tree: &Tree, op: OpId) -> Vec<Span> {
    if let Some(switch) = tree.instruction(op) {
        return switch.cases().map(|(value, label)| value.typed_span().to(label.span)).collect();
    }
    let operation = Some(Operation::new(tree, op)).filter(|it| it.name().ends_with(".switch") && !it.is_generic());
    let list = operation.and_then(|it| it.head().pieces().find(|piece| piece.kind == TokenKind::OpenSquare));
    let cases = list.into_iter().flat_map(|list| list.inside().list());
    cases.filter(|case| !case.as_str().starts_with("default")).map(|case| case.span).collect()
}
