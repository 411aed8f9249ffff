use crate::graph::{Graph, NONE, Node};
use crate::search::Search;

/// The dominator tree, by Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005).
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    tree: Vec<TreeNode>,
}

/// A node dominates the nodes whose `start` lies in its `start..end`.
#[derive(Clone, Copy, Debug)]
struct TreeNode {
    immediate: Node,
    start: u32,
    end: u32,
}

/// Working state, indexed by rank and holding ranks.
#[derive(Clone, Copy)]
struct Vertex {
    /// The parent in the search tree, and later the immediate dominator.
    parent: u32,
    semi: u32,
    /// A search-tree ancestor, and the least semidominator on the way up to it.
    ancestor: u32,
    least_semi: u32,
    /// A dominator-tree ancestor, placed so that any climb takes a logarithmic number of steps.
    jump: u32,
    depth: u32,
    size: u32,
}

impl Dominators {
    pub fn new(graph: &Graph, search: &Search) -> Dominators {
        let preorder = search.preorder();
        let mut vertices = semidominators(graph, search);
        choose_immediate(&mut vertices);
        for rank in (1..vertices.len()).rev() {
            let Vertex { parent, size, .. } = vertices[rank];
            vertices[parent as usize].size += size;
        }

        // Until its children are all placed, a node's `end` is where the next one goes.
        let mut tree = vec![TreeNode { immediate: NONE, start: NONE, end: 0 }; graph.node_count()];
        if let Some(&root) = preorder.first() {
            tree[root as usize] = TreeNode { immediate: NONE, start: 0, end: 1 };
        }
        for (vertex, &node) in vertices.iter().zip(preorder).skip(1) {
            let immediate = preorder[vertex.parent as usize];
            let start = tree[immediate as usize].end;
            tree[immediate as usize].end += vertex.size;
            tree[node as usize] = TreeNode { immediate, start, end: start + 1 };
        }
        Dominators { tree }
    }

    /// `None` for the root and for unreachable nodes.
    pub fn immediate(&self, node: Node) -> Option<Node> {
        Some(self.tree[node as usize].immediate).filter(|&immediate| immediate != NONE)
    }

    /// Reflexive; false if either node is unreachable.
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        let TreeNode { start, end, .. } = self.tree[dominator as usize];
        (start..end).contains(&self.tree[node as usize].start)
    }
}

fn semidominators(graph: &Graph, search: &Search) -> Vec<Vertex> {
    let mut vertices: Vec<Vertex> = (0..)
        .zip(search.preorder())
        .map(|(rank, &node)| {
            let parent = search.parent(node).map_or(0, |parent| search.rank(parent));
            Vertex { parent, semi: rank, ancestor: parent, least_semi: rank, jump: 0, depth: 0, size: 1 }
        })
        .collect();
    for (rank, &node) in search.preorder().iter().enumerate().skip(1).rev() {
        let mut semi = vertices[rank].parent;
        for &predecessor in graph.predecessors(node) {
            let from = search.rank(predecessor);
            if from <= rank as u32 {
                semi = semi.min(from);
            } else if from != NONE {
                semi = semi.min(least_semi_above(&mut vertices, from, rank as u32));
            }
        }
        vertices[rank].semi = semi;
        vertices[rank].least_semi = semi;
    }
    vertices
}

/// The least semidominator among `from` and its ancestors that rank above `limit`, halving the path on the way.
fn least_semi_above(vertices: &mut [Vertex], mut from: u32, limit: u32) -> u32 {
    let mut least = NONE;
    while from > limit {
        let ancestor = vertices[from as usize].ancestor;
        let above = vertices[ancestor as usize];
        let vertex = &mut vertices[from as usize];
        if ancestor > limit {
            vertex.least_semi = vertex.least_semi.min(above.least_semi);
            vertex.ancestor = above.ancestor;
        }
        least = least.min(vertex.least_semi);
        from = vertex.ancestor;
    }
    least
}

/// Climbs from each parent to the semidominator's level. The plain climb is quadratic when a long chain ends in a
/// wide fan, so it takes skew-binary jumps (Myers, "An Applicative Random-Access Stack", 1983).
fn choose_immediate(vertices: &mut [Vertex]) {
    for rank in 1..vertices.len() {
        let Vertex { parent: mut immediate, semi, .. } = vertices[rank];
        while immediate > semi {
            let Vertex { jump, parent, .. } = vertices[immediate as usize];
            immediate = if jump > semi { jump } else { parent };
        }
        let above = vertices[immediate as usize];
        let jumped = vertices[above.jump as usize];
        let equal_jumps = above.depth - jumped.depth == jumped.depth - vertices[jumped.jump as usize].depth;
        let vertex = &mut vertices[rank];
        vertex.parent = immediate;
        vertex.depth = above.depth + 1;
        vertex.jump = if equal_jumps { jumped.jump } else { immediate };
    }
}
