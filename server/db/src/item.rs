//! An item as a snapshot keeps it: its text, its summary and its own findings.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use cyclens_ir::code::Code;
use cyclens_syntax::{Boundary, Language, Text};

use crate::cache::Cache;
use crate::finding::{Finding, Findings};
use crate::summary::Summary;

/// A function, or a bounded run of other top-level lines. Spans are relative to it, so no edit elsewhere touches it.
pub struct Item {
    pub text: Text,
    /// Not always the snapshot's: a `.mir` file or a back end's log holds both LLVM IR and Machine IR.
    pub language: Language,
    /// The separator or banner that it starts with.
    pub boundary: Option<Boundary>,
    pub summary: Summary,
    /// Those of the rules that need no other item.
    pub findings: Box<[Finding]>,
    /// Some comment in it speaks to Cyclens or to a verifier.
    pub has_directives: bool,
    /// How many bytes from its start decided where it ends.
    pub horizon: usize,
    pub(crate) cache: Cache,
}

impl Item {
    pub fn new(code: &Code, check: fn(&Code, &mut Findings)) -> Item {
        let tree = &code.tree;
        Item {
            text: tree.text.clone(),
            language: tree.language,
            boundary: tree.boundary,
            summary: Summary::new(code),
            findings: Findings::collect(|findings| check(code, findings)).into(),
            has_directives: !tree.directives.is_empty(),
            horizon: tree.horizon,
            cache: Cache::default(),
        }
    }
}

/// The full form of the last few items used, shared by all snapshots of a document.
#[derive(Default)]
pub(crate) struct RecentCode(Mutex<VecDeque<(Arc<Item>, Arc<Code>)>>);

impl RecentCode {
    const MOST: usize = 8;

    pub fn get(&self, item: &Arc<Item>) -> Option<Arc<Code>> {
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
