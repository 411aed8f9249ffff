//! Variables that unoptimised LLVM IR keeps in memory.

use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::{BlockId, OpId, Opcode, RegionId, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use super::builtins::is_in_any;
use super::dependences::{Dependences, Subject};
use super::llvm;
use crate::code::Code;
use crate::values::defining_op;

/// Bounds the edges that variables are followed along. What lies beyond passes for uniform.
const MOST_STEPS: usize = 1 << 20;

/// What a variable was last given. None for a constant, and once its address has been handed out.
type Content = Option<ValueId>;

/// Lets each load from an `alloca` depend on the stores that it may read.
///
/// `Subject::Part(slot, n)` stands for what a variable holds on entry to the block of index `n`.
pub(super) fn link_loads_to_stores(code: &Code, body: RegionId, dependences: &mut Dependences) {
    let tree = &code.tree;
    let mut latest: HashMap<(ValueId, BlockId), Content> = HashMap::default();
    // None for a variable that is written more than once.
    let mut only: HashMap<ValueId, Option<Content>> = HashMap::default();
    let mut open_loads = Vec::new();
    for instruction in tree[body].ops.iter().filter_map(|op| tree.instruction(op)) {
        let block = tree[instruction.op].block;
        if let (Opcode::Load, [pointer, ..]) = (instruction.opcode, instruction.operands) {
            let Some((slot, loaded)) = slot(tree, pointer).zip(tree.results(instruction.op).next()) else { continue };
            match latest.get(&(slot, block)) {
                Some(&content) => link(dependences, content, Subject::Value(loaded), block),
                None => open_loads.push((slot, block, Subject::Value(loaded))),
            }
        }
        for (slot, content) in writes(instruction) {
            latest.insert((slot, block), content);
            only.entry(slot).and_modify(|it| *it = None).or_insert(Some(content));
        }
    }

    let on_entry = |slot, block: BlockId| Subject::Part(slot, tree[block].index);
    let mut pending = Vec::new();
    for (slot, block, loaded) in open_loads {
        match only.get(&slot) {
            Some(&Some(content)) => link(dependences, content, loaded, block),
            Some(None) => {
                dependences.add(on_entry(slot, block), loaded, block);
                pending.push((slot, block));
            }
            None => {}
        }
    }
    let Some(flow) = code.flow(body) else { return };
    let (mut seen, limit) = (HashSet::default(), dependences.edges.len() + MOST_STEPS);
    while let Some((slot, block)) = pending.pop().filter(|_| dependences.edges.len() < limit) {
        if !seen.insert((slot, block)) {
            continue;
        }
        let before = flow.graph.predecessors(tree[block].index).iter().map(|&node| flow.block(tree, node));
        for from in before.filter(|&from| code.is_reachable(from)) {
            match latest.get(&(slot, from)) {
                Some(&content) => link(dependences, content, on_entry(slot, block), block),
                None => {
                    dependences.add(on_entry(slot, from), on_entry(slot, block), block);
                    pending.push((slot, from));
                }
            }
        }
    }
}

fn link(dependences: &mut Dependences, content: Content, to: Subject, block: BlockId) {
    content.into_iter().for_each(|stored| dependences.add(Subject::Value(stored), to, block));
}

/// The variables that an instruction stores to, or that may be changed through it.
fn writes(instruction: Instruction<'_>) -> impl Iterator<Item = (ValueId, Content)> {
    let tree = instruction.tree;
    let is_marker = move || {
        llvm::callee(tree, instruction.op).is_some_and(|callee| is_in_any(&callee, &["llvm.dbg", "llvm.lifetime"]))
    };
    instruction.operands.iter().enumerate().filter_map(move |(index, operand)| {
        let slot = slot(tree, operand)?;
        match (instruction.opcode, index) {
            (Opcode::Load | Opcode::AddrSpaceCast, _) => None,
            (Opcode::Store, 1) => Some((slot, instruction.operands[0].value(tree))),
            _ => (!is_marker()).then_some((slot, None)),
        }
    })
}

/// The `alloca` that a pointer is, or is a cast of.
fn slot(tree: &Tree, pointer: &Operand) -> Option<ValueId> {
    let is_made_by = |value, opcode| defining_op(tree, value).filter(|&op: &OpId| tree[op].opcode == opcode);
    let pointer = pointer.value(tree)?;
    let uncast = is_made_by(pointer, Opcode::AddrSpaceCast).map_or(Some(pointer), |op| tree.operands(op).next()?)?;
    is_made_by(uncast, Opcode::Alloca).map(|_| uncast)
}
