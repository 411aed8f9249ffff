use crate::graph::{Graph, NONE, Node};

/// A depth-first search that takes successors last to first, as LLVM's `CycleInfo` does.
///
/// A node's *rank* is its place in the preorder.
#[derive(Clone, Debug, Default)]
pub struct Search {
    preorder: Vec<Node>,
    visits: Vec<Visit>,
    has_back_edge: bool,
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    rank: u32,
    /// The rank after the node's last descendant; `NONE` until the search leaves the node.
    end: u32,
    parent: Node,
    untried_successors: u32,
}

impl Search {
    /// A root that is not in the graph reaches nothing.
    pub fn new(graph: &Graph, root: Node) -> Search {
        let unvisited = Visit { rank: NONE, end: NONE, parent: NONE, untried_successors: 0 };
        let mut search = Search {
            preorder: Vec::with_capacity(graph.node_count()),
            visits: vec![unvisited; graph.node_count()],
            has_back_edge: false,
        };
        if root as usize >= graph.node_count() {
            return search;
        }
        search.enter(graph, root, NONE);
        let mut node = root;
        while node != NONE {
            let visit = &mut search.visits[node as usize];
            if visit.untried_successors == 0 {
                visit.end = search.preorder.len() as u32;
                node = visit.parent;
                continue;
            }
            visit.untried_successors -= 1;
            let next = graph.successors(node)[visit.untried_successors as usize];
            if search.reaches(next) {
                search.has_back_edge |= search.visits[next as usize].end == NONE;
            } else {
                search.enter(graph, next, node);
                node = next;
            }
        }
        search
    }

    /// A search from several roots, of a graph given by its edges. They hang from one more node, the last.
    pub fn from_all(
        node_count: usize,
        edges: impl Iterator<Item = (Node, Node)>,
        roots: impl Iterator<Item = Node>,
    ) -> Search {
        let start = node_count as Node;
        let edges: Vec<_> = edges.chain(roots.map(|root| (start, root))).collect();
        Search::new(&Graph::from_edges(node_count + 1, &edges), start)
    }

    fn enter(&mut self, graph: &Graph, node: Node, parent: Node) {
        let untried_successors = graph.successors(node).len() as u32;
        self.visits[node as usize] = Visit { rank: self.preorder.len() as u32, end: NONE, parent, untried_successors };
        self.preorder.push(node);
    }

    pub fn reaches(&self, node: Node) -> bool {
        self.visits.get(node as usize).is_some_and(|visit| visit.rank != NONE)
    }

    /// The nodes reached, in the order in which they were first seen.
    pub fn preorder(&self) -> &[Node] {
        &self.preorder
    }

    /// The node from which the search first came to `node`.
    pub fn parent(&self, node: Node) -> Option<Node> {
        Some(self.visits[node as usize].parent).filter(|&parent| parent != NONE)
    }

    /// Whether the root reaches any cycle.
    pub fn has_back_edge(&self) -> bool {
        self.has_back_edge
    }

    /// `NONE` for a node that was not reached.
    pub(crate) fn rank(&self, node: Node) -> u32 {
        self.visits[node as usize].rank
    }

    /// Reflexive; `ancestor` must have been reached.
    pub(crate) fn is_ancestor(&self, ancestor: Node, node: Node) -> bool {
        let Visit { rank, end, .. } = self.visits[ancestor as usize];
        (rank..end).contains(&self.rank(node))
    }
}

/// The nodes that node 0 reaches, in the reverse postorder of a search that takes successors first to last.
pub fn reverse_postorder(graph: &Graph) -> Vec<Node> {
    let mut mirrored: Vec<_> = graph.edges().collect();
    mirrored.reverse();
    let search = Search::new(&Graph::from_edges(graph.node_count(), &mirrored), 0);
    let mut nodes = search.preorder;
    // Of the nodes that the search leaves together, it leaves the deepest first.
    nodes.sort_by_key(|&node| std::cmp::Reverse(search.visits[node as usize].end));
    nodes
}
