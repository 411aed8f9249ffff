//! The items of the latest dumps.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_db::Item;
use cyclens_syntax::{Language, Text};
use foldhash::HashMap;
use foldhash::fast::FixedState;

/// Most passes leave most functions as they were, and comparing text is far cheaper than reading it.
#[derive(Default)]
pub(super) struct RecentItems {
    /// By a hash of their first bytes. What is not used while `newer` fills up is dropped with `older`.
    newer: HashMap<u64, Kept>,
    older: HashMap<u64, Kept>,
    newer_bytes: usize,
}

struct Kept {
    item: Arc<Item>,
    /// The text after the item that decided where it ends.
    following: Box<[u8]>,
}

impl RecentItems {
    const KEY_BYTES: usize = 1024;
    const FEWEST_KEPT_BYTES: usize = 4 << 20;

    /// Keeps enough for the dump about to be read to find the whole of the one before it.
    pub fn make_room(&mut self, dump_bytes: usize) {
        if self.newer_bytes > Self::FEWEST_KEPT_BYTES.max(dump_bytes + dump_bytes / 2) {
            self.older = std::mem::take(&mut self.newer);
            self.newer_bytes = 0;
        }
    }

    pub fn get_or_read(&mut self, rest: &Text, language: Language, read: impl Fn(&Text) -> Arc<Item>) -> Arc<Item> {
        let bytes = rest.as_bytes();
        let key = FixedState::default().hash_one((language, &bytes[..bytes.len().min(Self::KEY_BYTES)]));
        let following = |item: &Item| &bytes[item.text.len()..bytes.len().min(item.horizon)];
        let is_same = |kept: &Kept| rest.starts_with(&**kept.item.text) && *following(&kept.item) == *kept.following;
        if let Some(kept) = self.newer.get(&key).filter(|kept| is_same(kept)) {
            return kept.item.clone();
        }
        let item = self.older.remove(&key).filter(is_same).map_or_else(|| read(rest), |kept| kept.item);
        self.newer_bytes += item.text.len();
        self.newer.insert(key, Kept { following: following(&item).into(), item: item.clone() });
        item
    }
}
