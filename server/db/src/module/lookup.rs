//! What a name would mean at a place where it is not written yet.

use crate::item::ItemRef;
use crate::module::{DefinitionId, Module};

impl Module<'_> {
    /// The symbol or top-level value with a key, as seen from an offset within the definition at index `owner`.
    pub(crate) fn visible(self, item: ItemRef, owner: Option<u32>, offset: u32, key: u64) -> Option<DefinitionId> {
        let table = &self.names.table;
        let innermost = table.scope_inside(item.index - self.first_item, &item.summary, owner, offset);
        table.outwards(innermost).find_map(|scope| table.names.get(&(scope, key)).copied())
    }

    /// What `@outer::@name` means.
    pub(crate) fn nested(self, outer: DefinitionId, key: u64) -> Option<DefinitionId> {
        let table = &self.names.table;
        table.names.get(&(*table.inner_scopes.get(&outer)?, key)).copied()
    }
}
