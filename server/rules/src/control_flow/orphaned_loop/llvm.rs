//! The loops that `opt -passes=jump-threading` orphans, and then hangs on.
//!
//! The pass folds branches on constants and deletes the blocks that have no predecessor left, but not a cycle of them.
//! A phi that is left with one value is replaced by it. To learn a branch's condition, the pass then looks for the field
//! of an `extractvalue` in the chain of `insertvalue`s before it, which now has no end.

use std::collections::VecDeque;

use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::flow::{Edge, Flow};
use cyclens_ir::values::{self, ValueGraph, branches};
use cyclens_syntax::llvm::{Instruction, TypeKind};
use cyclens_syntax::{OpId, Opcode, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use super::orphan::{Effect, OrphanedLoop};

/// What is left once every branch on a constant is folded.
struct Threaded<'a> {
    tree: &'a Tree,
    flow: &'a Flow,
    taken: HashMap<Node, Edge>,
    is_deleted: Vec<bool>,
}

/// Whether an op is a phi at the head of a cycle, of a type that may have fields.
#[inline]
pub(super) fn carries_aggregate(code: &Code, op: OpId) -> bool {
    code.tree[op].opcode == Opcode::Phi
        && !matches!(code.tree.result_type(op).id.kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer)
        && code.place_in_flow(op).is_some_and(|(flow, node)| flow.cycles.headed_by(node).is_some())
}

pub(super) fn orphaned_loops(code: &Code, flow: &Flow) -> Vec<OrphanedLoop> {
    let tree = &code.tree;
    let mut at_headers = flow.cycles.ids().flat_map(|cycle| tree.ops_of(flow.block(tree, flow.cycles.header(cycle))));
    if !at_headers.any(|op| carries_aggregate(code, op)) {
        return Vec::new();
    }
    let Some(threaded) = Threaded::new(tree, flow) else { return Vec::new() };
    let chains = ValueGraph::new(tree, &threaded.aggregate_edges());
    let (guards, mut searches) = (threaded.guards(), threaded.endless_searches(&chains));
    let orphan = |ring: Vec<ValueId>| {
        let (asker, search) = searches.remove(&chains.components.of(chains.node(ring[0])?))?;
        let mut phis = ring.iter().filter_map(|&value| Some((value, values::defining_op(tree, value)?)));
        phis.find_map(|(carried, op)| {
            let header = tree[tree[op].block].index;
            let cycle = flow.cycles.headed_by(header).filter(|_| tree[op].opcode == Opcode::Phi)?;
            let latch = *flow.graph.predecessors(header).iter().find(|&&from| threaded.keeps_edge(from, header))?;
            let guard = *guards.get(&header)?;
            // The pass goes from the top, and remembers what it has learnt before the loop is cut off.
            let is_earlier = flow.outside_predecessors(cycle, header).chain([guard]).all(|from| from < asker);
            let taken = is_earlier.then(|| threaded.taken[&guard].name)?;
            Some(OrphanedLoop { taken, cycle, latch, carried, effect: Effect::EndlessSearch(search) })
        })
    };
    chains.cycles().filter_map(orphan).collect()
}

/// For each reachable block that branches on a constant, the edge that it takes.
pub(super) fn constant_branches(tree: &Tree, flow: &Flow) -> HashMap<Node, Edge> {
    let taken = |&node: &Node| {
        let place = branches::sole_successor(tree, tree.last_op(flow.block(tree, node))?)?;
        Some((node, *flow.edges_from(node).get(place)?))
    };
    flow.search.preorder().iter().filter_map(taken).collect()
}

impl<'a> Threaded<'a> {
    /// None if no branch is on a constant.
    fn new(tree: &'a Tree, flow: &'a Flow) -> Option<Threaded<'a>> {
        let taken = Some(constant_branches(tree, flow)).filter(|it| !it.is_empty())?;
        let mut threaded = Threaded { tree, flow, taken, is_deleted: vec![false; flow.graph.node_count()] };
        let mut ways_in = vec![0u32; flow.graph.node_count()];
        flow.edges.iter().filter(|it| threaded.keeps_edge(it.from, it.to)).for_each(|it| ways_in[it.to as usize] += 1);
        let mut doomed: Vec<Node> =
            flow.search.preorder()[1..].iter().copied().filter(|&it| ways_in[it as usize] == 0).collect();
        while let Some(node) = doomed.pop() {
            for &to in flow.graph.successors(node).iter().filter(|&&to| threaded.keeps_edge(node, to)) {
                ways_in[to as usize] -= 1;
                doomed.extend((ways_in[to as usize] == 0).then_some(to));
            }
            threaded.is_deleted[node as usize] = true;
        }
        Some(threaded)
    }

    fn keeps_edge(&self, from: Node, to: Node) -> bool {
        !self.is_deleted[from as usize] && self.taken.get(&from).is_none_or(|taken| taken.to == to)
    }

    /// Those that the pass visits and does not delete.
    fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> {
        let nodes = self.flow.search.preorder().iter().filter(|&&node| !self.is_deleted[node as usize]);
        let ops = nodes.flat_map(|&node| self.tree.ops_of(self.flow.block(self.tree, node)));
        ops.filter_map(|op| self.tree.instruction(op))
    }

    /// For each block that is cut off, the block whose branch does it.
    fn guards(&self) -> HashMap<Node, Node> {
        let mut is_live = vec![false; self.flow.graph.node_count()];
        let (mut live, mut cut) = (vec![0], VecDeque::new());
        while let Some(node) = live.pop() {
            if !std::mem::replace(&mut is_live[node as usize], true) {
                for &to in self.flow.graph.successors(node) {
                    if self.keeps_edge(node, to) { live.push(to) } else { cut.push_back((to, node)) }
                }
            }
        }
        let mut guards = HashMap::default();
        while let Some((node, guard)) = cut.pop_front() {
            if !is_live[node as usize] && !guards.contains_key(&node) {
                guards.insert(node, guard);
                cut.extend(self.flow.graph.successors(node).iter().map(|&to| (to, guard)));
            }
        }
        guards
    }

    /// From its aggregate to each `insertvalue`, and from the one value that is left to each phi.
    fn aggregate_edges(&self) -> Vec<(ValueId, ValueId)> {
        let tree = self.tree;
        let edge = |instruction: Instruction| {
            let (result, node) = (tree.results(instruction.op).next()?, tree[tree[instruction.op].block].index);
            let source = match instruction.opcode {
                Opcode::InsertValue => instruction.operands.first()?.value(tree)?,
                Opcode::Phi => {
                    let kept = instruction
                        .incoming()
                        .filter(|it| it.block.is_some_and(|from| self.keeps_edge(tree[from].index, node)));
                    let mut left = kept.map(|it| it.value.value(tree)).filter(|&value| value != Some(result));
                    left.next()?.filter(|&first| left.all(|other| other == Some(first)))?
                }
                _ => return None,
            };
            Some((source, result))
        };
        self.instructions().filter_map(edge).collect()
    }

    /// For each ring of values, an `extractvalue` with the last block whose branch depends on it, of a field that the ring never inserts.
    fn endless_searches(&self, chains: &ValueGraph) -> HashMap<u32, (Node, OpId)> {
        let tree = self.tree;
        let field = |instruction: Instruction, place: usize| instruction.operands.get(place)?.integer(&tree.text);
        let ring =
            |value| chains.node(value).filter(|&it| chains.components.is_cyclic(it)).map(|it| chains.components.of(it));
        let insertions = self.instructions().filter(|it| it.opcode == Opcode::InsertValue);
        let inserted: HashSet<_> =
            insertions.filter_map(|it| Some((ring(tree.results(it.op).next()?)?, field(it, 2)?))).collect();
        let search = |(asker, extraction): (Node, Instruction)| {
            let ring = ring(extraction.operands.first()?.value(tree)?)?;
            (!inserted.contains(&(ring, field(extraction, 1)?))).then_some((ring, (asker, extraction.op)))
        };
        self.asked_about()
            .into_iter()
            .rev()
            .filter(|it| it.1.opcode == Opcode::ExtractValue)
            .filter_map(search)
            .collect()
    }

    /// The instructions whose values the pass tries to learn, each with the last block that asks: the conditions of
    /// branches, and what they are made of. It threads no edge through the header of a loop, and so asks nothing there.
    fn asked_about(&self) -> Vec<(Node, Instruction<'a>)> {
        let node = |it: &Instruction| self.tree[self.tree[it.op].block].index;
        let branches = self.instructions().filter(|it| self.flow.cycles.headed_by(node(it)).is_none());
        let mut waiting: Vec<_> = branches.filter_map(|it| Some((node(&it), it.condition()?))).collect();
        waiting.sort_by_key(|&(asker, _)| asker);
        let (mut asked, mut seen) = (Vec::new(), HashSet::default());
        while let Some((asker, operand)) = waiting.pop() {
            let definition = values::defining_instruction(self.tree, operand);
            let Some(it) = definition.filter(|it| seen.insert(it.op)) else { continue };
            let passes_on = matches!(it.opcode, Opcode::Phi | Opcode::Select | Opcode::Freeze);
            if passes_on || it.opcode.is_binary() || it.opcode.is_cast() {
                waiting.extend(it.operands.iter().map(|operand| (asker, operand)));
            }
            asked.push((asker, it));
        }
        asked
    }
}
