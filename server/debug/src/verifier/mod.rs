//! The user's own verifier, such as `llvm-as` or `mlir-opt`, for the errors that only their toolchain knows.

mod commands;
mod complaints;
mod located;
mod machine;
mod message;
mod tags;
#[cfg(test)]
mod tests;

use std::time::Duration;
use std::{fmt, io};

use cyclens_db::{Severity, Snapshot};
use cyclens_rules::is_meant_to_fail;
use cyclens_syntax::Language;

pub use commands::Verifiers;
use cyclens_process::{Cancel, Ending, Limits, Output, Program};
pub use message::{Message, RULE};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_OUTPUT_BYTES: usize = 1 << 20;

/// The verifier gave no verdict on the text.
#[derive(Debug)]
pub enum Failure {
    CannotStart(io::Error),
    Stopped(Ending),
    /// It failed and named no fault of the text, so the fault may as well be the command's.
    Unexplained {
        ending: Ending,
        excerpt: String,
    },
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::CannotStart(error) => error.fmt(f),
            Failure::Stopped(ending) => ending.fmt(f),
            Failure::Unexplained { ending, excerpt } if excerpt.is_empty() => ending.fmt(f),
            Failure::Unexplained { ending, excerpt } => write!(f, "{ending}: {excerpt}"),
        }
    }
}

/// Gives the text on stdin, so that a tool like `llvm-as` writes no file beside the user's.
pub fn verify(command: &[String], snapshot: &Snapshot, cancel: &Cancel) -> Result<Vec<Message>, Failure> {
    if command.is_empty() || snapshot.is_log() {
        return Ok(Vec::new());
    }
    let Output { ending, stderr, .. } = run(command, &text_of(snapshot), cancel)?;
    if ending.is_success() {
        return Ok(located::read(&stderr, &text_of(snapshot), snapshot.language));
    }
    let run_again = |tagged: &str| run(command, tagged, cancel).map(|it| it.stderr).unwrap_or_default();
    let mut messages = read(&stderr, snapshot, run_again);
    if has_error(&messages) {
        for Message { diagnostic, .. } in messages.iter_mut().filter(|it| it.diagnostic.severity == Severity::Error) {
            if snapshot.item_at(diagnostic.range.start).is_some_and(is_meant_to_fail) {
                diagnostic.severity = Severity::Hint;
            }
        }
        return Ok(messages);
    }
    Err(Failure::Unexplained { ending, excerpt: message::excerpt(message::own_words(&stderr)) })
}

/// What a verifier that failed says of a text. `run_again` gives its stderr for another text.
pub fn read(stderr: &str, snapshot: &Snapshot, run_again: impl FnOnce(&str) -> String) -> Vec<Message> {
    let text = text_of(snapshot);
    let mut messages = located::read(stderr, &text, snapshot.language);
    if !has_error(&messages) {
        messages.extend(match snapshot.language {
            Language::Llvm => complaints::read(stderr, &text, snapshot, run_again),
            Language::Mlir => Vec::new(),
            Language::Mir => machine::read(stderr, &text),
        });
    }
    messages
}

fn has_error(messages: &[Message]) -> bool {
    messages.iter().any(|message| message.diagnostic.severity == Severity::Error)
}

/// The text as LLVM's tools can read it, with every byte in its place: they take no byte-order mark, and count no
/// line at a lone CR.
fn text_of(snapshot: &Snapshot) -> String {
    let mut text: String = snapshot.items().map(|item| &**item.get().text).collect();
    if text.starts_with('\u{feff}') {
        text.replace_range(..3, "   ");
    }
    let ends: Vec<usize> =
        text.match_indices('\r').map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n")).collect();
    ends.into_iter().for_each(|at| text.replace_range(at..=at, "\n"));
    text
}

fn run(command: &[String], text: &str, cancel: &Cancel) -> Result<Output, Failure> {
    // A tool with threads uses more CPU time than passes.
    let limits = Limits { cpu: 4 * TIME_LIMIT, wall: TIME_LIMIT, ..Limits::default() };
    let program = Program { stdin: Some(text.into()), ..Program::new(command, limits) };
    match program.output(MOST_OUTPUT_BYTES, cancel).map_err(Failure::CannotStart)? {
        output @ Output { ending: Ending::Exited(_), .. } => Ok(output),
        output => Err(Failure::Stopped(output.ending)),
    }
}
