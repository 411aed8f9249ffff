//! An item in full: its tree, its control flow and its nesting.

use std::sync::{Arc, OnceLock};

use cyclens_graph::{CycleId, Node};
use cyclens_syntax::checkpoints::checkpoint;
use cyclens_syntax::{BlockId, OpId, RegionId, Span, Tree};

use crate::flow::{Flow, Flows};
use crate::loop_ops::LoopOps;
use crate::nesting::{NestId, NestKind, Nesting, Shape};
use crate::types::Typing;
use crate::wording;

/// Several times the size of its text, so only the items in use have one.
pub struct Code {
    pub tree: Tree,
    pub nesting: Nesting,
    flows: Flows,
    typing: OnceLock<Typing>,
}

impl Code {
    pub fn new(tree: Tree, loop_ops: &LoopOps) -> Code {
        checkpoint();
        let flows = Flow::of_regions(&tree);
        checkpoint();
        Code { nesting: Nesting::new(&tree, &flows, loop_ops), tree, flows, typing: OnceLock::new() }
    }

    pub(crate) fn of_excerpt(tree: Tree, flows: Flows) -> Code {
        Code { nesting: Nesting::default(), tree, flows, typing: OnceLock::new() }
    }

    /// The check of its types that needs no other item.
    pub fn typing(&self) -> &Typing {
        self.typing.get_or_init(|| Typing::new(&self.tree, None))
    }

    /// None for a root region, and for a region with one block and no edge.
    pub fn flow(&self, region: RegionId) -> Option<&Flow> {
        self.flows[region.index()].as_deref()
    }

    pub(crate) fn shared_flow(&self, region: RegionId) -> Option<&Arc<Flow>> {
        self.flows[region.index()].as_ref()
    }

    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().flatten().map(|flow| &**flow)
    }

    /// The flow that an op's block is a node of, if that is sound, and the node.
    #[inline]
    pub fn place_in_flow(&self, op: OpId) -> Option<(&Flow, Node)> {
        let block = &self.tree[self.tree[op].block];
        Some((self.flow(block.region).filter(|flow| flow.is_sound)?, block.index))
    }

    /// Whether a path from the entry of its own region reaches a block.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        let block = &self.tree[block];
        self.flow(block.region).is_none_or(|flow| flow.search.reaches(block.index))
    }

    /// Where to point at a node's block.
    pub fn anchor(&self, flow: &Flow, node: Node) -> Span {
        self.tree.block_anchor(flow.block(&self.tree, node))
    }

    /// A node's block as a message names it: `%loop`.
    pub fn label(&self, flow: &Flow, node: Node) -> String {
        wording::shortened(&self.tree.block_reference(flow.block(&self.tree, node))).into_owned()
    }

    /// `%a, %b and 7 more`.
    pub fn labels(&self, flow: &Flow, nodes: impl ExactSizeIterator<Item = Node>) -> String {
        wording::list(nodes, |node| self.label(flow, node))
    }
}

impl Code {
    /// The innermost cycle or loop op round a block.
    pub fn nest_around(&self, block: BlockId) -> Option<NestId> {
        self.nesting.around(&self.tree, &self.flows, block)
    }

    /// The nest that a loop op is.
    pub fn nest_of_loop(&self, op: OpId) -> Option<NestId> {
        let nest = self.nesting.outside(self.tree.regions_of(op).next()?)?;
        (self.nesting.nests[nest].shape == Shape::Loop(op)).then_some(nest)
    }

    /// The nest that an op stands for: itself, or the cycle of branches in a `spirv.mlir.loop`.
    pub fn nest_written_as(&self, op: OpId) -> Option<NestId> {
        let first_inside = || Some(self.nesting.first_cycle(self.tree.regions_of(op).next()?));
        let is_its_own = |&nest: &NestId| self.nesting.nests.get(nest).is_some_and(|it| it.op == Some(op));
        self.nest_of_loop(op).or_else(|| first_inside().filter(is_its_own))
    }

    /// The flow and the cycle of a nest that is not a loop op.
    pub fn cycle(&self, nest: NestId) -> Option<(&Flow, CycleId)> {
        match self.nesting.nests[nest].shape {
            Shape::Cycle { region, cycle } => Some((self.flow(region)?, cycle)),
            Shape::Loop(_) => None,
        }
    }

    pub fn nest_kind(&self, nest: NestId) -> NestKind {
        match self.cycle(nest).filter(|_| self.nesting.nests[nest].op.is_none()) {
            Some((flow, cycle)) if flow.cycles.is_reducible(cycle) => NestKind::Reducible,
            Some(_) => NestKind::Irreducible,
            None => NestKind::Structured,
        }
    }

    /// A cycle's header block.
    pub fn nest_header(&self, nest: NestId) -> Option<BlockId> {
        self.cycle(nest).map(|(flow, cycle)| flow.block(&self.tree, flow.cycles.header(cycle)))
    }

    /// Where to point at a nest: its header's label, or the loop op's name.
    pub fn nest_anchor(&self, nest: NestId) -> Span {
        match (self.nesting.nests[nest].shape, self.nest_header(nest)) {
            (Shape::Loop(op), _) => self.tree[op].name,
            (_, header) => header.map(|block| self.tree.block_anchor(block)).unwrap_or_default(),
        }
    }

    /// What to call a nest: `%loop`, `^bb1`, `scf.for`.
    pub fn nest_title(&self, nest: NestId) -> String {
        let op = self.nesting.nests[nest].op.map(|op| self.tree.op_name(op).to_owned());
        op.or_else(|| Some(self.tree.block_reference(self.nest_header(nest)?))).unwrap_or_default()
    }

    /// Every nest, each followed by those inside it; siblings in the order of the text.
    pub fn nests_in_tree_order(&self) -> Vec<NestId> {
        let nests = &self.nesting.nests;
        let mut by_parent: Vec<_> =
            (0..nests.len()).map(|nest| (nests[nest].parent, self.nest_anchor(nest), nest)).collect();
        by_parent.sort_unstable();
        let children = |parent: Option<NestId>| {
            let start = by_parent.partition_point(|row| row.0 < parent);
            by_parent[start..by_parent.partition_point(|row| row.0 <= parent)].iter().rev().map(|row| row.2)
        };
        let mut waiting: Vec<NestId> = children(None).collect();
        std::iter::from_fn(|| waiting.pop().inspect(|&nest| waiting.extend(children(Some(nest))))).collect()
    }
}
