//! Sets of functions that a check reads in full, so that an edit runs it again on one set and not on the module.

use crate::names::table::DefinitionId;

use super::Module;

#[derive(Default)]
pub struct Clusters {
    members: Vec<Vec<DefinitionId>>,
    /// `(item, cluster)`, ascending. Items are counted from the module's first.
    by_item: Vec<(usize, usize)>,
}

impl Clusters {
    pub(crate) fn new(module: Module, members: Vec<Vec<DefinitionId>>) -> Clusters {
        let item = |&id: &DefinitionId| module.place_of(id).item as usize;
        let pairs = members.iter().enumerate().flat_map(|(index, ids)| ids.iter().map(move |id| (item(id), index)));
        let mut by_item: Vec<_> = pairs.collect();
        by_item.sort_unstable();
        Clusters { members, by_item }
    }

    pub(crate) fn count(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn members(&self, cluster: usize) -> &[DefinitionId] {
        &self.members[cluster]
    }

    /// Those that have a function in an item.
    pub(crate) fn touching(&self, item: usize) -> impl Iterator<Item = usize> {
        let from = self.by_item[self.by_item.partition_point(|&(other, _)| other < item)..].iter();
        from.take_while(move |&&(other, _)| other == item).map(|&(_, cluster)| cluster)
    }
}
