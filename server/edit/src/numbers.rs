//! The numbered values and blocks of an LLVM function, and the edits that give them other numbers.

use cyclens_db::module::lookup::{addresses, definition_of, is_loose};
use cyclens_db::{ItemRef, Module};
use cyclens_ir::locals::{Local, local_key, names_in};
use cyclens_syntax::names::Key;
use cyclens_syntax::{Language, NameId, OpId, Tree, names};
use foldhash::HashMap;

use crate::label_comments;
use crate::text_edit::TextEdit;

#[derive(Clone, Copy)]
pub struct Numbered {
    pub local: Local,
    pub number: u32,
    /// Otherwise its number follows from the one before it.
    pub is_written: bool,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub module: Module<'a>,
    pub item: ItemRef<'a>,
    pub tree: &'a Tree,
    pub op: OpId,
}

impl Function<'_> {
    /// In the order of the text.
    pub fn numbered(self) -> Vec<Numbered> {
        let mut next = 0u32;
        let number = |local: Local| {
            let spelling = local.name(self.tree).map(|name| self.tree.spelling(name));
            let written = match spelling {
                None | Some("%\"\"" | "\"\"") => None,
                Some(spelling) => Some(names::number(spelling)?),
            };
            let number = written.unwrap_or(next);
            next = next.max(number.saturating_add(1));
            Some(Numbered { local, number, is_written: written.is_some() })
        };
        Local::all_in(self.tree, self.op).into_iter().filter_map(number).collect()
    }

    /// Each place where a local's number is written, with that number.
    pub fn written_numbers(self) -> impl Iterator<Item = (NameId, u32)> {
        let Function { module, tree, op, .. } = self;
        let numbers =
            names_in(tree, tree[op].span).filter_map(|name| Some((name, names::number(tree.spelling(name))?)));
        numbers.filter(move |&(name, _)| Local::of(&tree[name]).is_some() || is_loose(module, tree, &tree[name]))
    }

    /// Writes another number after a name's sigil, if it has one.
    pub fn rewrite(self, name: NameId, number: u32) -> Option<TextEdit> {
        let (spelling, range) = (self.tree.spelling(name), self.item.range(self.tree[name].span));
        let text = format!("{}{number}", spelling.trim_end_matches(|c: char| c.is_ascii_digit()));
        (text != spelling).then_some(TextEdit { range, text })
    }

    /// Follows blocks from old to new numbers where they are named outside the code: in addresses and comments.
    pub fn follow_blocks(self, moves: impl Iterator<Item = (u32, u32)>) -> Vec<TextEdit> {
        let moves = moves.filter(|(old, new)| old != new);
        let new_names: HashMap<Key, String> =
            moves.map(|(old, new)| (local_key(&old.to_string(), Language::Llvm), new.to_string())).collect();
        if new_names.is_empty() {
            return Vec::new();
        }
        let mut edits = label_comments::edits(self.item, self.tree[self.op].span, &new_names);
        let function = definition_of(self.module, self.item, self.tree, self.op);
        for (item, address) in function.into_iter().flat_map(|function| addresses(self.module, function)) {
            let new = new_names.get(&address.key);
            edits.extend(new.map(|new| TextEdit { range: item.range(address.span), text: format!("%{new}") }));
        }
        edits
    }

    /// Closes the gap that a local leaves when it gets a name. Other gaps and faults stay as they are, so this is
    /// safe in a function that is half typed.
    pub fn close_gap(self, named: Local) -> Vec<TextEdit> {
        let mut numbered = self.numbered();
        let Some(index) = numbered.iter().position(|it| it.local == named) else { return Vec::new() };
        let freed = numbered.remove(index).number;
        if numbered.iter().any(|it| it.number == freed) {
            return Vec::new();
        }
        let lowered = |number: u32| number - u32::from(number > freed);
        let (mut moves, mut next) = (HashMap::default(), 0u32);
        for it in &numbered {
            let new = if it.is_written { lowered(it.number) } else { next };
            next = next.max(new.saturating_add(1));
            moves.entry(it.number).or_insert(new);
        }
        let moved = |old: u32| moves.get(&old).copied().unwrap_or(lowered(old));
        let others = self.written_numbers().filter(|&(_, old)| old != freed);
        let blocks = numbered.iter().filter(|it| matches!(it.local, Local::Block(_)));
        let mut edits = self.follow_blocks(blocks.map(|it| (it.number, moved(it.number))));
        edits.extend(others.filter_map(|(name, old)| self.rewrite(name, moved(old))));
        edits
    }
}
