//! An item as a snapshot keeps it: its text, its summary and its own findings.

mod recent;

use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;

use cyclens_ir::clues::{self, Clues};
use cyclens_ir::code::Code;
use cyclens_syntax::{Boundary, Language, Span, Text};

pub(crate) use self::recent::RecentCode;
use crate::cache::Cache;
use crate::finding::{Finding, Findings};
use crate::summary::Summary;

/// An item of so many bytes takes milliseconds to read.
const LARGE: usize = 256 << 10;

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
    /// For each span that they point at, in order. Empty if the item has no debug location.
    finding_clues: Box<[(Span, Clues)]>,
    /// Some comment in it speaks to Cyclens or to a verifier.
    pub has_directives: bool,
    /// How many bytes from its start decided where it ends.
    pub horizon: usize,
    pub(crate) cache: Cache,
    /// Its code while anyone has it. Locked while it is read, so that a second asker waits for the first.
    in_use: Mutex<Weak<Code>>,
}

impl Item {
    pub fn new(code: &Code, check: fn(&Code, &mut Findings)) -> Item {
        let tree = &code.tree;
        let (summarise, check) = (|| Summary::new(code), || Findings::collect(|findings| check(code, findings)));
        let (summary, findings) =
            if tree.text.len() < LARGE { (summarise(), check()) } else { side_by_side(summarise, check) };
        Item {
            text: tree.text.clone(),
            language: tree.language,
            boundary: tree.boundary,
            summary,
            finding_clues: clues_for(code, &findings),
            findings: findings.into(),
            has_directives: !tree.directives.is_empty(),
            horizon: tree.horizon,
            cache: Cache::default(),
            in_use: Mutex::default(),
        }
    }

    pub(crate) fn shared_code(&self, read: impl FnOnce() -> Code) -> Arc<Code> {
        // A weak handle keeps a few hundred bytes, which a small item is not worth.
        const SMALLEST_SHARED: usize = 16 << 10;
        if self.text.len() < SMALLEST_SHARED {
            return Arc::new(read());
        }
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let code = in_use.upgrade().unwrap_or_else(|| Arc::new(read()));
        *in_use = Arc::downgrade(&code);
        code
    }

    /// The debug locations at a span, if one of its own findings points there.
    pub fn finding_clues(&self, span: Span) -> Option<&Clues> {
        let index = self.finding_clues.binary_search_by_key(&span, |(at, _)| *at).ok()?;
        Some(&self.finding_clues[index].1)
    }
}

/// Only `second` runs on this thread, and so can be cancelled.
fn side_by_side<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &first);
        let second = second();
        (helper.map_or_else(|_| first(), |it| it.join().unwrap_or_else(|panic| resume_unwind(panic))), second)
    })
}

/// Noted while the code is at hand, so that showing a finding's source does not read its item again.
fn clues_for(code: &Code, findings: &[Finding]) -> Box<[(Span, Clues)]> {
    if findings.is_empty() || !clues::has_locations(&code.tree.text, code.tree.language) {
        return Box::default();
    }
    let mut spans: Vec<Span> = findings.iter().flat_map(|it| it.related.iter().map(|it| it.0).chain([it.at])).collect();
    spans.sort_unstable();
    spans.dedup();
    spans.into_iter().map(|span| (span, Clues::at(code, span))).collect()
}
