//! Which values an effect or a branch depends on, and through what.

use cyclens_ir::values;
use cyclens_syntax::{OpId, Origin, Tree, ValueId};

use super::demands::{Demand, Demands};

pub(super) struct Liveness<'a> {
    pub tree: &'a Tree,
    /// By op.
    demands: Vec<Demand>,
    /// [`Demands::inputs`], ascending.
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
    pub fn new(Demands { tree, by_op, conditions, mut inputs }: Demands<'a>) -> Liveness<'a> {
        inputs.sort_unstable();
        let liveness = Liveness { tree, demands: by_op, inputs, reasons: Vec::new() };
        let (mut reasons, mut live) = (vec![None; tree.values.len()], Vec::with_capacity(tree.values.len()));
        let mut keep = |live: &mut Vec<ValueId>, value: ValueId, reason: Reason| {
            if reasons[value.index()].is_none() {
                reasons[value.index()] = Some(reason);
                live.push(value);
            }
        };
        let has_effect = |&(_, op): &(ValueId, OpId)| liveness.demands[op.index()] == Demand::Effect;
        for (value, op) in tree.uses().map(|(_, name, value)| (value, name.op)).filter(has_effect).chain(conditions) {
            keep(&mut live, value, Reason { op, feeds: None });
        }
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
            Origin::Result(op) => self.demands[op.index()] == Demand::Pure,
            Origin::Argument(_) => true,
            Origin::Parameter(_) => false,
        }
    }
}
