//! The searches that are running the user's command. A document has at most one, which goes on if the document is closed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_process::Cancel;
use tower_lsp::lsp_types::{ProgressToken, Url};

pub struct Search {
    pub uri: Url,
    /// The procedure's name.
    pub procedure: &'static str,
    /// As the user gave it, with `%s`.
    pub command: String,
    pub test: Option<String>,
    pub token: ProgressToken,
    pub cancel: Cancel,
}

#[derive(Default)]
pub struct Searches(Mutex<Vec<Arc<Search>>>);

impl Searches {
    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Search>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, search: Arc<Search>) {
        self.stop(|other| other.uri == search.uri);
        self.lock().push(search);
    }

    /// Cancels and forgets those that match.
    pub fn stop(&self, matches: impl Fn(&Search) -> bool) {
        self.lock().extract_if(.., |search| matches(search)).for_each(|search| search.cancel.cancel());
    }

    pub fn of(&self, uri: &Url) -> Option<Arc<Search>> {
        self.lock().iter().find(|search| search.uri == *uri).cloned()
    }
}
