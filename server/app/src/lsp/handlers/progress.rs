//! Work-done progress.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use crate::lsp::state::{OpenDocument, Server};
use crate::lsp::transport;

/// A smaller document is read before a progress bar could be seen.
const LARGE_BYTES: usize = 4 << 20;
const INTERVAL: Duration = Duration::from_millis(100);

/// It ends when this is dropped. Each step is written at once, so none can follow the reply to its request.
pub struct ProgressBar(ProgressToken);

impl ProgressBar {
    pub fn new_token(server: &Server) -> ProgressToken {
        ProgressToken::String(format!("cyclens/{}", server.client.next_request_id()))
    }

    /// Whether the client takes a token of ours. Call it only from a detached task.
    pub async fn offer(server: &Server, token: &ProgressToken) -> bool {
        let params = WorkDoneProgressCreateParams { token: token.clone() };
        server.support().progress && server.client.send_request::<WorkDoneProgressCreate>(params).await.is_ok()
    }

    pub fn begin(token: ProgressToken, begin: WorkDoneProgressBegin) -> ProgressBar {
        let bar = ProgressBar(token);
        bar.send(WorkDoneProgress::Begin(begin));
        bar
    }

    pub fn report(&self, report: WorkDoneProgressReport) {
        self.send(WorkDoneProgress::Report(report));
    }

    fn send(&self, step: WorkDoneProgress) {
        let params = ProgressParams { token: self.0.clone(), value: ProgressParamsValue::WorkDone(step) };
        transport::notify_if::<Progress>(|| true, &params);
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}

/// The progress of a large document's first reading ends when this is dropped.
pub struct Loading {
    _ends: oneshot::Sender<()>,
}

pub fn report_loading(server: &Server, document: &Arc<OpenDocument>, size: usize) -> Option<Loading> {
    if size < LARGE_BYTES {
        return None;
    }
    let (ends, mut ended) = oneshot::channel();
    let (server, document) = (server.clone(), Arc::downgrade(document));
    tokio::spawn(async move {
        let token = ProgressBar::new_token(&server);
        if !ProgressBar::offer(&server, &token).await {
            return;
        }
        let (title, mut percentage) = (format!("Reading {} MB of IR", size / 1_000_000), Some(0));
        let bar = ProgressBar::begin(token, WorkDoneProgressBegin { title, percentage, ..Default::default() });
        while tokio::time::timeout(INTERVAL, &mut ended).await.is_err() {
            let read = document.upgrade().map_or(0, |document| document.newest().control.bytes_read());
            // An edit starts the count again, but progress must not go back.
            percentage = percentage.max(Some((read / (size / 100)).min(99) as u32));
            bar.report(WorkDoneProgressReport { percentage, ..Default::default() });
        }
    });
    Some(Loading { _ends: ends })
}
