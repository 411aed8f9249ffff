//! How SSA values depend on each other. Shared by the rules that look for cycles of values.

pub mod branches;
pub mod constants;
pub mod folding;
pub mod resources;

use std::collections::VecDeque;

use cyclens_graph::{Components, Graph, Node, shortest_path};
use cyclens_syntax::llvm::{Instruction, Operand};
use cyclens_syntax::{BlockId, OpId, Origin, Span, Tree, ValueId};
use foldhash::HashMap;

use crate::wording;

/// Some of an item's values, with an edge from each to those that it feeds. Nodes are in the order of the text.
pub struct ValueGraph {
    pub graph: Graph,
    pub components: Components,
    values: Vec<ValueId>,
    nodes: HashMap<ValueId, Node>,
}

/// How a value comes to depend on one of some sources, by a shortest path.
#[derive(Clone, Copy)]
pub struct Dependence {
    pub source: Node,
    /// The value before it on the path; None for a source.
    pub through: Option<Node>,
}

impl ValueGraph {
    pub fn new(tree: &Tree, edges: &[(ValueId, ValueId)]) -> ValueGraph {
        let mut values: Vec<ValueId> = edges.iter().flat_map(|&(from, to)| [from, to]).collect();
        values.sort_unstable_by_key(|&value| (anchor(tree, value).start, value));
        values.dedup();
        let nodes: HashMap<ValueId, Node> = values.iter().copied().zip(0..).collect();
        let edges: Vec<(Node, Node)> = edges.iter().map(|(from, to)| (nodes[from], nodes[to])).collect();
        let graph = Graph::from_edges(values.len(), &edges);
        ValueGraph { components: Components::new(&graph), graph, values, nodes }
    }

    pub fn node(&self, value: ValueId) -> Option<Node> {
        self.nodes.get(&value).copied()
    }

    pub fn value(&self, node: Node) -> ValueId {
        self.values[node as usize]
    }

    /// A shortest cycle through a node, starting there; empty if there is none.
    pub fn cycle_through(&self, start: Node) -> Vec<ValueId> {
        let same_component = |node| self.components.of(node) == self.components.of(start);
        let mut path = shortest_path(&self.graph, start, start, same_component).unwrap_or_default();
        path.pop();
        path.into_iter().map(|node| self.value(node)).collect()
    }

    /// One cycle for each set of values that depend on each other, from the first of them.
    pub fn cycles(&self) -> impl Iterator<Item = Vec<ValueId>> {
        self.components.cyclic().map(|members| self.cycle_through(members[0]))
    }

    /// For each node, how it depends on the sources, if it does.
    pub fn dependences(&self, sources: impl Iterator<Item = Node>) -> Vec<Option<Dependence>> {
        let mut found = vec![None; self.values.len()];
        let mut queue: VecDeque<_> = sources.map(|source| (source, Dependence { source, through: None })).collect();
        while let Some((node, dependence)) = queue.pop_front() {
            if found[node as usize].is_none() {
                found[node as usize] = Some(dependence);
                let onward = Dependence { through: Some(node), ..dependence };
                queue.extend(self.graph.successors(node).iter().map(|&user| (user, onward)));
            }
        }
        found
    }
}

/// An edge from each of an op's operands to its first result.
pub fn edges_of(tree: &Tree, op: OpId) -> impl Iterator<Item = (ValueId, ValueId)> {
    let result = tree.results(op).next();
    tree.operands(op).flatten().filter_map(move |operand| Some((operand, result?)))
}

pub fn defining_op(tree: &Tree, value: ValueId) -> Option<OpId> {
    match tree[value].origin {
        Origin::Result(op) => Some(op),
        Origin::Argument(_) | Origin::Parameter(_) => None,
    }
}

/// The LLVM instruction whose result an operand is.
pub fn defining_instruction<'a>(tree: &'a Tree, operand: &Operand) -> Option<Instruction<'a>> {
    tree.instruction(defining_op(tree, operand.value(tree)?)?)
}

/// None for a parameter.
pub fn defining_block(tree: &Tree, value: ValueId) -> Option<BlockId> {
    match tree[value].origin {
        Origin::Result(op) => Some(tree[op].block),
        Origin::Argument(block) => Some(block),
        Origin::Parameter(_) => None,
    }
}

/// Where to point at a value: its name, or else what defines it.
pub fn anchor(tree: &Tree, value: ValueId) -> Span {
    match (tree[value].name, tree[value].origin) {
        (Some(name), _) => tree[name].span,
        (None, Origin::Result(op) | Origin::Parameter(op)) => tree.op_anchor(op),
        (None, Origin::Argument(block)) => tree.block_anchor(block),
    }
}

/// A value as a message names it: `%next`.
pub fn label(tree: &Tree, value: ValueId) -> String {
    match tree[value].name {
        Some(name) => wording::shortened(tree.spelling(name)).into_owned(),
        None => format!("%{}", tree[value].number.unwrap_or(0)),
    }
}

/// `%a → %b → %a`.
pub fn ring(tree: &Tree, cycle: &[ValueId]) -> String {
    wording::ring(cycle, |value| label(tree, value))
}
