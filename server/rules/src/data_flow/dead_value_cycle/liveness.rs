//! Which values an effect or a branch depends on, and through what.

use cyclens_ir::values::{self, branches};
use cyclens_syntax::{Language, OpId, Opcode, Origin, Role, Tree, ValueId};

pub(super) struct Liveness<'a> {
    pub tree: &'a Tree,
    /// By op.
    is_pure: Vec<bool>,
    /// Each argument of a block, with a value that is passed to it and the branch that does. Ascending.
    inputs: Vec<(ValueId, ValueId, OpId)>,
    /// By value. They lead to an effect by a shortest way.
    reasons: Vec<Option<Reason>>,
}

/// The use that keeps a value live.
#[derive(Clone, Copy)]
pub(super) struct Reason {
    pub op: OpId,
    /// None if the op has an effect, or chooses where to go by the value.
    pub feeds: Option<ValueId>,
}

impl<'a> Liveness<'a> {
    pub fn new(tree: &'a Tree) -> Liveness<'a> {
        let is_pure = tree.op_ids().map(|op| is_pure(tree, op)).collect();
        let mut liveness = Liveness { tree, is_pure, inputs: Vec::new(), reasons: Vec::new() };
        let (mut reasons, mut live) = (vec![None; tree.values.len()], Vec::with_capacity(tree.values.len()));
        let mut keep = |live: &mut Vec<ValueId>, value: ValueId, reason: Reason| {
            if reasons[value.index()].is_none() {
                reasons[value.index()] = Some(reason);
                live.push(value);
            }
        };
        // A name after an op's region is in no op's head, so this goes by names.
        for names in tree.names.chunk_by(|a, b| a.op == b.op).filter(|names| !liveness.is_pure[names[0].op.index()]) {
            let op = names[0].op;
            let is_known = tree.language.has_dialects() && !tree[op].damaged;
            let conditions = is_known.then(|| branches::condition_count(tree, op)).flatten();
            let operands = names.iter().filter(|name| matches!(name.role, Role::Use | Role::Callee));
            for value in operands.filter_map(|name| name.value()).take(conditions.unwrap_or(usize::MAX)) {
                keep(&mut live, value, Reason { op, feeds: None });
            }
            if conditions.is_some() {
                liveness.inputs.extend(branches::passed(tree, op).map(|it| (it.argument, it.value, op)));
            }
        }
        liveness.inputs.sort_unstable();
        let mut next = 0;
        while let Some(&value) = live.get(next) {
            if liveness.is_removable(value) {
                liveness
                    .feeders(value)
                    .for_each(|(feeder, op)| keep(&mut live, feeder, Reason { op, feeds: Some(value) }));
            }
            next += 1;
        }
        Liveness { reasons, ..liveness }
    }

    pub fn reason(&self, value: ValueId) -> Option<Reason> {
        self.reasons[value.index()]
    }

    pub fn is_dead(&self, value: ValueId) -> bool {
        self.reason(value).is_none() && self.is_removable(value)
    }

    /// What a value is computed from or stands for, each with the op that uses it.
    #[inline]
    pub fn feeders(&self, value: ValueId) -> impl Iterator<Item = (ValueId, OpId)> {
        let definer = values::defining_op(self.tree, value);
        let inputs = if definer.is_some() { &[][..] } else { &self.inputs };
        let inputs =
            inputs[inputs.partition_point(|input| input.0 < value)..].iter().take_while(move |it| it.0 == value);
        let operands = definer.into_iter().flat_map(|op| self.tree.operands(op).flatten().map(move |it| (it, op)));
        operands.chain(inputs.map(|&(_, passed, branch)| (passed, branch)))
    }

    #[inline]
    fn is_removable(&self, value: ValueId) -> bool {
        match self.tree[value].origin {
            Origin::Result(op) => self.is_pure[op.index()],
            Origin::Argument(_) => true,
            Origin::Parameter(_) => false,
        }
    }
}

#[inline]
fn is_pure(tree: &Tree, op: OpId) -> bool {
    use Opcode::*;
    let computes = |opcode: Opcode| {
        opcode.is_binary()
            || opcode.is_cast()
            || matches!(opcode, Phi | Select | Freeze | FNeg | GetElementPtr | ExtractValue | InsertValue)
            || matches!(opcode, ExtractElement | InsertElement | ShuffleVector)
    };
    let is_pure = match tree.language {
        Language::Llvm | Language::Mir => computes(tree[op].opcode),
        Language::Mlir => match tree.op_name(op).strip_prefix("llvm.") {
            Some(name) => Opcode::from_word(name).is_some_and(computes),
            None => ["arith.", "math.", "index.", "complex."].iter().any(|it| tree.op_name(op).starts_with(it)),
        },
    };
    is_pure && !tree[op].damaged && !tree[op].has_regions
}
