//! Deletes arguments of MLIR blocks, with the values that branches pass for them.

use cyclens_syntax::{BlockId, NameId, Origin, Role, Tree, ValueId};
use foldhash::{HashMap, HashSet};

use crate::branches::Branch;
use crate::patch::Patch;
use crate::signature::Signature;

pub struct Arguments {
    labels: Vec<(BlockId, NameId, Signature)>,
    /// Each by its block and its place there.
    going: HashSet<(BlockId, usize)>,
    branches: Vec<Branch>,
}

impl Arguments {
    /// Takes the block arguments among some values. None if a branch to one of their blocks cannot be read.
    pub fn plan(tree: &Tree, values: &HashSet<ValueId>) -> Option<Arguments> {
        let mut blocks: HashMap<BlockId, NameId> = HashMap::default();
        for &value in values {
            if let Origin::Argument(block) = tree[value].origin {
                blocks.insert(block, tree[block].label?);
            }
        }
        let places = blocks.keys().flat_map(|&block| tree.arguments(block).zip(0..).map(move |it| (block, it)));
        let going =
            places.filter(|(_, (value, _))| values.contains(value)).map(|(block, (_, at))| (block, at)).collect();
        let edges = tree.names.iter().filter(|name| name.role == Role::Successor);
        let mut ops: Vec<_> =
            edges.filter(|it| it.block().is_some_and(|to| blocks.contains_key(&to))).map(|it| it.op).collect();
        ops.dedup();
        let branches = ops.into_iter().map(|op| Branch::read(tree, op)).collect::<Option<_>>()?;
        let labels = blocks.into_iter().map(|(block, label)| Some((block, label, Signature::of_label(tree, block)?)));
        Some(Arguments { labels: labels.collect::<Option<_>>()?, going, branches })
    }

    pub fn write(self, patch: &mut Patch) {
        let goes = |block, index| self.going.contains(&(block, index));
        for (block, label, signature) in &self.labels {
            signature.delete_values(patch, *label, |index| goes(*block, index));
        }
        self.branches.iter().for_each(|branch| branch.delete_values(patch, goes));
    }
}
