/// A node, numbered from 0.
pub type Node = u32;

/// Stands for "none" in the dense tables.
pub(crate) const NONE: u32 = u32::MAX;

/// A directed graph that keeps its edges' order and duplicates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    successors: Groups,
    predecessors: Groups,
}

impl Graph {
    /// Both ends of every edge must be below `node_count`.
    pub fn from_edges(node_count: usize, edges: &[(Node, Node)]) -> Graph {
        Graph {
            successors: Groups::new(node_count, edges.iter().copied()),
            predecessors: Groups::new(node_count, edges.iter().map(|&(from, to)| (to, from))),
        }
    }

    pub fn node_count(&self) -> usize {
        self.successors.len()
    }

    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.node_count() as Node
    }

    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> {
        self.nodes().flat_map(|from| self.successors(from).iter().map(move |&to| (from, to)))
    }

    pub fn successors(&self, node: Node) -> &[Node] {
        self.successors.get(node)
    }

    pub fn predecessors(&self, node: Node) -> &[Node] {
        self.predecessors.get(node)
    }
}

/// Values grouped by a dense key, in one allocation: where each group starts, then the values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Groups(Box<[u32]>);

impl Groups {
    /// Groups `(key, value)` pairs, keeping their order within each key.
    pub(crate) fn new(
        key_count: usize,
        pairs: impl DoubleEndedIterator<Item = (u32, u32)> + ExactSizeIterator + Clone,
    ) -> Groups {
        let mut table = vec![0; key_count + 1 + pairs.len()];
        for (key, _) in pairs.clone() {
            table[..key_count][key as usize] += 1;
        }
        let mut end = key_count as u32 + 1;
        for bound in &mut table[..=key_count] {
            end += *bound;
            *bound = end;
        }
        for (key, value) in pairs.rev() {
            table[key as usize] -= 1;
            let slot = table[key as usize];
            table[slot as usize] = value;
        }
        Groups(table.into())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.first().map_or(0, |&first_value| first_value as usize - 1)
    }

    pub(crate) fn get(&self, key: u32) -> &[u32] {
        debug_assert!((key as usize) < self.len());
        &self.0[self.0[key as usize] as usize..self.0[key as usize + 1] as usize]
    }
}
