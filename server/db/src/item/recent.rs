//! Which items' code is kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_ir::code::Code;

use super::{Item, LARGE};

/// The full form of the last few items used, shared by all snapshots of a document. Large ones, which take longest to
/// read again, stay for longer.
#[derive(Default)]
pub(crate) struct RecentCode(Mutex<Entries>);

type Entries = VecDeque<(Arc<Item>, Arc<Code>)>;

impl RecentCode {
    const MOST: usize = 8;
    /// How much text the large items that stay may have in all.
    const ROOM: usize = 2 << 20;

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, item: &Arc<Item>) -> Option<Arc<Code>> {
        let mut recent = self.entries();
        let index = recent.iter().position(|(kept, _)| Arc::ptr_eq(kept, item))?;
        let entry = recent.remove(index)?;
        Some(recent.push_front_mut(entry).1.clone())
    }

    pub fn keep(&self, item: &Arc<Item>, code: &Arc<Code>) {
        self.forget_edited();
        self.forget(item);
        let mut recent = self.entries();
        recent.push_front((item.clone(), code.clone()));
        let (mut count, mut room) = (0, Self::ROOM);
        recent.retain(|(kept, _)| {
            let stays = (LARGE..=room).contains(&kept.text.len());
            (count, room) = (count + 1, if stays { room - kept.text.len() } else { room });
            stays || count <= Self::MOST
        });
    }

    /// Keeps an item that nobody has used yet, if it is large and there is room.
    pub fn offer(&self, item: &Arc<Item>, code: Code) {
        if item.text.len() >= LARGE {
            let mut recent = self.entries();
            if recent.iter().map(|(kept, _)| kept.text.len()).sum::<usize>() + item.text.len() <= Self::ROOM {
                recent.push_back((item.clone(), Arc::new(code)));
            }
        }
    }

    pub fn forget(&self, item: &Arc<Item>) {
        self.entries().retain(|(kept, _)| !Arc::ptr_eq(kept, item));
    }

    /// An item that only this list holds has been edited away.
    pub fn forget_edited(&self) {
        self.entries().retain(|(kept, _)| Arc::strong_count(kept) > 1);
    }
}
