//! Numbers a function's unnamed values and blocks, and links each local name to its definition.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use crate::language::Language;
use crate::lexer::leading_number;
use crate::model::{BlockId, Clash, LowNumber, Name, NameId, NameKind, OpId, Origin, RegionId, Role, ValueId};
use crate::names::{Key, key, number_key};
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
    let names = &mut tree.names[tree.ops[op.index()].names.start.index()..];
    let mut keyed: Vec<(&mut Name, Key)> = Vec::with_capacity(2 * by_key.len());
    for name in names {
        keyed.extend(locals.resolve_in_order(name));
    }
    for (name, key) in keyed {
        if let Some(local) = by_key.get(&key) {
            local.link(name);
        }
    }
}

impl Locals<'_> {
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
        let digits =
            Some(self.after_sigil(name)).filter(|&at| self.text.as_bytes().get(at).is_some_and(u8::is_ascii_digit))?;
        let (number, end) = leading_number(self.text.as_bytes(), digits);
        u32::try_from(number).ok().filter(|_| end == name.end as usize)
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

    /// A local name that is none of `in_order` comes back with its key.
    #[inline]
    fn resolve_in_order<'n>(&self, name: &'n mut Name) -> Option<(&'n mut Name, Key)> {
        let may_be_value = name.kind == NameKind::Type && name.uncertain;
        let is_local = matches!(name.kind, NameKind::Value | NameKind::Block) || may_be_value;
        if !is_local || matches!(name.role, Role::Definition | Role::Address) {
            return None;
        }
        let (span, number) = (name.span, self.number(name.span));
        name.uncertain |= number.is_some() && self.numbering == Numbering::Guessed;
        match number.and_then(|number| self.in_order.get(number as usize)) {
            Some(local) => local.link(name),
            None => {
                return Some((name, number.map_or_else(|| self.word_key(span), |it| number_key(it, NameKind::Value))));
            }
        }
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

    #[inline]
    fn link(self, name: &mut Name) {
        match (self, name.kind) {
            (Local::Value(value), NameKind::Value | NameKind::Type) => {
                (name.kind, name.target) = (NameKind::Value, value.index() as u32);
            }
            (Local::Block(block), NameKind::Block) => name.target = block.index() as u32,
            _ => {}
        }
    }
}
