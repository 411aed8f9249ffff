//! An item as a snapshot keeps it: its text, its summary and its own findings.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cyclens_syntax::{Boundary, Span, Text};

use crate::code::Code;
use crate::colours::ColouredSpan;
use crate::finding::Finding;
use crate::navigation::Layout;
use crate::silence::Silences;
use crate::summary::Summary;
use crate::{Snapshot, rules};

/// A function, or a bounded run of other top-level lines. Spans are relative to it, so no edit elsewhere touches it.
pub struct Item {
    pub text: Text,
    /// The separator or banner that it starts with.
    pub boundary: Option<Boundary>,
    pub summary: Summary,
    /// Those of the rules that need no other item.
    pub findings: Box<[Finding]>,
    pub(crate) silences: Silences,
    /// How many bytes from its start decided where it ends.
    pub(crate) horizon: usize,
    /// Filled when an editor first asks, since it asks for them again after every edit.
    pub(crate) layout: OnceLock<Box<Layout>>,
    pub(crate) colours: OnceLock<Box<[ColouredSpan]>>,
}

impl Item {
    pub fn new(code: &Code) -> Item {
        let tree = &code.tree;
        Item {
            text: tree.text.clone(),
            boundary: tree.boundary,
            summary: Summary::new(code),
            findings: rules::check_item(code).into(),
            silences: Silences::new(tree),
            horizon: tree.horizon,
            layout: OnceLock::new(),
            colours: OnceLock::new(),
        }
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
        &self.item.text[span.range()]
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
        Arc::new(Code::new(cyclens_syntax::read_item(&self.text, self.snapshot.language), &self.snapshot.settings))
    }
}

impl Deref for ItemRef<'_> {
    type Target = Item;

    fn deref(&self) -> &Item {
        self.item
    }
}

/// The full form of the last few items used, shared by all snapshots of a document.
#[derive(Default)]
pub(crate) struct RecentCode(Mutex<VecDeque<(Arc<Item>, Arc<Code>)>>);

impl RecentCode {
    const MOST: usize = 8;

    fn get(&self, item: &Arc<Item>) -> Option<Arc<Code>> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = recent.iter().position(|(kept, _)| Arc::ptr_eq(kept, item))?;
        let entry = recent.remove(index)?;
        Some(recent.push_front_mut(entry).1.clone())
    }

    pub fn keep(&self, item: &Arc<Item>, code: &Arc<Code>) {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // An item that only this list holds has been edited away.
        recent.retain(|(kept, _)| Arc::strong_count(kept) > 1);
        recent.truncate(Self::MOST - 1);
        recent.push_front((item.clone(), code.clone()));
    }
}
