//! Whether a new name is taken.

use std::cell::LazyCell;

use cyclens_db::{Defined, ItemRef, Module};
use cyclens_edit::{Refusal, refuse};
use cyclens_ir::locals::{Local, local_key};
use cyclens_ir::wording;
use cyclens_syntax::{Language, NameKind, Origin, Span, Tree, Value, line_end, line_start, names};

use crate::navigation::occurrences::Occurrence;
use crate::navigation::target::{Meaning, Target};

/// `new` has its sigil.
pub(super) fn check(target: &Target, occurrences: &[Occurrence], new: &str) -> Result<(), Refusal> {
    let module = target.module;
    let taken_at = match &target.meaning {
        Meaning::Local { item, code, local } => local_clash(module, *item, &code.tree, *local, new),
        Meaning::Defined(defined) if defined.definition.kind == NameKind::Value => value_anywhere(module, new),
        Meaning::Defined(defined) if defined.definition.kind == NameKind::Global => {
            symbol_clash(module, *defined, occurrences, new)
        }
        Meaning::Defined(defined) if defined.definition.kind == NameKind::AttributeGroup => {
            top_level_clash(module, NameKind::AttributeGroup, new).or_else(|| group_use(module, new))
        }
        Meaning::Defined(defined) => top_level_clash(module, defined.definition.kind, new),
        Meaning::Node(_) | Meaning::Undefined { .. } => top_level_clash(module, NameKind::Alias, new),
    };
    let Some((item, offset)) = taken_at else { return Ok(()) };
    let line = &item.text[line_start(&item.text, offset as usize)..line_end(&item.text, offset as usize)];
    let line = wording::shortened(line.trim()).split_whitespace().collect::<Vec<_>>().join(" ");
    refuse(format!("{} is taken, by `{line}`. Choose another name.", wording::shortened(new)))
}

/// Where the name is defined already.
type Taken<'a> = Option<(ItemRef<'a>, u32)>;

fn place(defined: Defined<'_>) -> (ItemRef<'_>, u32) {
    (defined.item, defined.definition.name.start)
}

fn top_level_clash<'a>(module: Module<'a>, kind: NameKind, new: &str) -> Taken<'a> {
    let digits = match module.snapshot.language {
        Language::Llvm | Language::Mir => new.strip_prefix('!'),
        Language::Mlir => new.strip_prefix("#loc").filter(|digits| !digits.starts_with('0')),
    };
    let node = digits.and_then(names::number).and_then(|number| module.node(number));
    node.map(|node| (module.item_of(node), node.span.start))
        .or(module.find(new, kind).map(|id| place(module.definition(id))))
}

/// LLVM reads a group that is used but not defined as an empty one.
fn group_use<'a>(module: Module<'a>, new: &str) -> Taken<'a> {
    let key = names::key(new, NameKind::AttributeGroup, Language::Llvm);
    module.items().find_map(|item| Some((item, item.summary.references.iter().find(|it| it.key == key)?.span.start)))
}

/// The new name must mean nothing yet at the definition, nor at any use that looks it up from its own scope.
fn symbol_clash<'a>(module: Module<'a>, symbol: Defined, occurrences: &[Occurrence], new: &str) -> Taken<'a> {
    let key = names::key(new, NameKind::Global, module.snapshot.language);
    let at_use = |found: &Occurrence| {
        let references = &found.item.summary.references;
        let reference = &references[references.binary_search_by_key(&found.span, |it| it.span).ok()?];
        module.visible(found.item, reference.owner, found.span.start, key).filter(|_| !reference.qualified)
    };
    let at_definition = module.visible(symbol.item, symbol.definition.parent, symbol.definition.name.start, key);
    at_definition.or_else(|| occurrences.iter().find_map(at_use)).map(|id| place(module.definition(id)))
}

/// A value at the top level of an MLIR module is in scope in every function.
fn value_anywhere<'a>(module: Module<'a>, new: &str) -> Taken<'a> {
    module.items().filter(|item| item.text.contains(new)).find_map(|item| {
        let tree = &item.code_in_passing().tree;
        let name = tree.values.iter().filter_map(|value| value.name).find(|&name| tree.spelling(name) == new)?;
        Some((item, tree[name].span.start))
    })
}

fn local_clash<'a>(module: Module<'a>, item: ItemRef<'a>, tree: &Tree, local: Local, new: &str) -> Taken<'a> {
    let key = local_key(new, tree.language);
    let lifetimes = LazyCell::new(|| lifetimes(tree));
    let shares_scope = |other: Local| match (tree.language, local, other) {
        (Language::Llvm, ..) => local.holder(tree) == other.holder(tree),
        (_, Local::Block(block), Local::Block(other)) => tree[block].region == tree[other].region,
        (_, Local::Value(value), Local::Value(other)) => {
            let (own, others) = (lifetimes[value.index()], lifetimes[other.index()]);
            own.start <= others.end && others.start <= own.end
        }
        _ => false,
    };
    let definitions = tree.names.iter().filter(|name| name.is_definition());
    let mut named = definitions.filter(|name| local_key(&tree[name.span], tree.language) == key);
    let clash = named.find(|name| Local::of(name).is_some_and(shares_scope)).map(|name| (item, name.span.start));
    clash.or_else(|| {
        let key = names::key(new, NameKind::Value, tree.language);
        module.visible(item, None, local.start(tree), key).map(|id| place(module.definition(id)))
    })
}

/// Where MLIR's parser knows each value by its name: from when it has read the definition, or an earlier use, to the
/// end of the region.
fn lifetimes(tree: &Tree) -> Vec<Span> {
    let lifetime = |value: &Value| match value.origin {
        Origin::Result(op) => {
            Span { start: tree[op].span.end + 1, end: tree[tree.region_of(op)].span.end.max(tree[op].span.end + 1) }
        }
        Origin::Argument(block) => tree[block].span.to(tree[tree[block].region].span),
        Origin::Parameter(op) => tree[op].span,
    };
    let mut lifetimes: Vec<Span> = tree.values.iter().map(lifetime).collect();
    for name in tree.names.iter().filter(|name| !name.is_definition()) {
        if let Some(known) = name.value().map(|value| &mut lifetimes[value.index()]) {
            *known = Span { start: known.start.min(name.span.start), end: known.end.max(name.span.end) };
        }
    }
    lifetimes
}
