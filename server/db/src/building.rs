//! Makes snapshots: from a whole text, or from an earlier snapshot and what has changed since.

use std::sync::Arc;

use cyclens_syntax::{Language, Text};
use ropey::Rope;

use crate::cancel::{Cancelled, Control};
use crate::checks::Checks;
use crate::damage::Damage;
use crate::item::Item;
use crate::items::Splice;
use crate::linking::Linker;
use crate::reading::Reader;
use crate::settings::Settings;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// Reads a text that will not be edited. The items share it, so nothing is copied.
    pub fn read(
        text: impl Into<Text>,
        language: Language,
        settings: Arc<Settings>,
        checks: &Checks,
        control: &Control,
    ) -> Result<Snapshot, Cancelled> {
        Builder { language, settings, checks, control }.read_whole(&text.into(), false)
    }

    /// Links items that are read already.
    pub fn of_items(items: Vec<Arc<Item>>, language: Language, settings: Arc<Settings>, checks: &Checks) -> Snapshot {
        let builder = Builder { language, settings, checks, control: &Control::default() };
        builder.link_whole(items).expect("nobody else holds the control")
    }
}

pub(crate) struct Builder<'a> {
    pub language: Language,
    pub settings: Arc<Settings>,
    pub checks: &'a Checks,
    pub control: &'a Control,
}

impl Builder<'_> {
    pub fn read_for_editing(&self, rope: &Rope) -> Result<Snapshot, Cancelled> {
        self.read_whole(&String::from(rope).into(), true)
    }

    pub fn update(&self, base: &Snapshot, rope: &Rope, damage: &Damage) -> Result<Snapshot, Cancelled> {
        self.splice(base, &self.reader(true).read_damaged(&base.items, damage, rope, &base.recent)?)
    }

    fn read_whole(&self, text: &Text, detaches: bool) -> Result<Snapshot, Cancelled> {
        self.link_whole(self.reader(detaches).read_all(text)?)
    }

    fn link_whole(&self, items: Vec<Arc<Item>>) -> Result<Snapshot, Cancelled> {
        self.splice(&self.empty(), &[Splice { old: 0..0, new: items }])
    }

    fn splice(&self, base: &Snapshot, splices: &[Splice]) -> Result<Snapshot, Cancelled> {
        let mut next = Snapshot { items: base.items.clone(), recent: base.recent.clone(), ..self.empty() };
        splices.iter().rev().for_each(|splice| next.items.splice(splice));
        next.modules = Linker { old: base, next: &next, checks: self.checks, control: self.control }.link(splices)?;
        Ok(next)
    }

    fn reader(&self, detaches: bool) -> Reader<'_> {
        let Builder { language, checks, control, .. } = *self;
        Reader { language, loop_ops: &self.settings.loop_ops, check: checks.item, control, detaches }
    }

    fn empty(&self) -> Snapshot {
        let (items, modules, recent, cache) = Default::default();
        Snapshot { language: self.language, settings: self.settings.clone(), items, modules, recent, cache }
    }
}
