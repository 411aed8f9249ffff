//! Finds which header encloses each node.
//!
//! This is Havlak's algorithm, with the mend from Ramalingam's "Identifying Loops in Almost Linear Time" (1999): an
//! edge is set aside until the headers reach the common ancestor of its ends, so that it is followed only once.

use crate::graph::{Graph, NONE, Node};
use crate::search::Search;

#[derive(Clone, Copy)]
pub(super) struct Nesting {
    /// The header of the innermost cycle round the node, not counting a cycle that the node itself heads.
    pub enclosing: Node,
    /// How many nodes the cycle that this node heads has; 0 if it heads none.
    pub size: u32,
    /// The least rank of a common ancestor with a predecessor. The node is an entry of each cycle round it whose
    /// header ranks higher.
    pub entered_from: u32,
    /// Union-find link towards the header of the outermost cycle found so far.
    outermost: Node,
    /// The edges whose ends have this node as their nearest common ancestor.
    set_aside: EdgeList,
    /// The edges into this node, or the cycle that it heads, that may be followed now.
    incoming: EdgeList,
}

/// The index of the first edge of a linked list.
type EdgeList = u32;

struct Edge {
    from: Node,
    to: Node,
    next: EdgeList,
}

pub(super) fn find(graph: &Graph, search: &Search) -> Vec<Nesting> {
    let alone = |outermost| Nesting {
        enclosing: NONE,
        size: 0,
        entered_from: NONE,
        outermost,
        set_aside: NONE,
        incoming: NONE,
    };
    let mut nodes: Vec<Nesting> = graph.nodes().map(alone).collect();
    let mut edges = set_edges_aside(graph, search, &mut nodes);
    let mut worklist = Vec::new();
    for &header in search.preorder().iter().rev() {
        let mut index = nodes[header as usize].set_aside;
        while let Some(edge) = edges.get_mut(index as usize) {
            let next = edge.next;
            if edge.to == header {
                worklist.push(edge.from);
            } else {
                let target = outermost(&mut nodes, edge.to);
                edge.next = std::mem::replace(&mut nodes[target as usize].incoming, index);
            }
            index = next;
        }

        nodes[header as usize].size = u32::from(!worklist.is_empty());
        while let Some(node) = worklist.pop() {
            let member = outermost(&mut nodes, node);
            if member == header {
                continue;
            }
            let Nesting { size, mut incoming, .. } = nodes[member as usize];
            nodes[member as usize].outermost = header;
            nodes[member as usize].enclosing = header;
            nodes[header as usize].size += size.max(1);
            while let Some(edge) = edges.get(incoming as usize) {
                worklist.push(edge.from);
                incoming = edge.next;
            }
        }
    }
    nodes
}

fn set_edges_aside(graph: &Graph, search: &Search, nodes: &mut [Nesting]) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(2 * nodes.len());
    let mut ancestors: Vec<Node> = Vec::new();
    for &from in search.preorder() {
        while ancestors.pop_if(|ancestor| !search.is_ancestor(*ancestor, from)).is_some() {}
        ancestors.push(from);
        for &to in graph.successors(from) {
            let common = if search.is_ancestor(from, to) {
                from
            } else {
                ancestors[ancestors.partition_point(|&ancestor| search.rank(ancestor) <= search.rank(to)) - 1]
            };
            let entered_from = &mut nodes[to as usize].entered_from;
            *entered_from = search.rank(common).min(*entered_from);
            let next = std::mem::replace(&mut nodes[common as usize].set_aside, edges.len() as u32);
            edges.push(Edge { from, to, next });
        }
    }
    edges
}

fn outermost(nodes: &mut [Nesting], mut node: Node) -> Node {
    while nodes[node as usize].outermost != node {
        let above = nodes[nodes[node as usize].outermost as usize].outermost;
        nodes[node as usize].outermost = above;
        node = above;
    }
    node
}
