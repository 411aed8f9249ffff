//! The call hierarchy, over direct calls.

use std::ops::Range;

use cyclens_db::module::calls::{CallComponents, CallGraph};
use cyclens_db::summary::Reference;
use cyclens_db::{Cancelled, Control, Defined, DefinitionId, Link, Module, Snapshot};
use cyclens_graph::{Components, shortest_path};
use cyclens_ir::wording;
use cyclens_syntax::{Role, SymbolKind};

use super::outline::{self, Entry};
use super::target::Target;

/// A function at one end of some calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Calls {
    pub function: Entry,
    /// The callee's name at each call, in the caller.
    pub sites: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    module: Module<'a>,
    defined: Defined<'a>,
}

impl<'a> Function<'a> {
    pub(crate) fn new(module: Module<'a>, defined: Defined<'a>) -> Function<'a> {
        Function { module, defined }
    }

    /// The function named under the cursor, or else the one round it.
    pub fn at(snapshot: &'a Snapshot, offset: usize) -> Option<Function<'a>> {
        let item = snapshot.item_at(offset)?;
        let module = snapshot.module_of(item);
        let is_function = |it: &Defined| it.definition.symbol_kind == SymbolKind::Function;
        let holds_cursor = |it: &Defined| is_function(it) && it.definition.span.touches(item.offset(offset));
        let named = Target::at(snapshot, offset).and_then(|target| target.defined()).filter(is_function);
        let defined = named.or_else(|| module.definitions_in(item).filter(holds_cursor).last())?;
        Some(Function { module, defined })
    }

    /// Finds a function again from its entry's name and start, which edits may since have moved.
    pub fn named(snapshot: &'a Snapshot, name: &str, near: usize) -> Option<Function<'a>> {
        let item = snapshot.item_at(near)?;
        let module = snapshot.module_of(item);
        let is_it = |it: &Defined| module.canonical(it.id) == it.id && it.label() == name;
        let distance = |it: &Defined| it.item.range(it.definition.name).start.abs_diff(near);
        let unmoved = module.definitions_in(item).find(|it| distance(it) == 0 && is_it(it));
        let defined = unmoved.or_else(|| module.definitions().filter(is_it).min_by_key(distance))?;
        Some(Function { module, defined })
    }

    /// Its detail says whether it is recursive.
    pub fn entry(self) -> Entry {
        let mut entry = outline::symbol(self.defined);
        if self.components().is_cyclic(self.defined.id) {
            entry.detail =
                Some(entry.detail.map_or_else(|| "recursive".to_owned(), |rest| format!("recursive, {rest}")));
        }
        entry
    }

    /// The functions that call it, each once, in the order of the text.
    pub(crate) fn callers(self) -> Vec<DefinitionId> {
        cyclens_ir::flow::sorted(self.module.query(CallGraph).predecessors(self.defined.id).iter().copied())
    }

    /// The shortest chain of calls from it back to itself: `@a → @b → @a`.
    pub(crate) fn recursion(self, label: impl Fn(Defined) -> String) -> Option<String> {
        let (id, components) = (self.defined.id, self.components());
        let is_inside = |node| components.of(node) == components.of(id);
        let ring = shortest_path(&self.module.query(CallGraph), id, id, is_inside)?;
        Some(wording::path(&ring, |id| label(self.module.definition(id))))
    }

    pub fn incoming(self, control: &Control) -> Result<Vec<Calls>, Cancelled> {
        let Defined { id, definition, .. } = self.defined;
        let mut links = Vec::new();
        for item in self.module.items() {
            control.check()?;
            let calls = self.module.links_in(item, |it| it.key == definition.key && is_call(it));
            links.extend(calls.filter(|link| link.to == id));
        }
        Ok(self.grouped(links, |link| link.from))
    }

    pub fn outgoing(self) -> Vec<Calls> {
        let links = self.module.links_in(self.defined.item, is_call).filter(|link| link.from == self.defined.id);
        self.grouped(links.collect(), |link| link.to)
    }

    /// In the order of each function's first call.
    fn grouped(self, mut links: Vec<Link>, other_end: fn(&Link) -> DefinitionId) -> Vec<Calls> {
        links.sort_by_key(other_end);
        let group = |links: &[Link]| Calls {
            function: Function { defined: self.module.definition(other_end(&links[0])), ..self }.entry(),
            sites: links.iter().map(|link| link.item.range(link.reference.span)).collect(),
        };
        let mut calls: Vec<Calls> = links.chunk_by(|a, b| other_end(a) == other_end(b)).map(group).collect();
        calls.sort_by_key(|calls| calls.sites[0].start);
        calls
    }

    fn components(self) -> std::sync::Arc<Components> {
        self.module.query(CallComponents)
    }
}

fn is_call(reference: &Reference) -> bool {
    reference.role == Role::Callee
}
