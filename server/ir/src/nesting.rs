//! How the cycles and loop ops of an item nest, through all its regions.

use cyclens_graph::CycleId;
use cyclens_syntax::{BlockId, OpId, RegionId, Span, SymbolId, Tree};

use crate::Settings;
use crate::code::Code;
use crate::flow::Flow;

/// An index into [`Nesting::nests`].
pub type NestId = usize;

/// A cycle or a loop op.
#[derive(Clone, Copy, Debug)]
pub struct Nest {
    pub shape: Shape,
    pub parent: Option<NestId>,
    /// From 1, within its function.
    pub depth: u32,
    pub function: Option<SymbolId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Cycle { region: RegionId, cycle: CycleId },
    Loop(OpId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NestKind {
    Reducible,
    Irreducible,
    Structured,
}

impl NestKind {
    pub fn name(self) -> &'static str {
        ["reducible", "irreducible", "structured"][self as usize]
    }
}

#[derive(Default)]
pub struct Nesting {
    /// Parents before children.
    pub nests: Vec<Nest>,
    regions: Vec<RegionNests>,
}

#[derive(Clone, Copy)]
struct RegionNests {
    /// The innermost nest round the whole region.
    outer: Option<NestId>,
    /// The nest of the region's first cycle; the others follow it.
    first_cycle: NestId,
}

impl Nesting {
    pub(crate) fn new(tree: &Tree, flows: &[Option<Box<Flow>>], settings: &Settings) -> Nesting {
        let mut nesting = Nesting::default();
        for region in tree.region_ids() {
            let function = tree[region].function;
            let outer = tree[region].parent.filter(|&op| tree.symbol_of(op).is_none()).and_then(|op| {
                let around = nesting.around(tree, flows, tree[op].block);
                if !settings.is_loop_op(tree.op_name(op)) {
                    return around;
                }
                match tree.regions_of(op).next().filter(|&first| first < region) {
                    Some(first) => nesting.regions[first.index()].outer,
                    None => Some(nesting.add(Shape::Loop(op), around, function)),
                }
            });
            let first_cycle = nesting.nests.len();
            nesting.regions.push(RegionNests { outer, first_cycle });
            let Some(flow) = &flows[region.index()] else { continue };
            for cycle in flow.cycles.ids() {
                let parent = flow.cycles.parent(cycle).map(|parent| first_cycle + parent.index()).or(outer);
                nesting.add(Shape::Cycle { region, cycle }, parent, function);
            }
        }
        nesting
    }

    fn add(&mut self, shape: Shape, parent: Option<NestId>, function: Option<SymbolId>) -> NestId {
        let depth = parent.map_or(1, |parent| self.nests[parent].depth + 1);
        self.nests.push(Nest { shape, parent, depth, function });
        self.nests.len() - 1
    }

    fn around(&self, tree: &Tree, flows: &[Option<Box<Flow>>], block: BlockId) -> Option<NestId> {
        let region = tree[block].region.index();
        let cycle = flows[region].as_ref().and_then(|flow| flow.cycles.innermost(tree[block].index));
        cycle.map(|cycle| self.regions[region].first_cycle + cycle.index()).or(self.regions[region].outer)
    }

    /// A nest and those round it, innermost first.
    pub fn outwards(&self, nest: Option<NestId>) -> impl Iterator<Item = NestId> {
        std::iter::successors(nest, |&nest| self.nests[nest].parent)
    }
}

impl Code {
    /// The innermost cycle or loop op round a block.
    pub fn nest_around(&self, block: BlockId) -> Option<NestId> {
        self.nesting.around(&self.tree, &self.flows, block)
    }

    /// The nest that a loop op is.
    pub fn nest_of_loop(&self, op: OpId) -> Option<NestId> {
        let nest = self.nesting.regions[self.tree.regions_of(op).next()?.index()].outer?;
        (self.nesting.nests[nest].shape == Shape::Loop(op)).then_some(nest)
    }

    /// The flow and the cycle of a nest that is not a loop op.
    pub fn cycle(&self, nest: NestId) -> Option<(&Flow, CycleId)> {
        match self.nesting.nests[nest].shape {
            Shape::Cycle { region, cycle } => Some((self.flow(region)?, cycle)),
            Shape::Loop(_) => None,
        }
    }

    pub fn nest_kind(&self, nest: NestId) -> NestKind {
        match self.cycle(nest) {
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
        let header = self.nest_header(nest).map(|block| self.tree.block_reference(block));
        header.unwrap_or_else(|| self.tree[self.nest_anchor(nest)].to_owned())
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
