//! Turns the names of values and blocks into occurrences of locals.

use cyclens_syntax::{
    BlockId, IdRange, Language, Name, NameId, OpId, Origin, Span, Token, TokenKind, Tree, ValueId, names,
};
use foldhash::{HashMap, HashMapExt};

use super::Scanner;
use crate::reading::body::{LineKind, Local, LocalKind, Occurrence};
use crate::reading::cuts::Cut;

#[derive(Clone, Copy)]
enum Identity {
    /// With the N of MLIR's `%name#N`.
    Value(ValueId, u32),
    Block(BlockId),
    Op(OpId),
}

#[derive(Default)]
pub(super) struct Locals {
    /// By identity, as one number.
    numbers: HashMap<u64, Local>,
    /// LLVM's parameters and unnamed results, the last first. They are defined whether or not a name is written.
    implied: Vec<(OpId, ValueId)>,
}

impl Locals {
    pub fn new(tree: &Tree, ops: IdRange<OpId>) -> Locals {
        let values =
            tree.value_ids().rev().take_while(|_| tree.language.numbers_locals() && tree[ops.start].has_regions);
        let implied = values.filter_map(|value| match tree[value].origin {
            Origin::Parameter(op) => Some((op, value)),
            Origin::Result(op) if tree[value].name.is_none() => Some((op, value)),
            Origin::Result(_) | Origin::Argument(_) => None,
        });
        let implied = implied.filter(|&(op, _)| ops.contains(op)).collect();
        Locals { numbers: HashMap::with_capacity((ops.indices().len() - 1) * 3 / 2), implied }
    }
}

impl<Tokens: Iterator<Item = Token>> Scanner<'_, Tokens> {
    #[inline(always)]
    fn number(&mut self, identity: Identity) -> Local {
        let (kind, key) = match identity {
            Identity::Value(value, index) => (LocalKind::Value, value.index() as u64 | u64::from(index) << 34),
            Identity::Block(block) => (LocalKind::Block, block.index() as u64 | 1 << 32),
            Identity::Op(op) => (LocalKind::Op, op.index() as u64 | 2 << 32),
        };
        *self.locals.numbers.entry(key).or_insert_with(|| {
            self.body.locals.push(kind);
            self.body.locals.len() as Local - 1
        })
    }

    fn occurs(&mut self, identity: Identity, defines: bool, mut span: Span) {
        span.start += u32::from(matches!(self.tree[span].as_bytes(), [b'%' | b'^', ..]));
        let local = self.number(identity);
        self.body.occurrences.push(Occurrence { local, defines, span });
        self.flush_comma();
        self.digest.push(defines);
    }

    pub(super) fn block_local(&mut self, block: BlockId) -> Option<Local> {
        match self.body.lines.last() {
            Some(line) if line.block == block => line.block_local,
            _ => self.tree[self.tree[block].region].parent.map(|_| self.number(Identity::Block(block))),
        }
    }

    /// What a line starts by defining, in one form for all the ways to write it.
    pub(super) fn definitions(&mut self, cut: Cut) {
        let (tree, nowhere) = (self.tree, Span { start: cut.offset, end: cut.offset });
        let written = |name: Option<_>| name.map_or(nowhere, |name: NameId| tree[name].span);
        match cut.kind {
            LineKind::Label => self.occurs(Identity::Block(cut.block), true, written(tree[cut.block].label)),
            LineKind::RegionEnd => self.occurs(Identity::Op(cut.op), false, nowhere),
            LineKind::Property => {}
            LineKind::Header | LineKind::Op => {
                if tree[cut.op].has_regions {
                    self.occurs(Identity::Op(cut.op), true, nowhere);
                }
                while let Some((_, value)) = self.locals.implied.pop_if(|(op, _)| *op <= cut.op) {
                    self.occurs(Identity::Value(value, 0), true, written(tree[value].name));
                }
                if !tree.language.is_machine_level() && tree.results(cut.op).next().is_some() {
                    self.results();
                }
            }
        }
    }

    /// Reads up to the `=`. `%a, %b` and `%r:2` are the same.
    fn results(&mut self) {
        const MOST_RESULTS: u32 = 1 << 10;
        let is_part = |it: &Token| matches!(it.kind, TokenKind::Percent | TokenKind::Comma | TokenKind::Equals);
        while let Some(token) = self.next_if(is_part) {
            self.end = token.span.end;
            if token.kind == TokenKind::Equals {
                break;
            }
            let Some(value) = self.name_in(token).and_then(Name::value) else { continue };
            let colon = self.next_if(|it| it.kind == TokenKind::Colon);
            let count = colon.and_then(|_| self.next_if(|it| it.kind == TokenKind::Number));
            let span = token.span.to(count.unwrap_or(token).span);
            self.occurs(Identity::Value(value, 0), true, span);
            let count = count.and_then(|count| names::number(&self.tree[count.span])).unwrap_or(1);
            for index in 1..count.min(MOST_RESULTS) {
                self.occurs(Identity::Value(value, index), true, Span { start: span.end, ..span });
            }
            if count > MOST_RESULTS {
                self.digest.push(count);
            }
        }
    }

    /// A name that is defined outside what is scanned, or nowhere, is text like any other.
    pub(super) fn local(&mut self, name: &Name, token: Token) {
        let tree = self.tree;
        let is_inside = |name: Option<_>| name.is_none_or(|it: NameId| self.span.covers(tree[it].span));
        let is_in_label = self.body.lines.last().is_some_and(|line| line.kind == LineKind::Label);
        match (
            name.value().filter(|&it| is_inside(tree[it].name)),
            name.block().filter(|&it| is_inside(tree[it].label)),
        ) {
            (_, Some(_)) if name.is_definition() && is_in_label => {}
            (_, Some(block)) => self.occurs(Identity::Block(block), name.is_definition(), name.span),
            (Some(value), _) => match (tree[value].origin, tree.language) {
                (Origin::Parameter(_), Language::Llvm) if name.is_definition() => self.flush_comma(),
                _ => {
                    let index = |it: &Token| names::number(&tree[it.span]).filter(|_| it.kind == TokenKind::Hash);
                    let suffix = self.next_if(|it| tree.language.has_dialects() && index(it).is_some());
                    let span = name.span.to(suffix.unwrap_or(token).span);
                    self.occurs(
                        Identity::Value(value, suffix.as_ref().and_then(index).unwrap_or(0)),
                        name.is_definition(),
                        span,
                    );
                    self.end = span.end;
                }
            },
            (None, None) => self.text(&tree[token.span]),
        }
    }
}
