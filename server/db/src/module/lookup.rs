//! What a name in an item's code means in its module, and what one would mean where it is not written yet.

use cyclens_ir::locals::Local;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Name, NameKind, OpId, Role, Tree};

use super::{Defined, Module};
use crate::names::table::DefinitionId;
use crate::snapshot::ItemRef;
use crate::summary::Reference;

impl Module<'_> {
    /// The symbol or top-level value with a key, as seen from an offset within the definition at index `owner`.
    pub fn visible(self, item: ItemRef, owner: Option<u32>, offset: u32, key: Key) -> Option<DefinitionId> {
        self.names.table.visible(item.index - self.first_item, &item.summary, owner, offset, key)
    }

    /// What `@outer::@name` means.
    pub fn nested(self, outer: DefinitionId, key: Key) -> Option<DefinitionId> {
        self.names.table.nested(outer, key)
    }
}

impl<'a> Module<'a> {
    /// The text from where `!N` or `#locN` is defined to the end of its item.
    pub fn text_from_node(self, number: u32) -> Option<&'a str> {
        let place = self.node(number)?;
        Some(&self.item_of(place).get().text[place.span.start as usize..])
    }
}

/// Whether a name that the parser linked to nothing may still mean a local. On a half-typed line an LLVM value can
/// stand where its type should.
pub fn is_loose(module: Module, tree: &Tree, name: &Name) -> bool {
    match name.kind {
        NameKind::Value | NameKind::Block => Local::of(name).is_none() && name.role != Role::Address,
        NameKind::Type => tree.parent_op(name.op).is_some() && module.find(&tree[name.span], NameKind::Type).is_none(),
        _ => false,
    }
}

/// The definition that a symbol's op is.
pub fn definition_of<'a>(module: Module<'a>, item: ItemRef<'a>, tree: &Tree, op: OpId) -> Option<Defined<'a>> {
    let name = tree[tree[tree.symbol_of(op)?].name].span;
    module.definitions_in(item).find(|it| it.definition.name == name)
}

/// The labels by which `blockaddress` and `uselistorder_bb` name a function's blocks.
pub fn addresses<'a>(module: Module<'a>, function: Defined<'a>) -> impl Iterator<Item = (ItemRef<'a>, &'a Reference)> {
    module.items().flat_map(move |item| {
        let references = item.get().summary.references.iter().enumerate();
        references
            .filter(move |&(index, _)| is_address_in(module, item, index, function))
            .map(move |(_, it)| (item, it))
    })
}

/// Whether the reference at `index` in an item's summary is one of [`addresses`].
pub fn is_address_in(module: Module, item: ItemRef, index: usize, function: Defined) -> bool {
    item.summary.references[index].role == Role::Address
        && index.checked_sub(1).and_then(|before| module.resolve(item, before)) == Some(function.id)
}
