//! Rules that follow values across a function, and so cannot run on an excerpt of it.

use cyclens_syntax::{OpId, ValueId};

use super::base::{Base, Statement, statements_at};
use super::draft::{Kept, kept_at};
use super::edges::FlowChange;
use super::selection::Interest;
use crate::code::Code;
use crate::locals::{Local, names_in};

/// How far a rule looks. An edit that comes within that has its function checked whole.
#[derive(Clone, Copy)]
pub struct Reach {
    /// Whether the rule sets out from an op: in a function with no such op it finds nothing. This may read the op, the
    /// definitions of its names, and the graph of its flow.
    pub starts_at: fn(&Code, OpId) -> bool,
    /// What its result rests on, given those ops. None for everything.
    pub support: fn(&Code, &[OpId]) -> Option<Support>,
}

/// While these and the ops that it sets out from stay as they are, so does a rule's result, if the flow is sound.
#[derive(Default)]
pub struct Support {
    pub ops: Vec<OpId>,
    /// The values that it may have findings on. They must gain no use, and no edge may change.
    pub values: Vec<ValueId>,
}

impl Reach {
    /// That of a rule which may read anything once it has set out.
    pub const fn from(starts_at: fn(&Code, OpId) -> bool) -> Reach {
        Reach { starts_at, support: |_, _| None }
    }
}

/// What one rule has reached in a base. The lists ascend.
pub(super) struct Reached {
    starts_at: fn(&Code, OpId) -> bool,
    starts: Vec<Statement>,
    ops: Vec<Statement>,
    values: Vec<Statement>,
}

impl Reached {
    /// `cuts` are the starts of the statements.
    pub fn new(Reach { starts_at, support }: Reach, code: &Code, cuts: &[u32]) -> Option<Reached> {
        let tree = &code.tree;
        let starts: Vec<OpId> = tree.op_ids().filter(|&op| starts_at(code, op)).collect();
        let Support { ops, values } = if starts.is_empty() { Support::default() } else { support(code, &starts)? };
        // What an op names after its regions is in another statement than its start.
        let ends = ops.iter().chain(&starts).flat_map(|&op| [tree[op].span.start, tree[op].span.end - 1]);
        Some(Reached {
            starts_at,
            starts: statements_at(cuts, starts.iter().map(|&op| tree[op].span.start)),
            ops: statements_at(cuts, ends),
            values: statements_at(cuts, values.iter().map(|&value| Local::Value(value).start(tree))),
        })
    }
}

/// Whether no such rule would say more, or anything else, than it did of the base.
pub(super) fn is_left_alone(base: &Base, code: &Code, statements: &[Kept], flow: FlowChange) -> bool {
    let tree = &code.tree;
    let affected = || statements.iter().filter(|kept| kept.interest >= Interest::Affected);
    let is_in = |list: &[Statement], kept: Kept| list.binary_search(&kept.index).is_ok();
    base.reached.iter().all(|reached| {
        let is_old = |kept: Kept| kept.interest < Interest::Affected && is_in(&reached.starts, kept);
        let mut starts = tree.op_ids().filter(|&op| (reached.starts_at)(code, op));
        let mut used = affected().flat_map(|kept| names_in(tree, kept.span)).filter_map(|id| tree[id].value());
        let mut holds = || {
            let is_reported = |value| is_in(&reached.values, kept_at(statements, Local::Value(value).start(tree)));
            !affected().any(|&kept| is_in(&reached.ops, kept))
                && (reached.values.is_empty() || flow == FlowChange::Same && !used.any(is_reported))
        };
        starts.all(|op| is_old(kept_at(statements, tree[op].span.start))) && (flow == FlowChange::Broken || holds())
    })
}
