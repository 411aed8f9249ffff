//! Which ops can go, and how much text one is.

use cyclens_edit::Patch;
use cyclens_edit::layout::indentation;
use cyclens_syntax::{OpId, Opcode, Role, Tree};

use super::is_llvm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Free,
    /// It ends an MLIR block, and only its dialect knows whether it must.
    MaybeTerminator,
    /// A terminator, or the pad that must begin a block.
    Structural,
}

/// How the names of terminators end, in most dialects.
const TERMINATORS: [&str; 7] = ["yield", "return", "terminator", "condition", "unreachable", "output", "br"];

pub fn need(tree: &Tree, op: OpId) -> Need {
    let Some(parent) = tree.parent_op(op) else {
        return if tree.results(op).next().is_some() { Need::Free } else { Need::Structural };
    };
    if is_llvm(tree) {
        return if tree[op].opcode.is_terminator() || is_pad(tree, op) { Need::Structural } else { Need::Free };
    }
    let (name, is_last) = (tree.op_name(op), tree[op].end == tree[tree[op].block].ops.end);
    match is_last && tree.results(op).next().is_none() {
        _ if tree.names_of(op).iter().any(|name| name.role == Role::Successor) => Need::Structural,
        true if TERMINATORS.iter().any(|end| name.ends_with(end)) => Need::Structural,
        true if tree.symbol_of(parent).is_some() || !tree[op].has_regions && !name.contains("store") => {
            Need::MaybeTerminator
        }
        _ => Need::Free,
    }
}

pub fn is_pad(tree: &Tree, op: OpId) -> bool {
    matches!(tree[op].opcode, Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch)
}

/// Whether it calls a function whose name starts so.
pub fn calls(tree: &Tree, op: OpId, prefix: &str) -> bool {
    tree.callee(op).is_some_and(|callee| tree[callee.span].starts_with(prefix))
}

/// Also deletes what the parser took for further ops, but the layout shows to be the rest of this one.
pub fn delete(patch: &mut Patch, op: OpId) {
    let tree = patch.tree;
    let column = |op: OpId| indentation(&tree.text, tree[op].span.start).map_or(usize::MAX, str::len);
    let is_rest = |&next: &OpId| tree[next].may_continue && !is_llvm(tree) && column(next) > column(op);
    let after = |&op: &OpId| Some(tree[op].end).filter(|&next| tree[tree[op].block].ops.contains(next)).filter(is_rest);
    let last = std::iter::successors(Some(op), after).last().unwrap_or(op);
    patch.delete(tree[op].span.to(tree[last].span));
}
