//! What the name under the cursor means.

use std::sync::Arc;

use cyclens_db::module::lookup::is_loose;
use cyclens_db::{Defined, DefinitionId, ItemRef, Module, Snapshot};
use cyclens_ir::code::Code;
use cyclens_ir::locals::{Local, local_key, outermost};
use cyclens_syntax::names::Key;
use cyclens_syntax::{NameId, NameKind, Role, Span, Tree};

use super::comdats::implicit_comdat;

pub(crate) struct Target<'a> {
    pub module: Module<'a>,
    /// Where the name under the cursor is.
    pub item: ItemRef<'a>,
    pub span: Span,
    pub meaning: Meaning<'a>,
}

pub(crate) enum Meaning<'a> {
    /// Its item is not the cursor's for the label of a `blockaddress`.
    Local {
        item: ItemRef<'a>,
        code: Arc<Code>,
        local: Local,
    },
    Defined(Defined<'a>),
    Node(u32),
    /// A name in the cursor's item.
    Undefined {
        code: Arc<Code>,
        name: NameId,
    },
}

impl<'a> Target<'a> {
    pub fn at(snapshot: &'a Snapshot, offset: usize) -> Option<Target<'a>> {
        let item = snapshot.item_at(offset)?;
        let (module, code, offset) = (snapshot.module_of(item), item.code(), item.offset(offset));
        let Some(name) = name_at(&code.tree, offset) else {
            let global = module.definitions_in(item).find(|it| it.definition.header.touches(offset))?;
            let (span, comdat) = implicit_comdat(module, global).filter(|(span, _)| span.touches(offset))?;
            return Some(Target { module, item, span, meaning: Meaning::Defined(module.definition(comdat)) });
        };
        let span = code.tree[name].span;
        let meaning = meaning(module, item, &code, name).unwrap_or(Meaning::Undefined { code, name });
        Some(Target { module, item, span, meaning })
    }

    pub fn spelling(&self) -> &'a str {
        self.item.text_at(self.span)
    }

    /// The defining name, or what stands for it where LLVM shows none.
    pub fn definition(&self) -> Option<(ItemRef<'a>, Span)> {
        match &self.meaning {
            Meaning::Local { item, code, local } => Some((*item, local.anchor(&code.tree))),
            Meaning::Defined(defined) => Some((defined.item, defined.definition.name)),
            Meaning::Node(number) => self.module.node(*number).map(|place| (self.module.item_of(place), place.span)),
            Meaning::Undefined { .. } => None,
        }
    }

    pub fn defined(&self) -> Option<Defined<'a>> {
        if let Meaning::Defined(defined) = self.meaning { Some(defined) } else { None }
    }
}

/// The `#1` of `%r#1` counts as part of `%r`.
fn name_at(tree: &Tree, offset: u32) -> Option<NameId> {
    tree.name_at(offset).or_else(|| {
        let before = tree.text.get(..offset as usize)?.trim_end_matches(|c: char| c.is_ascii_digit());
        tree.name_at(before.strip_suffix('#')?.len() as u32).filter(|&name| tree[name].kind == NameKind::Value)
    })
}

fn meaning<'a>(module: Module<'a>, item: ItemRef<'a>, code: &Arc<Code>, id: NameId) -> Option<Meaning<'a>> {
    let (tree, name) = (&code.tree, &code.tree[id]);
    let defined = |id| Meaning::Defined(module.definition(module.canonical(id)));
    let defined_at = |span| module.definitions_in(item).find(|it| it.definition.name == span).map(|it| defined(it.id));
    if let Some(number) = name.node_number() {
        return Some(Meaning::Node(number));
    }
    let by_spelling = || {
        let is_candidate = tree.language.numbers_locals() && is_loose(module, tree, name);
        let key = is_candidate.then(|| local_key(&tree[name.span], tree.language))?;
        Local::all_in(tree, outermost(tree, name.op)).into_iter().find(|local| local.key(tree) == Some(key))
    };
    if let Some(local) = Local::of(name).or_else(by_spelling) {
        // A value at the top level of an MLIR module can be used in other items.
        let shared = local.name(tree).filter(|_| local.holder(tree).is_none());
        let shared = shared.and_then(|name| defined_at(tree[name].span));
        return shared.or(Some(Meaning::Local { item, code: code.clone(), local }));
    }
    if name.is_definition() {
        return defined_at(name.span);
    }
    let references = &item.summary.references;
    let index = references.binary_search_by_key(&name.span.start, |reference| reference.span.start).ok()?;
    if name.role == Role::Address {
        return addressed_block(module.definition(module.resolve(item, index.checked_sub(1)?)?), references[index].key);
    }
    module.resolve(item, index).or_else(|| sole_symbol(module, references[index].key)).map(defined)
}

fn addressed_block(function: Defined, key: Key) -> Option<Meaning> {
    let code = function.item.code();
    let tree = &code.tree;
    let mut blocks = tree.block_ids().filter(|&block| function.definition.span.touches(tree[block].span.start));
    let local = Local::Block(blocks.find(|&block| Local::Block(block).key(tree) == Some(key))?);
    Some(Meaning::Local { item: function.item, code, local })
}

/// An MLIR op decides where its symbols are looked up, so one that no scope round it has may mean the only symbol of
/// that name anywhere in the module.
pub(super) fn sole_symbol(module: Module, key: Key) -> Option<DefinitionId> {
    if !module.snapshot.language.has_dialects() {
        return None;
    }
    let named = module.definitions().filter(|it| it.definition.key == key && it.definition.kind == NameKind::Global);
    let mut ids = named.map(|it| module.canonical(it.id));
    let first = ids.next()?;
    ids.all(|id| id == first).then_some(first)
}
