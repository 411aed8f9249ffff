//! The open documents. A change only edits the rope and wakes the document's worker.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use cyclens_db::{Control, Document, Revision, Settings};
use dashmap::DashMap;
use tokio::task::AbortHandle;
use tower_lsp::lsp_types::{Diagnostic, Url};

/// No guard on the map ever leaves this type, so none can be held across an `.await`.
#[derive(Default)]
pub struct Documents(DashMap<Url, Arc<OpenDocument>>);

impl Documents {
    pub fn get(&self, uri: &Url) -> Option<Arc<OpenDocument>> {
        self.0.get(uri).map(|entry| entry.clone())
    }

    /// Closes any earlier document of this URI.
    pub fn open(&self, uri: Url, document: Document, version: i32) -> Arc<OpenDocument> {
        let state = State {
            document,
            version,
            control: Control::default(),
            verifier: None,
            verifier_messages: Vec::new(),
            is_unpublished: true,
            is_closed: false,
        };
        let document = Arc::new(OpenDocument { uri, state: Mutex::new(state), has_work: Condvar::new() });
        if let Some(earlier) = self.0.insert(document.uri.clone(), document.clone()) {
            earlier.supersede(|state| state.is_closed = true);
        }
        document
    }

    pub fn close(&self, uri: &Url) {
        if let Some((_, document)) = self.0.remove(uri) {
            document.supersede(|state| state.is_closed = true);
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
    state: Mutex<State>,
    has_work: Condvar,
}

struct State {
    document: Document,
    version: i32,
    control: Control,
    verifier: Option<AbortHandle>,
    verifier_messages: Vec<Diagnostic>,
    is_unpublished: bool,
    is_closed: bool,
}

/// A document as it was at one moment.
pub struct Version {
    pub revision: Arc<Revision>,
    pub version: i32,
    /// Cancelled once the text or the settings change, or the document closes.
    pub control: Control,
    pub verifier_messages: Vec<Diagnostic>,
}

impl State {
    fn newest(&self) -> Version {
        Version {
            revision: self.document.revision().clone(),
            version: self.version,
            control: self.control.clone(),
            verifier_messages: self.verifier_messages.clone(),
        }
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
        state.verifier.take().inspect(|run| run.abort());
        state.verifier_messages.clear();
        state.is_unpublished = true;
        change(&mut state);
        drop(state);
        self.has_work.notify_one();
    }

    pub fn edit(&self, version: i32, edit: impl FnOnce(&mut Document)) {
        self.supersede(|state| {
            state.version = version;
            edit(&mut state.document);
        });
    }

    pub fn configure(&self, settings: Arc<Settings>) {
        self.supersede(|state| state.document.configure(settings));
    }

    /// Keeps a verifier's run, to stop it when its text is out of date or another run starts.
    pub fn track_verifier(&self, run: AbortHandle) {
        self.state().verifier.replace(run).inspect(|earlier| earlier.abort());
    }

    pub fn set_verifier_messages(&self, verified: &Version, messages: Vec<Diagnostic>) {
        let mut state = self.state();
        if verified.control.check().is_ok() {
            state.verifier_messages = messages;
            state.is_unpublished = true;
            self.has_work.notify_one();
        }
    }
}
