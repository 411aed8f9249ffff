//! The control flow of one region. A block's node is its index in the region.

use std::sync::{Arc, OnceLock};

use cyclens_graph::{CycleForest, CycleId, Dominators, Graph, Node, Search};
use cyclens_syntax::{BlockId, Name, NameId, Opcode, RegionId, Role, Tree, sieve};

/// By region: None for a root, and for a region with one block and no edge.
pub type Flows = Vec<Option<Arc<Flow>>>;

pub struct Flow {
    pub region: RegionId,
    pub graph: Graph,
    pub search: Search,
    pub cycles: CycleForest,
    /// In the order of the blocks, and within a block in LLVM's order of successors.
    pub edges: Vec<Edge>,
    /// False where the function has a syntax error, or a label or terminator that is wrong: then the graph is not
    /// the one that the author means, and flow rules keep quiet.
    pub is_sound: bool,
    dominators: OnceLock<Dominators>,
    edges_by_target: OnceLock<Vec<Edge>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    /// The branch's mention of the target. Its `op` is the branch. For a fall-through, the target's label.
    pub name: NameId,
}

impl Flow {
    pub fn of_regions(tree: &Tree) -> Flows {
        Flow::of_part(tree, |_| true)
    }

    /// `is_fault` tells whether a successor with no label is one in the whole function too.
    pub(crate) fn of_part(tree: &Tree, is_fault: impl Fn(&Name) -> bool) -> Flows {
        if !tree.has_code() {
            return tree.region_ids().map(|_| None).collect();
        }
        let mut edges: Vec<Vec<Edge>> = vec![Vec::new(); tree.regions.len()];
        let mut faulty = Vec::new();
        for (index, name) in sieve(&tree.names, |name| name.role == Role::Successor) {
            let from = &tree[tree[name.op].block];
            match name.block() {
                Some(to) => edges[from.region.index()].push(Edge {
                    from: from.index,
                    to: tree[to].index,
                    name: NameId::new(index),
                }),
                None => faulty.extend(is_fault(name).then_some(from.region)),
            }
        }
        faulty.extend(tree.clashes.iter().filter_map(|clash| Some(tree[tree[clash.second].block()?].region)));
        let has_flow = |region: RegionId, edges: &[Edge]| {
            tree[region].parent.is_some() && (tree.blocks_of(region).len() > 1 || !edges.is_empty())
        };
        let has_open_block = |region: RegionId| tree.blocks_of(region).iter().any(|&it| lacks_terminator(tree, it));
        faulty.extend(tree.region_ids().filter(|&it| has_flow(it, &edges[it.index()]) && has_open_block(it)));
        // A region outside any function stands for itself.
        let owner = |region: RegionId| tree[region].function.ok_or(region);
        let mut unsound: Vec<_> = faulty.into_iter().map(owner).collect();
        unsound.sort_unstable();
        let flow = |(region, edges): (RegionId, Vec<Edge>)| {
            let parent = tree[region].parent?;
            let is_sound = !tree[parent].damaged && unsound.binary_search(&owner(region)).is_err();
            has_flow(region, &edges).then(|| Arc::new(Flow::new(tree, region, edges, is_sound)))
        };
        tree.region_ids().zip(edges).map(flow).collect()
    }

    fn new(tree: &Tree, region: RegionId, mut edges: Vec<Edge>, is_sound: bool) -> Flow {
        let blocks = tree.blocks_of(region);
        let named = edges.len();
        edges.extend(blocks.windows(2).filter(|pair| tree[pair[0]].falls_through).filter_map(|pair| {
            Some(Edge { from: tree[pair[0]].index, to: tree[pair[1]].index, name: tree[pair[1]].label? })
        }));
        if edges.len() > named {
            edges.sort_by_key(|edge| edge.from);
        }
        for branch in edges.chunk_by_mut(|a, b| a.from == b.from) {
            // `catchswitch` writes its unwind destination last, but it is the first successor.
            let op = &tree[tree[branch[0].name].op];
            if op.opcode == Opcode::CatchSwitch
                && tree[op.span].rsplit_once(']').is_some_and(|(_, end)| end.contains("label"))
            {
                branch.rotate_right(1);
            }
        }
        let graph = Graph::from_edges(blocks.len(), &edges.iter().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>());
        let search = Search::new(&graph, 0);
        let cycles = CycleForest::new(&graph, &search);
        Flow {
            region,
            graph,
            search,
            cycles,
            edges,
            is_sound,
            dominators: OnceLock::new(),
            edges_by_target: OnceLock::new(),
        }
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.graph, &self.search))
    }

    pub fn block(&self, tree: &Tree, node: Node) -> BlockId {
        tree.blocks_of(self.region)[node as usize]
    }

    pub fn edges_from(&self, node: Node) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.from < node);
        &self.edges[start..start + self.graph.successors(node).len()]
    }

    /// In the order of the text.
    pub fn edges_into(&self, node: Node) -> &[Edge] {
        let edges = self.edges_by_target.get_or_init(|| {
            let mut edges = self.edges.clone();
            edges.sort_by_key(|edge| edge.to);
            edges
        });
        &edges[edges.partition_point(|edge| edge.to < node)..][..self.graph.predecessors(node).len()]
    }

    /// The reachable blocks outside a cycle that branch to one of its blocks.
    pub fn outside_predecessors(&self, cycle: CycleId, node: Node) -> impl Iterator<Item = Node> {
        let predecessors = self.graph.predecessors(node).iter().copied();
        predecessors.filter(move |&from| self.search.reaches(from) && !self.cycles.contains(cycle, from))
    }

    /// The blocks of a cycle that branch to its header, in the order of the text.
    pub fn latches(&self, cycle: CycleId) -> Vec<Node> {
        let predecessors = self.graph.predecessors(self.cycles.header(cycle)).iter().copied();
        sorted(predecessors.filter(|&from| self.cycles.contains(cycle, from)))
    }

    /// The blocks outside a cycle that it branches to, in the order of the text.
    pub fn exits(&self, cycle: CycleId) -> Vec<Node> {
        let targets = self.cycles.blocks(cycle).iter().flat_map(|&node| self.graph.successors(node)).copied();
        sorted(targets.filter(|&to| !self.cycles.contains(cycle, to)))
    }
}

/// Nodes in the order of the text, each once.
pub fn sorted(nodes: impl IntoIterator<Item = Node>) -> Vec<Node> {
    let mut nodes: Vec<Node> = nodes.into_iter().collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

/// Whether a block surely does not end as it must. Only a dialect knows its terminators, so an MLIR block counts only
/// if it is empty; nor does an LLVM instruction that we do not know. A machine block needs none.
pub fn lacks_terminator(tree: &Tree, block: BlockId) -> bool {
    !tree.language.is_machine_level()
        && tree.last_op(block).is_none_or(|op| {
            let opcode = tree[op].opcode;
            !opcode.is_terminator() && !matches!(opcode, Opcode::Unknown | Opcode::Dialect | Opcode::UseListOrder)
        })
}
