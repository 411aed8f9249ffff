//! Explains a hang or a crash of the user's own compiler: which pass, on which function, doing what, and on how small
//! an input. It works on release builds, through the options that the tool itself offers.

mod explanation;
mod others;
mod report;
mod workaround;

use std::path::PathBuf;
use std::time::Duration;

use cyclens_process::Cancel;
use explanation::Explanation;
pub use report::{Evidence, Note, OtherHang, Proof, Report, Stall, Verdict, Workaround, WorkaroundKind};

use crate::error::{Error, Result};
use crate::output::OutputFolder;
use crate::patterns::Sources;
use crate::runner::{Allowance, Runner};

/// The names of the files that it and its callers save.
pub const FILES: [&str; 2] = ["reduced", "report"];

#[derive(Clone, Debug)]
pub struct Request {
    /// The user's command, word by word.
    pub command: Vec<String>,
    /// Where it runs, and where relative paths start. Empty for our own working directory.
    pub directory: PathBuf,
    /// The folders in which patterns are looked for. With none, the repositories of the tool and the input.
    pub sources: Vec<PathBuf>,
    /// The CPU time after which the command is slow, and after which one of its passes stalls. With none, the command
    /// has two minutes and a pass ten seconds.
    pub timeout: Option<Duration>,
    /// The CPU time for reducing the input. With none, a minute, and more if the hang comes late.
    pub budget: Option<Duration>,
    /// The tool's resident bytes.
    pub memory: u64,
}

impl Request {
    pub fn new(command: Vec<String>) -> Request {
        Request {
            command,
            directory: PathBuf::new(),
            sources: Vec::new(),
            timeout: None,
            budget: None,
            memory: 4 << 30,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Stage(Stage),
    /// More is known.
    Found(&'a Report),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Running,
    Reducing { lines: usize },
    Replaying,
    TryingWorkarounds,
    SeekingOthers,
    GivingMoreTime,
    MeasuringGrowth,
    CheckingConvergence,
}

/// Runs the user's command, and explains it if it hangs, crashes or is slow. Blocks, for seconds on most inputs.
pub fn investigate(
    request: &Request,
    folder: &OutputFolder,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report> {
    let runner = &Runner::new(&request.directory, request.memory, cancel)?;
    let job = runner.recognise(&request.command)?;
    let sources = Sources::new(&request.sources, &job, runner)?;
    progress(Progress::Stage(Stage::Running));
    let allowance = Allowance::of(request.timeout);
    let runs = runner.first_runs(&request.command, &job, allowance)?;
    let report = Report::of(request, &runs);
    let mut explanation = Explanation { request, runner, folder, sources, allowance, progress, report };
    match explanation.explain(runs) {
        Err(Error::Cancelled) => explanation.report.interrupted = true,
        result => result?,
    }
    Ok(explanation.finish())
}
