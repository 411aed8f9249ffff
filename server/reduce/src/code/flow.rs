//! Blocks and the edges between them.

use cyclens_edit::signature::successor;
use cyclens_graph::{Graph, Node, Search};
use cyclens_syntax::mlir::{Destination, Operation};
use cyclens_syntax::{BlockId, OpId, Opcode, Role, Span, Tree};

use super::is_llvm;

/// One successor of a terminator.
#[derive(Clone)]
pub struct Edge {
    pub to: BlockId,
    /// The label, and in MLIR's custom form what it passes.
    pub span: Span,
    /// The same as a custom form writes it.
    pub text: String,
}

/// The blocks of ops, as against the top level.
pub fn inner_blocks(tree: &Tree) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
    tree.block_ids().filter(|&block| tree[tree[block].region].parent.is_some())
}

pub fn successors(tree: &Tree, block: BlockId) -> impl Iterator<Item = BlockId> {
    let names = tree.last_op(block).into_iter().flat_map(|op| tree.names_of(op));
    names.filter(|name| name.role == Role::Successor).filter_map(|name| name.block())
}

/// For each block, whether an entry or one of `also_from` leads to it.
pub fn reached(tree: &Tree, also_from: impl Fn(BlockId) -> bool) -> Vec<bool> {
    let (root, node) = (tree.blocks.len() as Node, |block: BlockId| block.index() as Node);
    let starts = tree.block_ids().filter(|&block| tree[block].index == 0 || also_from(block));
    let edges = tree.block_ids().flat_map(|from| successors(tree, from).map(move |to| (node(from), node(to))));
    let edges: Vec<_> = edges.chain(starts.map(|block| (root, node(block)))).collect();
    let search = Search::new(&Graph::from_edges(root as usize + 1, &edges), root);
    (0..root).map(|node| search.reaches(node)).collect()
}

/// None for a terminator that does more than choose among its edges, or whose edges cannot be read.
pub fn edges(tree: &Tree, block: BlockId) -> Option<Vec<Edge>> {
    let op = tree.last_op(block)?;
    let labels = tree.names_of(op).iter().filter(|name| name.role == Role::Successor);
    if labels.clone().next().is_none() {
        return Some(Vec::new());
    }
    if is_llvm(tree) {
        let is_plain = matches!(tree[op].opcode, Opcode::Br | Opcode::Switch | Opcode::IndirectBr);
        let edges = labels.map(|it| Some(Edge { to: it.block()?, span: it.span, text: tree[it.span].to_owned() }));
        return edges.collect::<Option<_>>().filter(|_| is_plain);
    }
    let edge = |to: Destination| {
        let passed = to.arguments.iter().map(|it| Some((&tree[it.span], it.type_phrase?.as_str())));
        let (values, types): (Vec<_>, Vec<_>) = passed.collect::<Option<_>>()?;
        Some(Edge { to: to.block?, span: to.span, text: successor(tree.spelling(to.name), &values, &types) })
    };
    Operation::new(tree, op).branch()?.destinations.into_iter().map(edge).collect()
}

/// A branch with one edge, in the dialect of a terminator.
pub fn jump(tree: &Tree, terminator: OpId, edge: &Edge) -> String {
    match tree.op_name(terminator).split_once('.') {
        _ if is_llvm(tree) => format!("br label {}", edge.text),
        Some(("spirv", _)) => format!("spirv.Branch {}", edge.text),
        Some((dialect, _)) => format!("{dialect}.br {}", edge.text),
        None => format!("br {}", edge.text),
    }
}

/// For each block, how many edges go to it.
pub fn edge_counts(tree: &Tree) -> Vec<usize> {
    let mut counts = vec![0; tree.blocks.len()];
    tree.block_ids().flat_map(|from| successors(tree, from)).for_each(|to| counts[to.index()] += 1);
    counts
}
