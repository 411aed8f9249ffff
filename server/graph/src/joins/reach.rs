//! How far along the order a run of nodes can hand a label.

use super::order::Order;
use crate::cycles::forest::CycleForest;
use crate::graph::{Graph, NONE, Node};
use crate::minima::Minima;

/// By index in the order: the lowest index that the node hands a label to.
pub(super) struct Reach(Minima);

impl Reach {
    /// Only the edges to nodes that `counts` accepts are taken.
    pub fn new(graph: &Graph, cycles: &CycleForest, order: &Order, counts: impl Fn(Node) -> bool) -> Reach {
        let mut lowest = vec![NONE; order.nodes.len()];
        for (index, &node) in order.nodes.iter().enumerate().rev() {
            let own = graph.successors(node).iter().filter(|&&next| counts(next));
            lowest[index] = own.map(|&next| order.index[next as usize]).fold(lowest[index], u32::min);
            // A header stands for all of its cycle.
            if let Some(around) = cycles.headed_by(node).map_or(cycles.innermost(node), |id| cycles.parent(id)) {
                let header = order.index[cycles.header(around) as usize] as usize;
                lowest[header] = lowest[header].min(lowest[index]);
            }
        }
        Reach(Minima::new(lowest.into_iter()))
    }

    /// Whether a label at `from` might get beyond `node`, which hands its own on later.
    pub fn can_pass(&self, order: &Order, from: Node, node: Node) -> bool {
        let index = order.index[node as usize];
        self.0.first_below(index as usize + 1, index).is_some_and(|at| at as u32 <= order.index[from as usize])
    }
}
