//! One version of a text, read and checked. It never changes, so any number of threads may ask it things.

use std::any::Any;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use cyclens_syntax::{Language, Text};
use ropey::Rope;

use crate::damage::Damage;
use crate::item::{Item, ItemRef, RecentCode};
use crate::items::{Items, Placed, Splice};
use crate::memo::Memo;
use crate::module::{Module, Modules};
use crate::reading::Reader;
use crate::{Cancelled, Control, Settings};

pub struct Snapshot {
    pub language: Language,
    pub settings: Arc<Settings>,
    pub(crate) items: Items,
    pub(crate) modules: Modules,
    pub(crate) recent: Arc<RecentCode>,
    memo: Memo,
}

impl Snapshot {
    /// Reads a text that will not be edited. The items share it, so nothing is copied.
    pub fn read(
        text: impl Into<Text>,
        language: Language,
        settings: Arc<Settings>,
        control: &Control,
    ) -> Result<Snapshot, Cancelled> {
        Snapshot::read_whole(&text.into(), false, Snapshot::empty(language, settings), control)
    }

    pub(crate) fn read_for_editing(
        rope: &Rope,
        language: Language,
        settings: Arc<Settings>,
        control: &Control,
    ) -> Result<Snapshot, Cancelled> {
        Snapshot::read_whole(&String::from(rope).into(), true, Snapshot::empty(language, settings), control)
    }

    /// Links items that are read already.
    pub(crate) fn of_items(items: Vec<Arc<Item>>, language: Language, settings: Arc<Settings>) -> Snapshot {
        let splices = [Splice { old: 0..0, new: items }];
        let empty = Snapshot::empty(language, settings.clone());
        empty.spliced(&splices, settings, &Control::default()).expect("nobody else holds the control")
    }

    fn empty(language: Language, settings: Arc<Settings>) -> Snapshot {
        let (items, modules, recent, memo) = Default::default();
        Snapshot { language, settings, items, modules, recent, memo }
    }

    fn read_whole(text: &Text, detaches: bool, empty: Snapshot, control: &Control) -> Result<Snapshot, Cancelled> {
        let reader = Reader { language: empty.language, settings: &empty.settings, control, detaches };
        empty.spliced(&[Splice { old: 0..0, new: reader.read_all(text)? }], empty.settings.clone(), control)
    }

    pub(crate) fn updated(
        &self,
        rope: &Rope,
        damage: &Damage,
        settings: Arc<Settings>,
        control: &Control,
    ) -> Result<Snapshot, Cancelled> {
        let reader = Reader { language: self.language, settings: &settings, control, detaches: true };
        let splices = reader.read_damaged(&self.items, damage, rope, &self.recent)?;
        self.spliced(&splices, settings, control)
    }

    fn spliced(&self, splices: &[Splice], settings: Arc<Settings>, control: &Control) -> Result<Snapshot, Cancelled> {
        let mut next = Snapshot {
            items: self.items.clone(),
            recent: self.recent.clone(),
            ..Snapshot::empty(self.language, settings)
        };
        splices.iter().rev().for_each(|splice| next.items.splice(splice));
        next.modules = Modules::link(self, &next, splices, control)?;
        Ok(next)
    }

    /// The size of the items that changes fall in, with what the changes add.
    pub(crate) fn damaged_bytes(&self, damage: &Damage) -> usize {
        let items = damage.changes().iter().flat_map(|change| self.items_in(change.old.clone()));
        damage.new_bytes() + items.map(|item| item.text.len()).sum::<usize>()
    }

    pub fn text_len(&self) -> usize {
        self.items.text_len()
    }

    /// Whether the text is a pass log, whose snapshots leave things out.
    pub fn is_log(&self) -> bool {
        self.modules.has_banner
    }

    pub(crate) fn item_ref<'a>(&'a self, (index, start, item): Placed<'a>) -> ItemRef<'a> {
        ItemRef { snapshot: self, index, start, item }
    }

    pub fn item(&self, index: usize) -> ItemRef<'_> {
        self.item_ref(self.items.get(index))
    }

    pub fn items(&self) -> impl Iterator<Item = ItemRef<'_>> + Clone {
        self.items_by_index(0..self.items.len())
    }

    pub fn items_by_index(&self, indices: Range<usize>) -> impl Iterator<Item = ItemRef<'_>> + Clone {
        self.items.range(indices).map(|placed| self.item_ref(placed))
    }

    /// None only in an empty text.
    pub fn item_at(&self, offset: usize) -> Option<ItemRef<'_>> {
        self.items.at(offset).map(|placed| self.item_ref(placed))
    }

    /// The items that a range of the text touches.
    pub fn items_in(&self, range: Range<usize>) -> impl Iterator<Item = ItemRef<'_>> {
        let index = |offset| self.item_at(offset).map(|item| item.index);
        let first = index(range.start).unwrap_or(0);
        self.items_by_index(first..index(range.end).map_or(0, |last| last + 1).max(first))
    }

    /// The whole text, its `// -----` chunks, or the snapshots of a log.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = Module<'_>> + ExactSizeIterator + Clone {
        self.modules.all(self)
    }

    /// The module that an item is in.
    pub fn module_of(&self, item: ItemRef) -> Module<'_> {
        self.modules.holding(self, item.index)
    }

    /// A result that is worked out once for this version of the text.
    pub fn memo<T: Any + Send + Sync>(&self, key: impl Hash, compute: impl FnOnce() -> T) -> Arc<T> {
        self.memo.get(key, compute)
    }
}
