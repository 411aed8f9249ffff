//! Makes a ring of branches one block that branches to itself. Nothing reads the ring's arguments, so they go too.

use cyclens_syntax::{BlockId, NameId};

use super::arguments::Arguments;
use super::{Fix, Site};
use crate::flow::sorted;
use crate::rules::canonicalize_loop::rings;

pub(super) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    let (flow, first) = site.changeable_block()?;
    let ring = sorted(rings(&site.code, flow).into_iter().find(|ring| ring.blocks[0] == first)?.blocks);
    let blocks: Vec<BlockId> = ring.iter().map(|&node| flow.block(tree, node)).collect();
    let arguments = Arguments::plan(tree, &blocks.iter().flat_map(|&block| tree.arguments(block)).collect())?;
    let edges: Vec<NameId> =
        flow.edges.iter().filter(|it| ring.binary_search(&it.to).is_ok()).map(|it| it.name).collect();
    let title = format!("Collapse the ring into {}", site.code.label(flow, first));
    Some(site.patch(title, move |patch| {
        let kept = patch.tree.block_reference(blocks[0]);
        edges.iter().for_each(|&edge| patch.replace(patch.tree[edge].span, &kept));
        arguments.write(patch);
        blocks[1..].iter().for_each(|&block| patch.delete_block(block));
    }))
}
