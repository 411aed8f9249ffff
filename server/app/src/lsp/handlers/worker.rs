//! One thread for each open document, which analyses its newest version and publishes the diagnostics.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use cyclens_db::Cancelled;
use cyclens_process::own_memory;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, MessageType, PublishDiagnosticsParams, Range};

use super::diagnostics::{self, Converter};
use super::progress::Loading;
use super::tablegen;
use crate::lsp::state::{OpenDocument, Positions, Server, Version};
use crate::lsp::transport;

/// An edited item leaves a hole among those that other threads read, which this thread's allocations never fill.
const VERSIONS_PER_RELEASE: u32 = 200;

pub fn spawn(server: Server, document: Arc<OpenDocument>, loading: Option<Loading>) {
    let (reporter, uri) = (server.clone(), document.uri.clone());
    let work = move || run(&server, &document, loading);
    if let Err(error) = std::thread::Builder::new().name("document".into()).spawn(work) {
        reporter.tell(MessageType::ERROR, format!("Cyclens cannot start a thread to check {uri}: {error}"));
    }
}

fn run(server: &Server, document: &OpenDocument, mut loading: Option<Loading>) {
    let (uri, mut published) = (&document.uri, 0u32);
    while let Some(newest) = document.next_unpublished() {
        let analysis = panic::catch_unwind(AssertUnwindSafe(|| analyse(server, document, &newest)));
        let Ok(diagnostics) = analysis.unwrap_or_else(|_| Ok(vec![apology()])) else { continue };
        let params = PublishDiagnosticsParams::new(uri.clone(), diagnostics, Some(newest.version));
        transport::notify_if::<PublishDiagnostics>(|| newest.control.check().is_ok(), &params);
        loading.take();
        published = (published + 1) % VERSIONS_PER_RELEASE;
        if published == 0 {
            own_memory::release();
        }
    }
    // If the document is open again, its diagnostics are the new worker's.
    let cleared = PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None);
    transport::notify_if::<PublishDiagnostics>(|| server.documents.get(uri).is_none(), &cleared);
}

fn analyse(server: &Server, document: &OpenDocument, newest: &Version) -> Result<Vec<Diagnostic>, Cancelled> {
    if document.tablegen.is_some() {
        let settings = &newest.revision.settings;
        return server.view_tablegen(document, newest, &newest.control, |view| tablegen::diagnostics(view, settings));
    }
    let uri = &document.uri;
    let snapshot = newest.revision.snapshot(&newest.control)?;
    newest.control.check()?;
    let positions = Positions { rope: newest.revision.rope.clone(), encoding: server.support().encoding };
    Ok(Converter { uri, positions: &positions, client: server.support() }.to_publish(&snapshot, newest))
}

/// No diagnostics at all would say that the file is clean.
fn apology() -> Diagnostic {
    let message = "A bug in Cyclens stopped it from checking this text. The server's log has the details.";
    diagnostics::remark(Range::default(), DiagnosticSeverity::WARNING, message.into())
}
