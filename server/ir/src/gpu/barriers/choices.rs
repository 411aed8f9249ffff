//! The branches that choose a merge's value, where several of its edges bring the same one.
//!
//! LLVM takes a phi to diverge wherever the paths of a divergent branch meet. But if all of them bring one value, and
//! only the paths of a uniform branch bring another, the threads agree.

use cyclens_graph::{Dominators, Graph, Node, Search};
use cyclens_syntax::{BlockId, OpId};
use foldhash::HashMap;

use super::definitions::{Definition, Definitions, Term};
use crate::code::Code;
use crate::gpu::dependences::{Dependence, Dependences, Subject};

/// A merge with more edges than this between it and its dominator is left to LLVM's rule.
const MOST_EDGES: usize = 128;

/// Lets each such merge depend on the branches that choose its value, in place of all that meet there. Tells whether
/// there was any.
pub(super) fn narrow(code: &Code, definitions: &Definitions, dependences: &mut Dependences) -> bool {
    let before = dependences.edges.len();
    for merge in dependences.values.iter_mut().filter(|it| it.is_merge) {
        let Some(Definition::Merge(inputs)) = definitions.get(Term::Of(merge.value)) else { continue };
        let Some(branches) = choosing_branches(code, merge.block, inputs) else { continue };
        merge.is_merge = false;
        let edge = |branch| Dependence { from: Subject::Branch(branch), to: merge.value, block: merge.block };
        dependences.edges.extend(branches.into_iter().map(edge));
    }
    dependences.edges.len() > before
}

/// Each value gets a node before the merge. A branch chooses if its paths do not meet by then.
fn choosing_branches(code: &Code, block: BlockId, inputs: &[(Term, BlockId)]) -> Option<Vec<OpId>> {
    const MERGE: Node = 0;
    let (tree, flow) = (&code.tree, code.flow(code.tree[block].region).filter(|_| inputs.len() <= MOST_EDGES)?);
    let first_with = |value| inputs.iter().position(|&(other, _)| other == value);
    (0..inputs.len()).find(|&at| inputs[at].0 != Term::Unknown && first_with(inputs[at].0) != Some(at))?;
    let top = flow.dominators().immediate(tree[block].index)?;

    // The graph backwards: the merge, then the values, then the blocks.
    let mut edges = Vec::new();
    let mut pending = Vec::new();
    for &(value, from) in inputs {
        let value = 1 + first_with(value)? as Node;
        edges.push((MERGE, value));
        pending.push((value, tree[from].index));
    }
    let mut nodes: HashMap<Node, Node> = HashMap::default();
    while let Some((to, from)) = pending.pop() {
        if from == tree[block].index || edges.len() > MOST_EDGES {
            return None;
        }
        let fresh = (1 + inputs.len() + nodes.len()) as Node;
        let node = *nodes.entry(from).or_insert(fresh);
        edges.push((to, node));
        if node == fresh && from != top {
            pending.extend(flow.graph.predecessors(from).iter().map(|&earlier| (node, earlier)));
        }
    }
    let backwards = Graph::from_edges(1 + inputs.len() + nodes.len(), &edges);
    let post_dominators = Dominators::new(&backwards, &Search::new(&backwards, MERGE));
    let choosing = nodes.into_iter().filter(|&(_, node)| post_dominators.immediate(node) == Some(MERGE));
    choosing.map(|(from, _)| tree.last_op(flow.block(tree, from))).collect()
}
