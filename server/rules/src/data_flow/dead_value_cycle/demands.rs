//! What each op of an item demands of its operands: that they be live in any case, or only if something else is.

use cyclens_ir::values::branches;
use cyclens_syntax::{Language, OpId, Opcode, Origin, Tree, ValueId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    /// It only computes its results.
    Pure,
    /// An MLIR branch: see `conditions` and `inputs`.
    Branch,
    Effect,
}

pub(super) struct Demands<'a> {
    pub tree: &'a Tree,
    pub by_op: Vec<Demand>,
    /// The values by which MLIR's branches choose where to go.
    pub conditions: Vec<(ValueId, OpId)>,
    /// Each argument of a block, with a value that is passed to it and the branch that does. In the order of the text.
    pub inputs: Vec<(ValueId, ValueId, OpId)>,
}

impl<'a> Demands<'a> {
    pub fn new(tree: &'a Tree) -> Demands<'a> {
        let by_op = tree.op_ids().map(|op| if is_pure(tree, op) { Demand::Pure } else { Demand::Effect }).collect();
        let mut demands = Demands { tree, by_op, conditions: Vec::new(), inputs: Vec::new() };
        let terminators = tree.block_ids().filter(|_| tree.language.has_dialects()).filter_map(|it| tree.last_op(it));
        for op in terminators.filter(|&op| !tree[op].damaged) {
            let Some(count) = branches::condition_count(tree, op) else { continue };
            demands.by_op[op.index()] = Demand::Branch;
            demands.conditions.extend(tree.operands(op).flatten().take(count).map(|value| (value, op)));
            demands.inputs.extend(branches::passed(tree, op).map(|it| (it.argument, it.value, op)));
        }
        demands
    }

    /// Whether a few passes from the last use to the first find all of some values live. They nearly always do, and
    /// have no branch to mispredict, which makes them several times quicker than a search.
    pub fn soon_reach(&self, values: &[ValueId]) -> bool {
        const MOST_PASSES: usize = 8;
        let tree = self.tree;
        // A result shares the flag of its op.
        let flag = |value: ValueId| match tree[value].origin {
            Origin::Result(op) => op.index() as u32,
            _ => (tree.ops.len() + value.index()) as u32,
        };
        let flags: Vec<u32> = tree.value_ids().map(flag).collect();
        let mut is_live: Vec<bool> = self.by_op.iter().map(|&demand| demand == Demand::Effect).collect();
        is_live.resize(tree.ops.len() + tree.values.len(), false);
        self.conditions.iter().for_each(|(value, _)| is_live[flags[value.index()] as usize] = true);
        let mut uses = Vec::with_capacity(tree.names.len() + self.inputs.len());
        uses.extend(tree.uses().map(|(_, name, value)| (name.op.index() as u32, flags[value.index()])));
        uses.extend(self.inputs.iter().map(|(argument, value, _)| (flags[argument.index()], flags[value.index()])));
        (0..MOST_PASSES).any(|_| {
            for &(user, used) in uses.iter().rev() {
                let is_needed = is_live[user as usize];
                is_live[used as usize] |= is_needed;
            }
            values.iter().all(|value| is_live[flags[value.index()] as usize])
        })
    }
}

#[inline]
fn is_pure(tree: &Tree, op: OpId) -> bool {
    use Opcode::*;
    let computes = |opcode: Opcode| {
        opcode.is_binary()
            | opcode.is_cast()
            | matches!(opcode, Phi | Select | Freeze | FNeg | GetElementPtr | ExtractValue | InsertValue)
            | matches!(opcode, ExtractElement | InsertElement | ShuffleVector)
    };
    let is_pure = match tree.language {
        Language::Llvm | Language::Mir => computes(tree[op].opcode),
        Language::Mlir => match tree.op_name(op).strip_prefix("llvm.") {
            Some(name) => Opcode::from_word(name).is_some_and(computes),
            None => ["arith.", "math.", "index.", "complex."].iter().any(|it| tree.op_name(op).starts_with(it)),
        },
    };
    is_pure & !tree[op].damaged & !tree[op].has_regions
}
