//! How a command of the user's ends. It runs as it was typed, which alone decides, and beside that with a trace, which
//! costs time, turns threads off and may be refused.

use std::sync::OnceLock;
use std::time::Duration;

use cyclens_toolchain::output::timeline::{PassTime, Timeline};
use cyclens_toolchain::{Host, Job, Trace};

use super::{Case, Outcome, Run, Runner, Sample, Watch, sandbox};
use crate::error::Result;

/// How long is too long.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub total: Duration,
    /// For one pass.
    pub stall: Duration,
    /// Before any pass is seen.
    pub start: Duration,
}

pub struct FirstRuns {
    /// It ended as the command does as typed.
    pub run: Run,
    /// Without its trace, if that hides the fault.
    pub job: Job,
    /// Costliest first.
    pub times: Vec<PassTime>,
    /// The run with the trace, if that is not `run`.
    pub traced: Option<Timeline>,
}

impl Allowance {
    pub fn of(timeout: Option<Duration>) -> Allowance {
        let [total, stall, start] = timeout.map_or([120, 10, 30].map(Duration::from_secs), |it| [it; 3]);
        Allowance { total, stall, start }
    }

    /// Gives one pass all of the command's time. None if it has that already.
    pub fn extended(self) -> Option<Allowance> {
        (self.stall < self.total).then_some(Allowance { stall: self.total, start: self.total, ..self })
    }

    /// Whether a traced run has had enough.
    pub fn ends(self, timeline: &Timeline) -> Option<Outcome> {
        let Some(first) = timeline.first_progress else {
            // Reading a large input is slow, and no hang.
            return (timeline.now >= self.start.max(self.stall * 3)).then_some(Outcome::Stalled);
        };
        // However long the start took, the passes get their turn.
        let is_late = timeline.last_progress >= self.total.max(first + self.total / 2);
        (timeline.stalled_for() >= self.stall).then_some(Outcome::Stalled).or(is_late.then_some(Outcome::Advancing))
    }
}

impl Runner {
    /// `job` is what [`recognise`](Runner::recognise) made of the `typed` words.
    pub fn first_runs(&self, typed: &[String], job: &Job, allowance: Allowance) -> Result<FirstRuns> {
        // When the typed command is to be stopped, and as what.
        let limit = OnceLock::new();
        let run_typed = || {
            let until = |timeline: &Timeline| limit.get().filter(|(time, _)| timeline.now >= *time).map(|it| it.1);
            let watch = Watch { until: &until, sample: Sample::Symbols };
            self.follow(&sandbox(self.directory())?, typed.to_vec(), job.family(), &Trace::default(), &watch)
        };
        if !job.is_traced() {
            limit.get_or_init(|| (allowance.start, Outcome::Stalled));
            return Ok(FirstRuns { run: run_typed()?, job: job.clone(), times: Vec::new(), traced: None });
        }
        let (typed, traced) = std::thread::scope(|scope| {
            let typed = scope.spawn(run_typed);
            let watch = Watch { until: &|timeline| allowance.ends(timeline), sample: Sample::Symbols };
            let traced = self.watch(&Case::of(job.clone()), &watch);
            limit.get_or_init(|| match &traced {
                Ok(Run { outcome: Outcome::Exited(_) | Outcome::Crashed(_), timeline, .. }) => {
                    (allowance.start.max(timeline.now * 2 + allowance.stall), Outcome::Stalled)
                }
                _ => (traced.as_ref().map_or(Duration::ZERO, |run| run.timeline.now), Outcome::Advancing),
            });
            (typed.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), traced)
        });
        let (typed, traced) = (typed?, traced?);
        let times = traced.timeline.times();
        let is_alike = match typed.outcome {
            Outcome::Advancing => true,
            Outcome::OutOfMemory | Outcome::Stalled => traced.outcome.is_stall(),
            Outcome::Crashed(_) => matches!(traced.outcome, Outcome::Crashed(_)),
            Outcome::Exited(status) => !status.success() && traced.outcome == typed.outcome,
        };
        Ok(match is_alike {
            true => FirstRuns { run: traced, job: job.clone(), times, traced: None },
            false => {
                let job = if typed.outcome.is_success() { job.clone() } else { job.untraced() };
                FirstRuns { run: typed, job, times, traced: Some(traced.timeline) }
            }
        })
    }
}
