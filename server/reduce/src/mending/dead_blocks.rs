//! Deletes the blocks that a reduction has cut off, and gives each phi one entry for each edge that is left.

use cyclens_edit::{Patch, phis};
use cyclens_syntax::BlockId;
use foldhash::{HashMap, HashSet};

use super::Before;
use crate::code::flow::{inner_blocks, reached, successors};

pub(super) fn mend(before: Before, patch: &mut Patch) {
    let (old, tree) = (&before.item.tree, patch.tree);
    // A block that was unreachable before may be the fault.
    let was_reached = reached(old, |_| false);
    let was_dead: HashSet<_> =
        old.block_ids().filter(|it| !was_reached[it.index()]).map(|it| old.block_name(it)).collect();
    let stays = reached(tree, |block| !was_dead.is_empty() && was_dead.contains(&tree.block_name(block)));
    let mut edges: HashMap<(u32, BlockId), usize> = HashMap::default();
    for from in inner_blocks(tree).filter(|block| stays[block.index()]) {
        successors(tree, from).for_each(|to| *edges.entry((tree[from].index, to)).or_default() += 1);
    }
    for block in inner_blocks(tree) {
        if !stays[block.index()] {
            patch.delete(tree[block].span);
            continue;
        }
        for phi in phis::of_block(tree, block).into_iter().flatten() {
            let (mut seen, mut entries) = (HashSet::default(), Vec::new());
            for entry in phi.entries.iter().filter(|entry| seen.insert(entry.from)) {
                entries.extend(std::iter::repeat_n(entry.span, edges.get(&(entry.from, block)).copied().unwrap_or(0)));
            }
            let (old_entries, mut sorted) =
                (phi.entry_spans(), entries.iter().map(|&it| &tree[it]).collect::<Vec<_>>());
            let mut written: Vec<&str> = old_entries.iter().map(|&span| &tree[span]).collect();
            let text = sorted.join(", ");
            [&mut sorted, &mut written].into_iter().for_each(|list| list.sort_unstable());
            match (old_entries.first(), old_entries.last()) {
                _ if sorted == written => {}
                (Some(first), Some(&last)) if !entries.is_empty() => patch.replace(first.to(last), &text),
                _ => patch.delete(tree[phi.op].span),
            }
        }
    }
}
