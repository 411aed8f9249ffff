//! Does a case still fail in the same way? Quickly while it is being reduced, and then beyond doubt.

use std::time::Duration;

use cyclens_reduce::{Form, Trial};
use cyclens_toolchain::output::timeline::Timeline;
use cyclens_toolchain::{Command, Job};

use super::Search;
use crate::error::Result;
use crate::runner::{Case, Outcome, Run, Sample, Watch};

/// A pass that is sound takes a few milliseconds on a small input.
const SHORTEST_STALL: Duration = Duration::from_millis(60);
const SHORTEST_UNTRACED_STALL: Duration = Duration::from_millis(250);
/// For each byte of IR, well over what a whole pipeline takes in a release build.
const UNTRACED_TIME_A_BYTE: Duration = Duration::from_micros(4);
/// In a quick trial, a pass that gains this much has shown enough.
const TELLING_GROWTH: u64 = 512 << 20;

impl Search<'_> {
    /// The run, if it fails as the user's did. `care` multiplies the time that counts as a stall.
    pub fn quick(&self, case: &Case, care: u32) -> Result<Option<Run>> {
        Ok(Some(self.trial(case, care, Sample::None)?).filter(|run| self.failure.recurs_in(run)))
    }

    pub(super) fn trial(&self, case: &Case, care: u32, sample: Sample) -> Result<Run> {
        if !self.failure.is_stall() {
            return self.run(case, Duration::MAX, Sample::None);
        }
        if !self.failure.is_traced() {
            return self.untraced_trial(case, care);
        }
        self.watch(case, sample, &|timeline, time| {
            // The longer it took to get there, the larger the input, and the longer a sound pass may take.
            let patience = (SHORTEST_STALL + timeline.now.saturating_sub(time) / 4) * care;
            time >= patience.min(self.stall) || timeline.memory_gained() > TELLING_GROWTH
        })
    }

    /// No trace tells when the pass begins, so the text's size must.
    fn untraced_trial(&self, case: &Case, care: u32) -> Result<Run> {
        let whole = self.original.stalled_for();
        let hasty = match case.form() {
            Form::Ir(_) => SHORTEST_UNTRACED_STALL + UNTRACED_TIME_A_BYTE.mul_f64(case.text().len() as f64),
            // The time of a source file goes to its headers.
            Form::Lines => SHORTEST_UNTRACED_STALL * 4,
        };
        let hasty = (hasty * care).min(whole);
        let run = self.run(case, hasty, Sample::Addresses)?;
        // A slow build may not have got to the pass yet.
        let is_early = run.outcome == Outcome::Stalled && !self.failure.recurs_in(&run) && hasty < whole;
        if is_early { self.run(case, (hasty * 4).min(whole), Sample::Addresses) } else { Ok(run) }
    }

    /// The run, if it fails as the user's did for the whole time. It has a stack with names.
    pub fn confirm(&self, case: &Case) -> Result<Option<Run>> {
        self.sample(case, self.stall)
    }

    /// Stalls for as long as `stall`, and then takes the stack.
    pub fn sample(&self, case: &Case, stall: Duration) -> Result<Option<Run>> {
        Ok(Some(self.run(case, stall, Sample::Symbols)?).filter(|run| self.failure.recurs_in(run)))
    }

    pub(super) fn run(&self, case: &Case, stall: Duration, sample: Sample) -> Result<Run> {
        self.watch(case, sample, &|_, time| time >= stall)
    }

    /// `is_enough` gets the time for which the run has been where the user's stalled.
    fn watch(&self, case: &Case, sample: Sample, is_enough: &dyn Fn(&Timeline, Duration) -> bool) -> Result<Run> {
        let second = Duration::from_secs(1);
        let until = |timeline: &Timeline| match self.failure.time_in_place(timeline) {
            _ if !self.failure.is_stall() => {
                (timeline.now > self.original.now * 2 + second).then_some(Outcome::Advancing)
            }
            Some(time) => is_enough(timeline, time).then_some(Outcome::Stalled),
            None => {
                let is_stuck = timeline.stalled_for() > self.original.longest_wait * 2 + second;
                (is_stuck || timeline.last_progress > self.original.last_progress * 3 + second)
                    .then_some(Outcome::Advancing)
            }
        };
        self.runner.watch(case, &Watch { until: &until, sample })
    }

    /// Does `work` with runs that end when the reducer abandons its trial.
    pub(super) fn in_trial(&self, trial: &Trial, work: impl FnOnce(&Search) -> Result<bool>) -> Result<bool> {
        let runner = self.runner.child();
        let cancel = runner.cancel.clone();
        trial.on_abandon(move || cancel.cancel());
        let answer = work(&Search { runner: &runner, ..self.clone() });
        if trial.is_abandoned() { Ok(false) } else { answer }
    }

    /// A command that stands in for the job's, and may be for another program.
    pub(super) fn job_of(&self, job: &Job, command: Command) -> Job {
        let other = if command == job.command { job.clone() } else { Job::of(command, self.runner) };
        if job.is_traced() { other } else { other.untraced() }
    }
}
