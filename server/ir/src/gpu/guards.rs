//! The divergent branches that decide whether or how often a barrier runs.

use cyclens_graph::{Node, Search, deciding_branches};
use cyclens_syntax::{BlockId, IdRange, OpId, RegionId};
use foldhash::{HashMap, HashSet};

use super::dependences::Subject;
use super::divergence::Divergence;
use super::function;
use super::mlir::{self, Structure};
use crate::code::Code;
use crate::flow::Flow;

#[derive(Default)]
pub(super) struct Guards {
    /// The blocks that can leave their innermost cycle.
    exiting: HashSet<BlockId>,
    of_block: HashMap<BlockId, OpId>,
    /// The blocks from which their own region comes to a barrier.
    before_waits: HashSet<BlockId>,
}

impl Guards {
    /// `waits` are the barriers and the calls that reach one, ascending.
    pub fn new(
        code: &Code,
        regions: &[RegionId],
        divergence: &Divergence,
        waits: &[OpId],
        waits_for_returned: bool,
    ) -> Guards {
        let tree = &code.tree;
        let mut guards = Guards::default();
        let holds_wait = |ops: IdRange<OpId>| {
            waits.get(waits.partition_point(|&op| op < ops.start)).is_some_and(|&op| ops.contains(op))
        };
        for &region in regions.iter().filter(|&&region| holds_wait(tree[region].ops)) {
            let outer = tree[region].parent.and_then(|op| match mlir::structure(tree.op_name(op))? {
                Structure::Launch => None,
                _ if divergence.diverges(Subject::Branch(op)) => Some(op),
                _ => guards.of_block.get(&tree[op].block).copied(),
            });
            let blocks = tree.blocks_of(region);
            let mut own = vec![None; blocks.len()];
            if let Some(flow) = code.flow(region) {
                let last_op = |node: Node| tree.last_op(blocks[node as usize]);
                let waiting = reaching(flow, |node| holds_wait(tree[blocks[node as usize]].ops));
                let leaves_count = waits_for_returned || region != regions[0];
                let leaving = reaching(flow, |node| {
                    let is_end = flow.graph.successors(node).is_empty();
                    leaves_count && is_end && !last_op(node).is_some_and(|op| function::is_trap(tree, op))
                });
                let diverges = |&node: &Node| last_op(node).is_some_and(|op| divergence.diverges(Subject::Branch(op)));
                let counts = |node| waiting.reaches(node) || leaving.reaches(node);
                let deciding =
                    deciding_branches(&flow.graph, &flow.search, counts, flow.graph.nodes().filter(diverges));
                own = deciding.into_iter().map(|branch| last_op(branch?)).collect();
                let leaves =
                    |&(from, to): &_| flow.cycles.innermost(from).is_some_and(|it| !flow.cycles.contains(it, to));
                guards.exiting.extend(flow.graph.edges().filter(leaves).map(|(from, _)| blocks[from as usize]));
                let before = flow.graph.nodes().filter(|&node| waiting.reaches(node));
                guards.before_waits.extend(before.map(|node| blocks[node as usize]));
            }
            for (&block, own) in blocks.iter().zip(own).filter(|&(&block, _)| code.is_reachable(block)) {
                guards.of_block.extend(own.or(outer).map(|branch| (block, branch)));
            }
        }
        guards
    }

    pub fn of(&self, block: BlockId) -> Option<OpId> {
        self.of_block.get(&block).copied()
    }

    /// Whether a branch is a loop op, or leaves a cycle that holds `op`.
    pub fn ends_cycle_round(&self, code: &Code, branch: OpId, op: OpId) -> bool {
        let (tree, block) = (&code.tree, code.tree[branch].block);
        let holds_op = || {
            let (region, holder) =
                (tree[block].region, tree.ancestors(op).find(|&it| tree.region_of(it) == tree[block].region)?);
            let cycles = &code.flow(region)?.cycles;
            Some(cycles.contains(cycles.innermost(tree[block].index)?, tree[tree[holder].block].index))
        };
        code.nest_of_loop(branch).is_some()
            || !tree[branch].has_regions && self.exiting.contains(&block) && holds_op() == Some(true)
    }

    /// Whether a thread may come to a barrier in this function after a call.
    pub fn may_precede_wait(&self, code: &Code, call: OpId, waits: &[OpId]) -> bool {
        let (tree, block) = (&code.tree, code.tree[call].block);
        let next = waits.get(waits.partition_point(|&op| op <= call));
        let goes_on_to_wait = |flow: &Flow| {
            flow.graph.successors(tree[block].index).iter().any(|&it| self.before_waits.contains(&flow.block(tree, it)))
        };
        next.is_some_and(|&op| tree[block].ops.contains(op))
            || code.flow(tree[block].region).is_some_and(goes_on_to_wait)
    }
}

/// A search that reaches the blocks from which a path leads to some goal.
fn reaching(flow: &Flow, is_goal: impl Fn(Node) -> bool) -> Search {
    let backwards = flow.graph.edges().map(|(from, to)| (to, from));
    Search::from_all(flow.graph.node_count(), backwards, flow.graph.nodes().filter(|&node| is_goal(node)))
}
