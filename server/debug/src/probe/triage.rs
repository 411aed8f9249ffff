//! From a suspect to a finding: seen in a run of its own, named, reduced, and confirmed with the user's own command.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use cyclens_mutate::{Mutant, SCAFFOLDING};
use cyclens_process::{Ending, Event};
use cyclens_reduce::{Form, Hints, Stop, Trial, reduce};
use cyclens_toolchain::output::actions::op_name;
use cyclens_toolchain::output::timeline::Timeline;

use super::batch::{self, Attempts, Batch, Outcome as Tried, Symptom};
use super::findings::{Fault, Findings, Verdict};
use crate::error::Result;
use crate::patterns::{Ring, Unconverged, convergence};
use crate::replay::Replay;
use crate::reproduce::Failure;
use crate::runner::{Case, Outcome, Run, Runner, Sample, Watch};

/// A mutant is small to begin with, and the budget is for finding more.
const MOST_REDUCING_RUNS: usize = 80;
const REDUCING_RUNS_A_LINE: usize = 5;
/// A crash that rests on what freed memory holds may not come every time.
const CRASHES_TO_CONFIRM: usize = 3;
const MOST_FRAMES: usize = 4;

#[derive(Clone, Copy)]
pub struct Triage<'a> {
    pub runner: &'a Runner,
    /// With the user's command.
    pub case: &'a Case,
    pub timeout: Duration,
    pub findings: &'a Findings<'a>,
}

impl Triage<'_> {
    /// The CPU time after which a pass is a suspect.
    pub fn patience(&self) -> Duration {
        self.timeout / 10
    }

    pub fn look_into(&self, mutant: &Mutant, symptom: &Symptom) -> Result<()> {
        let Some(tries) = self.findings.claim(mutant, symptom) else { return Ok(()) };
        if !self.settle(mutant, symptom)? {
            self.findings.give_back(mutant, symptom, tries);
        }
        Ok(())
    }

    /// True if it proves to be a fault, new or known.
    fn settle(&self, mutant: &Mutant, symptom: &Symptom) -> Result<bool> {
        // The parser and the verifier have faults too, but those are not on valid IR.
        if self.printed(&mutant.text)?.is_none() {
            return Ok(false);
        }
        let run = self.watch(&mutant.text)?;
        let Some(mut fault) = self.diagnose(mutant, symptom, &run)? else { return Ok(false) };
        if !fault.patterns.is_empty() && self.findings.has(&fault) {
            return Ok(true);
        }
        let reduced = self.reduce(&mutant.text, &fault, symptom, &run)?;
        // The tool's own form is easier to read, but may be read back as other IR.
        let readable = self.printed(&reduced)?;
        for (text, generic) in
            readable.iter().map(|it| (it, &reduced)).chain([(&reduced, &reduced), (&mutant.text, &mutant.text)])
        {
            if fault.patterns.is_empty() {
                fault.op = op_at_fault(generic, &fault.op).to_owned();
            }
            if self.findings.has(&fault) {
                return Ok(true);
            }
            if self.printed(text)?.is_some() && self.confirms(text, &fault, &run)? {
                return self.findings.add(fault, &self.case.on(text)).map(|()| true);
            }
        }
        Ok(false)
    }

    /// None if the tool does not accept it.
    fn printed(&self, text: &str) -> Result<Option<String>> {
        let output = self.runner.output(&self.case.running(self.case.job.printing()).on(text), self.timeout / 2)?;
        Ok(output.ending.is_success().then(|| format!("{}\n", output.stdout.trim_end())))
    }

    fn watch(&self, text: &str) -> Result<Run> {
        let until = |timeline: &Timeline| {
            let limit = if timeline.first_progress.is_some() { self.patience() } else { self.timeout };
            (timeline.stalled_for() >= limit).then_some(Outcome::Stalled)
        };
        self.runner.watch(&self.case.on(text), &Watch { until: &until, sample: Sample::None })
    }

    fn diagnose(&self, mutant: &Mutant, symptom: &Symptom, run: &Run) -> Result<Option<Fault>> {
        let failure = Failure::of(run);
        let pass = failure.as_ref().and_then(|failure| failure.pass.clone());
        let (op, patterns, frames) = (mutant.op.clone(), Vec::new(), Vec::new());
        let mut fault = Fault { verdict: Verdict::Hang, op, pass, patterns, frames, site: None };
        match (run.outcome, symptom) {
            (Outcome::Crashed(_), _) => {
                (fault.verdict, fault.site) = (Verdict::Crashed, batch::site(&run.stack));
                fault.frames = failure.map(|failure| failure.frames(MOST_FRAMES)).unwrap_or_default();
            }
            (Outcome::Stalled | Outcome::OutOfMemory, Symptom::Stalls) => {}
            (Outcome::Stalled | Outcome::OutOfMemory, _) => {
                let Some(step) = run.timeline.stalled_step() else { return Ok(Some(fault)) };
                let ring = Ring::of(&Replay { runner: self.runner, case: &self.case.on(&mutant.text), step })?;
                fault.patterns = ring.map(|ring| ring.patterns).unwrap_or_default();
            }
            (Outcome::Exited(_), Symptom::Unconverged(_)) => {
                let Some(row) = self.unconverged(&mutant.text, run)?.into_iter().next() else { return Ok(None) };
                (fault.verdict, fault.pass, fault.patterns) = (Verdict::Unconverged, Some(row.pass), row.patterns);
            }
            (Outcome::Exited(_) | Outcome::Advancing, _) => return Ok(None),
        }
        if let Some(first) = fault.patterns.first().filter(|_| fault.patterns.iter().all(|it| it.op != fault.op)) {
            fault.op = first.op.clone();
        }
        Ok(Some(fault))
    }

    fn unconverged(&self, text: &str, run: &Run) -> Result<Vec<Unconverged>> {
        Ok(convergence(self.runner, &self.case.on(text), self.timeout, &run.timeline)?.unconverged)
    }

    fn reduce(&self, text: &str, fault: &Fault, symptom: &Symptom, run: &Run) -> Result<String> {
        let logged = self.case.running(self.case.job.running_chunks());
        let batch = Batch { runner: self.runner, case: &logged, patience: self.patience(), is_over: &|| false };
        // Another loop would have other attempts.
        let is_same = |own: &Attempts, other: &Attempts| {
            other.is_subset(own) && fault.patterns.iter().all(|it| other.iter().any(|(_, pattern)| *pattern == it.name))
        };
        let failure = Failure::of(run);
        let recurs = |text: &str| match (fault.verdict, symptom) {
            (Verdict::Hang, Symptom::Loops(own)) => {
                Ok(matches!(&batch.run(&[text])?[..], [Tried::Suspect(Symptom::Loops(other))] if is_same(own, other)))
            }
            (Verdict::Unconverged, Symptom::Unconverged(own)) => Ok(
                matches!(&batch.run(&[text])?[..], [Tried::Suspect(Symptom::Unconverged(other))] if is_same(own, other)),
            ),
            _ => self.watch(text).map(|run| failure.as_ref().is_some_and(|failure| failure.recurs_in(&run))),
        };
        let (runs, most) = (AtomicUsize::new(0), (text.lines().count() * REDUCING_RUNS_A_LINE).min(MOST_REDUCING_RUNS));
        let oracle = |text: &str, _: &Trial| match runs.fetch_add(1, Ordering::Relaxed) < most {
            true => recurs(text).map_err(|_| Stop),
            false => Err(Stop),
        };
        let reduced = reduce(text, Form::MLIR, &Hints::default(), 1, &oracle);
        self.runner.check_cancel().map(|()| reduced.best.text)
    }

    /// With no option of ours, and for a hang with the whole time.
    fn confirms(&self, text: &str, fault: &Fault, run: &Run) -> Result<bool> {
        let until_timeout = |event: Event| match event {
            Event::Tick(usage) if usage.cpu >= self.timeout => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        // The runner's own limit is far off, so that its wall time does not run out first on a busy machine.
        let ending = || self.runner.observe(&self.case.on(text), self.timeout * 4, until_timeout);
        match fault.verdict {
            Verdict::Hang => Ok(matches!(ending()?, None | Some(Ending::CpuLimit(_) | Ending::MemoryLimit(_)))),
            Verdict::Crashed => {
                (0..CRASHES_TO_CONFIRM).try_fold(true, |all, _| Ok(all && ending()?.and_then(Ending::crash).is_some()))
            }
            Verdict::Unconverged => Ok(self.unconverged(text, run)?.iter().any(|row| {
                row.patterns.len() == fault.patterns.len()
                    && row.patterns.iter().all(|it| fault.patterns.iter().any(|own| own.name == it.name))
            })),
        }
    }
}

/// The op that was mutated, if the reduction has kept it. Else the last that uses a value, or else just the last.
fn op_at_fault<'a>(generic: &'a str, mutated: &'a str) -> &'a str {
    let ops = || generic.lines().map(str::trim).filter(|line| line.starts_with(['%', '"']));
    let own = || ops().filter(|line| !SCAFFOLDING.contains(&op_name(line)));
    let kept = own().find(|line| op_name(line) == mutated);
    let last = || own().rfind(|line| line.contains("\"(%")).or_else(|| own().next_back());
    kept.or_else(last).map_or(mutated, op_name)
}

#[cfg(test)]
#[test]
fn the_op_at_fault_is_one_that_the_reduction_kept() {
    let text = "\"func.func\"() ({\n  %a = \"my.add\"(%a, %b) : (i1, i1) -> i1\n  %b = \"my.one\"() : () -> i1\n  \
        \"func.return\"(%a) : (i1) -> ()\n}) : () -> ()\n";
    assert_eq!(["my.one", "my.gone", "func.return"].map(|op| op_at_fault(text, op)), ["my.one", "my.add", "my.add"]);
}
