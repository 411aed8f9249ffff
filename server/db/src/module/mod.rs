//! A module: the items between two separators or banners, which share their names.

pub mod calls;
pub mod clusters;
pub mod gpu;
mod kernels;
pub mod lookup;
mod types;

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use cyclens_graph::Graph;
use cyclens_ir::wording;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Banner, BoundaryKind, NameKind, SymbolKind, names};

use crate::finding::{Finding, ItemSpan};
use crate::names::nodes::NodeSet;
use crate::names::table::{BraceFault, DefinitionId};
use crate::names::{Linked, Names};
use crate::snapshot::{ItemRef, Snapshot};
use crate::summary::{Definition, FlowCounts, Reference, Signature};

/// Reads the summaries of a module, and lasts until [`ModuleQuery::READS`] changes in one of them. Its result must hold
/// no positions. See [`crate::query`].
pub trait ModuleQuery: Clone + Eq + Hash + Send + 'static {
    type Output: Send + Sync + 'static;
    const READS: Signature;

    fn compute(&self, module: Module) -> Self::Output;
}

#[derive(Clone, Copy)]
pub struct Module<'a> {
    pub snapshot: &'a Snapshot,
    /// Counted from the snapshot's first module.
    pub index: usize,
    first_item: usize,
    item_count: usize,
    names: &'a Names,
}

/// A definition in its place in a snapshot.
#[derive(Clone, Copy)]
pub struct Defined<'a> {
    pub id: DefinitionId,
    pub item: ItemRef<'a>,
    pub definition: &'a Definition,
}

/// One definition's use of another.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub from: DefinitionId,
    pub to: DefinitionId,
    pub item: ItemRef<'a>,
    pub reference: &'a Reference,
}

impl<'a> Defined<'a> {
    /// As written, with its sigil.
    pub fn spelling(self) -> &'a str {
        self.item.text_at(self.definition.name)
    }

    pub fn counts(self) -> FlowCounts {
        self.item.counts(self.definition)
    }

    /// With no sigil or quotes.
    pub fn bare_name(self) -> String {
        names::bare(self.spelling(), self.item.snapshot.language).into_owned()
    }

    /// As a message names it: `@main`.
    pub fn label(self) -> String {
        let spelling = wording::shortened(self.spelling());
        if spelling.starts_with('"') || self.item.language.is_machine_level() {
            format!("@{}", wording::shortened(&self.bare_name()))
        } else {
            spelling.into_owned()
        }
    }
}

impl<'a> Module<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, index: usize, items: &Range<usize>, names: &'a Names) -> Module<'a> {
        Module { snapshot, index, first_item: items.start, item_count: items.len(), names }
    }

    pub fn item_indices(self) -> Range<usize> {
        self.first_item..self.first_item + self.item_count
    }

    pub fn items(self) -> impl Iterator<Item = ItemRef<'a>> + Clone {
        self.snapshot.items_by_index(self.item_indices())
    }

    /// The item that holds the separator or banner, if the module has one.
    pub fn first_item(self) -> ItemRef<'a> {
        self.snapshot.item(self.first_item)
    }

    pub fn range(self) -> Range<usize> {
        self.first_item().start..self.snapshot.item(self.item_indices().end - 1).end()
    }

    pub fn place(self, item: ItemRef, span: cyclens_syntax::Span) -> ItemSpan {
        ItemSpan { item: (item.index - self.first_item) as u32, span }
    }

    /// `index` is counted from the module's first item.
    pub fn item(self, index: usize) -> ItemRef<'a> {
        self.snapshot.item(self.first_item + index)
    }

    pub fn item_of(self, place: ItemSpan) -> ItemRef<'a> {
        self.item(place.item as usize)
    }

    /// Where a definition's name is.
    pub fn place_of(self, id: DefinitionId) -> ItemSpan {
        let defined = self.definition(id);
        self.place(defined.item, defined.definition.name)
    }

    pub fn definition_count(self) -> usize {
        self.names.table.definition_count()
    }

    pub fn definition(self, id: DefinitionId) -> Defined<'a> {
        let (item, index) = self.names.table.locate(id);
        let item = self.item(item);
        Defined { id, item, definition: &item.get().summary.definitions[index] }
    }

    /// The id of the definition at `index` in an item's summary.
    pub fn definition_id(self, item: ItemRef, index: u32) -> DefinitionId {
        self.names.table.first_definition(item.index - self.first_item) + index
    }

    pub fn definitions_in(self, item: ItemRef<'a>) -> impl Iterator<Item = Defined<'a>> + Clone {
        let ids = self.definition_id(item, 0)..;
        ids.zip(&item.get().summary.definitions).map(move |(id, definition)| Defined { id, item, definition })
    }

    pub fn definitions(self) -> impl Iterator<Item = Defined<'a>> + Clone {
        self.items().flat_map(move |item| self.definitions_in(item))
    }

    /// The functions that have a body.
    pub fn functions(self) -> impl Iterator<Item = Defined<'a>> + Clone {
        self.definitions().filter(|it| it.definition.symbol_kind == SymbolKind::Function && it.definition.is_defined)
    }

    /// What a name such as `@main` means at the top of the module.
    pub fn find(self, spelling: &str, kind: NameKind) -> Option<DefinitionId> {
        self.find_key(names::key(spelling, kind, self.snapshot.language))
    }

    pub fn find_key(self, key: Key) -> Option<DefinitionId> {
        self.names.table.find_at_top(key)
    }

    /// What the reference at `index` in an item's summary refers to.
    pub fn resolve(self, item: ItemRef, index: usize) -> Option<DefinitionId> {
        self.names.table.resolve(item.index - self.first_item, &item.summary, index)
    }

    /// The definition that takes this one's name in its scope: itself, unless it is a duplicate or only a reference.
    pub fn canonical(self, id: DefinitionId) -> DefinitionId {
        self.names.table.canonical(id)
    }

    /// Where `!N` or `#locN` is defined.
    pub fn node(self, number: u32) -> Option<ItemSpan> {
        self.names.nodes.candidates(number).find_map(|index| {
            let item = self.item(index);
            let node = item.summary.nodes.defined.iter().find(|node| node.number == number)?;
            Some(self.place(item, node.span(&item.text)))
        })
    }

    pub fn nodes(self) -> &'a NodeSet {
        &self.names.nodes
    }

    pub fn brace_faults(self) -> &'a [BraceFault] {
        &self.names.table.brace_faults
    }

    /// Every use of a global, among those that `keeps` accepts, by something with a definition.
    pub fn links(self, keeps: impl Fn(&Reference) -> bool + Copy) -> impl Iterator<Item = Link<'a>> {
        self.items().flat_map(move |item| {
            if item.summary.references.iter().any(keeps) {
                self.names.table.prefetch(item.index - self.first_item, &item.summary);
            }
            self.links_in(item, keeps)
        })
    }

    pub fn links_in(self, item: ItemRef<'a>, keeps: impl Fn(&Reference) -> bool) -> impl Iterator<Item = Link<'a>> {
        let references = item.get().summary.references.iter().enumerate();
        references.filter(move |(_, it)| it.kind == NameKind::Global && keeps(it)).filter_map(
            move |(index, reference)| {
                Some(Link {
                    from: self.definition_id(item, reference.owner?),
                    to: self.resolve(item, index)?,
                    item,
                    reference,
                })
            },
        )
    }

    /// Where one definition first uses another, in a way that `keeps` accepts.
    pub fn link_between(
        self,
        from: DefinitionId,
        to: DefinitionId,
        keeps: impl Fn(&Reference) -> bool,
    ) -> Option<ItemSpan> {
        let Defined { item, definition, .. } = self.definition(from);
        let references = &item.summary.references;
        let first = references.partition_point(|reference| reference.span.start < definition.span.start);
        let mut inside =
            (first..references.len()).take_while(|&index| references[index].span.end <= definition.span.end);
        let index = inside.find(|&index| keeps(&references[index]) && self.resolve(item, index) == Some(to))?;
        Some(self.place(item, references[index].span))
    }

    /// A graph over all definitions, with an edge for each of [`Module::links`].
    pub fn graph(self, keeps: impl Fn(&Reference) -> bool + Copy) -> Graph {
        Graph::from_edges(
            self.definition_count(),
            &self.links(keeps).map(|link| (link.from, link.to)).collect::<Vec<_>>(),
        )
    }

    /// The banner that a dump in a log starts with.
    pub fn banner(self) -> Option<Banner<'a>> {
        let item = self.first_item();
        let boundary = item.boundary.filter(|boundary| boundary.kind == BoundaryKind::Banner)?;
        Some(Banner::parse(item.text_at(boundary.span)))
    }

    /// Those of the checks that read its summaries.
    pub fn summary_findings(self) -> impl Iterator<Item = &'a Finding<ItemSpan>> {
        self.snapshot.modules.linked[self.index].links.summary_findings()
    }

    /// Those of its cluster checks, each in the body of a function.
    pub fn body_findings(self) -> impl Iterator<Item = &'a Finding<ItemSpan>> {
        self.snapshot.modules.linked[self.index].links.body_findings()
    }

    pub fn query<Q: ModuleQuery>(self, query: Q) -> Arc<Q::Output> {
        self.names.caches[Q::READS].get_by_key(&query, || query.compute(self))
    }
}

impl Snapshot {
    /// The whole text, its `// -----` chunks, or the dumps of a log.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = Module<'_>> + ExactSizeIterator + Clone {
        (0..self.modules.linked.len()).map(|index| self.module(index))
    }

    pub fn module(&self, index: usize) -> Module<'_> {
        let Linked { items, links } = &self.modules.linked[index];
        Module::new(self, index, items, &links.names)
    }

    /// The module that an item is in.
    pub fn module_of(&self, item: ItemRef) -> Module<'_> {
        self.module(self.modules.index_holding(item.index))
    }

    /// Those of the checks that span items, module by module.
    pub fn module_findings(&self) -> impl Iterator<Item = (Module<'_>, &Finding<ItemSpan>)> {
        self.modules.with_findings.iter().flat_map(|&index| {
            let module = self.module(index);
            self.modules.linked[index].links.findings().map(move |finding| (module, finding))
        })
    }
}
