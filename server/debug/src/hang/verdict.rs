//! The first runs, on the user's own input: does it hang, crash, finish, or only take long?

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::culprit::Culprit;
use super::lab::{Job, Lab, Outcome, Run, Sample, Watch};
use super::report::{PassTime, Verdict};
use super::request::{Request, Result};
use super::timeline::Timeline;
use super::tool::Family;
use super::wording::seconds;

const MOST_TIMES: usize = 10;

/// How long is too long.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    total: Duration,
    /// For one pass.
    pub stall: Duration,
    /// Before any pass is seen.
    start: Duration,
}

impl Allowance {
    pub fn of(request: &Request) -> Allowance {
        let [total, stall, start] = request.timeout.map_or([120, 10, 30].map(Duration::from_secs), |it| [it; 3]);
        Allowance { total, stall, start }
    }

    /// Gives one pass all of the command's time. None if it has that already.
    pub fn extended(self) -> Option<Allowance> {
        (self.stall < self.total).then_some(Allowance { stall: self.total, start: self.total, ..self })
    }
}

pub struct Ruling {
    pub verdict: Verdict,
    pub evidence: String,
    pub run: Run,
    pub culprit: Culprit,
    /// The passes that took longest.
    pub times: Vec<PassTime>,
    /// The job as it was run: with no hooks, if the fault does not show with them.
    pub job: Job,
}

pub fn rule(lab: &Lab, mut job: Job, input: &Path, allowance: Allowance) -> Result<Ruling> {
    let mut run = first_run(lab, &job, input, allowance)?;
    let times = run.timeline.times().into_iter().take(MOST_TIMES).collect();
    // The hooks cost time, turn threads off, and may be refused: only the command as it is can clear itself.
    let is_cleared =
        matches!(run.outcome, Outcome::Exited(status) if status.success() && job.tool.family != Family::Mlir);
    if job.tool.family != Family::Opaque
        && !is_cleared
        && matches!(run.outcome, Outcome::Exited(_) | Outcome::Advancing)
    {
        let mut bare = job.clone();
        bare.tool.family = Family::Opaque;
        let is_slow = run.outcome == Outcome::Advancing;
        let bare_run = if is_slow {
            timed(lab, &bare, input, allowance.total, Sample::None)?
        } else {
            // It is seen to stall only after the time that it has just been seen to need.
            let start = allowance.start.max(run.timeline.now * 2 + allowance.stall);
            first_run(lab, &bare, input, Allowance { start, ..allowance })?
        };
        if !is_slow || matches!(bare_run.outcome, Outcome::Exited(_) | Outcome::Crashed(_)) {
            (job, run) = (bare, bare_run);
        }
    }
    let mut culprit = Culprit::of(&run);
    let (now, stalled) = (seconds(run.timeline.now), seconds(run.timeline.stalled_for()));
    let cap = lab.request.memory >> 20;
    let (verdict, evidence) = match run.outcome {
        Outcome::Exited(status) if status.success() => (Verdict::Finished, format!("it took {now} of CPU time")),
        Outcome::Exited(status) => (Verdict::Finished, format!("it failed with {}", failure(status, &run))),
        Outcome::Crashed(status) => (Verdict::Crashed, format!("it ended with {}", failure(status, &run))),
        Outcome::Advancing => (Verdict::Slow, format!("its passes still advance after {now} of CPU time")),
        Outcome::OutOfMemory
            if run.timeline.first_progress.is_some() && run.timeline.stalled_for() < run.timeline.now / 10 =>
        {
            (Verdict::Slow, format!("its passes still advanced when it ran out of memory, with a cap of {cap} MiB"))
        }
        Outcome::OutOfMemory => (Verdict::Hang, format!("it ran out of memory, with a cap of {cap} MiB")),
        Outcome::Stalled if !run.timeline.going_round().is_empty() && culprit.step.is_none() => (
            Verdict::Hang,
            format!("the same passes ran over and over for {stalled}: {}", run.timeline.going_round().join(", ")),
        ),
        Outcome::Stalled if culprit.step.is_some() => {
            (Verdict::Hang, format!("one pass did not end in {stalled} of CPU time"))
        }
        Outcome::Stalled => match stays_in_place(lab, &job, input, &run, &mut culprit)? {
            true => (Verdict::Hang, format!("it showed no progress in {stalled}")),
            false => (Verdict::Slow, format!("it had not ended after {now}, but it moves on")),
        },
    };
    Ok(Ruling { verdict, evidence, run, culprit, times, job })
}

fn first_run(lab: &Lab, job: &Job, input: &Path, allowance: Allowance) -> Result<Run> {
    // Reading a large input is slow, and no hang.
    let start =
        if job.tool.family == Family::Opaque { allowance.start } else { allowance.start.max(allowance.stall * 3) };
    let patience = |timeline: &Timeline| if timeline.first_progress.is_some() { allowance.stall } else { start };
    lab.watch(job, input, &Watch { patience: &patience, total: allowance.total, sample: Sample::Symbols })
}

/// Stops it after a time, whatever it is doing.
fn timed(lab: &Lab, job: &Job, input: &Path, time: Duration, sample: Sample) -> Result<Run> {
    let patience = |timeline: &Timeline| time.saturating_sub(timeline.last_progress);
    lab.watch(job, input, &Watch { patience: &patience, total: Duration::from_secs(1 << 20), sample })
}

/// With no trace to go by, the stack must name the same pass at another moment. If it did not yet, it must later.
fn stays_in_place(lab: &Lab, job: &Job, input: &Path, run: &Run, culprit: &mut Culprit) -> Result<bool> {
    let (began, stalled) = (run.timeline.last_progress, run.timeline.stalled_for());
    for moment in [began + stalled / 2, began + stalled * 2] {
        let other = timed(lab, job, input, moment, Sample::Symbols)?;
        if other.outcome == Outcome::Stalled && other.stack.running == run.stack.running
            || other.outcome == Outcome::OutOfMemory
        {
            culprit.narrow(&other.stack);
            return Ok(true);
        }
    }
    Ok(false)
}

/// The status, and the tool's own words on what went wrong.
fn failure(status: ExitStatus, run: &Run) -> String {
    let lines = || run.stderr.lines().take_while(|line| !line.starts_with("Stack dump"));
    let is_telling =
        |line: &&str| ["error", "ERROR", "Assertion", "UNREACHABLE"].iter().any(|word| line.contains(word));
    let first = || lines().next().filter(|_| matches!(run.outcome, Outcome::Exited(_)));
    let line = lines().find(is_telling).or_else(first);
    let words = line.map(|line| format!(": {}", &line[..line.floor_char_boundary(300)]));
    status.to_string().replace(": ", " ") + &words.unwrap_or_default()
}
