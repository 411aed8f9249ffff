//! What is asked, what is said on the way, and why there may be no answer.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

#[derive(Clone, Debug)]
pub struct Request {
    /// The user's command, word by word.
    pub command: Vec<String>,
    /// Where it runs, and where relative paths start. Empty for our own working directory.
    pub directory: PathBuf,
    /// The folder for the reproducer and the report.
    pub output: PathBuf,
    /// The CPU time after which the command is slow, and after which one of its passes hangs. With none, the command
    /// has two minutes and a pass ten seconds.
    pub timeout: Option<Duration>,
    /// The CPU time for reducing the input. With none, a minute, and more if the hang comes late.
    pub budget: Option<Duration>,
    /// The tool's resident bytes.
    pub memory: u64,
}

impl Request {
    pub fn new(command: Vec<String>, output: PathBuf) -> Request {
        Request { command, directory: PathBuf::new(), output, timeout: None, budget: None, memory: 4 << 30 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// What is being done now.
    Working(String),
    /// A part of the report, as soon as it is known. The text may have several lines.
    Answer { topic: &'static str, text: String },
}

/// One line.
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Progress::Working(text) => f.write_str(text),
            Progress::Answer { topic, text } => write!(f, "{topic}: {}", text.lines().next().unwrap_or_default()),
        }
    }
}

#[derive(Debug)]
pub enum Error {
    /// The command cannot be used, for this reason.
    Command(String),
    /// What could not be done, and why.
    Io(String, io::Error),
    /// Before there was a verdict. Later, a report comes back with what is known.
    Cancelled,
}

pub(super) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(super) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
        let what = format!("cannot {verb} {}", path.display());
        |error| Error::Io(what, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Command(reason) => f.write_str(reason),
            Error::Io(what, error) => write!(f, "{what}: {error}"),
            Error::Cancelled => f.write_str("interrupted before there was a verdict"),
        }
    }
}

impl std::error::Error for Error {}
