//! The values and blocks that may be named at the cursor.

use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::locals::Local;
use cyclens_syntax::{BlockId, OpId, Origin, RegionId, ValueId};
use foldhash::{HashMap, HashSet};

pub(super) struct Scope<'a> {
    code: &'a Code,
    innermost: Option<RegionId>,
    /// The regions round the cursor, out to its function's, each with the block that the cursor is in.
    blocks: HashMap<RegionId, Option<BlockId>>,
    /// The ops that hold those regions.
    ops: HashSet<OpId>,
}

impl<'a> Scope<'a> {
    pub fn at(code: &'a Code, offset: u32) -> Scope<'a> {
        let tree = &code.tree;
        // A region that is not closed yet ends at its last token, but the cursor may be further on.
        let last_token_end = tree.text.get(..offset as usize).map_or(0, |before| before.trim_end().len()) as u32;
        let innermost = tree.region_ids().rev().find(|&region| {
            let span = tree[region].span;
            let is_open = || tree[region].parent.is_none() || !tree[span].ends_with('}');
            span.start < offset && (offset < span.end || last_token_end <= span.end && is_open())
        });
        let (mut blocks, mut ops) = (HashMap::default(), HashSet::default());
        let mut next = innermost;
        while let Some(region) = next {
            let own = tree.blocks_of(region);
            let index = own.partition_point(|&block| tree[block].span.start <= offset);
            blocks.insert(region, own.get(index.saturating_sub(1)).copied());
            ops.extend(tree[region].parent);
            next = tree[region].parent.filter(|&op| tree.symbol_of(op).is_none()).map(|op| tree.region_of(op));
        }
        Scope { code, innermost, blocks, ops }
    }

    pub fn is_in_body(&self) -> bool {
        !self.ops.is_empty()
    }

    /// Those that dominate the statement at an offset, or for a phi the end of one of its block's predecessors.
    pub fn values(&self, statement: u32, for_phi: bool) -> impl Iterator<Item = Local> {
        let tree = &self.code.tree;
        let incoming = if for_phi { self.dominators_of_predecessors() } else { HashSet::default() };
        let is_available = move |&value: &ValueId| {
            let (block, end) = match tree[value].origin {
                Origin::Parameter(op) => return self.ops.contains(&op),
                Origin::Result(op) if self.ops.contains(&op) => return false,
                Origin::Result(op) => (tree[op].block, tree[op].span.end),
                Origin::Argument(block) => (block, 0),
            };
            let Some(&Some(here)) = self.blocks.get(&tree[block].region) else { return false };
            incoming.contains(&tree[block].index)
                || if block == here { end <= statement } else { self.dominates(block, here) }
        };
        tree.value_ids().filter(is_available).map(Local::Value)
    }

    /// A block that nothing branches to yet will at least follow the entry.
    fn dominates(&self, block: BlockId, other: BlockId) -> bool {
        let (block, other) = (&self.code.tree[block], &self.code.tree[other]);
        let flow = self.code.flow(block.region);
        block.index == 0 || flow.is_some_and(|flow| flow.dominators().dominates(block.index, other.index))
    }

    fn predecessors(&self) -> &[Node] {
        let here = self.innermost.and_then(|region| self.code.flow(region).zip(self.blocks[&region]));
        here.map_or(&[], |(flow, block)| flow.graph.predecessors(self.code.tree[block].index))
    }

    fn dominators_of_predecessors(&self) -> HashSet<Node> {
        let mut found = HashSet::default();
        let Some(flow) = self.innermost.and_then(|region| self.code.flow(region)) else { return found };
        for &predecessor in self.predecessors() {
            let mut chain = std::iter::successors(Some(predecessor), |&node| flow.dominators().immediate(node));
            chain.all(|node| found.insert(node));
        }
        found
    }

    fn own_blocks(&self) -> &'a [BlockId] {
        self.innermost.map_or(&[], |region| self.code.tree.blocks_of(region))
    }

    /// Nothing may branch to the entry.
    pub fn labels(&self) -> impl Iterator<Item = Local> {
        self.own_blocks().iter().skip(1).map(|&block| Local::Block(block))
    }

    /// Every block, and whether it branches to the cursor's. The other branches may be typed later.
    pub fn incoming_blocks(&self) -> impl Iterator<Item = (Local, bool)> {
        let predecessors: HashSet<Node> = self.predecessors().iter().copied().collect();
        (0..).zip(self.own_blocks()).map(move |(node, &block)| (Local::Block(block), predecessors.contains(&node)))
    }
}
