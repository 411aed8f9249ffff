//! An op goes, and its users take another value of the same type.

use cyclens_edit::Patch;
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{OpId, Opcode, Span, Tree, ValueId};
use foldhash::HashMap;

use crate::code::forwarding::{Forwarding, Source};
use crate::code::ops::{self, Need, need};
use crate::module::{Item, Module};
use crate::parts::Parts;

/// How many of an op's operands are tried.
const MOST_OPERANDS: usize = 3;

struct Forward {
    op: OpId,
    result: ValueId,
    source: Source,
}

/// All first operands come before all second ones, so that a chunk has one choice for each op.
pub fn to_operands(module: &Module) -> Parts<'_> {
    let list = |item: &Item| {
        let mut parts = Vec::new();
        for (op, result) in used_results(item) {
            let sources = operands_like(item, op, result).into_iter().take(MOST_OPERANDS).enumerate();
            parts.extend(sources.map(|(place, source)| (place, Forward { op, result, source })));
        }
        parts.sort_by_key(|(place, _)| *place);
        parts.into_iter().map(|(_, part)| part).collect()
    };
    Parts::of_items(module, list, forward)
}

/// Ops that are written alike become one, so that a later reduction keeps their results equal.
pub fn to_equal_ops(module: &Module) -> Parts<'_> {
    let list = |item: &Item| {
        let (tree, mut first) = (&item.tree, HashMap::default());
        let repeat = |(op, result): (OpId, ValueId)| {
            let own = Source { span: tree[tree[result].name?].span, value: Some(result) };
            let text = &tree[Span { start: own.span.end, ..tree[op].span }];
            let source = *first.entry((tree.region_of(op), text)).or_insert(own);
            (source.value != own.value).then_some(Forward { op, result, source })
        };
        used_results(item).filter(|&(op, _)| !tree[op].has_regions).filter_map(repeat).collect()
    };
    Parts::of_items(module, list, forward)
}

/// The ops that can go and have one result, which is used.
fn used_results(item: &Item) -> impl Iterator<Item = (OpId, ValueId)> {
    let only = |tree: &Tree, op| tree.results(op).next().filter(|_| tree.results(op).nth(1).is_none());
    let free = item.tree.op_ids().filter(|&op| need(&item.tree, op) == Need::Free);
    free.filter_map(move |op| Some((op, only(&item.tree, op)?))).filter(|&(_, result)| item.values().is_used(result))
}

/// Only a phi or a select can give a constant operand as it is.
fn operands_like(item: &Item, op: OpId, result: ValueId) -> Vec<Source> {
    let (tree, values) = (&item.tree, item.values());
    let mut sources: Vec<Source> = match tree.instruction(op) {
        Some(it) => {
            let chooses = matches!(it.opcode, Opcode::Phi | Opcode::Select);
            let alike = it.operands.iter().filter(|operand| operand.ty.id == it.result_type().id);
            let alike = alike.filter(|operand| chooses || operand.name.is_some());
            alike.map(|operand| Source { span: operand.span, value: operand.value(tree) }).collect()
        }
        None => {
            let is_alike = |value| values.types(value).first() == values.types(result).first();
            let alike = Operation::new(tree, op).operands().into_iter().filter(|it| it.value.is_some_and(is_alike));
            alike.map(|operand| Source { span: operand.span, value: operand.value }).collect()
        }
    };
    sources.retain(|source| source.value != Some(result));
    sources.dedup_by_key(|source| &tree[source.span]);
    sources
}

fn forward(chunk: &[Forward], patch: &mut Patch) {
    let mut forwarding = Forwarding::default();
    for part in chunk {
        if forwarding.add(part.result, part.source) {
            ops::delete(patch, part.op);
        }
    }
    forwarding.write(patch);
}
