//! Every place where a name stands. Only the item that defines a local is read; the rest comes from summaries.

use std::cell::LazyCell;
use std::ops::Range;

use cyclens_db::module::lookup::{definition_of, is_address_in, is_loose};
use cyclens_db::{Cancelled, Control, Defined, ItemRef, Module};
use cyclens_ir::locals::{Local, local_key, names_in, outermost};
use cyclens_syntax::names::Key;
use cyclens_syntax::{NameId, NameKind, Role, Span, Tree, names};

use super::comdats::implicit_user;
use super::target::{Meaning, Target, sole_symbol};

#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub item: ItemRef<'a>,
    pub span: Span,
    pub is_definition: bool,
    /// The name is not written there: an unnamed value or block, or a bare `comdat`.
    pub is_implicit: bool,
}

impl<'a> Occurrence<'a> {
    fn written(item: ItemRef<'a>, span: Span, is_definition: bool) -> Occurrence<'a> {
        Occurrence { item, span, is_definition, is_implicit: false }
    }

    fn of_name(item: ItemRef<'a>, tree: &Tree, name: NameId) -> Occurrence<'a> {
        Occurrence::written(item, tree[name].span, tree[name].is_definition())
    }

    pub fn range(&self) -> Range<usize> {
        self.item.range(self.span)
    }
}

struct Search<'a, 'c> {
    module: Module<'a>,
    /// The indices of the items to look in.
    items: Range<usize>,
    control: &'c Control,
    found: Vec<Occurrence<'a>>,
}

impl<'a> Target<'a> {
    /// Those that start within a range, in the order of the text.
    pub fn occurrences(&self, within: Range<usize>, control: &Control) -> Result<Vec<Occurrence<'a>>, Cancelled> {
        let (module, all) = (self.module, self.module.item_indices());
        let index = |offset| module.snapshot.item_at(offset).map_or(0, |item| item.index).clamp(all.start, all.end - 1);
        let mut search =
            Search { module, items: index(within.start)..index(within.end) + 1, control, found: Vec::new() };
        match &self.meaning {
            Meaning::Local { item, code, local } => search.local(*item, &code.tree, *local)?,
            Meaning::Defined(defined) => search.defined(*defined)?,
            Meaning::Node(number) => search.node(*number)?,
            Meaning::Undefined { code, name } => search.undefined(self.item, &code.tree, *name)?,
        }
        let mut found = search.found;
        found.retain(|found| within.contains(&found.range().start));
        found.sort_by_key(|found| found.range().start);
        Ok(found)
    }
}

impl<'a> Search<'a, '_> {
    fn each_item(&mut self, mut look: impl FnMut(ItemRef<'a>, &mut Vec<Occurrence<'a>>)) -> Result<(), Cancelled> {
        for item in self.module.snapshot.items_by_index(self.items.clone()) {
            self.control.check()?;
            look(item, &mut self.found);
        }
        Ok(())
    }

    /// The references with a key that `means_it` accepts, given their item and index.
    fn references(&mut self, key: Key, means_it: impl Fn(ItemRef, usize) -> bool) -> Result<(), Cancelled> {
        self.each_item(|item, found| {
            let references = item.get().summary.references.iter().enumerate();
            let matching = references.filter(|&(index, reference)| reference.key == key && means_it(item, index));
            found.extend(matching.map(|(_, reference)| Occurrence::written(item, reference.span, false)));
        })
    }

    fn local(&mut self, item: ItemRef<'a>, tree: &Tree, local: Local) -> Result<(), Cancelled> {
        let module = self.module;
        let function = local.holder(tree).map(|op| outermost(tree, op)).filter(|_| tree.language.numbers_locals());
        let key = function.and_then(|_| local.key(tree));
        let means_it = |&id: &NameId| match Local::of(&tree[id]) {
            Some(linked) => linked == local,
            None if key.is_none() || !tree.spelling(id).starts_with('%') => false,
            None => key == Some(local_key(tree.spelling(id), tree.language)) && is_loose(module, tree, &tree[id]),
        };
        let scope = function.map_or(Span::new(0, tree.text.len()), |op| tree[op].span);
        self.found.extend(names_in(tree, scope).filter(means_it).map(|name| Occurrence::of_name(item, tree, name)));
        if local.name(tree).is_none() {
            self.found.push(Occurrence { item, span: local.anchor(tree), is_definition: true, is_implicit: true });
        }
        match (local, function.and_then(|op| definition_of(module, item, tree, op)), key) {
            (Local::Block(_), Some(function), Some(key)) => {
                self.references(key, |item, index| is_address_in(module, item, index, function))
            }
            _ => Ok(()),
        }
    }

    fn defined(&mut self, defined: Defined<'a>) -> Result<(), Cancelled> {
        let (module, key) = (self.module, defined.definition.key);
        let sole = LazyCell::new(|| sole_symbol(module, key));
        self.references(key, |item, index| module.resolve(item, index).or_else(|| *sole) == Some(defined.id))?;
        self.each_item(|item, found| {
            let named = module.definitions_in(item).filter(|it| it.definition.key == key);
            for it in named.filter(|it| module.canonical(it.id) == defined.id) {
                found.push(Occurrence::written(
                    item,
                    it.definition.name,
                    it.id == defined.id || !it.definition.uncertain,
                ));
                if it.definition.kind == NameKind::Value {
                    let tree = &item.code().tree;
                    let value = tree.name_at(it.definition.name.start).and_then(|name| tree[name].value());
                    let uses = tree.name_ids().filter(|&name| value.is_some() && tree[name].value() == value);
                    let uses = uses.filter(|&name| !tree[name].is_definition());
                    found.extend(uses.map(|name| Occurrence::of_name(item, tree, name)));
                }
            }
        })?;
        if let Some((global, span)) = implicit_user(module, defined) {
            self.found.push(Occurrence { item: global.item, span, is_definition: false, is_implicit: true });
        }
        Ok(())
    }

    fn node(&mut self, number: u32) -> Result<(), Cancelled> {
        self.each_item(|item, found| {
            let nodes = &item.get().summary.nodes;
            let used = if number <= nodes.highest_used { &nodes.used[..] } else { &[] };
            for (list, is_definition) in [(&nodes.defined[..], true), (used, false)] {
                let matching = list.iter().filter(|node| node.number == number);
                found.extend(matching.map(|node| Occurrence::written(item, node.span(&item.text), is_definition)));
            }
        })
    }

    /// The other uses of a name that has no definition: an intrinsic, or something not typed yet.
    fn undefined(&mut self, item: ItemRef<'a>, tree: &Tree, id: NameId) -> Result<(), Cancelled> {
        let (module, name) = (self.module, &tree[id]);
        let key = names::key(&tree[name.span], name.kind, tree.language);
        if !matches!(name.kind, NameKind::Value | NameKind::Block) || name.role == Role::Address {
            return self.references(key, |item, index| module.resolve(item, index).is_none());
        }
        let is_same = |&other: &NameId| {
            is_loose(module, tree, &tree[other])
                && names::key(tree.spelling(other), tree[other].kind, tree.language) == key
        };
        let names = names_in(tree, tree[outermost(tree, name.op)].span).filter(is_same);
        self.found.extend(names.map(|name| Occurrence::of_name(item, tree, name)));
        Ok(())
    }
}
