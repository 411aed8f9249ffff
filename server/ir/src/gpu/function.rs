//! What both notions of divergence ask of a function, whatever its language.

use cyclens_syntax::{Language, OpId, Opcode, RegionId, Tree, ValueId};

use super::builtins::Builtin;
use super::dependences::{Dependences, Subject, Verdict};
use super::{llvm, mlir};

/// The ops inside it, at any depth.
pub(super) fn ops(tree: &Tree, function: OpId) -> impl Iterator<Item = OpId> {
    tree.regions_of(function).flat_map(|region| tree[region].ops.iter())
}

/// Its own regions and those inside them, ascending, so parents before children.
pub(super) fn regions(tree: &Tree, function: OpId) -> Vec<RegionId> {
    let holders = std::iter::once(function).chain(ops(tree, function).filter(|&op| tree[op].has_regions));
    let mut regions: Vec<RegionId> = holders.flat_map(|op| tree.regions_of(op)).collect();
    regions.sort_unstable();
    regions
}

pub(super) fn dependences(tree: &Tree, function: OpId, verdict: impl Fn(OpId) -> Verdict) -> Dependences {
    match tree.language {
        Language::Llvm | Language::Mir => llvm::dependences(tree, function, verdict),
        Language::Mlir => mlir::dependences(tree, function, verdict),
    }
}

pub(super) fn parameters(tree: &Tree, function: OpId) -> Vec<Option<ValueId>> {
    match tree.language {
        Language::Llvm | Language::Mir => llvm::parameters(tree, function),
        Language::Mlir => {
            let body = tree.regions_of(function).take(1);
            body.flat_map(|body| mlir::region_arguments(tree, function, body)).map(Some).collect()
        }
    }
}

/// What a direct call passes, in order.
pub(super) fn arguments(tree: &Tree, call: OpId) -> Vec<Option<Subject>> {
    match tree.language {
        Language::Llvm | Language::Mir => llvm::arguments(tree, call).map(|it| it.map(Subject::Value)).collect(),
        Language::Mlir => mlir::operands(tree, call),
    }
}

pub(super) fn builtin(tree: &Tree, op: OpId) -> Option<Builtin> {
    match tree.language {
        Language::Llvm | Language::Mir => llvm::builtin(tree, op),
        Language::Mlir => mlir::builtin(tree, op),
    }
}

/// Whether an op may change memory that other threads see.
pub(super) fn does_work(tree: &Tree, op: OpId) -> bool {
    match tree.language {
        Language::Llvm | Language::Mir => llvm::does_work(tree, op),
        Language::Mlir => mlir::does_work(tree, op),
    }
}

/// Whether no thread goes on from an op.
pub(super) fn is_trap(tree: &Tree, op: OpId) -> bool {
    tree[op].opcode == Opcode::Unreachable || tree.op_name(op).ends_with(".unreachable")
}
