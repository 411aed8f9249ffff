//! The `verifier` setting: the user's own tool, run on save, for the errors that need types and dialects.

mod messages;

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use ropey::Rope;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};
use tokio::process::Command;
use tower_lsp::lsp_types::{MessageType, Url};

use crate::lsp::state::{Positions, Server};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_OUTPUT_BYTES: u64 = 1 << 20;

pub fn start(server: &Server, uri: &Url) {
    let command = server.configuration().settings.verifier.clone();
    let Some(document) = server.documents.get(uri).filter(|_| !command.is_empty()) else { return };
    let (server, verified, saved) = (server.clone(), document.clone(), document.newest());
    let task = tokio::spawn(async move {
        let positions = Positions { rope: saved.revision.rope.clone(), encoding: server.support().encoding };
        match run(&command, &positions.rope, TIME_LIMIT).await {
            Ok((status, stderr)) => {
                _ = tokio::task::spawn_blocking(move || {
                    let messages = messages::read(&command[0], status, &stderr, &positions, &verified.uri);
                    verified.set_verifier_messages(&saved, messages);
                });
            }
            Err(error) => server.tell(MessageType::WARNING, format!("The verifier `{}` failed: {error}", command[0])),
        }
    });
    document.track_verifier(task.abort_handle());
}

/// Gives the text on stdin, so that a tool like `llvm-as` writes no file beside the user's. Returns its stderr.
async fn run(command: &[String], text: &Rope, time_limit: Duration) -> io::Result<(ExitStatus, String)> {
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let (stdin, mut stderr) = child.stdin.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let feed = async move {
        let mut stdin = BufWriter::with_capacity(1 << 16, stdin);
        for chunk in text.chunks() {
            stdin.write_all(chunk.as_bytes()).await?;
        }
        stdin.flush().await
    };
    let listen = async {
        let mut bytes = Vec::new();
        (&mut stderr).take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
        tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    // A tool may stop reading at its first error, so a failure to feed it is none of ours.
    let finished = tokio::time::timeout(time_limit, async { tokio::join!(feed, listen, child.wait()) }).await;
    let too_slow = |_| io::Error::new(io::ErrorKind::TimedOut, format!("it was stopped after {time_limit:?}"));
    let (_, stderr, status) = finished.map_err(too_slow)?;
    Ok((status?, stderr?))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_verifier_that_never_ends_is_stopped() {
        let command = ["sleep", "600"].map(String::from);
        let error = run(&command, &"x".repeat(1 << 20).into(), Duration::from_millis(50)).await.unwrap_err();
        assert_eq!(error.to_string(), "it was stopped after 50ms");
    }
}
