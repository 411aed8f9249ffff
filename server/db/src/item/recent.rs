//! Which items' code is kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_ir::code::Code;

use super::{Item, Original};

/// What all snapshots of a document share: the full form of the last few items used, and the originals of large ones.
#[derive(Default)]
pub(crate) struct RecentCode {
    kept: Mutex<Kept>,
    reading: Mutex<()>,
}

/// The latest first.
#[derive(Default)]
struct Kept {
    used: VecDeque<(Arc<Item>, Arc<Code>)>,
    originals: VecDeque<Arc<Original>>,
}

impl RecentCode {
    const MOST_USED: usize = 8;

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Held while the code of an edited large item is made, so that those of a burst of edits never pile up.
    pub fn turn_to_read(&self) -> MutexGuard<'_, ()> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, item: &Arc<Item>) -> Option<Arc<Code>> {
        self.original(item).map(|original| original.code.clone()).or_else(|| {
            let used = &mut self.kept().used;
            let entry = used.remove(used.iter().position(|(kept, _)| Arc::ptr_eq(kept, item))?)?;
            Some(used.push_front_mut(entry).1.clone())
        })
    }

    pub fn keep(&self, item: &Arc<Item>, code: &Arc<Code>) {
        self.forget_edited();
        self.forget(item);
        let used = &mut self.kept().used;
        used.push_front((item.clone(), code.clone()));
        used.truncate(Self::MOST_USED);
    }

    pub fn forget(&self, item: &Arc<Item>) {
        self.kept().used.retain(|(kept, _)| !Arc::ptr_eq(kept, item));
    }

    /// An item that only this list holds has been edited away.
    pub fn forget_edited(&self) {
        self.kept().used.retain(|(kept, _)| Arc::strong_count(kept) > 1);
    }

    /// The original that is this very item.
    pub fn original(&self, item: &Arc<Item>) -> Option<Arc<Original>> {
        self.kept().originals.iter().find(|original| Arc::ptr_eq(&original.item, item)).cloned()
    }

    pub fn originals(&self) -> Vec<Arc<Original>> {
        self.kept().originals.iter().cloned().collect()
    }

    pub fn keep_original(&self, original: &Arc<Original>) {
        self.forget_original(original);
        self.kept().insert_original(0, original.clone());
    }

    /// Keeps one that nobody has edited yet, if it is among the largest.
    pub fn offer_original(&self, original: Arc<Original>) {
        let mut kept = self.kept();
        let place = kept.originals.partition_point(|other| other.item.text.len() >= original.item.text.len());
        kept.insert_original(place, original);
    }

    pub fn forget_original(&self, original: &Arc<Original>) {
        self.kept().originals.retain(|kept| !Arc::ptr_eq(kept, original));
    }
}

impl Kept {
    /// The first two stay whatever their size, and the others as far as there is room.
    fn insert_original(&mut self, place: usize, original: Arc<Original>) {
        const ALWAYS_KEPT: usize = 2;
        const ROOM: usize = 10 << 20;
        const MOST: usize = 512;
        self.originals.insert(place, original);
        let mut bytes = 0;
        let fitting = self.originals.iter().take_while(|original| {
            bytes += original.item.text.len();
            bytes <= ROOM
        });
        let count = fitting.count().clamp(ALWAYS_KEPT, MOST);
        self.originals.truncate(count);
    }
}
