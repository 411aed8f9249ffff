//! One reading of the selected statements, and what in it stands for what in the base.

use std::ops::Range;

use cyclens_syntax::{BlockId, NameKind, OpId, RegionId, Span, Text, Tree, read_item};

use super::Surroundings;
use super::base::{Base, Statement, sole_function};
use super::layout::{Layout, Replacement};
use super::selection::{Interest, Selection};
use crate::locals::names_in;

pub(super) struct Draft<'a> {
    pub base: &'a Base,
    pub tree: Tree,
    pub layout: Layout,
    pub statements: Vec<Kept>,
    /// For each region and block of the draft, that of the base which it is. A root region is none.
    regions: Vec<Option<RegionId>>,
    blocks: Vec<Option<BlockId>>,
}

#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub index: Statement,
    pub interest: Interest,
    /// In the draft.
    pub span: Span,
}

impl Kept {
    pub fn is_checked(&self) -> bool {
        self.interest >= Interest::Checked
    }
}

/// The statement that an offset of the draft is in.
pub(super) fn kept_at(statements: &[Kept], offset: u32) -> Kept {
    statements[statements[1..].partition_point(|kept| kept.span.start <= offset)]
}

impl<'a> Draft<'a> {
    /// None if the item no longer ends where it did, or is no longer one function.
    pub fn read(
        base: &'a Base,
        selected: Vec<(Statement, Interest)>,
        edits: &[Replacement],
        Surroundings { language, following, is_complete }: Surroundings,
    ) -> Option<Draft<'a>> {
        let old = &base.code.tree;
        let runs = selected.chunk_by(|a, b| a.0 + 1 == b.0);
        let runs = runs.map(|run| base.span(run[0].0).to(base.span(run[run.len() - 1].0)));
        let (layout, text) = Layout::new(&old.text, runs, edits);
        let length = text.len();
        let tree = read_item(&Text::from(text + following), language);
        let is_whole = tree.text.len() == length && (is_complete || tree.horizon <= length + following.len());
        let is_alike = tree.language == old.language && tree.held_until() == old.held_until();
        sole_function(&tree).filter(|_| is_whole && is_alike && tree.symbols.len() == old.symbols.len())?;

        let kept = |(index, interest): (Statement, Interest)| {
            let Span { start, end } = base.span(index);
            Kept {
                index,
                interest,
                span: Span { start: layout.cut_in_excerpt(start), end: layout.cut_in_excerpt(end) },
            }
        };
        let statements: Vec<Kept> = selected.into_iter().map(kept).collect();
        let mut changed = statements.iter().filter(|kept| kept.interest == Interest::Changed);
        if changed.any(|kept| tree.may_have_searched_from(&tree[kept.span])) {
            return None;
        }
        let (regions, blocks) = (vec![None; tree.regions.len()], vec![None; tree.blocks.len()]);
        let mut draft = Draft { base, tree, layout, statements, regions, blocks };
        draft.match_regions();
        draft.match_blocks()?;
        Some(draft)
    }

    /// A region is the same if it opens at the same brace, for an op of the same name, in the same region.
    fn match_regions(&mut self) {
        let (old, new) = (&self.base.code.tree, &self.tree);
        for region in self.statements.iter().flat_map(|kept| self.base.regions(kept.index)) {
            let Some((holder, start)) = old[region].parent.zip(self.layout.byte_in_excerpt(old[region].span.start))
            else {
                continue;
            };
            let index = new.regions.partition_point(|it| it.span.start <= start).saturating_sub(1);
            let Some(own) = new.regions[index].parent.filter(|_| new.regions[index].span.start == start) else {
                continue;
            };
            let is_generic = |tree: &Tree, op: OpId| tree.text[..tree[op].name.start as usize].ends_with('"');
            let is_same = old.op_name(holder) == new.op_name(own) && is_generic(old, holder) == is_generic(new, own);
            if is_same && self.is_same_region(old.region_of(holder), new.region_of(own)) {
                self.regions[index] = Some(region);
            }
        }
    }

    /// None if an entry has gained or lost its label, which renumbers or renames it.
    fn match_blocks(&mut self) -> Option<()> {
        let (old, new) = (&self.base.code.tree, &self.tree);
        for block in self.statements.iter().flat_map(|kept| self.base.blocks(kept.index)) {
            let counterpart = old[block].label.and_then(|label| {
                let own = new.name_at(self.layout.byte_in_excerpt(old[label].span.start)?)?;
                new[own].block().filter(|_| new[own].is_definition() && new.spelling(own) == old.spelling(label))
            });
            if let Some(own) =
                counterpart.filter(|&own| self.region_in_base(new[own].region) == Some(old[block].region))
            {
                self.blocks[own.index()] = Some(block);
            }
        }
        for (own, region) in new.region_ids().zip(&self.regions).filter_map(|(own, region)| Some((own, (*region)?))) {
            let Some((&entry, &own)) = old.blocks_of(region).first().zip(new.blocks_of(own).first()) else { continue };
            match (old[entry].label, new[own].label) {
                (None, None) => self.blocks[own.index()] = Some(entry),
                (Some(_), Some(_)) => {}
                _ => return None,
            }
        }
        Some(())
    }

    pub fn region_in_base(&self, region: RegionId) -> Option<RegionId> {
        self.regions[region.index()]
    }

    pub fn block_in_base(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block.index()]
    }

    /// All root regions count as one.
    pub fn is_same_region(&self, old: RegionId, new: RegionId) -> bool {
        match self.base.code.tree[old].parent {
            Some(_) => self.region_in_base(new) == Some(old),
            None => self.tree[new].parent.is_none(),
        }
    }

    pub fn with_interest(&self, least: Interest) -> impl Iterator<Item = Kept> + Clone {
        self.statements.iter().copied().filter(move |kept| kept.interest >= least)
    }

    pub fn statement_at(&self, offset: u32) -> Kept {
        kept_at(&self.statements, offset)
    }

    /// The indices of the ops that start in a span.
    pub fn ops_in(&self, span: Span) -> Range<usize> {
        let first_from = |offset: u32| self.tree.ops.partition_point(|op| op.span.start < offset);
        first_from(span.start)..first_from(span.end)
    }

    /// Takes as changed what the parser has read otherwise than in the base, or found an error in. In the end, each
    /// gap lies between statements that read as they did, and so does too.
    pub fn mark_changes(&self, selection: &mut Selection) {
        let with_errors = self.tree.errors.iter().map(|error| self.statement_at(error.span.start));
        let unedited = self.statements.iter().copied().filter(|kept| kept.interest < Interest::Changed);
        unedited.filter(|&kept| !self.reads_alike(kept)).chain(with_errors).for_each(|it| selection.change(it.index));
    }

    fn reads_alike(&self, kept: Kept) -> bool {
        let (old, new) = (&self.base.code.tree, &self.tree);
        let distance = kept.span.start.wrapping_sub(self.base.span(kept.index).start);
        let moved =
            |span: Span| Span { start: span.start.wrapping_add(distance), end: span.end.wrapping_add(distance) };
        let is_same_op = |(before, own): (OpId, usize)| {
            let (a, b) = (&old[before], &new.ops[own]);
            (a.opcode, a.may_continue, a.has_regions, moved(a.name))
                == (b.opcode, b.may_continue, b.has_regions, b.name)
                && moved(a.span).start == b.span.start
                && (a.has_regions || moved(a.span).end == b.span.end)
                && self.is_same_region(old[a.block].region, new[b.block].region)
        };
        let is_label = |name: &cyclens_syntax::Name| name.kind == NameKind::Block && name.is_definition();
        let old_names =
            self.base.names(kept.index).map(|id| &old[id]).map(|it| (moved(it.span), it.kind, is_label(it)));
        let new_names = names_in(new, kept.span).map(|id| &new[id]).map(|it| (it.span, it.kind, is_label(it)));
        let (old_ops, new_ops) = (self.base.ops(kept.index), self.ops_in(kept.span));
        old_ops.len() == new_ops.len() && old_ops.zip(new_ops).all(is_same_op) && old_names.eq(new_names)
    }

    /// Makes each block the node that it is in the base's flow.
    pub fn take_nodes_of_base(&mut self) {
        let code = &self.base.code;
        for (own, block) in self.tree.blocks.iter_mut().zip(&self.blocks) {
            if let Some(block) = block.map(|block| &code.tree[block]).filter(|it| code.flow(it.region).is_some()) {
                own.index = block.index;
            }
        }
    }
}
