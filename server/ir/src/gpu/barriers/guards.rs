//! The divergent branches that decide whether or how often a barrier runs.

use cyclens_graph::{Graph, Node, Search, deciding_branches};
use cyclens_syntax::{BlockId, IdRange, OpId, RegionId};
use foldhash::{HashMap, HashSet};

use crate::code::Code;
use crate::flow::Flow;
use crate::gpu::dependences::Subject;
use crate::gpu::divergence::Divergence;
use crate::gpu::function;
use crate::gpu::mlir::{self, Structure};

/// The most that a thread may go on to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sequel {
    #[default]
    End,
    /// A store, an atomic or a call.
    Work,
    Barrier,
}

/// The barriers of a function, and the calls that reach one.
pub(super) struct Waits<'a> {
    pub code: &'a Code,
    /// The function's, its body first.
    pub regions: &'a [RegionId],
    /// Ascending.
    pub ops: Vec<OpId>,
}

#[derive(Default)]
pub(super) struct Guards {
    /// The blocks that can leave their innermost cycle.
    exiting: HashSet<BlockId>,
    of_block: HashMap<BlockId, OpId>,
}

impl Waits<'_> {
    /// A thread that passes a barrier by is missed only if it goes on to `missed` or more. `body` may be a part of the
    /// body's graph.
    pub fn guards(&self, divergence: &Divergence, missed: Sequel, body: Option<&Graph>) -> Guards {
        let (code, tree) = (self.code, &self.code.tree);
        let mut guards = Guards::default();
        for &region in self.regions.iter().filter(|&&region| self.any_in(tree[region].ops)) {
            let parts = |op| divergence.diverges(Subject::Branch(op));
            let outer = tree[region].parent.and_then(|op| match mlir::structure(tree.op_name(op))? {
                Structure::Launch => None,
                _ if parts(op) && (missed < Sequel::Barrier || self.has_other_way(op, region)) => Some(op),
                _ => guards.of_block.get(&tree[op].block).copied(),
            });
            let blocks = tree.blocks_of(region);
            let mut own = vec![None; blocks.len()];
            if let Some(flow) = code.flow(region) {
                let is_body = region == self.regions[0];
                let graph = body.filter(|_| is_body).unwrap_or(&flow.graph);
                let counted = self.counted(flow, graph, if is_body { missed } else { Sequel::End });
                let last_op = |node: Node| tree.last_op(blocks[node as usize]);
                let branches = graph.nodes().filter(|&node| last_op(node).is_some_and(parts));
                let deciding = deciding_branches(graph, &Search::new(graph, 0), |it| counted.reaches(it), branches);
                own = deciding.into_iter().map(|branch| last_op(branch?)).collect();
                let leaves =
                    |&(from, to): &_| flow.cycles.innermost(from).is_some_and(|it| !flow.cycles.contains(it, to));
                guards.exiting.extend(flow.graph.edges().filter(leaves).map(|(from, _)| blocks[from as usize]));
            }
            for (&block, own) in blocks.iter().zip(own).filter(|&(&block, _)| code.is_reachable(block)) {
                guards.of_block.extend(own.or(outer).map(|branch| (block, branch)));
            }
        }
        guards
    }

    /// For each of some ops, what a thread may go on to in its own region.
    pub fn sequels(&self, ops: &[OpId]) -> Vec<Sequel> {
        let tree = &self.code.tree;
        let sequel = |op| match self.ops.binary_search(&op) {
            Ok(_) => Sequel::Barrier,
            Err(_) if function::does_work(tree, op) => Sequel::Work,
            Err(_) => Sequel::End,
        };
        let mut after: HashMap<OpId, Sequel> = ops.iter().map(|&op| (op, Sequel::End)).collect();
        for region in ops.iter().map(|&op| tree.region_of(op)).collect::<HashSet<_>>() {
            let blocks = tree.blocks_of(region);
            let own: Vec<_> = blocks.iter().map(|&block| tree[block].ops.iter().map(sequel).max()).collect();
            let graph = self.code.flow(region).map(|flow| &flow.graph);
            let before = |least| graph.map(|it| (least, reaching(it, |node| own[node as usize] >= Some(least))));
            let searches = [Sequel::Barrier, Sequel::Work].map(before);
            for (node, &block) in (0..).zip(blocks) {
                let next = graph.map_or(&[][..], |graph| graph.successors(node));
                let later = searches.iter().flatten().find(|(_, search)| next.iter().any(|&it| search.reaches(it)));
                tree[block].ops.iter().rev().fold(later.map_or(Sequel::End, |it| it.0), |later, op| {
                    after.entry(op).and_modify(|it| *it = later.max(*it));
                    later.max(sequel(op))
                });
            }
        }
        ops.iter().map(|op| after[op]).collect()
    }

    fn any_in(&self, ops: IdRange<OpId>) -> bool {
        self.ops.get(self.ops.partition_point(|&op| op < ops.start)).is_some_and(|&op| ops.contains(op))
    }

    /// Whether a thread that an op keeps out of its region may come to a barrier elsewhere.
    fn has_other_way(&self, op: OpId, region: RegionId) -> bool {
        let tree = &self.code.tree;
        self.ops.last().is_some_and(|&last| last >= tree[op].end)
            || self.code.nest_around(tree[op].block).is_some()
            || tree.regions_of(op).any(|other| other != region && self.any_in(tree[other].ops))
    }

    /// Reaches the blocks whose threads are missed at a barrier.
    fn counted(&self, flow: &Flow, graph: &Graph, missed: Sequel) -> Search {
        let tree = &self.code.tree;
        let block = |node| flow.block(tree, node);
        let waits = |node| self.any_in(tree[block(node)].ops);
        let past_barrier = Search::from_all(graph.node_count(), graph.edges(), graph.nodes().filter(|&it| waits(it)));
        let is_missed = |node| match missed {
            _ if tree.last_op(block(node)).is_some_and(|op| function::is_trap(tree, op)) => false,
            Sequel::End => flow.graph.successors(node).is_empty(),
            // What a thread does by itself before it returns is no concern of the others.
            Sequel::Work => {
                past_barrier.reaches(node) && tree[block(node)].ops.iter().any(|op| function::does_work(tree, op))
            }
            Sequel::Barrier => false,
        };
        reaching(graph, |node| waits(node) || is_missed(node))
    }
}

impl Guards {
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
}

/// A search that reaches the blocks from which a path leads to some goal.
fn reaching(graph: &Graph, is_goal: impl Fn(Node) -> bool) -> Search {
    let backwards = graph.edges().map(|(from, to)| (to, from));
    Search::from_all(graph.node_count(), backwards, graph.nodes().filter(|&node| is_goal(node)))
}
