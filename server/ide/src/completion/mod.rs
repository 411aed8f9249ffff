//! What may be typed at the cursor.

mod expectation;
mod scope;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use cyclens_db::{Defined, ItemRef, Module, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::locals::Local;
use cyclens_ir::types::ValueTypes;
use cyclens_ir::wording;
use cyclens_syntax::llvm::Type;
use cyclens_syntax::{NameKind, Opcode, Origin, Span, SymbolKind, line_end, line_start, names};
use expectation::{Expectation, Wanted};
use scope::Scope;

use crate::instructions;
use crate::navigation::layout::Layout;
use crate::navigation::matching::{keep_best, rank};
use crate::navigation::outline::EntryKind;
use crate::navigation::target::Target;

const MOST_SUGGESTIONS: usize = 150;
/// A distance beyond any in a function.
const FAR: u32 = u32::MAX / 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    /// What is typed so far, sigil included. A suggestion replaces it.
    pub range: Range<usize>,
    /// The best first.
    pub suggestions: Vec<Suggestion>,
    /// There are more, so the editor must ask again as the user types.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub text: String,
    pub kind: SuggestionKind,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SuggestionKind {
    Name(EntryKind),
    Keyword,
}

/// A suggestion before its text is made, since most are dropped.
#[derive(Clone, Copy)]
enum Candidate<'a> {
    Local(Local),
    Defined(Defined<'a>),
    Word(&'a str),
}

pub fn complete(snapshot: &Snapshot, offset: usize) -> Option<Completion> {
    let item = snapshot.item_at(offset)?;
    let code = item.code();
    let scope = Scope::at(&code, item.offset(offset));
    let expectation = Expectation::at(&code.tree, item.offset(offset), scope.is_in_body())?;
    let (module, typed) = (snapshot.module_of(item), expectation.typed);
    let types = ValueTypes::at(&code.tree, typed.start, &module);
    let expected = code.tree.expected_type(Span { start: expectation.statement.min(typed.start), end: typed.start });
    let mut list = List { module, item, code: &code, typed, types, expected, ranked: Vec::new() };
    for &wanted in &expectation.wanted {
        list.add(wanted, &expectation, &scope);
    }
    let is_incomplete = keep_best(&mut list.ranked, MOST_SUGGESTIONS);
    let mut suggestions: Vec<Suggestion> = list.ranked.iter().flat_map(|&(_, it)| list.suggestions(it)).collect();
    suggestions
        .extend(expectation.wanted.iter().flat_map(|&wanted| list.addressed_labels(wanted)).take(MOST_SUGGESTIONS));
    Some(Completion { range: item.range(expectation.typed), suggestions, is_incomplete })
}

struct List<'a> {
    module: Module<'a>,
    item: ItemRef<'a>,
    code: &'a Code,
    typed: Span,
    types: ValueTypes<'a>,
    /// The type that is written for the value being typed.
    expected: Option<Type>,
    ranked: Vec<(Order, Candidate<'a>)>,
}

/// Values of the expected type come first. Then how well a name matches, how near it is, and the order of adding.
type Order = (bool, u8, u32, usize);

impl<'a> List<'a> {
    fn rank(&self, spelling: &str) -> Option<u8> {
        let bare = |name| str::trim_start_matches(name, ['%', '@', '^', '#', '!', '$', '"']);
        rank(bare(self.item.text_at(self.typed)), bare(spelling))
    }

    fn offer(&mut self, spelling: &str, distance: u32, candidate: Candidate<'a>) {
        let order = self.ranked.len();
        let fits =
            matches!(candidate, Candidate::Local(Local::Value(value)) if Some(self.types.id(value)) == self.expected);
        self.ranked.extend(self.rank(spelling).map(|rank| ((!fits, rank, distance, order), candidate)));
    }

    fn add(&mut self, wanted: Wanted, expectation: &Expectation, scope: &Scope) {
        match wanted {
            Wanted::Values => scope.values(expectation.statement, false).for_each(|it| self.add_local(it, 0)),
            Wanted::IncomingValues => scope.values(expectation.statement, true).for_each(|it| self.add_local(it, 0)),
            Wanted::Labels => {
                // The rest of the block in which a branch is being typed is itself a block, with no label.
                scope.labels().for_each(|it| self.add_local(it, it.name(&self.code.tree).map_or(FAR, |_| 0)))
            }
            Wanted::Predecessors => {
                for (block, is_predecessor) in scope.incoming_blocks() {
                    self.add_local(block, if is_predecessor { 0 } else { FAR });
                }
            }
            Wanted::Defined(kind) => self.add_definitions(kind, None),
            Wanted::SymbolsIn(outer) => self.add_definitions(NameKind::Global, Some(outer)),
            Wanted::Opcodes => self.add_opcodes(),
            Wanted::Words(words) => words.split(' ').for_each(|word| self.offer(word, u32::MAX, Candidate::Word(word))),
            Wanted::LabelsOf(_) => {}
        }
    }

    fn add_local(&mut self, local: Local, penalty: u32) {
        let tree = &self.code.tree;
        let spelling = match local.name(tree) {
            Some(name) => Some(Cow::Borrowed(tree.spelling(name))),
            None => local.reference(tree).map(Cow::Owned),
        };
        let distance = local.start(tree).abs_diff(self.typed.start).saturating_add(penalty);
        spelling.inspect(|spelling| self.offer(spelling, distance, Candidate::Local(local)));
    }

    /// `outer` is the offset of the symbol before `::`.
    fn add_definitions(&mut self, kind: NameKind, outer: Option<u32>) {
        let (module, item, at) = (self.module, self.item, self.typed.start);
        let outer = outer.map(|offset| Target::at(module.snapshot, item.start + offset as usize)?.defined());
        let owner = item.summary.definitions.iter().rposition(|it| it.span.touches(at)).map(|index| index as u32);
        let is_visible = |it: Defined| match outer {
            Some(outer) => outer.and_then(|outer| module.nested(outer.id, it.definition.key)) == Some(it.id),
            None if kind == NameKind::Alias => {
                it.spelling().as_bytes().first() == item.text.as_bytes().get(at as usize)
            }
            None if !module.snapshot.language.has_dialects() => true,
            None => module.visible(item, owner, at, it.definition.key) == Some(it.id),
        };
        for defined in module.definitions().filter(|it| it.definition.kind == kind) {
            let is_being_typed = defined.item.index == item.index && defined.definition.name.start == at;
            if let Some(rank) = self.rank(defined.spelling()).filter(|_| !is_being_typed && is_visible(defined)) {
                // Functions before the variables, which in compiler output are mostly strings.
                let distance = u32::MAX - u32::from(defined.definition.symbol_kind == SymbolKind::Function);
                self.ranked.push(((true, rank, distance, self.ranked.len()), Candidate::Defined(defined)));
            }
        }
    }

    /// No list holds every dialect, so MLIR's ops are those used nearby, then the common ones.
    fn add_opcodes(&mut self) {
        const REACH: usize = 1 << 16;
        if !self.module.snapshot.language.has_dialects() {
            return Opcode::INSTRUCTIONS.iter().for_each(|&(_, word)| self.offer(word, 0, Candidate::Word(word)));
        }
        let (own, typed) = (self.item, self.typed);
        let nearby = own.snapshot.items_in(own.start.saturating_sub(REACH)..own.end() + REACH);
        let used = nearby.filter(|item| item.index == own.index || item.text.len() <= REACH).flat_map(|item| {
            let names = item.query::<Layout>().op_names.iter();
            names
                .filter(move |name| item.index != own.index || name.start != typed.start)
                .map(move |&it| item.text_at(it))
        });
        let mut seen = foldhash::HashSet::default();
        for word in used.chain(words::MLIR_OPS.split(' ')).filter(|&word| seen.insert(word)) {
            self.offer(word, 0, Candidate::Word(word));
        }
    }

    /// The blocks of the function that a `blockaddress` names, which is another item's.
    fn addressed_labels(&self, wanted: Wanted) -> Vec<Suggestion> {
        let Wanted::LabelsOf(function) = wanted else { return Vec::new() };
        let Some(id) = self.module.find(self.item.text_at(function), NameKind::Global) else { return Vec::new() };
        let tree = &self.module.definition(id).item.code().tree;
        let labels = tree.block_ids().filter(|&it| tree[it].index > 0).map(|it| tree.block_reference(it));
        let kind = SuggestionKind::Name(EntryKind::Block);
        labels.filter(|it| self.rank(it).is_some()).map(|text| Suggestion { text, kind, detail: None }).collect()
    }

    /// More than one only for MLIR's `%r:2`.
    fn suggestions(&self, candidate: Candidate) -> Vec<Suggestion> {
        let tree = &self.code.tree;
        let first_line = |text: &str| {
            let head = &text[..text.floor_char_boundary(1000)];
            wording::shortened(head[..line_end(head, 0)].trim()).into_owned()
        };
        let (text, kind, detail) = match candidate {
            Candidate::Word(word) => {
                let opcode = Opcode::from_word(word).filter(|_| !tree.language.has_dialects());
                (word.to_owned(), SuggestionKind::Keyword, opcode.and_then(instructions::account).map(str::to_owned))
            }
            Candidate::Defined(it) => {
                let spelling = it.spelling();
                let text =
                    if spelling.starts_with('"') { crate::rename::symbol_reference(it) } else { spelling.to_owned() };
                (text, SuggestionKind::Name(EntryKind::of(it)), Some(first_line(it.item.text_at(it.definition.header))))
            }
            Candidate::Local(local @ Local::Block(_)) => {
                (local.reference(tree).unwrap_or_default(), SuggestionKind::Name(EntryKind::Block), None)
            }
            Candidate::Local(local @ Local::Value(value)) => {
                let start = match local.origin(tree) {
                    Some(Origin::Result(op)) => tree[op].span.start as usize,
                    _ => line_start(&tree.text, local.anchor(tree).start as usize),
                };
                let definition = first_line(&tree.text[start..]);
                let ty = self.types.spelling(value);
                let detail =
                    Some(ty.map_or(definition.clone(), |ty| format!("{} · {definition}", wording::shortened(&ty))));
                (local.reference(tree).unwrap_or_default(), SuggestionKind::Name(EntryKind::Variable), detail)
            }
        };
        match self.pack_size(candidate) {
            Some(size) => {
                (0..size).map(|n| Suggestion { text: format!("{text}#{n}"), kind, detail: detail.clone() }).collect()
            }
            None => vec![Suggestion { text, kind, detail }],
        }
    }

    fn pack_size(&self, candidate: Candidate) -> Option<u32> {
        const MOST_OFFERED: u32 = 16;
        let (Candidate::Local(local @ Local::Value(_)), tree) = (candidate, &self.code.tree) else { return None };
        let count = tree.text[tree[local.name(tree)?].span.end as usize..].strip_prefix(':')?;
        let size = names::number(&count[..count.find(|c: char| !c.is_ascii_digit())?])?;
        (size > 1).then_some(size.min(MOST_OFFERED))
    }
}
