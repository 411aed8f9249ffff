//! With no test: a candidate must fail as the user's input does, or print a line like its own.

use std::collections::BTreeSet;
use std::time::Duration;

use cyclens_process::Cancel;
use cyclens_toolchain::output::verifiers_reason;

use super::{Fault, Note, Progress, Regex, Report, Request, Stage};
use crate::error::{Error, Result};
use crate::output::{BestCase, OutputFolder};
use crate::reproduce::{Budget, Failure, FailureKind, Reproduction, Search};
use crate::runner::{Allowance, Case, Run, Runner};

const MOST_FRAMES: usize = 12;
/// A week.
const NO_BUDGET: Duration = Duration::from_secs(7 * 24 * 3600);

/// `pattern` is for the line of output to keep, in place of the way in which the command ends.
pub fn by_command(
    request: &Request,
    pattern: Option<&Regex>,
    folder: &OutputFolder,
    cancel: &Cancel,
    progress: Progress,
) -> Result<Report> {
    let runner = Runner::new(&request.directory, request.memory, cancel)?;
    let job = runner.recognise(&request.command)?;
    // A trace would add to the output.
    let (job, runner) = pattern.map_or((job.clone(), runner.clone()), |it| (job.untraced(), runner.seeking(it)));
    let (runner, allowance) = (&runner, Allowance::of(request.timeout));
    progress(Stage::Running);
    let runs = runner.first_runs(&request.command, &job, allowance)?;
    let failure = Failure::of(&runs.run).filter(|it| pattern.is_none() || it.kind == FailureKind::Prints);
    let failure = failure.ok_or_else(|| nothing_to_keep(&runs.run, pattern))?;
    let mut report = Report::new(request, job.command.input().to_owned(), fault(&failure, &runs.run));
    (report.pass, report.function) = (failure.pass.clone(), failure.function.clone());
    report.frames = if failure.is_stall() { Vec::new() } else { failure.frames(MOST_FRAMES) };
    report.version = runner.version(&job);

    let best = BestCase::new(folder);
    let keep = |case: &Case| {
        progress(Stage::Reducing { lines: case.text().lines().count() });
        best.keep(case)
    };
    let original = runs.traced.as_ref().filter(|_| runs.job.is_traced()).unwrap_or(&runs.run.timeline);
    let (stall, budget) = (allowance.stall, Budget::of(request.budget.unwrap_or(NO_BUDGET), runner));
    let reproduction =
        Search { runner, failure, original, stall, budget, jobs: request.jobs, keep: &keep }.reproduce(&runs.job);
    (report.reproducer, report.runs) = (best.take(), runner.runs());
    match reproduction {
        Ok(Some(reproduction)) => describe(&mut report, &reproduction),
        Ok(None) => report.notes.push(Note::NoReproducer),
        Err(Error::Cancelled) => report.interrupted = true,
        Err(error) => return Err(error),
    }
    Ok(report)
}

fn nothing_to_keep(run: &Run, pattern: Option<&Regex>) -> Error {
    Error::Command(match pattern {
        Some(pattern) => format!("no line of the command's output matches `{pattern}`"),
        None if run.outcome.is_success() => "the command succeeds, so there is no failure to keep".to_owned(),
        None => "the command is slow, but its passes advance, so there is no failure to keep".to_owned(),
    })
}

fn fault(failure: &Failure, run: &Run) -> Fault {
    let complaint = verifiers_reason(&run.stderr).or(run.complaint()).map(str::to_owned);
    match failure.kind {
        FailureKind::Stall => Fault::Stall(run.timeline.stalled_for()),
        FailureKind::Crash(status, _) => Fault::Crash(status, complaint),
        FailureKind::Error(status, _) => Fault::Error(status, complaint),
        FailureKind::Prints => Fault::Prints(run.sought_line.clone().unwrap_or_default()),
    }
}

fn describe(report: &mut Report, reproduction: &Reproduction) {
    report.input = reproduction.route.input.clone();
    report.lines = reproduction.users_lines().into_values().collect::<BTreeSet<u32>>().into_iter().collect();
    report.lines_before = reproduction.whole.text().lines().count();
    match &reproduction.run {
        None => report.notes.push(Note::Flaky),
        Some(_) => report.notes.extend((!reproduction.is_complete).then_some(Note::PartlyReduced)),
    }
}
