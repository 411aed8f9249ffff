//! One version of a text, read and checked. It never changes, so any number of threads may ask it things.

use std::ops::{Deref, Range};
use std::sync::Arc;

use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{DebugLocations, location_marker};
use cyclens_syntax::{Language, Span, reread_item};

use crate::cache::Cache;
use crate::item::{Item, RecentCode, locations_for};
use crate::items::{Items, Placed};
use crate::names::Modules;
use crate::settings::Settings;
use crate::summary::{Definition, FlowCounts, FlowSummary};

pub struct Snapshot {
    pub language: Language,
    pub settings: Arc<Settings>,
    pub(crate) items: Items,
    pub(crate) modules: Modules,
    pub(crate) recent: Arc<RecentCode>,
    pub(crate) cache: Cache,
}

impl Snapshot {
    pub fn text_len(&self) -> usize {
        self.items.text_len()
    }

    /// Whether the text is a pass log, whose dumps leave things out.
    pub fn is_log(&self) -> bool {
        self.modules.has_banner
    }

    fn item_ref<'a>(&'a self, (index, start, item): Placed<'a>) -> ItemRef<'a> {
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

    /// The items that have findings of their own.
    pub fn items_with_findings(&self) -> impl Iterator<Item = ItemRef<'_>> {
        self.items.with_findings().map(|placed| self.item_ref(placed))
    }
}

/// An item in its place in a snapshot.
#[derive(Clone, Copy)]
pub struct ItemRef<'a> {
    pub snapshot: &'a Snapshot,
    /// Counted from the snapshot's first item.
    pub index: usize,
    pub start: usize,
    pub(crate) item: &'a Arc<Item>,
}

impl<'a> ItemRef<'a> {
    /// The item, for as long as the snapshot lives.
    pub fn get(self) -> &'a Item {
        self.item
    }

    pub fn text_at(self, span: Span) -> &'a str {
        self.item.text.at(span)
    }

    /// A span of the item as a range of the whole text.
    pub fn range(self, span: Span) -> Range<usize> {
        self.start + span.start as usize..self.start + span.end as usize
    }

    /// An offset in the whole text as one in the item, clamped to it.
    pub fn offset(self, offset: usize) -> u32 {
        offset.saturating_sub(self.start).min(self.text.len()) as u32
    }

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// False for the IR of a `.mir` file, which is only there for the machine functions to refer to.
    pub fn is_subject(self) -> bool {
        self.language.is_machine_level() || !self.snapshot.language.is_machine_level()
    }

    /// The item in full. Unless it was edited or asked for lately, this reads it again, which costs a keystroke.
    pub fn code(self) -> Arc<Code> {
        self.snapshot.recent.get(self.item).unwrap_or_else(|| {
            let code = self.read();
            self.snapshot.recent.keep(self.item, &code);
            code
        })
    }

    /// The same for a walk over many items, which must not push out those that the user is working in.
    pub fn code_in_passing(self) -> Arc<Code> {
        self.snapshot.recent.get(self.item).unwrap_or_else(|| self.read())
    }

    fn read(self) -> Arc<Code> {
        self.shared_code(|| {
            let original = self.origin.as_ref().and_then(|origin| origin.original.upgrade());
            let earlier = original.as_ref().map(|original| original.as_earlier(self.text.len()));
            Code::new(reread_item(&self.text, self.snapshot.language, earlier), &self.snapshot.settings.loop_ops)
        })
    }

    /// The header's label and the N of each cycle that has an `!llvm.loop !N`.
    pub fn loop_ids(self) -> &'a [(Span, u32)] {
        &self.flow().loop_ids
    }

    /// The size of the control flow of one of its definitions.
    pub fn counts(self, definition: &Definition) -> FlowCounts {
        if definition.has_blocks { self.flow().counts(definition.name) } else { FlowCounts::default() }
    }

    fn flow(self) -> &'a FlowSummary {
        self.get().flow.get_or_init(|| FlowSummary::new(&self.code()))
    }

    /// The debug locations at a span, if one of its own findings points there.
    pub fn finding_locations(self, span: Span) -> Option<&'a DebugLocations> {
        let find =
            || if self.may_have_locations() { locations_for(&self.code(), &self.findings) } else { Box::default() };
        let locations = self.get().finding_locations.get_or_init(find);
        Some(&locations[locations.binary_search_by_key(&span, |(at, _)| *at).ok()?].1)
    }

    pub(crate) fn may_have_locations(self) -> bool {
        self.text.may_contain(location_marker(self.language))
    }
}

impl Deref for ItemRef<'_> {
    type Target = Item;

    fn deref(&self) -> &Item {
        self.item
    }
}
