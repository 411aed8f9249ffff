//! A program to run, and starting it.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::cancel::Cancel;
use crate::limits::Limits;
use crate::process::{Output, Process};
use crate::sandbox::Sandbox;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The program and its arguments. No shell sees them.
    pub command: Vec<OsString>,
    pub directory: Option<PathBuf>,
    /// Added to our own.
    pub environment: Vec<(OsString, OsString)>,
    /// With none, stdin is empty.
    pub stdin: Option<Vec<u8>>,
    pub limits: Limits,
    pub sandbox: Option<Sandbox>,
}

impl Sandbox {
    /// A program that runs in this sandbox, and in its directory.
    pub fn program(&self, command: impl IntoIterator<Item = impl Into<OsString>>, limits: Limits) -> Program {
        Program { sandbox: Some(self.clone()), ..Program::new(command, limits) }
    }
}

impl Program {
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>, limits: Limits) -> Program {
        Program { command: command.into_iter().map(Into::into).collect(), limits, ..Program::default() }
    }

    /// Runs it to its end, and keeps the lines in about the first `most_bytes` of each stream.
    pub fn output(self, most_bytes: usize, cancel: &Cancel) -> io::Result<Output> {
        self.start(cancel)?.output(most_bytes)
    }

    pub fn start(self, cancel: &Cancel) -> io::Result<Process> {
        let empty = || io::Error::new(io::ErrorKind::InvalidInput, "the command is empty");
        let (program, arguments) = self.command.split_first().ok_or_else(empty)?;
        // Windows itself tries only `.exe`, and looks in our directory, not the program's.
        #[cfg(windows)]
        let program = {
            let directory = self.directory.as_deref().or(self.sandbox.as_ref().map(Sandbox::directory));
            let directory = std::path::absolute(directory.unwrap_or(".".as_ref()))?;
            which::which_in(program, std::env::var_os("PATH"), directory).unwrap_or_else(|_| program.into())
        };
        let mut command = Command::new(program);
        command.args(arguments).envs(self.environment);
        if let Some(directory) = self.directory {
            command.current_dir(directory);
        }
        let visit = self.sandbox.map(|sandbox| sandbox.enter(&mut command)).transpose()?;
        Process::start(command, self.stdin, self.limits, visit, cancel)
    }
}
