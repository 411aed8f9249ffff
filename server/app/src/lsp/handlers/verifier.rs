//! The `verifier` setting: the user's own tool, run on save.

use std::path::Path;

use cyclens_db::Severity;
use cyclens_debug::verifier::{self, Failure, Message, Verifiers};
use cyclens_process::{Cancel, Ending};
use tokio::sync::Semaphore;
use tower_lsp::lsp_types::{MessageType, Url};

use crate::lsp::state::{OpenDocument, Server, Verdict, Version};

/// Saving every file at once must not take the whole machine.
static TURNS: Semaphore = Semaphore::const_new(2);

pub fn start(server: &Server, uri: &Url) {
    let verifiers = server.configuration().settings.verifiers.clone();
    let Some(document) = server.documents.get(uri).filter(|it| it.tablegen.is_none() && !verifiers.is_off()) else {
        return;
    };
    let (server, saved, cancel) = (server.clone(), document.newest(), document.restart_verifier());
    tokio::spawn(async move {
        let _turn = TURNS.acquire().await;
        if !cancel.is_cancelled() {
            _ = tokio::task::spawn_blocking(move || run(&server, &document, &saved, &verifiers, &cancel)).await;
        }
    });
}

fn run(server: &Server, document: &OpenDocument, saved: &Version, verifiers: &Verifiers, cancel: &Cancel) {
    let Ok(snapshot) = saved.revision.snapshot(&saved.until_edit) else { return };
    let command = verifiers.command(snapshot.language);
    let Some(program) = command.first() else { return };
    let messages = match verifier::verify(command, &snapshot, cancel) {
        Ok(messages) => messages,
        Err(Failure::Stopped(Ending::Cancelled)) => return,
        Err(failure @ Failure::Unexplained { .. }) => {
            vec![Message::new("", None, Severity::Warning, &format!("The verifier failed: {failure}"))]
        }
        Err(failure) => {
            return server.tell(MessageType::WARNING, format!("The verifier `{program}` failed: {failure}"));
        }
    };
    let program = Path::new(program).file_name().unwrap_or_default().to_string_lossy().into_owned();
    document.set_verdict(cancel, Verdict { program, messages });
}
