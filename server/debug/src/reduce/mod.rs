//! Makes an input as small as it can be while it keeps its fault: the one that a test of the user's sees, or the way
//! in which a command fails.

mod by_command;
mod by_test;

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

pub use by_command::by_command;
pub use by_test::{Input, by_test};
pub use regex_lite::Regex;

use crate::output::Reproducer;

/// The names of the files that it and its callers save.
pub const FILES: [&str; 2] = ["reduced", "report"];

#[derive(Clone, Debug)]
pub struct Request {
    /// Word by word: the command that fails, or the test, to which a candidate's path is added.
    pub command: Vec<String>,
    /// Where it runs, and where relative paths start. Empty for our own working directory.
    pub directory: PathBuf,
    pub jobs: usize,
    /// The CPU time after which a command's pass stalls, or a run of the test is stopped.
    pub timeout: Option<Duration>,
    /// The CPU time of all trials together.
    pub budget: Option<Duration>,
    /// A program's resident bytes.
    pub memory: u64,
}

impl Request {
    pub fn new(command: Vec<String>) -> Request {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Request { command, directory: PathBuf::new(), jobs, timeout: None, budget: None, memory: 4 << 30 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Running,
    Reducing { lines: usize },
}

pub type Progress<'a> = &'a (dyn Fn(Stage) + Sync);

/// A field that could not be found is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The user's own.
    pub command: Vec<String>,
    /// The file that `lines` count in.
    pub input: PathBuf,
    pub fault: Fault,
    /// What the tool says of its version.
    pub version: Option<String>,
    pub pass: Option<String>,
    pub function: Option<String>,
    /// Of a crash, innermost first.
    pub frames: Vec<String>,
    pub reproducer: Option<Reproducer>,
    /// How many lines the text had at the start. For a source file that is its IR.
    pub lines_before: usize,
    /// Those of the input that the reproducer needs, from 1.
    pub lines: Vec<u32>,
    /// Of the test or the command.
    pub runs: usize,
    pub notes: Vec<Note>,
    pub interrupted: bool,
}

/// What every candidate had to keep. Each text is the tool's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    PassesTest,
    Crash(ExitStatus, Option<String>),
    Error(ExitStatus, Option<String>),
    /// It made no progress in this time, or ran out of memory.
    Stall(Duration),
    /// A line of output matches the user's pattern.
    Prints(String),
}

/// Why something is missing or less sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    NoReproducer,
    /// The budget ran out, or a smaller input did not stall for the whole time.
    PartlyReduced,
    /// The result showed the fault once, and not when it was run again.
    Flaky,
    /// So many runs of the test met a limit, and counted as failing.
    Limited(usize),
}

impl Report {
    fn new(request: &Request, input: PathBuf, fault: Fault) -> Report {
        let (version, pass, function, frames, reproducer, lines, notes) = Default::default();
        let (command, lines_before, runs, interrupted) = (request.command.clone(), 0, 0, false);
        Report {
            command,
            input,
            fault,
            version,
            pass,
            function,
            frames,
            reproducer,
            lines_before,
            lines,
            runs,
            notes,
            interrupted,
        }
    }

    /// Whether there is a reproducer, and nothing speaks against it.
    pub fn is_sound(&self) -> bool {
        self.reproducer.is_some() && !self.notes.contains(&Note::Flaky)
    }
}
