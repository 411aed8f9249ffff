//! An op that may take any number of operands loses some.

use std::ops::Range;

use cyclens_syntax::llvm::{OperandKind, TypeShape};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{OpId, Tree};

use crate::code::ops::{Need, need};
use crate::code::{is_llvm, operands};
use crate::module::{Item, Module};
use crate::parts::Parts;

/// An MLIR op with fewer most likely needs them all.
const FEWEST: usize = 3;

pub fn operands(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        tree.op_ids().flat_map(|op| optional(tree, op).unwrap_or(0..0).map(move |place| (op, place))).collect()
    };
    Parts::of_items(module, list, |chunk: &[(OpId, usize)], patch| {
        for own in chunk.chunk_by(|a, b| a.0 == b.0) {
            operands::delete(patch, own[0].0, |place| (own[0].1..=own[own.len() - 1].1).contains(&place));
        }
    })
}

/// The arguments of a direct call go with the callee's parameters.
fn optional(tree: &Tree, op: OpId) -> Option<Range<usize>> {
    if !is_llvm(tree) {
        let is_free = need(tree, op) != Need::Structural && !tree[op].has_regions && tree.callee(op).is_none();
        let all = Some(0..tree.operands(op).count()).filter(|all| is_free && all.len() >= FEWEST)?;
        // Where it writes several types but not one for each, its operands have fixed roles.
        let operation = Operation::new(tree, op);
        let has_one_type = operation.trailing_types().is_none_or(|types| types.list().nth(1).is_none());
        return (has_one_type || operation.operands().iter().any(|it| it.type_phrase.is_some())).then_some(all);
    }
    let (instruction, call) = tree.instruction(op).and_then(|it| Some((it, it.call()?)))?;
    match instruction.written_type().shape(&tree.text) {
        Some(TypeShape::Function { parameters, .. }) => Some(parameters.len()..call.arguments.len()),
        _ => (call.callee.kind == OperandKind::Local).then_some(0..call.arguments.len()),
    }
}
