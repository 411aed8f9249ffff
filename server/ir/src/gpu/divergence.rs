//! Spreads divergence from its sources, through operands and through the effects of branches.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, VecDeque};

use cyclens_graph::{Crossings, CycleId, Effect, Joins, Levels, Node};
use cyclens_syntax::{BlockId, OpId, RegionId, Role, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use super::dependences::{BlockValue, Dependence, Dependences, Source, Subject};
use super::function;
use crate::code::Code;
use crate::flow::Flow;
use crate::nesting::{NestId, Shape};
use crate::values::defining_block;

/// The first reason found why something diverges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Source(Source),
    DependsOn(Subject),
    /// It is a phi or an argument of a block where the threads that part at this branch meet.
    Join(OpId),
    /// It uses a value of the cycle with this header, which this branch makes threads leave at different times.
    AfterExit {
        branch: OpId,
        header: BlockId,
        value: Subject,
    },
    /// It is in the irreducible cycle with this header, which this branch makes divergent.
    InCycle {
        branch: OpId,
        header: BlockId,
    },
}

/// What diverges in one function.
#[derive(Default)]
pub struct Divergence {
    causes: HashMap<Subject, Cause>,
    /// Those that differ by the way that threads come, whatever their first cause.
    by_control: HashSet<Subject>,
    /// For each cycle with a divergent exit, the branch that makes it so.
    exits: HashMap<(RegionId, CycleId), OpId>,
}

impl Divergence {
    pub(super) fn new(code: &Code, function: OpId, dependences: &mut Dependences) -> Divergence {
        if dependences.sources.is_empty() {
            return Divergence::default();
        }
        dependences.edges.sort_unstable();
        dependences.values.sort_unstable();
        let regions = function::regions(&code.tree, function);
        let flows: Vec<&Flow> = regions.into_iter().filter_map(|region| code.flow(region)).collect();
        let levels: Vec<Levels> = flows.iter().map(|flow| Levels::new(&flow.cycles)).collect();
        let mut uses = uses_in_cycles(code, &dependences.edges);
        let control = flows.iter().zip(&levels).map(|(&flow, levels)| {
            let uses = Crossings::new(levels, uses.remove(&flow.region).unwrap_or_default().into_iter());
            (flow.region, Control { flow, joins: Joins::new(&flow.graph, levels, flow.dominators()), uses })
        });
        let mut spreader = Spreader {
            tree: &code.tree,
            dependences,
            control: control.collect(),
            found: Divergence::default(),
            unspread: VecDeque::new(),
            branches: BinaryHeap::new(),
            divergent_blocks: HashSet::default(),
        };
        dependences.sources.iter().for_each(|&(subject, source)| spreader.mark(subject, Cause::Source(source)));
        spreader.run();
        spreader.found
    }

    /// None for what is uniform.
    pub fn cause(&self, subject: Subject) -> Option<Cause> {
        self.causes.get(&subject).copied()
    }

    pub fn diverges(&self, subject: Subject) -> bool {
        self.causes.contains_key(&subject)
    }

    pub(super) fn diverges_by_control(&self, subject: Subject) -> bool {
        self.by_control.contains(&subject)
    }

    /// In the order of the text.
    pub fn values(&self, tree: &Tree) -> Vec<ValueId> {
        let values =
            self.causes.keys().filter_map(|it| if let &Subject::Value(value) = it { Some(value) } else { None });
        let mut values: Vec<ValueId> = values.collect();
        values.sort_by_cached_key(|&value| (crate::values::anchor(tree, value).start, value));
        values
    }

    /// In the order of the text. As in LLVM, a `ret` of a divergent value is one too.
    pub fn branches(&self) -> Vec<OpId> {
        let branches = self.causes.keys().filter_map(|it| if let &Subject::Branch(op) = it { Some(op) } else { None });
        let mut branches: Vec<OpId> = branches.collect();
        branches.sort_unstable();
        branches
    }

    /// Those of [`Divergence::branches`] at which threads can go different ways, loop ops aside.
    pub fn forks(&self, code: &Code) -> Vec<OpId> {
        self.branches().into_iter().filter(|&op| is_fork(code, op)).collect()
    }

    /// The branch or loop op that makes threads leave a nest at different times.
    pub fn exit_of(&self, code: &Code, nest: NestId) -> Option<OpId> {
        match code.nesting.nests[nest].shape {
            Shape::Cycle { region, cycle } => self.exits.get(&(region, cycle)).copied(),
            Shape::Loop(op) => self.diverges(Subject::Branch(op)).then_some(op),
        }
    }

    /// The nests with a divergent exit, ascending.
    pub fn nests_left_apart(&self, code: &Code) -> Vec<NestId> {
        let cycles = self.exits.keys().filter_map(|&(region, cycle)| {
            code.nest_around(code.flow(region).map(|flow| flow.block(&code.tree, flow.cycles.header(cycle)))?)
        });
        let mut nests: Vec<NestId> =
            cycles.chain(self.branches().into_iter().filter_map(|op| code.nest_of_loop(op))).collect();
        nests.sort_unstable();
        nests
    }
}

/// Whether an op chooses between successors or regions, and is no loop op.
pub fn is_fork(code: &Code, op: OpId) -> bool {
    let tree = &code.tree;
    tree.names_of(op).iter().filter(|name| name.role == Role::Successor).nth(1).is_some()
        || super::mlir::structure(tree.op_name(op)) == Some(super::mlir::Structure::Choice)
}

/// For each region, `(defining block, using block, index of the edge)` where the first lies in a cycle.
fn uses_in_cycles(code: &Code, edges: &[Dependence]) -> HashMap<RegionId, Vec<(Node, Node, u32)>> {
    let tree = &code.tree;
    let crossing = |edge: &Dependence| {
        let defined = &tree[match edge.from {
            Subject::Value(value) | Subject::Part(value, _) => defining_block(tree, value)?,
            Subject::Variable { block, .. } => block,
            Subject::Branch(_) => return None,
        }];
        code.flow(defined.region)?.cycles.innermost(defined.index)?;
        let outwards = |&block: &BlockId| tree[tree[block].region].parent.map(|op| tree[op].block);
        let used = std::iter::successors(Some(edge.block), outwards).find(|&it| tree[it].region == defined.region)?;
        Some((defined.region, defined.index, tree[used].index))
    };
    let mut uses: HashMap<RegionId, Vec<_>> = HashMap::default();
    for (index, edge) in (0..).zip(edges) {
        crossing(edge)
            .into_iter()
            .for_each(|(region, from, to)| uses.entry(region).or_default().push((from, to, index)));
    }
    uses
}

/// What the branches of one region can do.
struct Control<'a> {
    flow: &'a Flow,
    joins: Joins<'a>,
    uses: Crossings<'a>,
}

struct Spreader<'a> {
    tree: &'a Tree,
    dependences: &'a Dependences,
    control: HashMap<RegionId, Control<'a>>,
    found: Divergence,
    /// A queue, so that the chains of causes are short.
    unspread: VecDeque<Subject>,
    branches: BinaryHeap<(u32, OpId)>,
    /// Those of the cycles in which everything diverges.
    divergent_blocks: HashSet<BlockId>,
}

impl<'a> Spreader<'a> {
    fn mark(&mut self, subject: Subject, cause: Cause) {
        let Entry::Vacant(unmarked) = self.found.causes.entry(subject) else { return };
        unmarked.insert(cause);
        self.unspread.push_back(subject);
        if let Subject::Branch(op) = subject
            && !self.tree[op].has_regions
            && let Some(control) = self.control.get(&self.tree.region_of(op))
        {
            self.branches.push((control.joins.priority(self.tree[self.tree[op].block].index), op));
        }
    }

    fn run(&mut self) {
        let edges = &self.dependences.edges;
        loop {
            while let Some(from) = self.unspread.pop_front() {
                let onward = edges[edges.partition_point(|edge| edge.from < from)..].iter();
                for edge in onward.take_while(|edge| edge.from == from) {
                    self.found.by_control.extend(matches!(from, Subject::Branch(_)).then_some(edge.to));
                    self.mark(edge.to, Cause::DependsOn(from));
                }
            }
            let Some((_, branch)) = self.branches.pop() else { return };
            self.part_at(branch);
        }
    }

    fn part_at(&mut self, branch: OpId) {
        let (tree, region) = (self.tree, self.tree.region_of(branch));
        let Some(mut control) = self.control.remove(&region) else { return };
        let flow = control.flow;
        let header = |cycle| flow.block(tree, flow.cycles.header(cycle));
        let mut marks = Vec::new();
        for effect in control.joins.diverge(tree[tree[branch].block].index) {
            match effect {
                Effect::Join(node) => {
                    let merges = self.values_of(flow.block(tree, node)).filter(|it| it.is_merge);
                    marks.extend(merges.map(|it| (it.value, Cause::Join(branch))));
                }
                Effect::DivergentExit(cycle) => {
                    self.found.exits.insert((region, cycle), branch);
                    for index in control.uses.take_leaving(cycle) {
                        let Dependence { from: value, to, .. } = self.dependences.edges[index as usize];
                        marks.push((to, Cause::AfterExit { branch, header: header(cycle), value }));
                    }
                }
                Effect::DivergentCycle(cycle) => {
                    let cause = Cause::InCycle { branch, header: header(cycle) };
                    let values = self.new_blocks(flow, cycle).into_iter().flat_map(|block| self.values_of(block));
                    marks.extend(values.map(|it| (it.value, cause)));
                }
            }
        }
        self.control.insert(region, control);
        self.found.by_control.extend(marks.iter().map(|&(subject, _)| subject));
        marks.into_iter().for_each(|(subject, cause)| self.mark(subject, cause));
    }

    fn values_of(&self, block: BlockId) -> impl Iterator<Item = &'a BlockValue> + use<'a> {
        let values = &self.dependences.values;
        values[values.partition_point(|it| it.block < block)..].iter().take_while(move |it| it.block == block)
    }

    /// The blocks of a cycle, but for the cycles in it that were found divergent before.
    fn new_blocks(&mut self, flow: &Flow, cycle: CycleId) -> Vec<BlockId> {
        let (mut rest, mut new) = (flow.cycles.blocks(cycle), Vec::new());
        while let Some(&node) = rest.first() {
            let block = flow.block(self.tree, node);
            let is_new = self.divergent_blocks.insert(block);
            new.extend(is_new.then_some(block));
            let done = flow.cycles.headed_by(node).filter(|_| !is_new).map_or(1, |id| flow.cycles.blocks(id).len());
            rest = &rest[done..];
        }
        new
    }
}
