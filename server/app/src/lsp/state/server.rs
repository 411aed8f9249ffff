//! Everything that the server remembers.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::Value;
use tower_lsp::Client;

use super::client::ClientSupport;
use super::documents::Documents;
use super::pipelines::Pipelines;
use super::searches::Searches;
use super::settings::Configuration;
use super::shown_files::ShownFiles;

/// A handle that background tasks can clone.
#[derive(Clone)]
pub struct Server(Arc<State>);

pub struct State {
    /// Send it requests only from a detached task: tower-lsp panics on the reply to a dropped one.
    pub client: Client,
    pub documents: Documents,
    configuration: Mutex<Configuration>,
    pub searches: Searches,
    pub pipelines: Pipelines,
    pub shown: ShownFiles,
    /// Set once the client has been asked to watch files.
    pub is_watching: OnceLock<()>,
    support: OnceLock<Arc<ClientSupport>>,
}

impl Server {
    pub fn new(client: Client) -> Server {
        let (documents, configuration, searches, pipelines, shown, is_watching, support) = Default::default();
        Server(Arc::new(State { client, documents, configuration, searches, pipelines, shown, is_watching, support }))
    }

    pub fn configuration(&self) -> MutexGuard<'_, Configuration> {
        self.configuration.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn learn_support(&self, capabilities: &Value) {
        self.support.get_or_init(|| Arc::new(ClientSupport::new(capabilities)));
    }

    pub fn support(&self) -> &Arc<ClientSupport> {
        self.support.get_or_init(Arc::default)
    }
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}
