//! A function as it was last read in full, indexed so that an excerpt can be made of it with no walk over its ops.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cyclens_syntax::checkpoints::checkpoint;
use cyclens_syntax::names::{self, Key};
use cyclens_syntax::{BlockId, Name, NameId, NameKind, OpId, Opcode, Origin, RegionId, Role, Span, Tree};
use foldhash::fast::RandomState;

use super::buckets::Buckets;
use super::reach::{Reach, Reached};
use crate::code::Code;
use crate::locals::{Local, local_key};
use crate::values::defining_block;

/// The index of a statement.
pub(super) type Statement = u32;

pub struct Base {
    pub code: Arc<Code>,
    pub(super) function: OpId,
    /// Where each statement starts, and where the last ends.
    starts: Vec<u32>,
    rows: Vec<FirstRows>,
    hasher: RandomState,
    /// Local names by their key, and their definitions by key and region.
    occurrences: Buckets,
    definitions: Buckets,
    /// The written numbers of LLVM's values and blocks. Both parts ascend.
    pub(super) numbers: Vec<(Statement, u32)>,
    /// Some instruction takes a number without showing it.
    pub(super) hides_numbers: bool,
    /// Those with a local finding, or a name that has no definition. Every excerpt checks them.
    pub(super) faulty: Vec<Statement>,
    /// Where the other findings start and end. Ascending.
    pub(super) marked: Vec<Statement>,
    /// Those whose check depends on the edges in more ways than `crossings` tell.
    pub(super) delicate: Vec<Statement>,
    /// The block of a definition, and another of its region that uses it. By the second.
    pub(super) crossings: Vec<(BlockId, BlockId)>,
    pub(super) reached: Vec<Reached>,
    /// How many statements large excerpts have read.
    effort: AtomicUsize,
}

/// Of each table of the tree, the first row that starts in a statement or after it.
#[derive(Clone, Copy, Default)]
struct FirstRows {
    op: u32,
    name: u32,
    block: u32,
    region: u32,
}

/// The places of the findings in a base.
#[derive(Default)]
pub struct Marks {
    /// The starts of those that an excerpt finds again by itself.
    pub local: Vec<u32>,
    /// All the spans of the others.
    pub others: Vec<Span>,
}

impl Base {
    /// Whether no check was held back in an item's function, so that an edit can bring nothing to light elsewhere.
    pub fn admits(code: &Code) -> bool {
        let tree = &code.tree;
        tree.errors.is_empty()
            && tree.clashes.is_empty()
            && tree.low_numbers.is_empty()
            && !tree.guesses_numbers
            && code.flows().all(|flow| flow.is_sound)
    }

    pub fn new(code: Arc<Code>, marks: Marks, reaches: impl Iterator<Item = Reach>) -> Option<Base> {
        let tree = &code.tree;
        let function = sole_function(tree).filter(|_| Base::admits(&code))?;
        let hides_numbers = tree.values.iter().any(|it| it.name.is_none() && matches!(it.origin, Origin::Result(_)));
        if has_hidden_blocks(tree) || hides_numbers && uses_numbers(tree) || !has_plain_shape(tree) {
            return None;
        }
        let mut starts = tree.cuts();
        starts.push(tree.text.len() as u32);
        let reached = reaches.map(|reach| Reached::new(reach, &code, &starts)).collect::<Option<_>>()?;
        let mut base = Base {
            function,
            rows: first_rows(tree, &starts),
            hasher: RandomState::default(),
            occurrences: Buckets::new(&[]),
            definitions: Buckets::new(&[]),
            numbers: Vec::new(),
            hides_numbers,
            faulty: statements_at(&starts, marks.local.into_iter()),
            marked: statements_at(&starts, marks.others.iter().flat_map(|it| [it.start, it.end.saturating_sub(1)])),
            delicate: Vec::new(),
            crossings: Vec::new(),
            reached,
            effort: AtomicUsize::new(0),
            starts,
            code: code.clone(),
        };
        checkpoint();
        base.index_names(tree);
        base.note_crossings(&code);
        (!base.has_shadowing_parameter(tree)).then_some(base)
    }

    fn index_names(&mut self, tree: &Tree) {
        let (mut all, mut defining) = (Vec::with_capacity(tree.names.len()), Vec::with_capacity(tree.values.len()));
        for statement in 0..self.len() {
            for id in self.names(statement).filter(|&id| is_local(tree, &tree[id])) {
                let (name, hash) = (&tree[id], self.hash(key_of(tree, &tree[id])));
                all.push((hash, id));
                if name.is_definition() {
                    defining.extend(defining_region(tree, name).map(|region| (within(hash, region), id)));
                    let number = tree.language.numbers_locals().then(|| names::number(&tree[name.span])).flatten();
                    self.numbers.extend(number.map(|number| (statement, number)));
                } else if Local::of(name).is_none() {
                    self.faulty.push(statement);
                }
            }
        }
        (self.occurrences, self.definitions) = (Buckets::new(&all), Buckets::new(&defining));
    }

    fn note_crossings(&mut self, code: &Code) {
        let tree = &code.tree;
        let mut last_user = vec![None; tree.blocks.len()];
        for statement in (0..self.len()).filter(|_| !tree.language.is_machine_level()) {
            let mut is_delicate = self.ops(statement).any(|op| tree[op].opcode == Opcode::Phi);
            for name in self.names(statement).map(|id| &tree[id]).filter(|name| !name.is_definition()) {
                let Some((value, from)) = name.value().and_then(|it| Some((it, defining_block(tree, it)?))) else {
                    continue;
                };
                is_delicate |= matches!(tree[value].origin, Origin::Result(op)
                    if tree[op].end > name.op || tree[op].opcode == Opcode::Invoke);
                let mut blocks = tree.ancestors(name.op).map(|op| tree[op].block);
                let to = blocks.find(|&block| tree[block].region == tree[from].region).filter(|&to| to != from);
                if let Some(to) = to.filter(|&to| last_user[from.index()].replace(to) != Some(to)) {
                    self.crossings.push((from, to));
                }
            }
            self.delicate.extend(is_delicate.then_some(statement));
        }
        self.crossings.sort_by_key(|&(_, to)| to);
    }

    /// Whether a header defines a name that a region round it defines too. That is a guess, which rests on both places.
    fn has_shadowing_parameter(&self, tree: &Tree) -> bool {
        tree.values.iter().any(|value| match (value.origin, value.name) {
            (Origin::Parameter(op), Some(name)) => {
                let key = key_of(tree, &tree[name]);
                tree.ancestors(op).any(|op| self.definitions(key, tree.region_of(op)).next().is_some())
            }
            _ => false,
        })
    }

    /// Notes the statements that were read for an excerpt. True once large ones have cost more than a new base would.
    pub(super) fn is_worn_out(&self, statements: usize) -> bool {
        const USUAL: usize = 1024;
        let excess = statements.saturating_sub(USUAL);
        excess > 0 && self.effort.fetch_add(excess, Ordering::Relaxed) > 2 * self.len() as usize
    }

    pub(super) fn len(&self) -> Statement {
        self.starts.len() as Statement - 1
    }

    pub(super) fn span(&self, statement: Statement) -> Span {
        Span { start: self.starts[statement as usize], end: self.starts[statement as usize + 1] }
    }

    pub(super) fn statement_at(&self, offset: u32) -> Statement {
        statement_at(&self.starts, offset)
    }

    /// The ops that start in a statement.
    pub(super) fn ops(&self, statement: Statement) -> impl ExactSizeIterator<Item = OpId> + use<> {
        self.rows_in(statement, |rows| rows.op).map(OpId::new)
    }

    pub(super) fn names(&self, statement: Statement) -> impl ExactSizeIterator<Item = NameId> + use<> {
        self.rows_in(statement, |rows| rows.name).map(NameId::new)
    }

    pub(super) fn blocks(&self, statement: Statement) -> impl Iterator<Item = BlockId> + use<> {
        self.rows_in(statement, |rows| rows.block).map(BlockId::new)
    }

    pub(super) fn regions(&self, statement: Statement) -> impl Iterator<Item = RegionId> + use<> {
        self.rows_in(statement, |rows| rows.region).map(RegionId::new)
    }

    fn rows_in(&self, statement: Statement, table: fn(&FirstRows) -> u32) -> Range<usize> {
        table(&self.rows[statement as usize]) as usize..table(&self.rows[statement as usize + 1]) as usize
    }

    /// The definitions and uses of a key within a span, whatever they are linked to.
    pub(super) fn occurrences(&self, key: Key, within: Span) -> impl Iterator<Item = &Name> {
        let (tree, bucket) = (&self.code.tree, self.occurrences.get(self.hash(key)));
        let from = bucket[bucket.partition_point(|&id| tree[id].span.start < within.start)..].iter();
        let inside = from.map(|&id| &tree[id]).take_while(move |name| name.span.start < within.end);
        inside.filter(move |name| key_of(tree, name) == key)
    }

    /// Those directly in a region. What the header of an op defines is in none.
    pub(super) fn definitions(&self, key: Key, region: RegionId) -> impl Iterator<Item = &Name> {
        let tree = &self.code.tree;
        let bucket = self.definitions.get(within(self.hash(key), region)).iter().map(|&id| &tree[id]);
        bucket.filter(move |name| key_of(tree, name) == key && defining_region(tree, name) == Some(region))
    }

    #[inline]
    fn hash(&self, key: Key) -> u32 {
        self.hasher.hash_one(key) as u32
    }
}

fn within(hash: u32, region: RegionId) -> u32 {
    hash.wrapping_add(region.index() as u32)
}

fn statement_at(starts: &[u32], offset: u32) -> Statement {
    starts[1..starts.len() - 1].partition_point(|&start| start <= offset) as Statement
}

/// Ascending, each once.
pub(super) fn statements_at(starts: &[u32], offsets: impl Iterator<Item = u32>) -> Vec<Statement> {
    crate::flow::sorted(offsets.map(|offset| statement_at(starts, offset)))
}

fn first_rows(tree: &Tree, starts: &[u32]) -> Vec<FirstRows> {
    fn pass<Row>(next: &mut u32, table: &[Row], offset: u32, start: impl Fn(&Row) -> u32) {
        *next += table[*next as usize..].iter().take_while(|row| start(row) < offset).count() as u32;
    }
    let mut next = FirstRows::default();
    let rows = starts.iter().map(|&offset| {
        pass(&mut next.op, &tree.ops, offset, |op| op.span.start);
        pass(&mut next.name, &tree.names, offset, |name| name.span.start);
        pass(&mut next.block, &tree.blocks, offset, |block| block.span.start);
        pass(&mut next.region, &tree.regions, offset, |region| region.span.start);
        next
    });
    rows.collect()
}

/// The function that holds all of an item's code, if there is one, and no other symbol is inside it.
pub(super) fn sole_function(tree: &Tree) -> Option<OpId> {
    let mut functions = tree.regions.iter().filter(|region| region.parent.is_some()).map(|region| region.function);
    let function = functions.next()??;
    let is_flat = tree.symbols.iter().all(|symbol| tree.parent_op(symbol.op).is_none());
    (is_flat && functions.all(|other| other == Some(function))).then_some(tree[function].op)
}

/// Whether only the last op of a block branches, and no name is in doubt.
fn has_plain_shape(tree: &Tree) -> bool {
    let is_last = |op: OpId| tree[op].end == tree[tree[op].block].ops.end;
    let mut branches = tree.names.iter().filter(|name| name.role == Role::Successor);
    (tree.language.is_machine_level() || branches.all(|name| is_last(name.op))) && !has_doubtful_names(tree)
}

/// Only a dialect can tell whether some uses are definitions, or an LLVM name is empty and so stands for a number.
pub(super) fn has_doubtful_names(tree: &Tree) -> bool {
    let is_empty = |name: &Name| name.span.end - name.span.start <= 3 && tree[name.span].ends_with("\"\"");
    tree.values.iter().any(|value| value.ambiguous) || tree.names.iter().any(|it| it.is_definition() && is_empty(it))
}

pub(super) fn has_hidden_blocks(tree: &Tree) -> bool {
    tree.blocks.iter().any(|block| block.label.is_none() && block.index > 0)
}

/// Whether an LLVM function has a number in a name, other than that of a parameter or of the entry.
pub(super) fn uses_numbers(tree: &Tree) -> bool {
    let is_settled = |name: &Name| match Local::of(name) {
        Some(Local::Value(value)) => matches!(tree[value].origin, Origin::Parameter(_)),
        Some(Local::Block(block)) => tree[block].index == 0,
        None => false,
    };
    tree.names.iter().any(|name| is_local(tree, name) && names::number(&tree[name.span]).is_some() && !is_settled(name))
}

/// Whether a name is, or may turn out to be, a value or a block of its function that some rule looks at.
#[inline]
pub(super) fn is_local(tree: &Tree, name: &Name) -> bool {
    match name.kind {
        NameKind::Value => !tree.language.is_machine_level(),
        NameKind::Block => name.role != Role::Address,
        NameKind::Type => name.uncertain,
        _ => false,
    }
}

#[inline]
pub(super) fn key_of(tree: &Tree, name: &Name) -> Key {
    let spelling = &tree[name.span];
    // A machine block is known by its number.
    let spelling =
        if tree.language.is_machine_level() { spelling.trim_start_matches(['%', 'b', '.']) } else { spelling };
    local_key(spelling, tree.language)
}

/// None for what the header of an op defines.
pub(super) fn defining_region(tree: &Tree, definition: &Name) -> Option<RegionId> {
    Some(tree[Local::of(definition)?.block(tree)?].region)
}
