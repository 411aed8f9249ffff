//! Runs the user's command on a document, for a lens or a request. Each [`Procedure`] is a file here.

mod bisect;
mod hang;
mod procedure;
mod reduce;
mod search;

use std::sync::Arc;

use cyclens_process::Cancel;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::progress::ProgressBar;
use crate::lsp::state::{OpenDocument, Search, Server, failure};
pub use hang::HANG;
pub use procedure::Procedure;
pub use reduce::REDUCE;
use search::Outcome;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    text_document: TextDocumentIdentifier,
    command: String,
    test: Option<String>,
    work_done_token: Option<ProgressToken>,
}

pub async fn hang(server: &Server, params: Params) -> Result<Outcome> {
    request(server, &HANG, params).await
}

pub async fn reduce(server: &Server, params: Params) -> Result<Outcome> {
    request(server, &REDUCE, params).await
}

pub async fn bisect(server: &Server, params: Params) -> Result<Outcome> {
    request(server, &bisect::BISECT, params).await
}

/// For a client that has shown the command itself, and waits for the end.
async fn request(server: &Server, procedure: &'static Procedure, params: Params) -> Result<Outcome> {
    let Params { text_document, command, test, work_done_token } = params;
    run(server, procedure, document(server, &text_document.uri)?, command, test, work_done_token).await
}

/// Returns at once, since many editors block on a command or give up on it.
pub fn start(server: &Server, procedure: &'static Procedure, (uri, command): (Url, String)) -> Result<Option<Value>> {
    let (document, server) = (document(server, &uri)?, server.clone());
    tokio::spawn(async move {
        if !is_agreed(&server, &command).await {
            return;
        }
        match run(&server, procedure, document, command, None, None).await {
            Ok(Outcome { summary, report_uri, reproducer_uri, .. }) => {
                server.tell(MessageType::INFO, format!("{summary}."));
                let (what, uri) = reproducer_uri
                    .filter(|_| procedure.opens_reproducer)
                    .map_or(("report", report_uri), |uri| ("result", uri));
                server.show(uri.clone(), None, format!("The {what} is in {uri}"));
            }
            Err(error) if error.code == ErrorCode::RequestCancelled => {}
            Err(error) => server.tell(MessageType::ERROR, error.message.into()),
        }
    });
    Ok(None)
}

pub fn stop(server: &Server, (uri,): (Url,)) -> Result<Option<Value>> {
    server.searches.stop(|search| search.uri == uri);
    Ok(None)
}

pub async fn cancel_progress(server: &Server, params: WorkDoneProgressCancelParams) {
    server.searches.stop(|search| search.token == params.token);
}

fn document(server: &Server, uri: &Url) -> Result<Arc<OpenDocument>> {
    server.documents.get(uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))
}

/// A client that cannot ask a question only shows the command.
async fn is_agreed(server: &Server, command: &str) -> bool {
    const RUN: &str = "Run";
    let details = format!("many times, with no shell, where %s is this file: {command}");
    if !server.support().questions {
        server.client.show_message(MessageType::INFO, format!("Cyclens runs this {details}")).await;
        return true;
    }
    let choices =
        [RUN, "Cancel"].map(|title| MessageActionItem { title: title.into(), properties: Default::default() });
    let question = format!("Run this {details}");
    let answer = server.client.show_message_request(MessageType::WARNING, question, Some(choices.into())).await;
    answer.is_ok_and(|choice| choice.is_some_and(|choice| choice.title == RUN))
}

/// Ends the search when it is dropped, as a cancelled request is.
struct Running<'a>(&'a Server, Arc<Search>);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.searches.stop(|search| std::ptr::eq(search, &*self.1));
        self.0.refresh_lenses();
    }
}

async fn run(
    server: &Server,
    procedure: &'static Procedure,
    document: Arc<OpenDocument>,
    command: String,
    test: Option<String>,
    clients_token: Option<ProgressToken>,
) -> Result<Outcome> {
    let (searched, has_token) = (document.newest(), clients_token.is_some());
    let token = clients_token.unwrap_or_else(|| ProgressBar::new_token(server));
    let search = Arc::new(Search {
        uri: document.uri.clone(),
        procedure: procedure.name,
        command,
        test,
        token,
        cancel: Cancel::default(),
    });
    server.searches.add(search.clone());
    server.refresh_lenses();
    let _running = Running(server, search.clone());
    let server = server.clone();
    let work = tokio::spawn(async move {
        let title = procedure.title.into();
        let begin = WorkDoneProgressBegin { title, cancellable: Some(true), ..Default::default() };
        let shows_progress = has_token || ProgressBar::offer(&server, &search.token).await;
        let bar = shows_progress.then(|| ProgressBar::begin(search.token.clone(), begin));
        let progress = move |message| {
            if let Some(bar) = &bar {
                bar.report(WorkDoneProgressReport { message: Some(message), ..Default::default() });
            }
        };
        tokio::task::spawn_blocking(move || search::run(&server, procedure, &search, &document, &searched, progress))
            .await
    });
    work.await.flatten().map_err(|error| failure(format!("A bug in Cyclens stopped the search: {error}")))?
}
