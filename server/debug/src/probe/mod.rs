//! Looks for hangs, crashes and non-convergence a small step away from a dialect's passing tests.

mod batch;
mod findings;
mod queue;
mod seeds;
mod threads;
mod triage;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use cyclens_mutate::Mutants;
use cyclens_process::{Cancel, Stopwatch};
use cyclens_toolchain::Host;
use findings::Findings;
pub use findings::{Fault, Finding, Verdict};
use queue::Queue;
pub use seeds::Corpus;
use threads::{in_parallel, lock};
use triage::Triage;
pub use worker::Tally;
use worker::{State, Worker};

use crate::error::{Error, Result};
use crate::patterns::Sources;
use crate::runner::{Case, Runner};

#[derive(Clone, Debug)]
pub struct Request {
    /// The user's command, without an input.
    pub command: Vec<String>,
    /// Where it runs, and where relative paths start. Empty for our own working directory.
    pub directory: PathBuf,
    /// Each file's path and text.
    pub files: Vec<(PathBuf, String)>,
    /// The folders in which patterns are looked for. With none, the repositories of the tool and the first file.
    pub sources: Vec<PathBuf>,
    pub output: PathBuf,
    /// The wall time for trials. A fault that has shown by then is still looked into.
    pub budget: Duration,
    /// The CPU time after which a reduced trial hangs.
    pub timeout: Duration,
    pub random_seed: u64,
    pub jobs: usize,
    /// The tool's resident bytes.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Read(&'a Corpus),
    Tried(Tally),
    Found(&'a Finding),
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub found: Vec<Finding>,
    pub corpus: Corpus,
    pub tally: Tally,
    /// No new mutant was left before the budget was.
    pub is_exhausted: bool,
    pub interrupted: bool,
}

/// Blocks until the budget is spent. When it is cancelled, it gives what it has.
pub fn probe(request: &Request, cancel: &Cancel, progress: &(dyn Fn(Progress) + Sync)) -> Result<Report> {
    let runner = &Runner::new(&request.directory, request.memory, &cancel.child())?;
    let first = &request.files.first().ok_or_else(|| Error::Command("there is no MLIR file among the paths".into()))?.0;
    let words = [&request.command[..], &[runner.empty_file("mlir").display().to_string()]].concat();
    let job = runner.recognise(&words)?.for_chunks().ok_or_else(|| {
        let program = &request.command[0];
        Error::Command(format!("{program} does not take the options of mlir-opt, such as --split-input-file"))
    })?;
    let sources = &Sources::new(&request.sources, &job.running(job.command.on(first)), runner)?;
    let case = &Case::of(job.running(job.command.on(Path::new("trial.mlir"))));
    let folder = &findings::folder(&request.directory, &request.output)?;
    let (seeds, corpus) = seeds::read(runner, case, &request.files, request.jobs)?;
    progress(Progress::Read(&corpus));

    // A build with no optimisation is slow to start, and as slow at all else.
    let start = runner.output(&case.running(case.job.printing()).on(""), Duration::from_secs(60))?.usage.cpu;
    let timeout = request.timeout.max(start * 10);
    let queue = Queue::new(Mutants::new(&seeds, corpus.has_functions, request.random_seed), request.random_seed);
    let state = Mutex::new(State { queue, tally: Tally::default(), has_worked: false, complaint: None });
    let announce = |finding: &Finding| progress(Progress::Found(finding));
    let findings = Findings::new(folder, sources, &announce);
    let triage = Triage { runner, case, timeout, findings: &findings };
    let progress = &|tally| progress(Progress::Tried(tally));
    let worker = Worker { triage, state: &state, clock: Stopwatch::start(), budget: request.budget, progress };
    // One worker's error ends the others.
    let work = || worker.work().inspect_err(|_| runner.cancel.cancel());
    let mut errors = in_parallel(request.jobs, |_| work()).into_iter().filter_map(Result::err);
    errors.find(|error| !matches!(error, Error::Cancelled)).map_or(Ok(()), Err)?;

    let tally = Tally { elapsed: worker.clock.elapsed(), ..lock(&state).tally };
    let (found, state, interrupted) = (findings.all(), lock(&state), cancel.is_cancelled());
    if let Some(complaint) = state.complaint.as_ref().filter(|_| !state.has_worked && found.is_empty() && !interrupted)
    {
        return Err(Error::Command(format!("the command fails on every trial: {complaint}")));
    }
    Ok(Report { found, corpus, tally, is_exhausted: state.queue.is_exhausted(), interrupted })
}
