//! The order in which labels spread from a divergent branch.

use crate::cycles::forest::CycleId;
use crate::cycles::levels::Levels;
use crate::graph::{Graph, Groups, NONE, Node};

/// A postorder in which each cycle is one run that starts with its header, and comes after its exits.
///
/// Read backwards, it has a node after all its predecessors but the headers of the cycles round it.
pub(super) struct Order {
    pub nodes: Vec<Node>,
    /// By node; `NONE` for an unreachable one.
    pub index: Vec<u32>,
}

impl Order {
    pub fn new(graph: &Graph, levels: &Levels) -> Order {
        let cycles = levels.cycles;
        let exits = exits_into_parents(graph, levels);
        let mut order = Order { nodes: Vec::new(), index: vec![NONE; graph.node_count()] };
        // Each node is searched within one cycle, where a child cycle stands as a single node.
        let mut stack: Vec<(Node, Option<CycleId>)> = vec![(0, None)];
        while let Some(&(node, within)) = stack.last() {
            if order.index[node as usize] != NONE {
                stack.pop();
                continue;
            }
            let child = cycles.innermost(node).filter(|&id| Some(id) != within);
            let child = child.map(|id| levels.ancestor(id, within.map_or(0, |id| cycles.depth(id)) + 1));
            let next = child.map_or_else(|| graph.successors(node), |id| exits.get(id.index() as u32));
            let height = stack.len();
            stack.extend(order.open(levels, next, within));
            if stack.len() == height {
                stack.pop();
                let finished = child.map_or(node, |id| cycles.header(id));
                order.index[finished as usize] = order.nodes.len() as u32;
                order.nodes.push(finished);
                if child.is_some() {
                    stack.extend(order.open(levels, graph.successors(finished), child));
                }
            }
        }
        order
    }

    /// Those of some nodes that lie within a cycle and have no place yet.
    fn open(
        &self,
        levels: &Levels,
        nodes: &[Node],
        within: Option<CycleId>,
    ) -> impl Iterator<Item = (Node, Option<CycleId>)> {
        let is_open = move |&&node: &&Node| {
            self.index[node as usize] == NONE && within.is_none_or(|id| levels.cycles.contains(id, node))
        };
        nodes.iter().filter(is_open).map(move |&node| (node, within))
    }
}

/// For each cycle, the targets of the edges that leave it but not its parent.
fn exits_into_parents(graph: &Graph, levels: &Levels) -> Groups {
    let edges = graph.edges().filter_map(|(from, to)| Some((levels.outermost_between(from, to)?.index() as u32, to)));
    Groups::new(levels.cycles.len(), edges.collect::<Vec<_>>().into_iter())
}
