//! The order of sizes. Only a smaller candidate gets a trial, so the search ends.

use crate::code::names::{irregular_values, numbered_labels};
use crate::module::Module;

/// An earlier field outweighs all later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    /// With blocks and top-level entities.
    pub ops: usize,
    /// Numbered, packed and repeated names stand in the way of other reductions.
    irregular_names: usize,
    names: usize,
    /// But for white space.
    pub bytes: usize,
}

impl Size {
    pub fn of(module: &Module) -> Size {
        let bytes = module.text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
        let mut size = Size { bytes, ..Size::default() };
        for tree in module.items.iter().map(|item| &item.tree) {
            let inner_blocks = tree.blocks.iter().filter(|block| tree[block.region].parent.is_some());
            size.ops += tree.ops.len() + inner_blocks.count();
            size.irregular_names += irregular_values(tree).len() + numbered_labels(tree);
            size.names += tree.names.len();
        }
        size
    }
}
