//! Why there may be no answer.

use std::path::Path;
use std::{fmt, io};

use cyclens_toolchain::NoInput;

#[derive(Debug)]
pub enum Error {
    /// The command cannot be used, for this reason.
    Command(String),
    /// What could not be done, and why.
    Io(String, io::Error),
    /// Before there was a verdict. Later, a report comes back with what is known.
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
        let what = format!("cannot {verb} {}", path.display());
        |error| Error::Io(what, error)
    }

    pub(crate) fn no_input(reason: NoInput) -> Error {
        let reason = match reason {
            NoInput::Unreadable(path, error) => return Error::cannot("read the input", &path)(error),
            NoInput::Stdin => "the command reads stdin, but its input must be a file: save it, and name it",
            NoInput::Unnamed => {
                "the command names no input file; an input on stdin cannot be run again, so save it, and name it"
            }
        };
        Error::Command(reason.to_owned())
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
