//! Which statements an excerpt holds, and why.

use cyclens_syntax::BlockId;
use foldhash::HashMap;

use super::base::{Base, Statement, is_local};
use super::layout::Replacement;
use crate::locals::Local;

/// The parser looks ahead into three statements. Beyond this many on each side of a change, it reads as it did.
const MARGIN: Statement = 4;

/// Each takes all that the ones before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interest {
    /// It is there for the others: a definition, a label, or the header or the end of what holds them.
    Context,
    /// What it uses is defined in the excerpt, so its findings count.
    Checked,
    /// One of its names may mean something else than in the base.
    Affected,
    /// It is edited, or reads otherwise than in the base.
    Changed,
}

pub(super) struct Selection<'a> {
    base: &'a Base,
    kept: HashMap<Statement, Interest>,
    /// With more, reading the whole function costs no more.
    most: usize,
    has_grown: bool,
    /// It holds every block of every flow.
    pub has_all_blocks: bool,
    /// Statements to keep as context.
    waiting: Vec<Statement>,
}

impl<'a> Selection<'a> {
    pub fn new(base: &'a Base, edits: &[Replacement]) -> Selection<'a> {
        const ALWAYS_AFFORDABLE: usize = 256;
        let tree = &base.code.tree;
        let most = ALWAYS_AFFORDABLE + base.len() as usize / 8;
        let (kept, waiting) = Default::default();
        let mut selection = Selection { base, kept, most, has_grown: false, has_all_blocks: false, waiting };
        for &Replacement { old, .. } in edits {
            (base.statement_at(old.start - 1)..=base.statement_at(old.end)).for_each(|it| selection.change(it));
        }
        base.faulty.iter().for_each(|&statement| selection.keep(statement, Interest::Checked));
        let ends = [0, base.statement_at(tree[base.function].span.start), base.len() - 1];
        ends.into_iter().for_each(|statement| selection.keep(statement, Interest::Context));
        selection
    }

    /// In order, for the next draft. None if they are too many.
    pub fn take_statements(&mut self) -> Option<Vec<(Statement, Interest)>> {
        self.has_grown = false;
        let mut statements: Vec<_> = (!self.is_full()).then_some(&self.kept)?.iter().map(|(a, b)| (*a, *b)).collect();
        statements.sort_unstable();
        Some(statements)
    }

    /// Since the last draft.
    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    pub fn is_full(&self) -> bool {
        self.kept.len() > self.most
    }

    pub fn change(&mut self, statement: Statement) {
        self.keep(statement, Interest::Changed);
        let neighbours = statement.saturating_sub(MARGIN)..self.base.len().min(statement + MARGIN + 1);
        neighbours.for_each(|neighbour| self.keep(neighbour, Interest::Checked));
    }

    /// `offset` is in the base.
    pub fn keep_at(&mut self, offset: u32, interest: Interest) {
        self.keep(self.base.statement_at(offset), interest);
    }

    pub fn keep(&mut self, statement: Statement, interest: Interest) {
        self.insert(statement, interest);
        while let Some(statement) = self.waiting.pop() {
            self.insert(statement, Interest::Context);
        }
    }

    fn insert(&mut self, statement: Statement, interest: Interest) {
        if self.is_full() {
            self.has_grown = true;
            return;
        }
        let before = self.kept.get(&statement).copied();
        if before >= Some(interest) {
            return;
        }
        self.kept.insert(statement, interest);
        self.has_grown = true;
        if before.is_none() {
            self.frame(statement);
        }
        if before < Some(Interest::Checked) && interest >= Interest::Checked {
            // The next draft would show that these are needed, and then there would be one more.
            let (base, tree) = (self.base, &self.base.code.tree);
            let locals = base.names(statement).map(|id| &tree[id]).filter(|name| is_local(tree, name));
            self.waiting.extend(locals.filter_map(Local::of).map(|local| base.statement_at(local.start(tree))));
        }
    }

    /// Asks for what gives a statement its place: both ends of its block, the op round that, and both ends of the
    /// regions that it opens.
    fn frame(&mut self, statement: Statement) {
        let (base, tree) = (self.base, &self.base.code.tree);
        let mut ask = |offset: u32| {
            self.waiting
                .extend((!base.span(statement).range().contains(&(offset as usize))).then(|| base.statement_at(offset)))
        };
        let blocks = base.ops(statement).map(|op| tree[op].block).chain(base.blocks(statement));
        for (block, holder) in blocks.filter_map(|block| Some((block, tree[tree[block].region].parent?))) {
            ask(tree[holder].span.start);
            ask(tree[block].span.start);
            tree.last_op(block).into_iter().for_each(|last| ask(tree[last].span.start));
        }
        for op in base.ops(statement).filter(|&op| tree[op].has_regions) {
            ask(tree[op].span.end - 1);
            for region in tree.regions_of(op) {
                let (span, blocks) = (tree[region].span, tree.blocks_of(region));
                let first_op = |&entry: &BlockId| tree.ops_of(entry).next().map(|op| tree[op].span.start);
                let outer = [blocks.first(), blocks.last()].into_iter().flatten().map(|&it| tree[it].span.start);
                outer.chain(blocks.first().and_then(first_op)).chain([span.start, span.end - 1]).for_each(&mut ask);
            }
        }
    }
}
