//! Runs a request on the newest text of a document, away from the threads that carry messages.

use std::ops::Deref;
use std::sync::Arc;

use cyclens_db::{Cancelled, Control, Document, Snapshot};
use cyclens_remarks::Record;
use cyclens_rules::CHECKS;
use serde::Serialize;
use serde_json::value::to_raw_value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{Location, Url};

use super::client::ClientSupport;
use super::documents::OpenDocument;
use super::positions::Positions;
use super::server::Server;
use crate::lsp::transport;

/// Text that takes this much reading is not read twice: if an edit overtakes it, its requests get `ContentModified`.
const COSTLY_BYTES: usize = 1 << 20;

/// One version of a document. It dereferences to [`Positions`], for `view.offset(position)` and `view.range(bytes)`.
pub struct View {
    pub uri: Url,
    pub version: i32,
    pub client: Arc<ClientSupport>,
    pub snapshot: Arc<Snapshot>,
    /// Cancelled by `$/cancelRequest`.
    pub control: Control,
    positions: Positions,
    document: Arc<OpenDocument>,
}

impl View {
    pub fn location(&self, bytes: std::ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }

    /// The optimizer's remarks on its loops.
    pub fn record(&self) -> Arc<Record> {
        self.document.record.get(&self.uri, &self.snapshot)
    }

    /// Lets a long loop stop once nobody waits for its answer.
    pub fn check(&self) -> Result<()> {
        self.control.check().map_err(cancelled)
    }
}

impl Deref for View {
    type Target = Positions;

    fn deref(&self) -> &Positions {
        &self.positions
    }
}

struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    /// Answers from the text as it is at this call, so call it before any `.await`. Dropping the future cancels the work.
    /// A TableGen document has no IR, so here it is empty.
    pub fn read<T, F>(&self, uri: &Url, answer: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&View) -> Result<T> + Send + 'static,
    {
        let (uri, client) = (uri.clone(), self.support().clone());
        let newest = self.documents.get(&uri).map(|document| (document.newest(), document));
        in_background(move |control| {
            let (newest, document) = newest.ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))?;
            let mut revision = newest.revision;
            if document.tablegen.is_some() {
                revision = Document::new("", None, revision.settings.clone(), &CHECKS).revision().clone();
            }
            let reading = if revision.unread_bytes() > COSTLY_BYTES { &newest.control } else { control };
            let snapshot = revision.snapshot(reading).map_err(|Cancelled| Error::content_modified())?;
            let positions = Positions { rope: revision.rope.clone(), encoding: client.encoding };
            let view =
                View { uri, version: newest.version, client, snapshot, control: control.clone(), positions, document };
            view.control.run(|| answer(&view)).map_err(cancelled)?
        })
    }

    /// [`Server::read`] for a result as long as the document, which is serialized in the background too.
    ///
    /// The handler must return what this returns: the transport sends the real result in its place.
    pub async fn read_long<T: Serialize>(
        &self,
        uri: &Url,
        answer: impl FnOnce(&View) -> Result<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        let serialize = |view: &View| to_raw_value(&answer(view)?).map_err(|error| failure(error.to_string()));
        transport::substitute_result(self.read(uri, serialize).await?);
        Ok(None)
    }
}

/// Starts work at once, away from the threads that carry messages. Dropping the future cancels its control.
pub fn in_background<T, F>(work: F) -> impl Future<Output = Result<T>> + use<T, F>
where
    T: Send + 'static,
    F: FnOnce(&Control) -> Result<T> + Send + 'static,
{
    let guard = CancelOnDrop(Control::default());
    let control = guard.0.clone();
    let work = tokio::task::spawn_blocking(move || work(&control));
    async move {
        let _guard = guard;
        match work.await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_)) => Err(Error::request_cancelled()),
        }
    }
}

pub fn cancelled(_: Cancelled) -> Error {
    Error::request_cancelled()
}

/// The protocol's `RequestFailed`: the request was valid and cannot be met. Editors show the reason to the user.
pub fn failure(reason: impl Into<String>) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.into().into(), data: None }
}
