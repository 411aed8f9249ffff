//! What edits have done to the control flow, and the statements that this bears on.

use std::sync::Arc;

use cyclens_syntax::{BlockId, Name, Opcode, RegionId, Role, Tree};
use foldhash::HashMap;

use super::draft::Draft;
use super::selection::{Interest, Selection};
use crate::flow::{Flow, Flows};
use crate::locals::names_in;
use crate::values::defining_block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlowChange {
    /// The excerpt has the flows of its base, whose findings on them still hold.
    Same,
    /// No flow of the function is sound, so nothing is said of any.
    Broken,
    /// The excerpt has every block, and flows of its own.
    Rewired,
}

/// The result counts only if the selection has not grown. None if the draft cannot show what has become of the flow.
pub(super) fn follow(draft: &Draft, selection: &mut Selection) -> Option<(FlowChange, Flows)> {
    let (base, tree) = (draft.base, &draft.tree);
    let own = Flow::of_part(tree, |unknown| draft.statement_at(unknown.span.start).is_checked());
    let in_base = |region| base.code.shared_flow(draft.region_in_base(region)?);
    let has_lost_flow = tree.region_ids().any(|region| in_base(region).is_some() && own[region.index()].is_none());
    let is_damaged = tree.regions.iter().any(|region| region.parent.is_some_and(|op| tree[op].damaged));
    if is_damaged || own.iter().flatten().any(|flow| !flow.is_sound) {
        // Code that was unreachable would be checked again.
        return (!has_lost_flow).then_some((FlowChange::Broken, own));
    }
    let images: HashMap<BlockId, BlockId> =
        tree.block_ids().filter_map(|own| Some((draft.block_in_base(own)?, own))).collect();
    let is_marked = |statement| base.marked.binary_search(&statement).is_ok();
    if !has_lost_flow
        && has_same_blocks(draft, &own, &images)
        && has_same_edges(draft)
        && !draft.with_interest(Interest::Affected).any(|kept| is_marked(kept.index))
    {
        return Some((FlowChange::Same, tree.region_ids().map(|region| in_base(region).map(Arc::clone)).collect()));
    }
    if std::mem::replace(&mut selection.has_all_blocks, true) {
        keep_undominated(draft, &own, images, selection);
    } else {
        let old = &base.code.tree;
        let blocks = base.code.flows().flat_map(|flow| old.blocks_of(flow.region));
        blocks.for_each(|&block| selection.keep_at(old[block].span.start, Interest::Context));
        base.delicate.iter().for_each(|&statement| selection.keep(statement, Interest::Checked));
        if !selection.has_grown() {
            keep_undominated(draft, &own, images, selection);
        }
    }
    Some((FlowChange::Rewired, own))
}

/// Whether each region that has a flow, now or in the base, has in the draft the blocks that it had.
fn has_same_blocks(draft: &Draft, own: &Flows, images: &HashMap<BlockId, BlockId>) -> bool {
    let (code, tree) = (&draft.base.code, &draft.tree);
    let had_flow = |region: RegionId| code.flow(region).is_some();
    let is_old = |flow: &Flow| {
        draft.region_in_base(flow.region).is_some_and(had_flow)
            && tree.blocks_of(flow.region).iter().all(|&block| draft.block_in_base(block).is_some())
    };
    let mut old_blocks = draft.statements.iter().flat_map(|kept| draft.base.blocks(kept.index));
    own.iter().flatten().all(|flow| is_old(flow))
        && old_blocks.all(|block| !had_flow(code.tree[block].region) || images.contains_key(&block))
}

fn has_same_edges(draft: &Draft) -> bool {
    type Edge<'a> = (Option<BlockId>, &'a str, Option<BlockId>);
    fn edge<'a>(tree: &'a Tree, name: &Name, in_base: impl Fn(BlockId) -> Option<BlockId>) -> Option<Edge<'a>> {
        let from = (name.role == Role::Successor).then(|| in_base(tree[name.op].block))?;
        Some((from, tree.op_name(name.op), name.block().and_then(in_base)))
    }
    let (base, old, new) = (draft.base, &draft.base.code.tree, &draft.tree);
    let affected = draft.with_interest(Interest::Affected);
    let before = affected.clone().flat_map(|kept| base.names(kept.index)).filter_map(|id| edge(old, &old[id], Some));
    let names = affected.clone().flat_map(|kept| names_in(new, kept.span));
    let now = names.filter_map(|id| edge(new, &new[id], |block| draft.block_in_base(block)));
    let falls_alike = |own: BlockId| {
        let is_changed = draft.statement_at(new[own].span.start).interest == Interest::Changed;
        !is_changed || draft.block_in_base(own).is_none_or(|block| old[block].falls_through == new[own].falls_through)
    };
    // The order of its successors is not that of their names.
    let mut ops = affected.flat_map(|kept| &new.ops[draft.ops_in(kept.span)]);
    before.eq(now) && new.block_ids().all(falls_alike) && !ops.any(|op| op.opcode == Opcode::CatchSwitch)
}

/// Checks each use whose definition may no longer dominate it. The draft has every block.
fn keep_undominated(draft: &Draft, own: &Flows, mut images: HashMap<BlockId, BlockId>, selection: &mut Selection) {
    let (base, old, new) = (draft.base, &draft.base.code.tree, &draft.tree);
    // A block that is split, or joined to another, no longer tells where its ops are.
    images.retain(|&block, &mut image| {
        let end = old.last_op(block).and_then(|op| draft.layout.byte_in_excerpt(old[op].span.start));
        old.language.is_machine_level() || end == new.last_op(image).map(|op| new[op].span.start)
    });
    let kept = draft.statements.iter().flat_map(|kept| base.blocks(kept.index));
    for block in kept.filter(|block| old[old[*block].region].parent.is_some() && !images.contains_key(block)) {
        let span = old[block].span;
        let statements = base.statement_at(span.start)..=base.statement_at(span.end.max(span.start + 1) - 1);
        statements.for_each(|statement| selection.keep(statement, Interest::Checked));
    }
    let still_dominates = |from: BlockId, to: BlockId| {
        let (from, to) = (&new[*images.get(&from)?], &new[*images.get(&to)?]);
        let flow = own[to.region.index()].as_ref()?;
        Some(!flow.search.reaches(to.index) || flow.dominators().dominates(from.index, to.index))
    };
    for uses in base.crossings.chunk_by(|a, b| a.1 == b.1) {
        let lost = uses.iter().filter(|&&(from, to)| still_dominates(from, to) != Some(true));
        let mut lost: Vec<BlockId> = lost.map(|&(from, _)| from).collect();
        if lost.is_empty() || selection.is_full() {
            continue;
        }
        lost.sort_unstable();
        let is_lost = |name: &&Name| {
            name.value().and_then(|value| defining_block(old, value)).is_some_and(|it| lost.binary_search(&it).is_ok())
        };
        let names = names_in(old, old[uses[0].1].span).map(|id| &old[id]);
        names.filter(is_lost).for_each(|name| selection.keep_at(name.span.start, Interest::Checked));
    }
}
