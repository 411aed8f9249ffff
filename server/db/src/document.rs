//! A text that is being edited. An edit only notes its damage; the reading happens when a snapshot is asked for.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cyclens_syntax::Language;
use ropey::Rope;

use crate::building::Builder;
use crate::cancel::{Cancelled, Control};
use crate::checks::Checks;
use crate::damage::{Damage, shared_ends};
use crate::settings::Settings;
use crate::snapshot::Snapshot;

pub struct Document {
    newest: Arc<Revision>,
}

/// One version of a document. Any thread may ask for its snapshot, which is made once.
pub struct Revision {
    pub rope: Rope,
    pub settings: Arc<Settings>,
    /// None if the text decides.
    language: Option<Language>,
    checks: &'static Checks,
    /// An earlier snapshot and what has changed since. Let go once this revision has its own.
    base: Mutex<Option<(Arc<Snapshot>, Damage)>>,
    snapshot: OnceLock<Arc<Snapshot>>,
    /// Held while a snapshot of any revision of the document is made. So a second asker waits instead of doing the
    /// work again, and the readings of a burst of edits never pile up.
    working: Arc<Mutex<()>>,
}

impl Document {
    pub fn new(text: &str, language: Option<Language>, settings: Arc<Settings>, checks: &'static Checks) -> Document {
        let (base, snapshot, working) = Default::default();
        let rope = Rope::from_str(text);
        Document { newest: Arc::new(Revision { rope, settings, language, checks, base, snapshot, working }) }
    }

    pub fn revision(&self) -> &Arc<Revision> {
        &self.newest
    }

    /// Replaces a range of bytes, which must lie on character boundaries.
    pub fn edit(&mut self, range: Range<usize>, text: &str) {
        let old = &self.newest;
        let mut rope = old.rope.clone();
        let start = rope.byte_to_char(range.start);
        rope.remove(start..rope.byte_to_char(range.end));
        rope.insert(start, text);
        let mut base = old.base_for_next();
        if let Some((_, damage)) = &mut base {
            damage.add(range, text.len());
        }
        self.newest = old.next(rope, old.settings.clone(), base);
    }

    /// Replaces the whole text, as an edit of the part that differs.
    pub fn replace(&mut self, text: &str) {
        let old = String::from(&self.newest.rope);
        let (prefix, suffix) = shared_ends(&old, text);
        self.edit(prefix..old.len() - suffix, &text[prefix..text.len() - suffix]);
    }

    pub fn configure(&mut self, settings: Arc<Settings>) {
        let old = &self.newest;
        self.newest = old.next(old.rope.clone(), settings, old.base_for_next());
    }
}

impl Revision {
    fn next(&self, rope: Rope, settings: Arc<Settings>, base: Option<(Arc<Snapshot>, Damage)>) -> Arc<Revision> {
        let (base, snapshot, working) = (Mutex::new(base), OnceLock::new(), self.working.clone());
        Arc::new(Revision { rope, settings, language: self.language, checks: self.checks, base, snapshot, working })
    }

    /// About how many bytes [`Revision::snapshot`] has to read, unless an edit changes where items end.
    pub fn unread_bytes(&self) -> usize {
        self.base_for_next().map_or(self.rope.len_bytes(), |(base, damage)| damaged_bytes(&base, &damage))
    }

    /// Blocks until the snapshot is made. If the thread that is making it is cancelled, this one takes over.
    pub fn snapshot(&self, control: &Control) -> Result<Arc<Snapshot>, Cancelled> {
        let lock = || self.working.lock().unwrap_or_else(PoisonError::into_inner);
        let _working = self.snapshot.get().is_none().then(lock);
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot.clone());
        }
        control.check()?;
        let language = self.language.unwrap_or_else(|| {
            let sample = self.rope.byte_to_char(self.rope.len_bytes().min(Language::SAMPLE));
            Language::from_text(&String::from(self.rope.slice(..sample)))
        });
        let reusable = self.base_for_next().filter(|(base, damage)| {
            // A large change is read faster from scratch, on every core.
            let is_small = damage.new_bytes() < (1 << 20).max(self.rope.len_bytes() / 2);
            is_small && base.language == language && base.settings.loop_ops == self.settings.loop_ops
        });
        let builder = Builder { language, settings: self.settings.clone(), checks: self.checks, control };
        let snapshot = match reusable {
            Some((base, damage)) => builder.update(&base, &self.rope, &damage)?,
            None => builder.read_for_editing(&self.rope)?,
        };
        let snapshot = self.snapshot.get_or_init(|| Arc::new(snapshot)).clone();
        self.base.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ok(snapshot)
    }

    fn base_for_next(&self) -> Option<(Arc<Snapshot>, Damage)> {
        let base = self.base.lock().unwrap_or_else(PoisonError::into_inner);
        self.snapshot.get().map(|snapshot| (snapshot.clone(), Damage::default())).or_else(|| base.clone())
    }
}

/// The size of the items that changes fall in, with what the changes add.
fn damaged_bytes(base: &Snapshot, damage: &Damage) -> usize {
    let items = damage.changes().iter().flat_map(|change| base.items_in(change.old.clone()));
    damage.new_bytes() + items.map(|item| item.text.len()).sum::<usize>()
}
