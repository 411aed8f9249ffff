//! From a name in a scope to its definition.
//!
//! The hash table holds only ids, and the keys lie beside it in the order of the text. So the part that is reached at
//! random is a sixth of the whole, and stays in the cache for a million names.

use std::hash::BuildHasher;

use cyclens_graph::Node;
use cyclens_syntax::names::Key;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// A scope's number, and a key.
type Scoped = (u32, Key);

pub(super) struct NameIndex {
    ids: HashTable<Node>,
    /// That of every definition, by its id.
    names: Vec<Scoped>,
    hasher: RandomState,
}

impl NameIndex {
    pub fn with_capacity(count: usize) -> NameIndex {
        NameIndex {
            ids: HashTable::with_capacity(count),
            names: Vec::with_capacity(count),
            hasher: RandomState::default(),
        }
    }

    /// Adds the next definition. If its name is taken, gives the id that the name has, for the caller to change or keep.
    pub fn push(&mut self, name: Scoped) -> Option<&mut Node> {
        let NameIndex { ids, names, hasher } = self;
        names.push(name);
        let hash = |&id: &Node| hasher.hash_one(names[id as usize]);
        match ids.entry(hasher.hash_one(name), |&id| names[id as usize] == name, hash) {
            Entry::Occupied(entry) => Some(entry.into_mut()),
            Entry::Vacant(entry) => {
                entry.insert(names.len() as Node - 1);
                None
            }
        }
    }

    #[inline]
    pub fn get(&self, name: Scoped) -> Option<Node> {
        self.ids.find(self.hasher.hash_one(name), |&id| self.names[id as usize] == name).copied()
    }
}
