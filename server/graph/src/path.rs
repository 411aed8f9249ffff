use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::graph::{Graph, Node};

/// A shortest path of at least one edge, with both ends, whose inner nodes are all `allowed`.
///
/// It is a cycle if `from == to`. The cost depends on the nodes visited, not on the size of the graph.
pub fn shortest_path(graph: &Graph, from: Node, to: Node, allowed: impl Fn(Node) -> bool) -> Option<Vec<Node>> {
    let mut came_from: HashMap<Node, Node> = HashMap::default();
    let mut queue = VecDeque::from([from]);
    while let Some(node) = queue.pop_front() {
        for &next in graph.successors(node) {
            if next == to {
                let mut path = vec![to];
                path.extend(std::iter::successors(Some(node), |step| came_from.get(step).copied()));
                path.reverse();
                return Some(path);
            }
            if next != from
                && allowed(next)
                && let Entry::Vacant(unseen) = came_from.entry(next)
            {
                unseen.insert(node);
                queue.push_back(next);
            }
        }
    }
    None
}
