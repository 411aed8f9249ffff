//! The open documents. A change only edits the rope and wakes the document's worker.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use cyclens_db::{Control, Document, Revision, Settings};
use cyclens_debug::verifier::Message;
use cyclens_process::Cancel;
use cyclens_process::own_memory::ReleaseOnDrop;
use dashmap::DashMap;
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::records::RecordCache;
use super::tablegen::TablegenDocument;

/// No guard on the map ever leaves this type, so none can be held across an `.await`.
#[derive(Default)]
pub struct Documents(DashMap<Url, Arc<OpenDocument>>);

impl Documents {
    pub fn get(&self, uri: &Url) -> Option<Arc<OpenDocument>> {
        self.0.get(uri).map(|entry| entry.clone())
    }

    /// Closes any earlier document of this URI.
    pub fn open(&self, uri: Url, document: Document, version: i32, is_tablegen: bool) -> Arc<OpenDocument> {
        let (control, until_edit, verifier, verdict, search_marks) = Default::default();
        let state = State {
            document,
            version,
            control,
            until_edit,
            verifier,
            verdict,
            search_marks,
            is_unpublished: true,
            is_closed: false,
        };
        let document = Arc::new(OpenDocument {
            tablegen: is_tablegen.then(|| TablegenDocument::new(&uri)),
            uri,
            state: Mutex::new(state),
            has_work: Condvar::new(),
            record: RecordCache::default(),
            _memory: ReleaseOnDrop,
        });
        if let Some(earlier) = self.0.insert(document.uri.clone(), document.clone()) {
            earlier.close();
        }
        document
    }

    pub fn close(&self, uri: &Url) {
        if let Some((_, document)) = self.0.remove(uri) {
            document.close();
        }
    }

    /// In the order of their URIs.
    pub fn all(&self) -> Vec<Arc<OpenDocument>> {
        let mut all: Vec<_> = self.0.iter().map(|entry| entry.clone()).collect();
        all.sort_by(|a, b| a.uri.cmp(&b.uri));
        all
    }
}

pub struct OpenDocument {
    pub uri: Url,
    pub tablegen: Option<TablegenDocument>,
    state: Mutex<State>,
    has_work: Condvar,
    pub(super) record: RecordCache,
    _memory: ReleaseOnDrop,
}

struct State {
    document: Document,
    version: i32,
    control: Control,
    until_edit: Control,
    verifier: Cancel,
    verdict: Arc<Verdict>,
    search_marks: Arc<[Diagnostic]>,
    is_unpublished: bool,
    is_closed: bool,
}

/// A document as it was at one moment.
pub struct Version {
    pub revision: Arc<Revision>,
    pub version: i32,
    /// Cancelled once the text or the settings change, or the document closes.
    pub control: Control,
    /// The same, but it outlasts a change of settings.
    pub until_edit: Control,
    pub verdict: Arc<Verdict>,
    /// On the lines that a hang or another failure needs.
    pub search_marks: Arc<[Diagnostic]>,
}

/// What the verifier said of the text.
#[derive(Default)]
pub struct Verdict {
    pub program: String,
    pub messages: Vec<Message>,
}

impl State {
    fn newest(&self) -> Version {
        Version {
            revision: self.document.revision().clone(),
            version: self.version,
            control: self.control.clone(),
            until_edit: self.until_edit.clone(),
            verdict: self.verdict.clone(),
            search_marks: self.search_marks.clone(),
        }
    }

    fn forget_verifier(&mut self) {
        std::mem::take(&mut self.verifier).cancel();
        self.verdict = Arc::default();
    }

    /// Drops what the user's programs said, or are about to say, of the old text.
    fn forget_text(&mut self) {
        std::mem::take(&mut self.until_edit).cancel();
        self.forget_verifier();
        self.search_marks = Arc::default();
    }
}

impl OpenDocument {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn newest(&self) -> Version {
        self.state().newest()
    }

    /// Blocks until there is something new to publish. None once the document is closed.
    pub fn next_unpublished(&self) -> Option<Version> {
        let is_idle = |state: &mut State| !state.is_unpublished && !state.is_closed;
        let mut state = self.has_work.wait_while(self.state(), is_idle).unwrap_or_else(PoisonError::into_inner);
        state.is_unpublished = false;
        (!state.is_closed).then(|| state.newest())
    }

    /// Cancels all work on the old version, and wakes the worker for the new one.
    fn supersede(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        std::mem::take(&mut state.control).cancel();
        state.is_unpublished = true;
        change(&mut state);
        drop(state);
        self.has_work.notify_one();
    }

    pub fn edit(&self, version: i32, edit: impl FnOnce(&mut Document)) {
        self.supersede(|state| {
            state.forget_text();
            state.version = version;
            edit(&mut state.document);
        });
    }

    pub fn configure(&self, settings: Arc<Settings>) {
        self.supersede(|state| state.document.configure(settings));
    }

    /// Something besides its text and settings has changed.
    pub fn check_again(&self) {
        self.supersede(|_| {});
    }

    fn close(&self) {
        self.supersede(|state| {
            state.forget_text();
            state.is_closed = true;
        });
    }

    pub fn forget_verifier(&self) {
        self.supersede(State::forget_verifier);
    }

    /// Stops any run of the verifier, and gives the handle for the next. An edit cancels that.
    pub fn restart_verifier(&self) -> Cancel {
        let next = Cancel::default();
        std::mem::replace(&mut self.state().verifier, next.clone()).cancel();
        next
    }

    pub fn set_verdict(&self, run: &Cancel, verdict: Verdict) {
        self.publish_unless(|| run.is_cancelled(), |state| state.verdict = Arc::new(verdict));
    }

    pub fn set_search_marks(&self, searched: &Version, marks: Vec<Diagnostic>) {
        self.publish_unless(|| searched.until_edit.check().is_err(), |state| state.search_marks = marks.into());
    }

    fn publish_unless(&self, is_outdated: impl FnOnce() -> bool, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        if !is_outdated() {
            change(&mut state);
            state.is_unpublished = true;
            self.has_work.notify_one();
        }
    }
}
