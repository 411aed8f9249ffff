//! From a name in a scope to its definition.
//!
//! With a million names nearly every look-up misses the cache. So a slot is four bytes, the keys lie apart in the order
//! of the text, and the slots of a whole item's names can be fetched at once.

use std::hash::BuildHasher;

use cyclens_graph::Node;
use cyclens_syntax::names::Key;
use foldhash::quality::RandomState;

/// A scope's number, and a key.
type Scoped = (u32, Key);

pub(super) struct NameIndex {
    /// Open addressing, at most half full. A slot is 0, or an id plus one under the high bits of its name's hash.
    slots: Vec<u32>,
    /// That of every definition, by its id.
    names: Vec<Scoped>,
    hasher: RandomState,
}

impl NameIndex {
    /// It never grows past `count` definitions.
    pub fn new(count: usize) -> NameIndex {
        let slots = vec![0; (2 * count + 2).next_power_of_two()];
        NameIndex { slots, names: Vec::with_capacity(count), hasher: RandomState::default() }
    }

    /// Adds the next definition. If its name is taken, gives the definition that keeps it.
    pub fn push(&mut self, name: Scoped) -> Option<Node> {
        self.names.push(name);
        let holder = self.get(name);
        if holder.is_none() {
            self.assign(self.names.len() as Node - 1);
        }
        holder
    }

    /// Makes a definition the one that its name means.
    pub fn assign(&mut self, id: Node) {
        let (slot, tag) = self.find(self.names[id as usize]);
        self.slots[slot] = tag | (id + 1);
    }

    #[inline]
    pub fn get(&self, name: Scoped) -> Option<Node> {
        (self.slots[self.find(name).0] & self.mask()).checked_sub(1)
    }

    /// Brings the slots of some names into the cache. These loads wait for nothing, so their misses overlap.
    pub fn prefetch(&self, names: impl Iterator<Item = Scoped>) {
        const FEWEST_SLOTS: usize = 1 << 16;
        if self.slots.len() >= FEWEST_SLOTS {
            std::hint::black_box(names.fold(0, |all, name| all ^ self.slots[self.start(name).0]));
        }
    }

    #[inline]
    fn mask(&self) -> u32 {
        self.slots.len() as u32 - 1
    }

    /// The first slot to try, and the tag.
    #[inline]
    fn start(&self, name: Scoped) -> (usize, u32) {
        let hash = self.hasher.hash_one(name) as u32;
        ((hash & self.mask()) as usize, hash & !self.mask())
    }

    /// The slot that has a name, or else the free one where it would go; and its tag.
    #[inline]
    fn find(&self, name: Scoped) -> (usize, u32) {
        let ((mut slot, tag), mask) = (self.start(name), self.mask());
        loop {
            let content = self.slots[slot];
            if content == 0 || content & !mask == tag && self.names[(content & mask) as usize - 1] == name {
                return (slot, tag);
            }
            slot = (slot + 1) & mask as usize;
        }
    }
}

#[test]
fn a_name_means_its_first_definition_until_another_is_assigned() {
    use cyclens_syntax::{Language, NameKind, names};
    let name = |scope: u32, number: u32| (scope, names::key(&format!("@g{number}"), NameKind::Global, Language::Llvm));
    let mut index = NameIndex::new(1001);
    assert!((0..1000).all(|id| index.push(name(id % 2, id / 2)).is_none()));
    assert!((0..1000).all(|id| index.get(name(id % 2, id / 2)) == Some(id)));
    assert_eq!((index.push(name(1, 3)), index.get(name(1, 3)), index.get(name(2, 3))), (Some(7), Some(7), None));
    index.assign(1000);
    assert_eq!(index.get(name(1, 3)), Some(1000));
}
