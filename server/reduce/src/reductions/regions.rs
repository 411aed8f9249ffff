//! MLIR ops with regions: one goes whole, loses a region, or leaves a region's ops in its place.

use cyclens_edit::Patch;
use cyclens_syntax::mlir::{Operation, TypedValue};
use cyclens_syntax::{OpId, Phrase, RegionId, Span, Tree};
use foldhash::HashSet;

use crate::code::forwarding::{Forwarding, Source};
use crate::code::layout::dedent;
use crate::code::ops::{self, Need, need};
use crate::module::{Item, Module};
use crate::parts::Parts;

fn holders(tree: &Tree) -> impl Iterator<Item = OpId> {
    tree.op_ids().filter(|&op| tree[op].has_regions && tree.parent_op(op).is_some())
}

/// The outermost first.
pub fn whole_ops(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let mut all: Vec<OpId> = holders(tree).filter(|&op| need(tree, op) == Need::Free).collect();
        all.sort_by_cached_key(|&op| (tree.ancestors(op).count(), std::cmp::Reverse(op)));
        all
    };
    Parts::of_items(module, list, |chunk, patch| chunk.iter().for_each(|&op| ops::delete(patch, op)))
}

/// Such as an `else`. A generic op has a fixed number of regions, so there it is emptied.
pub fn later_regions(module: &Module) -> Parts<'_> {
    Parts::of_replacements(module, |tree| {
        let mut parts = Vec::new();
        for op in holders(tree) {
            let spans: Vec<Span> = tree.regions_of(op).map(|region| tree[region].span).collect();
            parts.extend(spans.windows(2).map(|pair| match Operation::new(tree, op).is_generic() {
                true => (pair[1], "{}".to_owned()),
                false => (Span { start: pair[0].end, end: pair[1].end }, String::new()),
            }));
        }
        parts
    })
}

/// All first regions come before all second ones, so that a chunk has one choice for each op.
pub fn unwrapped(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let regions =
            holders(tree).flat_map(|op| tree.regions_of(op).enumerate().map(move |(place, it)| (place, op, it)));
        let mut parts: Vec<_> = regions.filter(|&(_, _, region)| tree.blocks_of(region).len() == 1).collect();
        parts.sort();
        parts
    };
    Parts::of_items(module, list, |chunk, patch| {
        let (mut forwarding, mut done) = (Forwarding::default(), HashSet::default());
        for &(_, op, region) in chunk.iter().filter(|(_, op, _)| done.insert(*op)) {
            unwrap(patch, op, region, &mut forwarding);
        }
        forwarding.write(patch);
    })
}

/// The op's results are what the region yields, and what its header binds is what that starts as.
fn unwrap(patch: &mut Patch, op: OpId, region: RegionId, forwarding: &mut Forwarding) {
    let (tree, block) = (patch.tree, patch.tree.blocks_of(region)[0]);
    let terminator = tree.last_op(block).filter(|&last| need(tree, last) != Need::Free);
    let yielded = terminator.map(|last| Operation::new(tree, last).operands()).unwrap_or_default();
    let types = Operation::new(tree, op).result_types().unwrap_or_default();
    let differs = |(ty, it): (&Phrase, &TypedValue)| it.type_phrase.is_some_and(|own| !own.same_tokens(*ty));
    if tree.results(op).count() == yielded.len() && !types.iter().zip(&yielded).any(differs) {
        for (result, it) in tree.results(op).zip(yielded) {
            forwarding.add(result, Source { span: it.span, value: it.value });
        }
    }
    for binding in Operation::new(tree, op).bindings() {
        let initial = binding.initial_value.and_then(|value| tree[value].name);
        if let Some((value, initial)) = tree[binding.name].value().zip(initial) {
            forwarding.add(value, Source { span: tree[initial].span, value: binding.initial_value });
        }
    }
    let body = tree.ops_of(block).filter(|&inner| Some(inner) != terminator).map(|inner| tree[inner].span);
    let (whole, Some(body)) = (tree[op].span, body.reduce(Span::to)) else { return ops::delete(patch, op) };
    let header_end = tree.text[..body.start as usize].trim_end().len() as u32;
    patch.delete(Span { end: header_end, ..whole });
    patch.delete(Span { start: body.end, ..whole });
    dedent(&tree.text, whole.start, body).into_iter().for_each(|span| patch.replace(span, ""));
}
