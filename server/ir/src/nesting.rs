//! How the cycles and loop ops of an item nest, through all its regions.

use cyclens_graph::CycleId;
use cyclens_syntax::{BlockId, OpId, RegionId, SymbolId, Tree};

use crate::flow::Flows;
use crate::loop_ops::{Carrying, LoopOps};

/// An index into [`Nesting::nests`].
pub type NestId = usize;

/// A cycle or a loop op.
#[derive(Clone, Copy, Debug)]
pub struct Nest {
    pub shape: Shape,
    /// The loop op that it is, or whose blocks branch round it.
    pub op: Option<OpId>,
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
    pub(crate) fn new(tree: &Tree, flows: &Flows, loop_ops: &LoopOps) -> Nesting {
        let mut nesting = Nesting::default();
        for region in tree.region_ids() {
            let function = tree[region].function;
            let flow = flows[region.index()].as_deref();
            // Such an op and its cycle are one loop, not two.
            let has_own_cycle = |&op: &OpId| {
                Carrying::of(tree.op_name(op)) == Some(Carrying::Branches)
                    && flow.is_some_and(|flow| flow.cycles.ids().next().is_some_and(|it| flow.cycles.is_reducible(it)))
            };
            let mut op_of_cycle = tree[region].parent.filter(has_own_cycle);
            let outer = tree[region].parent.filter(|&op| tree.symbol_of(op).is_none()).and_then(|op| {
                let around = nesting.around(tree, flows, tree[op].block);
                if op_of_cycle.is_some() || !loop_ops.contains(tree.op_name(op)) {
                    return around;
                }
                match tree.regions_of(op).next().filter(|&first| first < region) {
                    Some(first) => nesting.regions[first.index()].outer,
                    None => Some(nesting.add(Shape::Loop(op), Some(op), around, function)),
                }
            });
            let first_cycle = nesting.nests.len();
            nesting.regions.push(RegionNests { outer, first_cycle });
            let Some(flow) = flow else { continue };
            for cycle in flow.cycles.ids() {
                let parent = flow.cycles.parent(cycle).map(|parent| first_cycle + parent.index()).or(outer);
                nesting.add(Shape::Cycle { region, cycle }, op_of_cycle.take(), parent, function);
            }
        }
        nesting
    }

    fn add(&mut self, shape: Shape, op: Option<OpId>, parent: Option<NestId>, function: Option<SymbolId>) -> NestId {
        let depth = parent.map_or(1, |parent| self.nests[parent].depth + 1);
        self.nests.push(Nest { shape, op, parent, depth, function });
        self.nests.len() - 1
    }

    pub(crate) fn around(&self, tree: &Tree, flows: &Flows, block: BlockId) -> Option<NestId> {
        let region = tree[block].region.index();
        let cycle = flows[region].as_ref().and_then(|flow| flow.cycles.innermost(tree[block].index));
        cycle.map(|cycle| self.regions[region].first_cycle + cycle.index()).or(self.regions[region].outer)
    }

    /// The innermost nest round a whole region.
    pub(crate) fn outside(&self, region: RegionId) -> Option<NestId> {
        self.regions[region.index()].outer
    }

    pub(crate) fn first_cycle(&self, region: RegionId) -> NestId {
        self.regions[region.index()].first_cycle
    }

    /// A nest and those round it, innermost first.
    pub fn outwards(&self, nest: Option<NestId>) -> impl Iterator<Item = NestId> {
        std::iter::successors(nest, |&nest| self.nests[nest].parent)
    }
}
