//! Work-done progress while a large document is first read.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use crate::lsp::state::{OpenDocument, Server};

/// A smaller document is read before a progress bar could be seen.
const LARGE_BYTES: usize = 4 << 20;
const INTERVAL: Duration = Duration::from_millis(100);

/// The progress ends when this is dropped.
pub struct Loading {
    _ends: oneshot::Sender<()>,
}

pub fn report_loading(server: &Server, document: &Arc<OpenDocument>, size: usize) -> Option<Loading> {
    if size < LARGE_BYTES || !server.support().progress {
        return None;
    }
    let (ends, mut ended) = oneshot::channel();
    let (client, document) = (server.client.clone(), Arc::downgrade(document));
    tokio::spawn(async move {
        let token = ProgressToken::String(format!("cyclens/load/{}", client.next_request_id()));
        let create = WorkDoneProgressCreateParams { token: token.clone() };
        if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
            return;
        }
        let send = |progress| {
            let value = ProgressParamsValue::WorkDone(progress);
            client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
        };
        let title = format!("Reading {} MB of IR", size / 1_000_000);
        send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() })).await;
        let mut percentage = Some(0);
        while tokio::time::timeout(INTERVAL, &mut ended).await.is_err() {
            let read = document.upgrade().map_or(0, |document| document.newest().control.bytes_read());
            // An edit starts the count again, but progress must not go back.
            percentage = percentage.max(Some((read / (size / 100)).min(99) as u32));
            send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() })).await;
        }
        send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    });
    Some(Loading { _ends: ends })
}
