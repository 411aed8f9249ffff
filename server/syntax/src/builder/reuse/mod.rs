//! Takes runs of ops over from the tree that an item had before an edit, so that only the ops near the edit are parsed.
//!
//! What the parser makes of an op in a region depends on the op's text, on a little text after it, and on the ops that
//! hold the region. Wherever it depends on more, or changes more than the tables, the tree has a *tie*, and no run
//! crosses one. So the result is the tree that a fresh reading gives, whichever tree is offered.

mod copy;
#[cfg(test)]
mod tests;

use super::{Builder, OpenRegion};
use crate::language::Language;
use crate::model::{IdRange, OpId, RegionId};
use crate::text::{LONGEST_HEAD, Span};
use crate::tree::Tree;

/// The parser looks ahead into so many ops, and at the head of the line of the last.
const OPS_AHEAD: usize = 3;

/// How far the parser goes by itself before it tries again.
const BYTES_PER_ATTEMPT: u32 = 256;

/// An item as it was before an edit.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub tree: &'a Tree,
    /// How far the text after the edit has moved.
    pub growth: isize,
}

pub(crate) struct Reuse<'a> {
    /// No run begins before this offset.
    pub due: u32,
    source: Option<Source<'a>>,
}

struct Source<'a> {
    tree: &'a Tree,
    before_edit: Stretch,
    after_edit: Stretch,
    /// Ascending.
    ties: Vec<u32>,
}

/// A part of the earlier text that is in the new one too.
#[derive(Clone, Copy)]
struct Stretch {
    old: Span,
    new_start: u32,
}

impl<'a> Reuse<'a> {
    pub const NONE: Reuse<'a> = Reuse { due: u32::MAX, source: None };

    /// `text` starts with the item. Nothing is taken over up to `holds_until`.
    pub fn new(earlier: Option<Earlier<'a>>, language: Language, text: &str, holds_until: usize) -> Reuse<'a> {
        let earlier = earlier.filter(|earlier| earlier.tree.language == language);
        let Some(Earlier { tree, growth }) = earlier else { return Reuse::NONE };
        let (old, new) = (tree.text.as_bytes(), text.as_bytes());
        let before_edit = Stretch { old: Span::new(0, common_prefix(old, new)), new_start: 0 };
        let new_end = old.len().saturating_add_signed(growth).min(new.len());
        let length = common_suffix(old, &new[..new_end]);
        let after_edit =
            Stretch { old: Span::new(old.len() - length, old.len()), new_start: (new_end - length) as u32 };
        let symbols = tree.symbols.iter().map(|symbol| tree[symbol.name].span.start);
        let mut ties: Vec<u32> = tree.ties.iter().copied().chain(symbols).collect();
        ties.sort_unstable();
        Reuse { due: holds_until as u32, source: Some(Source { tree, before_edit, after_edit, ties }) }
    }

    /// The parser is about to open an op at `start`. If a run is added instead, gives the start of the op after it,
    /// which begins a line, and joins the block that is then open.
    #[inline(always)]
    pub fn take_over(&mut self, out: &mut Builder, region: &mut OpenRegion, start: u32) -> Option<u32> {
        if start < self.due { None } else { self.attempt(out, region, start) }
    }

    #[cold]
    fn attempt(&mut self, out: &mut Builder, region: &mut OpenRegion, start: u32) -> Option<u32> {
        let source = self.source.as_ref()?;
        self.due = start.saturating_add(BYTES_PER_ATTEMPT);
        region.block.filter(|_| source.has_same_region(&out.tree, region.id))?;
        let run = source.run_at(region.id, start)?;
        copy::run(source.tree, run, out, region, start);
        Some(start + (source.tree[run.end].span.start - source.tree[run.start].span.start))
    }
}

impl Source<'_> {
    /// Whether a region of an op was opened before the edit, inside the same regions.
    fn has_same_region(&self, new: &Tree, region: RegionId) -> bool {
        let is_same = |region: RegionId| {
            let old = self.tree.regions.get(region.index());
            old.is_some_and(|old| (old.parent, old.span.start) == (new[region].parent, new[region].span.start))
        };
        let mut outwards = std::iter::successors(Some(region), |&region| Some(new.region_of(new[region].parent?)));
        new[region].parent.is_some() && new[region].span.start < self.before_edit.old.end && outwards.all(is_same)
    }

    /// The longest run of a region's ops from the one that is now at `start`.
    fn run_at(&self, region: RegionId, start: u32) -> Option<IdRange<OpId>> {
        let tree = self.tree;
        let stretch = if start < self.before_edit.old.end { self.before_edit } else { self.after_edit };
        let old_start = stretch.old.start + start.checked_sub(stretch.new_start)?;
        if (old_start as usize) < tree.held_until {
            return None;
        }
        let first = tree.ops.partition_point(|op| op.span.start < old_start);
        // The op before it too, so that the start of its line is the same.
        let is_unchanged = tree.ops.get(first)?.span.start == old_start
            && stretch.old.start <= tree.ops[first.checked_sub(1)?].span.start;
        let first = Some(OpId::new(first)).filter(|&op| is_unchanged && self.is_seam(op, region))?;

        let tie = self.ties.get(self.ties.partition_point(|&tie| tie < old_start));
        let limit = tie.copied().unwrap_or(u32::MAX).min(stretch.old.end).saturating_sub(LONGEST_HEAD as u32);
        let known = tree.ops.partition_point(|op| op.span.start < limit).checked_sub(OPS_AHEAD)?;
        let last = known.min(tree[region].ops.end.index()).checked_sub(1).filter(|&last| last > first.index())?;
        let own_op = |op: OpId| tree.ancestors(op).find(|&op| tree.region_of(op) == region);
        let earlier_ops = std::iter::successors(own_op(OpId::new(last)), |op| own_op(OpId::new(op.index() - 1)));
        let end = earlier_ops.take_while(|&op| op > first).take(16).find(|&op| self.is_seam(op, region))?;
        Some(IdRange { start: first, end })
    }

    /// Whether the parser was sure that an op begins, at the start of a line, in a block that was open.
    fn is_seam(&self, op: OpId, region: RegionId) -> bool {
        let (op, text) = (&self.tree[op], &self.tree.text);
        let block = &self.tree[op.block];
        block.region == region
            && block.span.start < op.span.start
            && !op.may_continue
            && text[..op.span.start as usize].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    }
}

/// Slices of this size are compared by the machine's widest instructions.
const CHUNK: usize = 1024;

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let whole = CHUNK * a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let whole = CHUNK * a.rchunks_exact(CHUNK).zip(b.rchunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|bytes| bytes[..bytes.len() - whole].iter().rev());
    whole + a.zip(b).take_while(|(a, b)| a == b).count()
}
