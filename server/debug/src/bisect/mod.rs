//! Traces a wrong result to the step of the compiler that causes it, or to the program's own undefined behaviour.

mod alone;
mod blame;
mod functions;
mod pipeline;
mod report;
mod request;
mod sanitize;
mod search;
mod trials;

use blame::Blame;
use cyclens_process::{Cancel, Ending, Output};
use cyclens_toolchain::Job;
use cyclens_toolchain::output::is_error;
use pipeline::Pipeline;
pub use report::{Note, Report, SanitizerRun, Verdict};
pub use request::{Progress, Request, Stage};
use sanitize::Finding;
use search::Answer;
use trials::Trials;

use crate::error::{Error, Result};
use crate::output::OutputFolder;
use crate::patterns::Sources;
use crate::runner::Runner;

/// The names of the files that it and its callers save.
pub const FILES: [&str; 4] = ["before", "after", "reduced", "report"];

/// Blocks for about twenty runs of the command and the test. When it is cancelled, it gives what it knows.
pub fn bisect(
    request: &Request,
    folder: &OutputFolder,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report> {
    let runner = &Runner::new(&request.directory, request.memory, cancel)?;
    let job = &runner.recognise(&request.command)?;
    let sources = &Sources::new(&request.sources, job, runner)?;
    let trials = &Trials::new(runner, job, &request.test, request.timeout)?;
    let mut report = Report { command: request.command.clone(), version: runner.version(job), ..Report::default() };
    let mut run = || {
        progress(Progress::Stage(Stage::Running));
        if is_good(trials, job, request)? {
            report.verdict = Verdict::Good;
            return Ok(());
        }
        let sanitizers = if request.tries_sanitizers { job.family().sanitizers(job) } else { Vec::new() };
        for sanitizer in sanitizers {
            progress(Progress::Stage(Stage::Sanitizing(sanitizer.name)));
            match sanitize::run(trials, job, &sanitizer)? {
                Finding::Nothing(run) => report.sanitizers.push(run),
                Finding::Undefined(verdict) => {
                    report.verdict = verdict;
                    return Ok(());
                }
            }
        }
        progress(Progress::Stage(Stage::Counting));
        match &Pipeline::of(trials, job)? {
            Some((pipeline, with_no_step)) => {
                Blame { request, job, pipeline, folder, sources, progress, report: &mut report }.run(*with_no_step)
            }
            None => {
                let last = trials.last_test().ok_or(Error::Cancelled)?;
                report.verdict = Verdict::AlwaysBad(last.ending, last_words(&last));
                Ok(())
            }
        }
    };
    match run() {
        Err(Error::Cancelled) if report.verdict != Verdict::Unknown => report.interrupted = true,
        result => result?,
    }
    Ok(Report { runs: trials.runs(), ..report })
}

/// For the command as it was typed. An error if the test cannot be of use.
fn is_good(trials: &Trials, job: &Job, request: &Request) -> Result<bool> {
    let refuse = |reason: String| Err(Error::Command(reason));
    let built = trials.build_as_typed(&request.command)?;
    if !built.ending.is_success() {
        let words = built.stderr.lines().find(|line| is_error(line)).map(str::to_owned).or(last_words(&built));
        let words = words.map(|words| format!(": {words}")).unwrap_or_default();
        return refuse(format!(
            "the command itself fails, which is a case for `cyclens reduce`; {}{words}",
            built.ending
        ));
    }
    if trials.made().is_none() {
        return refuse(format!("the command succeeds, but does not write {}", trials.product.display()));
    }
    match trials.answer_for_product(false)? {
        Answer::Unknown => refuse("the test exits with 125 on what the command makes, so it cannot tell".into()),
        Answer::Good if trials.passes_on_empty_file()? => refuse(
            "the test passes on an empty file too; it must fail unless the file that it is given is right".into(),
        ),
        // One that ran out of time would cost as much again.
        Answer::Bad if !trials.last_test().is_some_and(|it| matches!(it.ending, Ending::Exited(_))) => Ok(false),
        answer => trials.ask_again(std::slice::from_ref(&job.command), answer).map(|()| answer == Answer::Good),
    }
}

fn last_words(output: &Output) -> Option<String> {
    let line = output.stderr.lines().rfind(|line| !line.trim().is_empty())?;
    Some(line[..line.floor_char_boundary(300)].to_owned())
}
