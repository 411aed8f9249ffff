//! Drives a tower-lsp service over stdin and stdout, in place of `tower_lsp::Server`.
//!
//! That server reorders handlers, hangs on `exit`, ends on bad JSON, dies on a panic and caps no message. Here the
//! calling thread reads each message and runs its handler up to the first `.await` before it reads the next, so what
//! a handler does first happens in the client's order. The rest runs on a second thread, which also writes the
//! responses: the reader never waits for a client that is itself busy writing.

mod frames;

use std::cell::Cell;
use std::io;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use frames::{Incoming, Reader};

/// How long requests that are still running may hold up the end of the server.
const GRACE: Duration = Duration::from_millis(500);

/// Serves until `exit` or the end of the input. Each request passes through `admit` before tower-lsp reads it.
pub fn serve<S: LanguageServer>(
    service: &mut LspService<S>,
    socket: ClientSocket,
    admit: fn(&S, Request) -> Request,
) -> io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let _inside_runtime = handle.enter();
    let (finish, finishing) = oneshot::channel::<JoinSet<()>>();
    let (done, finished) = mpsc::channel::<()>();
    std::thread::Builder::new().name("protocol".into()).spawn(move || {
        if let Ok(unanswered) = runtime.block_on(finishing) {
            _ = runtime.block_on(async { tokio::time::timeout(GRACE, unanswered.join_all()).await });
        }
        runtime.shutdown_background();
        drop(done);
    })?;

    let (to_client, mut from_client) = socket.split();
    tokio::spawn(to_client.for_each(async |message| frames::write(&message)));

    let mut reader = Reader::new(io::stdin().lock());
    let mut unanswered = JoinSet::new();
    let mut exit_code = ExitCode::FAILURE;
    while let Some(message) = reader.next() {
        match message {
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                if request.method() == "shutdown" {
                    exit_code = ExitCode::SUCCESS;
                }
                let request = admit(service.inner(), request);
                let mut reply = Box::pin(call(service, request));
                match reply.as_mut().now_or_never() {
                    Some(None) => {}
                    Some(Some(response)) => _ = unanswered.spawn(async move { frames::write(&response) }),
                    None => _ = unanswered.spawn(reply.map(|reply| reply.iter().for_each(frames::write))),
                }
            }
            // This panics if the task that sent the request was dropped, which must not end the server.
            Incoming::Response(response) => {
                _ = AssertUnwindSafe(from_client.send(response)).catch_unwind().now_or_never()
            }
            Incoming::Refused(response) => _ = unanswered.spawn(async move { frames::write(&response) }),
        }
        while unanswered.try_join_next().is_some() {}
    }
    // The other thread may be stuck writing to a client that no longer reads.
    _ = finish.send(unanswered);
    _ = finished.recv_timeout(2 * GRACE);
    Ok(exit_code)
}

tokio::task_local! {
    static SERIALIZED_RESULT: Cell<Option<Box<RawValue>>>;
}

/// Puts finished JSON in the place of the result that the running handler returns.
///
/// tower-lsp turns each result into a JSON tree on the thread that all responses share, which is slow for a long one.
pub fn substitute_result(json: Box<RawValue>) {
    SERIALIZED_RESULT.with(|result| result.set(Some(json)));
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Reply {
    Tree(Response),
    Serialized { jsonrpc: &'static str, id: Id, result: Box<RawValue> },
}

/// Every request gets a reply, even if its handler panics.
pub fn call<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = Option<Reply>> + use<S> {
    let id = request.id().cloned();
    let reply = AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| {
        let id = id?;
        Some(match (outcome, SERIALIZED_RESULT.with(Cell::take)) {
            (Ok(Ok(Some(response))), Some(result)) if response.is_ok() => {
                Reply::Serialized { jsonrpc: "2.0", id, result }
            }
            (Ok(Ok(Some(response))), _) => Reply::Tree(response),
            // tower-lsp leaves an unknown `$/` request unanswered.
            (Ok(_), _) => Reply::Tree(Response::from_error(id, Error::method_not_found())),
            (Err(panic), _) => Reply::Tree(Response::from_error(id, panic_error(&*panic))),
        })
    });
    SERIALIZED_RESULT.scope(Cell::default(), reply)
}

fn panic_error(panic: &(dyn std::any::Any + Send)) -> Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    let message = format!("a bug in Cyclens failed this request: {}", cause.unwrap_or("see the server's log"));
    Error { code: ErrorCode::InternalError, message: message.into(), data: None }
}

/// Writes a notification from the calling thread, with no hop through the runtime and no JSON tree in between.
///
/// No other message can come between `is_current` saying yes and the write.
pub fn notify_if<N: Notification>(is_current: impl FnOnce() -> bool, params: &N::Params) {
    #[derive(Serialize)]
    struct Message<'a, P> {
        jsonrpc: &'a str,
        method: &'a str,
        params: P,
    }
    let _exclusive = io::stdout().lock();
    if is_current() {
        frames::write(&Message { jsonrpc: "2.0", method: N::METHOD, params });
    }
}
