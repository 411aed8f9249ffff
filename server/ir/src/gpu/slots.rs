//! Variables that unoptimised LLVM IR keeps in memory.

use cyclens_syntax::llvm::Operand;
use cyclens_syntax::{BlockId, OpId, Opcode, RegionId, Tree, ValueId};
use foldhash::HashMap;

use super::dependences::{Dependences, Subject};
use crate::code::Code;
use crate::values::defining_op;

/// Lets each load from an `alloca` depend on the last store to it, above in the text, that dominates the load.
pub(super) fn link_loads_to_stores(code: &Code, body: RegionId, dependences: &mut Dependences) {
    let tree = &code.tree;
    let dominates = |store: BlockId, load: BlockId| {
        code.flow(body).is_none_or(|flow| flow.dominators().dominates(tree[store].index, tree[load].index))
    };
    let mut stores: HashMap<ValueId, Vec<(BlockId, Option<ValueId>)>> = HashMap::default();
    for instruction in tree[body].ops.iter().filter_map(|op| tree.instruction(op)) {
        let (op, block) = (instruction.op, tree[instruction.op].block);
        match (instruction.opcode, instruction.operands) {
            (Opcode::Store, [value, pointer, ..]) => {
                slot(tree, pointer)
                    .into_iter()
                    .for_each(|it| stores.entry(it).or_default().push((block, value.value(tree))));
            }
            (Opcode::Load, [pointer, ..]) => {
                let Some(earlier) = slot(tree, pointer).and_then(|slot| stores.get_mut(&slot)) else { continue };
                while earlier.pop_if(|&mut (store, _)| !dominates(store, block)).is_some() {}
                if let Some((&(_, Some(stored)), loaded)) = earlier.last().zip(tree.results(op).next()) {
                    dependences.add(Subject::Value(stored), Subject::Value(loaded), block);
                }
            }
            _ => {}
        }
    }
}

/// The `alloca` that a pointer is, or is a cast of.
fn slot(tree: &Tree, pointer: &Operand) -> Option<ValueId> {
    let is_made_by = |value, opcode| defining_op(tree, value).filter(|&op: &OpId| tree[op].opcode == opcode);
    let pointer = pointer.value(tree)?;
    let uncast = is_made_by(pointer, Opcode::AddrSpaceCast).map_or(Some(pointer), |op| tree.operands(op).next()?)?;
    is_made_by(uncast, Opcode::Alloca).map(|_| uncast)
}
