//! The loops that `mlir-opt --canonicalize` orphans.

use cyclens_graph::{CycleId, Node};
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_ir::values::folding::{self, Fate};
use cyclens_ir::values::{self, ValueGraph, branches};
use cyclens_syntax::mlir::{Literal, Operation};
use cyclens_syntax::{NameKind, OpId, Origin, Piece, Role, TokenKind, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use super::orphan::{Effect, OrphanedLoop};

/// The edges that are left once every `cf` branch on a constant is folded.
struct Folded<'a> {
    tree: &'a Tree,
    flow: &'a Flow,
    /// For each block, the place of its successor if it has, or is left with, only one.
    sole_successors: Vec<Option<usize>>,
}

/// Whether an op is a branch with a choice, from outside a cycle to its header.
pub(super) fn chooses_to_enter_loop(code: &Code, op: OpId) -> bool {
    let enters = |(flow, node): (&Flow, Node)| {
        let mut headed = flow.graph.successors(node).iter().filter_map(|&to| flow.cycles.headed_by(to));
        headed.any(|cycle| !flow.cycles.contains(cycle, node))
    };
    matches!(code.tree.op_name(op), "cf.cond_br" | "cf.switch") && code.place_in_flow(op).is_some_and(enters)
}

pub(super) fn orphaned_loops(code: &Code, flow: &Flow) -> Vec<OrphanedLoop> {
    let tree = &code.tree;
    let is_entered_by_choice = |cycle| {
        let mut entering = flow.outside_predecessors(cycle, flow.cycles.header(cycle)).peekable();
        entering.peek().is_some()
            && entering.all(|from| matches!(branches::terminator_name(tree, flow, from), "cf.cond_br" | "cf.switch"))
    };
    if !flow.cycles.ids().any(is_entered_by_choice) {
        return Vec::new();
    }
    let sole_successor = |&block| branches::sole_successor(tree, tree.last_op(block)?);
    let folded =
        Folded { tree, flow, sole_successors: tree.blocks_of(flow.region).iter().map(sole_successor).collect() };
    let mut cut_off: HashMap<Node, (CycleId, Node, Node)> =
        flow.cycles.ids().filter_map(|cycle| Some((flow.cycles.header(cycle), folded.cut_off(cycle)?))).collect();
    if cut_off.is_empty() {
        return Vec::new();
    }
    let forwards = branches::forwarding_blocks(tree, flow).unwrap_or_default();
    cut_off.retain(|_, &mut (cycle, _, latch)| !folded.loses_latch(cycle, latch, &forwards));

    let folds = ValueGraph::new(tree, &folded.value_edges(|op| folding::edges(tree, op)));
    let used_elsewhere = folded.used_outside_their_cycles(&folds);
    let pure_edges = |op| values::edges_of(tree, op).take_while(move |_| may_be_pure(tree, op));
    let pure = ValueGraph::new(tree, &folded.value_edges(pure_edges));
    let extracted = extracted_fields(tree, flow);
    let orphan = |carried: Vec<ValueId>| {
        let (argument, (cycle, guard, latch)) = carried.iter().find_map(|&value| match tree[value].origin {
            Origin::Argument(block) => Some((value, *cut_off.get(&tree[block].index)?)),
            _ => None,
        })?;
        let ops: Vec<OpId> = carried.iter().filter_map(|&value| values::defining_op(tree, value)).collect();
        // An op that changes nothing is still there at the merge if it comes after the latch.
        let is_late = |&op: &OpId| tree[tree[op].block].index > latch;
        let in_19 = folding::folds_in_19(tree, &carried);
        let effect = match folding::fate(tree, &carried) {
            Some(Fate::Spins) => Effect::Hang { in_19 },
            Some(Fate::Vanishes) if ops.iter().any(is_late) => Effect::Hang { in_19 },
            Some(Fate::Vanishes) if !carried.iter().any(|value| used_elsewhere.contains(value)) => return None,
            Some(Fate::Vanishes | Fate::Dangles) => Effect::Crash,
            None if has_field_never_inserted(tree, &carried, &ops, &extracted) => Effect::Hang { in_19 },
            None => Effect::Unseen(*ops.first()?),
        };
        let taken = flow.edges_from(guard).get(folded.sole_successors[guard as usize]?)?.name;
        Some(OrphanedLoop { taken, cycle, latch, carried: argument, effect })
    };
    let mut orphans: Vec<OrphanedLoop> = folds.cycles().chain(pure.cycles()).filter_map(orphan).collect();
    orphans.sort_by_key(|orphan| (orphan.cycle.index(), matches!(orphan.effect, Effect::Unseen(_))));
    orphans.dedup_by_key(|orphan| orphan.cycle);
    orphans
}

/// Only its dialect knows. An op that has no region, names no symbol and is not named for an effect is taken to be.
fn may_be_pure(tree: &Tree, op: OpId) -> bool {
    const EFFECTS: [&str; 14] = [
        "load", "store", "read", "write", "alloc", "call", "invoke", "atomic", "cmpxchg", "asm", "send", "recv",
        "copy", "dma",
    ];
    let mnemonic = tree.op_name(op).split_once('.').map_or(tree.op_name(op), |(_, rest)| rest).to_ascii_lowercase();
    !tree[op].has_regions
        && tree.names_of(op).iter().all(|name| name.kind != NameKind::Global)
        && !EFFECTS.iter().any(|effect| mnemonic.contains(effect))
}

/// The outermost index of an `llvm.insertvalue` or an `llvm.extractvalue`.
fn field(tree: &Tree, op: OpId) -> Option<u128> {
    let operation = Operation::new(tree, op);
    let written = || operation.head().pieces().find(|piece| piece.kind == TokenKind::OpenSquare).map(Piece::phrase);
    Literal::list(operation.attribute("position").or_else(written)?)?.first()?.bits()
}

fn extracted_fields(tree: &Tree, flow: &Flow) -> HashMap<ValueId, Vec<u128>> {
    let mut fields: HashMap<ValueId, Vec<u128>> = HashMap::default();
    for op in tree[flow.region].ops.iter().filter(|&op| tree.op_name(op) == "llvm.extractvalue") {
        if let Some(aggregate) = tree.operands(op).next().flatten() {
            fields.entry(aggregate).or_default().extend(field(tree, op));
        }
    }
    fields
}

/// The folder of `llvm.extractvalue` goes back through the insertions until it meets its own field.
fn has_field_never_inserted(
    tree: &Tree,
    carried: &[ValueId],
    ops: &[OpId],
    extracted: &HashMap<ValueId, Vec<u128>>,
) -> bool {
    let inserts = |&op: &OpId| (tree.op_name(op) == "llvm.insertvalue").then(|| field(tree, op))?;
    let Some(inserted) = ops.iter().map(inserts).collect::<Option<HashSet<u128>>>() else { return false };
    carried.iter().filter_map(|value| extracted.get(value)).flatten().any(|field| !inserted.contains(field))
}

impl Folded<'_> {
    fn keeps_edge(&self, from: Node, to: Node) -> bool {
        let taken = self.sole_successors[from as usize].and_then(|place| self.flow.graph.successors(from).get(place));
        self.flow.search.reaches(from) && taken.is_none_or(|&taken| taken == to)
    }

    /// The block that a block is merged into: its only predecessor, if it is that one's only successor.
    fn merged_into(&self, node: Node) -> Option<Node> {
        let mut predecessors =
            self.flow.graph.predecessors(node).iter().copied().filter(|&from| self.keeps_edge(from, node));
        let from = predecessors.next()?;
        (from != node && self.sole_successors[from as usize].is_some() && predecessors.all(|other| other == from))
            .then_some(from)
    }

    /// The cycle, the block whose branch cuts it off, and its latch, if the header is then merged into the latch.
    fn cut_off(&self, cycle: CycleId) -> Option<(CycleId, Node, Node)> {
        let header = self.flow.cycles.header(cycle);
        let latch = self.merged_into(header).filter(|&from| self.flow.cycles.contains(cycle, from))?;
        let guard = self.flow.outside_predecessors(cycle, header).max()?;
        // The driver goes from the top, and does not come back to a latch that it has passed.
        (guard < latch).then_some((cycle, guard, latch))
    }

    /// Whether the latch is skipped, or the whole loop has become one block, by the time that the driver reaches it.
    fn loses_latch(&self, cycle: CycleId, latch: Node, forwards: &[bool]) -> bool {
        let is_merged_before = |&node: &Node| node <= latch && self.sole_successors[node as usize].is_some();
        let is_skipped = forwards.get(latch as usize) == Some(&true)
            && self.merged_into(latch).is_none()
            && self.flow.graph.predecessors(latch).iter().any(|&from| from < latch && self.keeps_edge(from, latch));
        is_skipped || self.flow.cycles.blocks(cycle).iter().all(is_merged_before)
    }

    /// Some of the operands of ops, and the values that replace the arguments of merged blocks.
    fn value_edges<Edges: Iterator<Item = (ValueId, ValueId)>>(
        &self,
        of_op: impl Fn(OpId) -> Edges,
    ) -> Vec<(ValueId, ValueId)> {
        let (tree, flow) = (self.tree, self.flow);
        let mut edges = Vec::new();
        for node in flow.graph.nodes().filter(|&node| flow.cycles.innermost(node).is_some()) {
            edges.extend(tree.ops_of(flow.block(tree, node)).flat_map(&of_op));
            if let Some(from) = self.merged_into(node) {
                let passed = branches::passed(tree, tree[flow.edges_from(from)[0].name].op);
                let taken = passed.filter(|it| Some(it.successor) == self.sole_successors[from as usize]);
                edges.extend(taken.map(|it| (it.value, it.argument)));
            }
        }
        edges
    }

    /// The values on cycles that have a use which neither folds away nor is merged away.
    fn used_outside_their_cycles(&self, values: &ValueGraph) -> HashSet<ValueId> {
        let tree = self.tree;
        let is_cyclic = |value| values.node(value).is_some_and(|node| values.components.is_cyclic(node));
        let stays =
            |op: OpId| branches::condition_count(tree, op).is_none() && !tree.results(op).next().is_some_and(is_cyclic);
        let uses = tree.names[tree[self.flow.region].names.indices()].iter().filter(|name| name.role == Role::Use);
        uses.filter_map(|name| name.value().filter(|&value| is_cyclic(value) && stays(name.op))).collect()
    }
}
