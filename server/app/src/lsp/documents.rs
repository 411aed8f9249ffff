//! The open documents. A change only edits the rope and wakes the document's worker.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use cyclens_analysis::{Control, Document, Language, Revision, Settings};
use dashmap::DashMap;
use tokio::task::AbortHandle;
use tower_lsp::lsp_types::{Diagnostic, DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::positions::Positions;
use super::server::Server;
use super::{progress, worker};

/// No guard on the map ever leaves this type, so none can be held across an `.await`.
#[derive(Default)]
pub struct Documents(DashMap<Url, Arc<OpenDocument>>);

impl Documents {
    pub fn get(&self, uri: &Url) -> Option<Arc<OpenDocument>> {
        self.0.get(uri).map(|entry| entry.clone())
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

pub fn open(server: &Server, item: TextDocumentItem) {
    // Holding the configuration keeps a change of settings from slipping past the new document.
    let configuration = server.configuration.lock();
    let state = State {
        document: Document::new(&item.text, language_of(&item), configuration.settings.clone()),
        version: item.version,
        control: Control::default(),
        verifier: None,
        verifier_messages: Vec::new(),
        is_unpublished: true,
        is_closed: false,
    };
    let document = Arc::new(OpenDocument { uri: item.uri, state: Mutex::new(state), has_work: Condvar::new() });
    if let Some(earlier) = server.documents.0.insert(document.uri.clone(), document.clone()) {
        earlier.supersede(|state| state.is_closed = true);
    }
    let loading = progress::report_loading(server, &document, item.text.len());
    worker::spawn(server.clone(), document, loading);
}

fn language_of(item: &TextDocumentItem) -> Option<Language> {
    match &*item.language_id {
        "llvm" | "llvm-ir" => Some(Language::Llvm),
        "mlir" => Some(Language::Mlir),
        // A log's banner counts for more than its name.
        _ if Language::of_log(&item.text).is_some() => None,
        _ => Language::from_extension(Path::new(item.uri.path()).extension()?.to_str()?),
    }
}

pub fn change(server: &Server, params: DidChangeTextDocumentParams) {
    let Some(open) = server.documents.get(&params.text_document.uri) else { return };
    let encoding = server.support().encoding;
    open.supersede(|State { document, version, .. }| {
        *version = params.text_document.version;
        for change in params.content_changes {
            let positions = Positions { rope: document.revision().rope.clone(), encoding };
            match change.range {
                Some(range) => document.edit(positions.offsets(range), &change.text),
                None => document.replace(&change.text),
            }
        }
    });
}

pub fn close(server: &Server, uri: &Url) {
    if let Some((_, document)) = server.documents.0.remove(uri) {
        document.supersede(|state| state.is_closed = true);
    }
}
