//! All that follows the first runs, step by step. Each step adds to the report.

use std::collections::BTreeSet;
use std::time::Duration;

use cyclens_reduce::Form;

use super::report::{Evidence, Note, Proof, Report, Verdict};
use super::{Progress, Request, Stage, others, workaround};
use crate::error::Result;
use crate::output::{BestCase, OutputFolder};
use crate::patterns::{self, Ring, Sources};
use crate::replay::{Behaviour, Replay, turn_by_counter};
use crate::reproduce::{
    Budget, Failure, MODEST_INPUT, Measure, Reproduction, SMALL_INPUT, Search, TINY_INPUT, only_function,
};
use crate::runner::{Allowance, Case, FirstRuns, Run, Runner};

const MOST_FRAMES: usize = 12;
/// When further samples of the stack are taken, in milliseconds of the stall.
const SAMPLES: [u64; 3] = [70, 110, 170];
/// How the time of a quicker pass grows is of no interest.
const COSTLY: Duration = Duration::from_millis(500);

pub(super) struct Explanation<'a> {
    pub request: &'a Request,
    pub runner: &'a Runner,
    pub folder: &'a OutputFolder,
    pub sources: Sources,
    pub allowance: Allowance,
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub report: Report,
}

impl Explanation<'_> {
    pub fn explain(&mut self, runs: FirstRuns) -> Result<()> {
        match (&self.report.evidence, Failure::of(&runs.run)) {
            (Evidence::Stalled(..) | Evidence::Crashed(..), Some(failure)) => self.explain_failure(&runs, failure),
            _ => {
                self.tell();
                self.check_convergence(&runs)?;
                self.measure_growth(&runs)
            }
        }
    }

    pub fn finish(mut self) -> Report {
        self.decide(Proof::Undecided);
        self.report
    }

    fn explain_failure(&mut self, runs: &FirstRuns, failure: Failure) -> Result<()> {
        if !failure.is_stall() {
            self.blame(&failure);
        }
        self.report.version = self.runner.version(&runs.job);
        let (progress, best) = (self.progress, BestCase::new(self.folder));
        let keep = |case: &Case| {
            progress(Progress::Stage(Stage::Reducing { lines: case.text().lines().count() }));
            best.keep(case)
        };
        let budget = self.request.budget.unwrap_or(Duration::from_secs(60) + runs.run.timeline.last_progress * 4);
        let search = self.search(runs, failure, budget, &keep);
        let reproduction = search.reproduce(&runs.job);
        self.report.reproducer = best.take();
        let Some(reproduction) = reproduction? else {
            self.decide(Proof::Undecided);
            self.report.notes.push(Note::NoReproducer);
            self.report.frames = search.failure.frames(MOST_FRAMES);
            return Ok(());
        };
        let search = Search { failure: reproduction.failure.clone(), ..search };
        let mut ring = None;
        if search.failure.is_stall() {
            if !reproduction.is_slow {
                ring = self.ring(&search, &reproduction)?;
            }
            self.decide(proof(&reproduction, ring.as_ref()));
            if self.report.verdict() == Verdict::Slow {
                return self.explain_slowness(runs, &reproduction);
            }
        }
        self.report.notes.extend((!reproduction.is_complete).then_some(Note::PartlyReduced));
        let original = Failure::of(&runs.run).filter(|it| it.pass.is_some() || search.failure.pass.is_none());
        let original = original.as_ref().unwrap_or(&search.failure);
        self.locate(original, &reproduction);
        self.report.frames = original.frames(MOST_FRAMES);
        if search.failure.is_stall() {
            self.sample_frames(&search, &reproduction)?;
            self.explain_loop(&search, &reproduction, ring)?;
            self.look_beyond(runs, &search, &reproduction)?;
        }
        Ok(())
    }

    fn search<'a>(
        &self,
        runs: &'a FirstRuns,
        failure: Failure,
        budget: Duration,
        keep: &'a (dyn Fn(&Case) -> Result<()> + Sync),
    ) -> Search<'a>
    where
        Self: 'a,
    {
        let (runner, original) = (self.runner, runs.traced.as_ref().filter(|_| runs.job.is_traced()));
        let jobs = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        let (stall, budget) = (self.allowance.stall, Budget::of(budget, runner));
        Search { runner, failure, original: original.unwrap_or(&runs.run.timeline), stall, budget, jobs, keep }
    }

    fn tell(&self) {
        (self.progress)(Progress::Found(&self.report));
    }

    fn begin(&self, stage: Stage) {
        self.tell();
        (self.progress)(Progress::Stage(stage));
    }

    fn decide(&mut self, proof: Proof) {
        if let Evidence::Stalled(_, open @ None) = &mut self.report.evidence {
            *open = Some(proof);
        }
    }

    fn blame(&mut self, failure: &Failure) {
        (self.report.pass, self.report.function) = (failure.pass.clone(), failure.function.clone());
        self.report.times.clear();
        self.tell();
    }

    fn locate(&mut self, failure: &Failure, reproduction: &Reproduction) {
        let function =
            failure.function.clone().or_else(|| only_function(reproduction.start.form(), &reproduction.reduced.text));
        self.report.input = reproduction.route.input.clone();
        self.report.lines = reproduction.users_lines().into_values().collect::<BTreeSet<u32>>().into_iter().collect();
        self.report.rule = reproduction.rule();
        self.blame(&Failure { function, ..failure.clone() });
    }

    /// A tool with no handler prints none.
    fn sample_frames(&mut self, search: &Search, reproduction: &Reproduction) -> Result<()> {
        let mut failure = search.failure.clone();
        let has_handler = failure.stack.program.is_some() || !failure.stack.frames.is_empty();
        for stall in SAMPLES.into_iter().filter(|_| has_handler) {
            let before = self.runner.spent();
            if let Some(run) = search.sample(&reproduction.best, Duration::from_millis(stall))? {
                failure.narrow(&run.stack);
            }
            // The symbols of a debug build take long to read.
            if self.runner.spent() > before + Duration::from_secs(3) {
                break;
            }
        }
        self.report.frames = failure.frames(MOST_FRAMES);
        Ok(())
    }

    /// On the text that was reduced first, whose lines lead to the user's.
    fn ring(&self, search: &Search, reproduction: &Reproduction) -> Result<Option<Ring>> {
        let case = reproduction.start.on(&reproduction.reduced.text);
        if case.job.pattern_hooks().is_none() {
            return Ok(None);
        }
        (self.progress)(Progress::Stage(Stage::Replaying));
        let run = search.quick(&case, 1)?;
        let Some(step) = run.as_ref().and_then(|run| run.timeline.stalled_step()) else { return Ok(None) };
        Ring::of(&Replay { runner: self.runner, case: &case, step })
    }

    fn explain_loop(&mut self, search: &Search, reproduction: &Reproduction, ring: Option<Ring>) -> Result<()> {
        let (case, run) = (&reproduction.best, reproduction.run.as_ref());
        let mut turn = None;
        if let Some(ring) = ring {
            self.report.notes.extend(ring.is_inferred.then_some(Note::PatternsInferred));
            (self.report.patterns, turn) = (ring.patterns, Some(ring.turn));
            self.sources.locate(&mut self.report.patterns);
        } else if let Some(step) = run.and_then(|run| run.timeline.stalled_step())
            && search.failure.step.is_some()
            && case.job.family().llvm_options(&[]).is_some()
        {
            self.begin(Stage::Replaying);
            turn = turn_by_counter(&Replay { runner: self.runner, case, step }, &reproduction.reduced.text)?;
            self.report.notes.extend(turn.as_ref().is_none_or(|it| it.rewrites.is_empty()).then_some(Note::NoTurn));
        }
        let (turn, users_lines) = (turn.unwrap_or_default(), reproduction.users_lines());
        self.report.behaviour = turn.behaviour.or(run.and_then(Run::memory_trend).map(Behaviour::Memory));
        self.report.rewrites = turn.rewrites;
        for rewrite in &mut self.report.rewrites {
            rewrite.line = rewrite.line.and_then(|line| users_lines.get(&line).copied());
        }
        Ok(())
    }

    /// What the user meets once this hang is out of the way.
    fn look_beyond(&mut self, runs: &FirstRuns, search: &Search, reproduction: &Reproduction) -> Result<()> {
        self.begin(Stage::TryingWorkarounds);
        let theirs = Case::of(runs.job.clone());
        let found = workaround::find(self.runner, &theirs, &reproduction.whole, &self.report, self.allowance)?;
        (self.report.workaround, self.report.others) = found;
        if self.report.others.is_empty() && self.report.workaround.as_ref().is_none_or(|it| !it.kind.is_exact()) {
            self.begin(Stage::SeekingOthers);
            self.report.others =
                others::find(search, &reproduction.whole, self.report.function.as_deref(), self.allowance)?;
        }
        self.sources.locate(self.report.others.iter_mut().flat_map(|it| &mut it.patterns));
        Ok(())
    }

    fn explain_slowness(&mut self, runs: &FirstRuns, reproduction: &Reproduction) -> Result<()> {
        let form = reproduction.start.form();
        let function = only_function(form, &reproduction.reduced.text).filter(|_| form == Form::MLIR);
        if !reproduction.measures.is_empty() {
            self.report.reproducer.take().inspect(|it| self.folder.remove(&it.path));
        }
        if let Some(allowance) = self.allowance.extended() {
            (self.progress)(Progress::Stage(Stage::GivingMoreTime));
            let longer =
                Report::of(self.request, &self.runner.first_runs(&self.request.command, &runs.job, allowance)?);
            let (Evidence::Stalled(_, proof), earlier) = (&self.report.evidence, longer.evidence) else {
                return Ok(());
            };
            let evidence =
                if let Evidence::Stalled(stall, _) = earlier { Evidence::Stalled(stall, *proof) } else { earlier };
            (self.report.evidence, self.report.times) = (evidence, longer.times);
        }
        // Most of MLIR's passes are run on the module, but this function alone takes the time.
        let stalled = self.report.times.iter_mut().find(|it| Some(&it.pass) == reproduction.failure.pass.as_ref());
        if let Some(time) = stalled.filter(|it| it.function.is_none() && reproduction.run.is_some()) {
            time.function = function;
        }
        self.report.growth = Measure::growth(&reproduction.measures);
        Ok(())
    }

    /// For a run in which no pass stalled.
    fn measure_growth(&mut self, runs: &FirstRuns) -> Result<()> {
        let Some(top) = self.report.times.first() else { return Ok(()) };
        let timeline = runs.traced.as_ref().unwrap_or(&runs.run.timeline);
        let step = timeline.step_of(&top.pass, top.function.as_deref());
        let Some(longest) = timeline.longest_run_of(&step).filter(|&time| time >= COSTLY) else { return Ok(()) };
        self.begin(Stage::MeasuringGrowth);
        let budget = self.request.budget.unwrap_or((timeline.now * 3).min(Duration::from_secs(30)));
        let search =
            Search { stall: longest * 2 / 3, ..self.search(runs, Failure::slowness_of(step), budget, &|_| Ok(())) };
        self.report.growth = Measure::growth(&search.measure(&runs.job)?);
        Ok(())
    }

    fn check_convergence(&mut self, runs: &FirstRuns) -> Result<()> {
        if runs.job.pattern_hooks().is_none() || self.report.verdict() != Verdict::Finished {
            return Ok(());
        }
        self.begin(Stage::CheckingConvergence);
        let timeline = runs.traced.as_ref().unwrap_or(&runs.run.timeline);
        let case = Case::of(runs.job.clone()).read(self.runner);
        let found = patterns::convergence(self.runner, &case, timeline.now * 4 + self.allowance.stall, timeline)?;
        self.report.notes.extend((!found.is_complete).then_some(Note::ConvergenceUnchecked));
        self.report.unconverged = found.unconverged;
        self.sources.locate(self.report.unconverged.iter_mut().flat_map(|it| &mut it.patterns));
        Ok(())
    }
}

/// What tells a hang from a pass that is slow.
fn proof(reproduction: &Reproduction, ring: Option<&Ring>) -> Proof {
    let Reproduction { measures, is_complete, is_slow, run, .. } = reproduction;
    let is_endless = ring.and_then(|it| it.turn.behaviour.as_ref()).is_some_and(Behaviour::is_endless);
    match (reproduction.lines().filter(|_| run.is_some()), measures.iter().max_by_key(|it| it.time)) {
        _ if is_endless => Proof::StateReturns,
        (Some(lines), _) if lines <= TINY_INPUT || lines <= SMALL_INPUT && !is_slow => Proof::SmallInput(lines),
        (Some(lines), None) if lines <= MODEST_INPUT && *is_complete => Proof::Cliff(lines),
        (_, Some(&longest)) if !longest.time.is_zero() => Proof::Ends(longest),
        _ => Proof::Undecided,
    }
}
