//! An argument of an MLIR block goes, with the values that branches pass for it.

use cyclens_edit::Patch;
use cyclens_edit::arguments::Arguments;
use cyclens_syntax::ValueId;
use cyclens_syntax::mlir::Operation;
use foldhash::HashSet;

use crate::code::flow::{edge_counts, inner_blocks};
use crate::code::forwarding::{Forwarding, Source};
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn block_arguments(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        inner_blocks(tree).filter(|&block| tree[block].index > 0).flat_map(|block| tree.arguments(block)).collect()
    };
    Parts::of_items(module, list, delete)
}

/// Where one edge alone passes it, its users take that value.
fn delete(chunk: &[ValueId], patch: &mut Patch) {
    let (tree, chosen): (_, HashSet<ValueId>) = (patch.tree, chunk.iter().copied().collect());
    let Some(arguments) = Arguments::plan(tree, &chosen) else { return };
    arguments.write(patch);
    let (counts, mut forwarding) = (edge_counts(tree), Forwarding::default());
    let branches = inner_blocks(tree).filter_map(|block| Operation::new(tree, tree.last_op(block)?).branch());
    for edge in branches.flat_map(|branch| branch.destinations) {
        let arguments = edge.block.filter(|to| counts[to.index()] == 1).into_iter().flat_map(|to| tree.arguments(to));
        for (argument, passed) in arguments.zip(edge.arguments).filter(|(it, _)| chosen.contains(it)) {
            forwarding.add(argument, Source { span: passed.span, value: passed.value });
        }
    }
    forwarding.write(patch);
}
