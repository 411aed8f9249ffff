use crate::graph::{Graph, Groups, NONE, Node};

/// The strongly connected components of a whole graph, by Tarjan's algorithm.
///
/// They are numbered successors first: no edge leads to a component with a higher number.
#[derive(Clone, Debug, Default)]
pub struct Components {
    of_node: Vec<u32>,
    members: Groups,
    has_edge: Vec<bool>,
}

/// A node on the search's path.
struct Frame {
    node: Node,
    next_successor: usize,
    /// The earliest place in the stack of unassigned nodes that the node is known to reach.
    low: u32,
}

impl Components {
    pub fn new(graph: &Graph) -> Components {
        let mut of_node = vec![NONE; graph.node_count()];
        let mut has_edge = Vec::new();
        let mut unassigned: Vec<Node> = Vec::new();
        let mut stack_place = vec![NONE; graph.node_count()];
        let mut path: Vec<Frame> = Vec::new();
        for root in graph.nodes() {
            if stack_place[root as usize] == NONE {
                path.push(Frame { node: root, next_successor: 0, low: 0 });
            }
            while let Some(frame) = path.last_mut() {
                let successors = graph.successors(frame.node);
                if frame.next_successor == 0 {
                    stack_place[frame.node as usize] = frame.low;
                    unassigned.push(frame.node);
                }
                if let Some(&next) = successors.get(frame.next_successor) {
                    frame.next_successor += 1;
                    if stack_place[next as usize] == NONE {
                        path.push(Frame { node: next, next_successor: 0, low: unassigned.len() as u32 });
                    } else if of_node[next as usize] == NONE {
                        frame.low = frame.low.min(stack_place[next as usize]);
                    }
                    continue;
                }
                let Frame { node, low, .. } = *frame;
                path.pop();
                if low == stack_place[node as usize] {
                    let is_cyclic = unassigned.len() - low as usize > 1 || successors.contains(&node);
                    for member in unassigned.drain(low as usize..) {
                        of_node[member as usize] = has_edge.len() as u32;
                    }
                    has_edge.push(is_cyclic);
                } else if let Some(parent) = path.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        let members = Groups::new(has_edge.len(), of_node.iter().copied().zip(graph.nodes()));
        Components { of_node, members, has_edge }
    }

    pub fn count(&self) -> usize {
        self.has_edge.len()
    }

    pub fn of(&self, node: Node) -> u32 {
        self.of_node[node as usize]
    }

    /// A component's nodes, ascending.
    pub fn members(&self, component: u32) -> &[Node] {
        self.members.get(component)
    }

    /// Whether the node's component has an edge, so that the node lies on a cycle.
    pub fn is_cyclic(&self, node: Node) -> bool {
        self.has_edge[self.of(node) as usize]
    }

    /// The components that have an edge, in the order of their first nodes.
    pub fn cyclic(&self) -> impl Iterator<Item = &[Node]> {
        (0..self.of_node.len() as Node)
            .filter(|&node| self.is_cyclic(node))
            .filter_map(|node| Some(self.members(self.of(node))).filter(|members| members[0] == node))
    }
}
