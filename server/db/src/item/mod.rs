//! An item as a snapshot keeps it: its text, its summary and its own findings.

mod original;
mod recent;
mod text;

use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::thread;

use cyclens_ir::code::Code;
use cyclens_ir::debug_locations::{self, DebugLocations};
use cyclens_syntax::{Boundary, Language, Span};

pub use self::original::ExcerptChecks;
pub(crate) use self::original::{Origin, Original};
pub(crate) use self::recent::RecentCode;
pub use self::text::ItemText;
use crate::cache::Cache;
use crate::finding::{Finding, Findings};
use crate::summary::{FlowSummary, Summary};

/// An item of so many bytes takes milliseconds to read.
pub(crate) const LARGE: usize = 256 << 10;

/// A function, or a bounded run of other top-level lines. Spans are relative to it, so no edit elsewhere touches it.
pub struct Item {
    pub text: ItemText,
    /// Not always the snapshot's: a `.mir` file or a back end's log holds both LLVM IR and Machine IR.
    pub language: Language,
    /// The separator or banner that it starts with.
    pub boundary: Option<Boundary>,
    pub summary: Summary,
    /// Those of the rules that need no other item.
    pub findings: Box<[Finding]>,
    /// These two are noted as the item is read. After an excerpt they wait until they are asked for.
    pub(crate) flow: OnceLock<FlowSummary>,
    pub(crate) finding_locations: OnceLock<FindingClues>,
    pub(crate) origin: Option<Box<Origin>>,
    /// Some comment in it may speak to Cyclens or to a verifier.
    pub has_directives: bool,
    /// How many bytes from its start decided where it ends.
    pub horizon: usize,
    pub(crate) cache: Cache,
    /// Its code while anyone has it. Locked while it is read, so that a second asker waits for the first.
    in_use: Mutex<Weak<Code>>,
}

/// For each span that an item's findings point at, in order. Empty if the item has no debug location.
type FindingClues = Box<[(Span, DebugLocations)]>;

impl Item {
    pub fn new(code: &Code, check: fn(&Code, &mut Findings)) -> Item {
        let tree = &code.tree;
        let (summarise, check) = (|| Summary::new(code), || Findings::collect(|findings| check(code, findings)));
        let (summary, findings) =
            if tree.text.len() < LARGE { (summarise(), check()) } else { side_by_side(summarise, check) };
        Item {
            text: ItemText::whole(tree.text.clone()),
            language: tree.language,
            boundary: tree.boundary,
            summary,
            flow: FlowSummary::new(code).into(),
            finding_locations: locations_for(code, &findings).into(),
            origin: None,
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
pub(crate) fn locations_for(code: &Code, findings: &[Finding]) -> FindingClues {
    if findings.is_empty() || !debug_locations::has_locations(&code.tree.text, code.tree.language) {
        return Box::default();
    }
    let mut spans: Vec<Span> = findings.iter().flat_map(Finding::places).collect();
    spans.sort_unstable();
    spans.dedup();
    spans.into_iter().map(|span| (span, DebugLocations::at(code, span))).collect()
}
