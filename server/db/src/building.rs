//! Makes snapshots: from a whole text, or from an earlier snapshot and what has changed since.

use std::sync::Arc;

use cyclens_syntax::{Language, Text};
use ropey::Rope;

use crate::cancel::{Cancelled, Control};
use crate::checks::Checks;
use crate::damage::Damage;
use crate::item::{Item, RecentCode};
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
        let builder = Builder { language, settings, checks, control };
        builder.link_whole(builder.reader(None).read_all(&text.into())?, Arc::default())
    }

    /// Links items that are read already.
    pub fn of_items(items: Vec<Arc<Item>>, language: Language, settings: Arc<Settings>, checks: &Checks) -> Snapshot {
        let builder = Builder { language, settings, checks, control: &Control::default() };
        builder.link_whole(items, Arc::default()).expect("nobody else holds the control")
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
        let recent = Arc::new(RecentCode::default());
        let reader = self.reader(Some(&recent));
        let items = reader.read_all(&String::from(rope).into())?;
        reader.prepare_originals(&recent)?;
        self.link_whole(items, recent)
    }

    pub fn update(&self, base: &Snapshot, rope: &Rope, damage: &Damage) -> Result<Snapshot, Cancelled> {
        self.splice(base, &self.reader(Some(&base.recent)).read_damaged(&base.items, damage, rope, &base.recent)?)
    }

    fn link_whole(&self, items: Vec<Arc<Item>>, recent: Arc<RecentCode>) -> Result<Snapshot, Cancelled> {
        self.splice(&Snapshot { recent, ..self.empty() }, &[Splice { old: 0..0, new: items }])
    }

    fn splice(&self, base: &Snapshot, splices: &[Splice]) -> Result<Snapshot, Cancelled> {
        let mut next = Snapshot { items: base.items.clone(), recent: base.recent.clone(), ..self.empty() };
        splices.iter().rev().for_each(|splice| next.items.splice(splice));
        next.modules = Linker { old: base, next: &next, checks: self.checks, control: self.control }.link(splices)?;
        Ok(next)
    }

    fn reader<'a>(&'a self, recent: Option<&'a RecentCode>) -> Reader<'a> {
        let Builder { language, checks, control, .. } = *self;
        Reader { language, loop_ops: &self.settings.loop_ops, checks, control, recent }
    }

    fn empty(&self) -> Snapshot {
        let (items, modules, recent, cache) = Default::default();
        Snapshot { language: self.language, settings: self.settings.clone(), items, modules, recent, cache }
    }
}
