//! Control dependence on a set of branches.

use crate::components::Components;
use crate::dominators::Dominators;
use crate::graph::{Graph, NONE, Node};
use crate::search::Search;

/// For each node, one of `branches` that decides whether or how often it runs, directly or through other branches.
///
/// Only the nodes that `counts` accepts take part: a path that leaves them is as if it were never taken. A cycle that
/// then has no way out is taken to end at its first node in `search`, where its threads meet again.
pub fn deciding_branches(
    graph: &Graph,
    search: &Search,
    counts: impl Fn(Node) -> bool,
    branches: impl Iterator<Item = Node>,
) -> Vec<Option<Node>> {
    let end = graph.node_count() as Node;
    let counts = |node| search.reaches(node) && counts(node);
    let edges: Vec<_> = graph.edges().filter(|&(from, to)| counts(from) && counts(to)).collect();
    let reversed = reversed_with_end(&Graph::from_edges(graph.node_count(), &edges), search);
    let post_dominators = Dominators::new(&reversed, &Search::new(&reversed, end));
    let parent = |node| post_dominators.immediate(node).unwrap_or(end);

    let mut decided_by = vec![None; graph.node_count()];
    // For a node that is decided, a post-dominator with only decided nodes between.
    let mut skip = vec![NONE; graph.node_count() + 1];
    let mut pending = Vec::new();
    for branch in branches {
        pending.push(branch);
        while let Some(from) = pending.pop() {
            for &next in reversed.predecessors(from) {
                let mut node = undecided_from(&mut skip, next);
                while node != end && !post_dominators.dominates(node, parent(from)) {
                    decided_by[node as usize] = Some(branch);
                    skip[node as usize] = parent(node);
                    pending.push(node);
                    node = undecided_from(&mut skip, node);
                }
            }
        }
    }
    decided_by
}

/// The graph backwards, with one more node that every path comes to.
fn reversed_with_end(graph: &Graph, search: &Search) -> Graph {
    let (end, components) = (graph.node_count() as Node, Components::new(graph));
    let mut has_way_out = vec![false; components.count()];
    for (from, _) in graph.edges().filter(|&(from, to)| components.of(from) != components.of(to)) {
        has_way_out[components.of(from) as usize] = true;
    }
    let mut first = vec![NONE; components.count()];
    search.preorder().iter().rev().for_each(|&node| first[components.of(node) as usize] = node);
    let closes_trap = |from, to| {
        let component = components.of(from) as usize;
        !has_way_out[component] && first[component] == to
    };
    let edges = graph.edges().map(|(from, to)| (if closes_trap(from, to) { end } else { to }, from));
    let ends = graph.nodes().filter(|&node| graph.successors(node).is_empty()).map(|node| (end, node));
    Graph::from_edges(graph.node_count() + 1, &edges.chain(ends).collect::<Vec<_>>())
}

/// Follows `skip` to its end, halving the path on the way.
fn undecided_from(skip: &mut [Node], mut node: Node) -> Node {
    while skip[node as usize] != NONE {
        let next = skip[node as usize];
        if skip[next as usize] != NONE {
            skip[node as usize] = skip[next as usize];
        }
        node = skip[node as usize];
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decided(edges: &[(Node, Node)], branch: Node, left_out: &[Node]) -> Vec<Node> {
        let graph = Graph::from_edges(8, edges);
        let counts = |node| !left_out.contains(&node);
        let by = deciding_branches(&graph, &Search::new(&graph, 0), counts, [branch].into_iter());
        graph.nodes().filter(|&node| by[node as usize] == Some(branch)).collect()
    }

    #[test]
    fn a_branch_decides_up_to_its_post_dominator() {
        assert_eq!(decided(&[(0, 1), (0, 4), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5)], 0, &[]), [1, 2, 3]);
    }

    #[test]
    fn an_exit_decides_its_whole_cycle() {
        assert_eq!(decided(&[(0, 1), (1, 2), (2, 1), (2, 3)], 2, &[]), [1, 2]);
    }

    #[test]
    fn a_path_that_does_not_count_decides_nothing() {
        let edges = [(0, 1), (0, 2), (2, 3)];
        assert_eq!(decided(&edges, 0, &[]), [1, 2, 3]);
        assert_eq!(decided(&edges, 0, &[1]), []);
    }

    #[test]
    fn threads_meet_again_in_an_endless_cycle() {
        assert_eq!(decided(&[(0, 1), (1, 2), (1, 3), (2, 3), (3, 1)], 1, &[]), [2]);
    }
}
