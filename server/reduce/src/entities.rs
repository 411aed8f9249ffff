//! The top level of a module as a graph: functions, globals, types and metadata, and which names which.

use cyclens_edit::changes::Change;
use cyclens_edit::declarations::Declaration;
use cyclens_syntax::names::{self, Key};
use cyclens_syntax::{Language, Name, NameKind, OpId, Origin, Span, Symbol, SymbolKind, Tree};
use foldhash::HashMap;

use crate::candidate::Candidate;
use crate::form::Form;
use crate::module::{Item, Module};
use crate::parts::deletion;

/// Where the modules of one file share a name, a use is tied to so many definitions on each side of it.
const NEAREST: usize = 4;

pub(crate) struct Entities<'a> {
    pub all: Vec<Entity<'a>>,
    /// What each entity names, and where it does. Those of one entity are together.
    needs: Vec<(u32, u32)>,
}

pub(crate) struct Entity<'a> {
    item: &'a Item,
    op: OpId,
    pub kind: Kind,
    first_need: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The target, and the braces of a module.
    Frame,
    /// A function, a global, named metadata or an op with no name.
    Definition,
    /// A declaration, a type, an alias, a group of attributes or a node: there for those that name it.
    Description,
}

/// What becomes of an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Stays,
    StaysIfNamed,
    /// If it is still named, it becomes a declaration.
    Goes,
}

impl<'a> Entities<'a> {
    pub fn new(module: &'a Module) -> Entities<'a> {
        let (mut all, mut uses) = (Vec::new(), Vec::new());
        let mut defined: HashMap<Key, Vec<u32>> = HashMap::default();
        for item @ Item { tree, .. } in &module.items {
            for op in tree.op_ids().filter(|&op| tree.parent_op(op).is_none()) {
                let (span, index, first_need) = (tree[op].span, all.len() as u32, uses.len());
                let own = tree.names[tree[op].names.start.index()..].iter().take_while(|it| it.span.start < span.end);
                let mut first_defined = None;
                for name in own.filter(|name| is_shared(tree, name)) {
                    let key = names::key(&tree[name.span], name.kind, tree.language);
                    if name.is_definition() {
                        first_defined.get_or_insert(name.kind);
                        defined.entry(key).or_default().push(index);
                    } else {
                        uses.push((key, name.span.start));
                    }
                }
                let symbol = tree.symbol_of(op).map(|symbol| &tree[symbol]);
                if let Some(symbol) = symbol.filter(|it| tree[it.header].contains("comdat")) {
                    // A bare `comdat` means the one of the global's own name.
                    let key = names::key(tree.spelling(symbol.name), NameKind::Comdat, tree.language);
                    uses.push((key, symbol.header.end));
                }
                all.push(Entity { item, op, kind: kind_of(tree, op, symbol, first_defined), first_need });
            }
        }
        let mut needs = Vec::new();
        for index in 0..all.len() {
            let own = all[index].first_need..all.get(index + 1).map_or(uses.len(), |next| next.first_need);
            all[index].first_need = needs.len();
            for (key, at) in &uses[own] {
                let definers = defined.get(key).map_or(&[][..], Vec::as_slice);
                let middle = definers.partition_point(|&definer| (definer as usize) < index);
                let nearest = &definers[middle.saturating_sub(NEAREST)..definers.len().min(middle + NEAREST)];
                needs.extend(nearest.iter().map(|&definer| (definer, *at)));
            }
        }
        Entities { all, needs }
    }

    /// The changes that take away the descriptions that nothing names.
    pub fn without_unused(&self) -> Vec<Change> {
        self.changes(|_, entity| entity.usual_fate())
    }

    pub fn changes(&self, fate: impl Fn(usize, &Entity) -> Fate) -> Vec<Change> {
        let decide = |(index, it): (usize, &Entity)| if it.kind == Kind::Frame { Fate::Stays } else { fate(index, it) };
        let fates: Vec<Fate> = self.all.iter().enumerate().map(decide).collect();
        let mut stays: Vec<bool> = fates.iter().map(|&fate| fate == Fate::Stays).collect();
        let mut pending: Vec<usize> = (0..stays.len()).filter(|&index| stays[index]).collect();
        let mut changes = Vec::new();
        while let Some(index) = pending.pop() {
            let (entity, mut end) = (&self.all[index], u32::MAX);
            if let Some(declaration) = (fates[index] == Fate::Goes).then(|| entity.declaration()).flatten() {
                end = declaration.end;
                let rest = deletion(Span { start: end, ..entity.item.tree[entity.op].span });
                changes.extend(declaration.changes.into_iter().chain([rest]).map(|it| (entity.item.place(it.0), it.1)));
            }
            let own = entity.first_need..self.all.get(index + 1).map_or(self.needs.len(), |next| next.first_need);
            for &(needed, at) in &self.needs[own] {
                if at < end && !std::mem::replace(&mut stays[needed as usize], true) {
                    pending.push(needed as usize);
                }
            }
        }
        let gone = self.all.iter().zip(stays).filter(|(_, stays)| !stays);
        changes.extend(gone.map(|(entity, _)| deletion(entity.span())));
        changes
    }
}

impl Entity<'_> {
    /// In the whole text.
    pub fn span(&self) -> Span {
        self.item.place(self.item.tree[self.op].span)
    }

    pub fn usual_fate(&self) -> Fate {
        if self.kind == Kind::Description { Fate::StaysIfNamed } else { Fate::Stays }
    }

    pub fn is_named_metadata(&self) -> bool {
        self.item.tree.names_of(self.op).first().is_some_and(|name| name.kind == NameKind::NamedMetadata)
    }

    /// Whether it is, or holds, the function of a name.
    pub fn holds(&self, function: &str) -> bool {
        let tree = &self.item.tree;
        let from_here = &tree.symbols[tree.symbols.partition_point(|symbol| symbol.op < self.op)..];
        let mut inside = from_here.iter().take_while(|symbol| symbol.op < tree[self.op].end);
        self.kind == Kind::Definition && inside.any(|symbol| tree.bare_name(symbol.name) == function)
    }

    fn declaration(&self) -> Option<Declaration> {
        let tree = &self.item.tree;
        let symbol =
            Some(&tree[tree.symbol_of(self.op)?]).filter(|it| it.is_defined && self.kind == Kind::Definition)?;
        match tree.language {
            Language::Mlir => Declaration::of_mlir(tree, symbol),
            Language::Llvm | Language::Mir => Declaration::of_llvm(&tree.text, symbol.header, symbol.kind),
        }
    }
}

/// Whether other entities can name it. In MLIR they can name the results of ops at the top level.
fn is_shared(tree: &Tree, name: &Name) -> bool {
    let is_top_level = |origin| matches!(origin, Origin::Result(op) if tree.parent_op(op).is_none());
    match name.kind {
        NameKind::Block => false,
        NameKind::Value => name.value().is_none_or(|value| is_top_level(tree[value].origin)),
        _ => true,
    }
}

fn kind_of(tree: &Tree, op: OpId, symbol: Option<&Symbol>, defines: Option<NameKind>) -> Kind {
    let (span, is_llvm) = (tree[op].span, tree.language == Language::Llvm);
    let is_brace = tree.module_braces.iter().any(|brace| span.covers(brace.span) || brace.span.end == span.start);
    // Only its dialect knows what any other MLIR op with no body is for.
    let is_declaration = symbol.is_some_and(|it| !it.is_defined && (is_llvm || it.kind == SymbolKind::Function));
    match defines {
        _ if is_brace || is_llvm && tree[span].starts_with("target ") => Kind::Frame,
        Some(NameKind::Global) if is_declaration => Kind::Description,
        None | Some(NameKind::Global | NameKind::NamedMetadata | NameKind::Value) => Kind::Definition,
        Some(_) => Kind::Description,
    }
}

/// The module with one function gone or only declared, and every other line in its place. None if that cannot be done.
pub fn without_body(text: &str, form: Form, function: &str) -> Option<String> {
    let module = Module::of(Candidate::original(text), form);
    let changes = Entities::new(&module).changes(|_, it| if it.holds(function) { Fate::Goes } else { Fate::Stays });
    (!changes.is_empty()).then(|| Candidate::edited(text, &module.lines, changes).in_place())
}
