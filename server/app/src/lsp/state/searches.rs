//! The searches for a hang that are running. A document has at most one, which goes on if the document is closed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_process::Cancel;
use tower_lsp::lsp_types::{ProgressToken, Url};

pub struct HangSearch {
    pub uri: Url,
    /// As the user gave it, with `%s`.
    pub command: String,
    pub token: ProgressToken,
    pub cancel: Cancel,
}

#[derive(Default)]
pub struct HangSearches(Mutex<Vec<Arc<HangSearch>>>);

impl HangSearches {
    fn lock(&self) -> MutexGuard<'_, Vec<Arc<HangSearch>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, search: Arc<HangSearch>) {
        self.stop(|other| other.uri == search.uri);
        self.lock().push(search);
    }

    /// Cancels and forgets those that match.
    pub fn stop(&self, matches: impl Fn(&HangSearch) -> bool) {
        self.lock().extract_if(.., |search| matches(search)).for_each(|search| search.cancel.cancel());
    }

    pub fn command_of(&self, uri: &Url) -> Option<String> {
        self.lock().iter().find(|search| search.uri == *uri).map(|search| search.command.clone())
    }
}
