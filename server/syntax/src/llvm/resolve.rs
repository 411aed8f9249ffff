//! Numbers a function's unnamed values and blocks, and links each local name to its definition.

use std::cell::Cell;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use crate::language::Language;
use crate::lexer::whole_number;
use crate::model::{BlockId, Clash, LowNumber, Name, NameId, NameKind, OpId, Origin, RegionId, Role, ValueId};
use crate::names::{Key, key, number_key};
use crate::sieve::sieve;
use crate::text::Span;
use crate::tree::Tree;

/// Whether we know which instructions take a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbering {
    Exact,
    Guessed,
}

/// Values and blocks share one namespace.
#[derive(Clone, Copy)]
enum Local {
    Value(ValueId),
    Block(BlockId),
}

struct Locals<'a> {
    text: &'a str,
    /// The locals numbered 0, 1, 2 and so on with no gap: nearly all, in compiler output.
    in_order: Vec<Local>,
    /// The rest, by their keys. They are hashed and looked up in loops of their own, so that in a large function the
    /// cache misses overlap.
    others: Vec<(Key, Local)>,
    next_number: u32,
    numbering: Numbering,
}

pub(super) fn function(
    tree: &mut Tree,
    text: &str,
    op: OpId,
    body: RegionId,
    first_value: usize,
    numbering: Numbering,
) {
    tree.guesses_numbers |= numbering == Numbering::Guessed;
    let count = tree.values.len() - first_value + tree.blocks_of(body).len();
    let (in_order, others) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let mut locals = Locals { text, in_order, others, next_number: 0, numbering };
    let mut values = (first_value..tree.values.len()).map(ValueId::new).peekable();
    for index in 0..tree.blocks_of(body).len() {
        let block = tree.blocks_of(body)[index];
        let first_op = tree[block].ops.start;
        while let Some(value) =
            values.next_if(|&value| !matches!(tree[value].origin, Origin::Result(op) if op >= first_op))
        {
            locals.define(tree, Local::Value(value));
        }
        locals.define(tree, Local::Block(block));
    }
    values.for_each(|value| locals.define(tree, Local::Value(value)));
    let by_key = locals.index_others(tree);
    locals.others = Vec::new();
    let first = tree[op].names.start.index();
    let is_use = |name: &Name| {
        let may_be_value = (name.kind == NameKind::Type) & name.uncertain;
        (name.kind.is_local() | may_be_value) & (name.role != Role::Definition) & (name.role != Role::Address)
    };
    let names = Cell::from_mut(&mut tree.names[first..]).as_slice_of_cells();
    let mut keyed: Vec<(&Cell<Name>, Key)> = Vec::with_capacity(2 * by_key.len());
    for (_, name) in sieve(names, |name| is_use(&name.get())) {
        keyed.extend(locals.resolve_in_order(name).map(|key| (name, key)));
    }
    for (name, key) in keyed {
        if let Some(local) = by_key.get(&key) {
            local.link(name);
        }
    }
}

impl Locals<'_> {
    #[inline(always)]
    fn define(&mut self, tree: &mut Tree, local: Local) {
        let name = local.name(tree);
        if let (Some(name), Local::Block(block)) = (name, local) {
            tree.names[name.index()].target = block.index() as u32;
        }
        let is_named = |span: &Span| !matches!(&self.text.as_bytes()[span.range()], b"%\"\"" | b"\"\"");
        let key = match name.map(|name| tree[name].span).filter(is_named).map(|span| (span, self.number(span))) {
            Some((span, None)) => self.word_key(span),
            written => {
                let number = written.and_then(|(_, number)| number).unwrap_or(self.next_number);
                match (name, local) {
                    (Some(name), _) if number < self.next_number && self.numbering == Numbering::Exact => {
                        tree.low_numbers.push(LowNumber { name, next_free: self.next_number });
                    }
                    (None, Local::Value(value)) => tree.values[value.index()].number = Some(number),
                    (None, Local::Block(block)) => tree.blocks[block.index()].number = Some(number),
                    _ => {}
                }
                self.next_number = self.next_number.max(number.saturating_add(1));
                if number as usize == self.in_order.len() && number + 1 == self.next_number {
                    return self.in_order.push(local);
                }
                if let Some(first) = self.in_order.get(number as usize) {
                    return local.clash_with(*first, tree);
                }
                number_key(number, NameKind::Value)
            }
        };
        self.others.push((key, local));
    }

    /// A label has no sigil.
    #[inline(always)]
    fn after_sigil(&self, name: Span) -> usize {
        name.start as usize + usize::from(self.text.as_bytes()[name.start as usize] == b'%')
    }

    /// The N of `%N` or of the label `N:`.
    #[inline(always)]
    fn number(&self, name: Span) -> Option<u32> {
        whole_number(self.text.as_bytes(), self.after_sigil(name)..name.end as usize)
    }

    /// Of a name that is no number.
    #[inline(always)]
    fn word_key(&self, name: Span) -> Key {
        match &self.text.as_bytes()[self.after_sigil(name)..name.end as usize] {
            [b'"', ..] => key(&self.text[name], NameKind::Value, Language::Llvm),
            word => Key::of_bytes(word, NameKind::Value as u8),
        }
    }

    fn index_others(&self, tree: &mut Tree) -> HashMap<Key, Local> {
        let mut by_key = HashMap::with_capacity(self.others.len());
        for &(key, local) in &self.others {
            match by_key.entry(key) {
                Entry::Vacant(entry) => drop(entry.insert(local)),
                Entry::Occupied(first) => local.clash_with(*first.get(), tree),
            }
        }
        by_key
    }

    /// Gives the key of a name that is none of `in_order`.
    #[inline(always)]
    fn resolve_in_order(&self, name: &Cell<Name>) -> Option<Key> {
        let span = name.get().span;
        let Some(number) = self.number(span) else { return Some(self.word_key(span)) };
        if self.numbering == Numbering::Guessed {
            name.update(|name| Name { uncertain: true, ..name });
        }
        let Some(local) = self.in_order.get(number as usize) else { return Some(number_key(number, NameKind::Value)) };
        local.link(name);
        None
    }
}

impl Local {
    fn name(self, tree: &Tree) -> Option<NameId> {
        match self {
            Local::Value(value) => tree[value].name,
            Local::Block(block) => tree[block].label,
        }
    }

    fn clash_with(self, first: Local, tree: &mut Tree) {
        tree.clashes.extend(first.name(tree).zip(self.name(tree)).map(|(first, second)| Clash { first, second }));
    }

    #[inline(always)]
    fn link(self, name: &Cell<Name>) {
        let (kind, index) = match self {
            Local::Value(value) => (NameKind::Value, value.index()),
            Local::Block(block) => (NameKind::Block, block.index()),
        };
        if (kind == NameKind::Block) == (name.get().kind == NameKind::Block) {
            name.update(|name| Name { kind, target: index as u32, ..name });
        }
    }
}
