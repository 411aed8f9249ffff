//! What MLIR's well-known branch ops pass to their successors, and where they and LLVM's go on a constant.

use cyclens_graph::Node;
use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{BlockId, OpId, Opcode, Origin, Role, Tree, ValueId};

use super::constants;
use crate::flow::Flow;

pub fn terminator_name<'a>(tree: &'a Tree, flow: &Flow, node: Node) -> &'a str {
    tree.last_op(flow.block(tree, node)).map_or("", |op| tree.op_name(op))
}

/// For each block, whether the canonicalizer sends branches past it: it is only a `cf.br`, which alone uses its
/// arguments. None if no block is only a `cf.br`.
pub fn forwarding_blocks(tree: &Tree, flow: &Flow) -> Option<Vec<bool>> {
    let blocks = tree.blocks_of(flow.region);
    let is_lone_branch = |&block: &BlockId| {
        let ops = tree[block].ops;
        ops.indices().len() == 1 && tree.op_name(ops.start) == "cf.br" && successors(tree, ops.start).count() == 1
    };
    if !tree.language.has_dialects() || !blocks.iter().any(is_lone_branch) {
        return None;
    }
    let mut forwards: Vec<bool> = blocks.iter().map(is_lone_branch).collect();
    for name in tree.names[tree[flow.region].names.indices()].iter().filter(|name| name.role == Role::Use) {
        if let Some(Origin::Argument(block)) = name.value().map(|value| tree[value].origin)
            && tree[block].region == flow.region
            && tree[name.op].block != block
        {
            forwards[tree[block].index as usize] = false;
        }
    }
    Some(forwards)
}

fn successors(tree: &Tree, op: OpId) -> impl Iterator<Item = BlockId> {
    tree.names_of(op).iter().filter(|name| name.role == Role::Successor).filter_map(|name| name.block())
}

/// How many operands come before those for the successors, if the op is a branch whose layout is known.
pub fn condition_count(tree: &Tree, op: OpId) -> Option<usize> {
    match tree.op_name(op) {
        "cf.br" | "llvm.br" | "spirv.Branch" => Some(0),
        "cf.cond_br" | "cf.switch" | "llvm.cond_br" | "llvm.switch" | "spirv.BranchConditional" => Some(1),
        _ => None,
    }
}

/// A value that a branch passes to an argument of a block.
#[derive(Clone, Copy)]
pub struct Passed {
    /// The place of the block among the branch's successors.
    pub successor: usize,
    pub value: ValueId,
    pub argument: ValueId,
}

/// Custom and generic syntax both list the operands successor by successor.
pub fn passed(tree: &Tree, op: OpId) -> impl Iterator<Item = Passed> {
    let operands = tree.operands(op).skip(condition_count(tree, op).unwrap_or(usize::MAX));
    let arguments = successors(tree, op)
        .enumerate()
        .flat_map(|(successor, block)| tree.arguments(block).map(move |argument| (successor, argument)));
    operands
        .zip(arguments)
        .filter_map(|(value, (successor, argument))| Some(Passed { successor, value: value?, argument }))
}

/// The condition is a literal, or a comparison of two.
fn llvm_successor(tree: &Tree, branch: Instruction) -> Option<usize> {
    let literal = |operand: &Operand| constants::Integer::of_operand(tree, operand);
    let compared = |condition| {
        let comparison = super::defining_instruction(tree, condition).filter(|it| it.opcode == Opcode::ICmp)?;
        let [left, right] = comparison.operands else { return None };
        literal(left)?.compare(comparison.predicate()?.name, literal(right)?)
    };
    let value = branch.condition().and_then(|condition| literal(condition).or_else(|| compared(condition)))?;
    Some(match branch.opcode {
        Opcode::Br => usize::from(value.bits() == 0),
        _ => branch.cases().position(|(case, _)| literal(case) == Some(value)).map_or(0, |case| case + 1),
    })
}

/// The place of the one successor that is left when a `cf` branch, or LLVM's on a constant, has been folded.
pub fn sole_successor(tree: &Tree, op: OpId) -> Option<usize> {
    let condition = || constants::integer(tree, tree.operands(op).next()??);
    match tree.op_name(op) {
        "br" | "switch" => llvm_successor(tree, tree.instruction(op)?),
        "cf.br" => Some(0),
        "cf.cond_br" => Some(usize::from(condition()?.bits() == 0)),
        "cf.switch" => {
            let flag = condition()?;
            let destinations = Operation::new(tree, op).branch()?.destinations;
            let cases = destinations[1..].iter().map(|to| Some(flag.with(to.case?.bits()?)));
            Some(cases.collect::<Option<Vec<_>>>()?.iter().position(|&case| case == flag).map_or(0, |case| case + 1))
        }
        _ => None,
    }
}
