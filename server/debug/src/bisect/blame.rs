//! From a row of steps to the one at fault: its pass, pattern and function, confirmed.

use cyclens_toolchain::steps::{Limit, Sides, Step};
use cyclens_toolchain::{Command, Job};

use super::alone::Alone;
use super::functions;
use super::pipeline::{Pipeline, round};
use super::report::{Note, Report, Verdict};
use super::request::{Progress, Request, Stage};
use super::search::{Answer, Bounds};
use crate::error::Result;
use crate::output::OutputFolder;
use crate::patterns::Sources;
use crate::runner::Case;

/// The test is asked again on each side of the step until it has run about this often in all, and at least once.
const RUNS_TO_FILL: usize = 24;
const MOST_REPEATS: usize = 3;
/// Of the steps that the search cannot tell apart, so many are each looked at.
const MOST_SUSPECTS: usize = 12;

pub struct Blame<'a> {
    pub request: &'a Request,
    /// The user's own.
    pub job: &'a Job,
    pub pipeline: &'a Pipeline<'a>,
    pub folder: &'a OutputFolder,
    pub sources: &'a Sources,
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub report: &'a mut Report,
}

impl Blame<'_> {
    /// `with_no_step` is good or unknown. The report holds what is known at every moment.
    pub fn run(&mut self, with_no_step: Answer) -> Result<()> {
        let pipeline = self.pipeline;
        self.report.steps = pipeline.steps.len();
        self.report.notes.extend(pipeline.finishing.as_ref().map(|_| Note::TailKept));
        let mut bounds = Bounds { good: 0, bad: pipeline.steps.len() };
        let searched = bounds.narrow(|limit, left| {
            self.tell(Stage::Searching { steps_left: left.bad - left.good });
            pipeline.answer(Limit::steps(limit))
        });
        self.report.verdict = self.undecided(bounds, (bounds.good + 1..=bounds.bad).collect());
        searched?;
        // No limit was seen to be good, so the fault may be older than any step.
        if bounds.good == 0 && with_no_step != Answer::Good {
            return Ok(());
        }
        let Some(number) = self.only_suspect(bounds)? else { return Ok(()) };
        let step = &pipeline.steps[number - 1];
        let (limits, pattern) = if bounds.is_one_step() { self.attempt(number, step)? } else { (round(number), None) };
        self.confirm(if bounds.is_one_step() { limits } else { [bounds.good, bounds.bad].map(Limit::steps) })?;
        let report = &mut *self.report;
        (report.verdict, report.step, report.pass) = (Verdict::Found, Some(number), Some(step.pass.clone()));
        report.function = step.function().map(str::to_owned);
        report.pattern_sources = pattern.map(|name| self.sources.find(name, None)).unwrap_or_default();
        report.pattern = pattern.map(str::to_owned);

        let sides = pipeline.sides(limits)?;
        match &sides {
            Some(sides) => self.describe(sides, limits)?,
            None => self.report.notes.push(Note::NoModules),
        }
        (self.progress)(Progress::Found(self.report));
        self.tell(Stage::TryingWithout);
        self.report.workaround = self.workaround(step)?.map(Command::into_words);
        sides.map_or(Ok(()), |sides| self.isolate(number, &sides))
    }

    fn tell(&self, stage: Stage) {
        (self.progress)(Progress::Stage(stage));
    }

    fn undecided(&self, Bounds { good, bad }: Bounds, numbers: Vec<usize>) -> Verdict {
        let mut suspects = Vec::new();
        for step in numbers.into_iter().map(|number| &self.pipeline.steps[number - 1]).take(MOST_SUSPECTS * 10) {
            let suspect = (step.pass.clone(), step.function().map(str::to_owned));
            suspects.extend((!suspects.contains(&suspect)).then_some(suspect));
        }
        Verdict::Undecided { good, bad, suspects }
    }

    /// A step that changes nothing is innocent, whatever the test can tell.
    fn only_suspect(&mut self, bounds: Bounds) -> Result<Option<usize>> {
        if bounds.is_one_step() || bounds.bad - bounds.good > MOST_SUSPECTS {
            return Ok(bounds.is_one_step().then_some(bounds.bad));
        }
        let mut suspects = Vec::new();
        for number in bounds.good + 1..=bounds.bad {
            let is_idle = self.pipeline.sides(round(number))?.is_some_and(|it| it.before == it.after);
            suspects.extend((!is_idle).then_some(number));
        }
        if let [only] = suspects[..] {
            self.report.notes.push(Note::NeighboursUnknown);
            return Ok(Some(only));
        }
        self.report.verdict = self.undecided(bounds, suspects);
        Ok(None)
    }

    /// The limits round the attempt of a pattern that does it, and its name. With none, those round the step.
    fn attempt<'s>(&mut self, number: usize, step: &'s Step) -> Result<([Limit; 2], Option<&'s str>)> {
        let after = |attempts| Limit { steps: number, attempts: Some(step.attempts_before + attempts) };
        let with_none = if step.attempts.is_empty() { Answer::Unknown } else { self.pipeline.answer(after(0))? };
        self.report.notes.extend((with_none == Answer::Bad).then_some(Note::NoPattern));
        let mut bounds = Bounds { good: 0, bad: step.attempts.len() };
        if with_none == Answer::Good {
            bounds.narrow(|attempts, left| {
                self.tell(Stage::SearchingPatterns { attempts_left: left.bad - left.good });
                self.pipeline.answer(after(attempts))
            })?;
        }
        // The search takes the last attempt for bad without asking.
        if with_none != Answer::Good || !bounds.is_one_step() || self.pipeline.answer(after(bounds.bad))? != Answer::Bad
        {
            return Ok((round(number), None));
        }
        Ok(([bounds.good, bounds.bad].map(after), Some(&*step.attempts[bounds.good]).filter(|name| !name.is_empty())))
    }

    fn confirm(&mut self, [good, bad]: [Limit; 2]) -> Result<()> {
        self.tell(Stage::Confirming);
        let Pipeline { trials, .. } = self.pipeline;
        let repeats = (RUNS_TO_FILL.saturating_sub(trials.runs()) / 2).clamp(1, MOST_REPEATS);
        for _ in 0..repeats {
            trials.ask_again(&self.pipeline.commands(good), Answer::Good)?;
            trials.ask_again(&self.pipeline.commands(bad), Answer::Bad)?;
        }
        self.report.agreeing_runs = repeats + 1;
        Ok(())
    }

    /// Saves the modules, and names the function if the step does not.
    fn describe(&mut self, sides: &Sides, limits: [Limit; 2]) -> Result<()> {
        let [before, after] = [("before", &sides.before), ("after", &sides.after)].map(|(stem, side)| {
            self.folder.save(stem, side.language.extension(), &side.text).map(|path| (path, side.clone()))
        });
        self.report.modules = Some([before?, after?]);
        if self.report.function.is_none() {
            let mut changed = functions::changed_names(sides);
            let count = changed.len();
            self.report.function = if count > 1 { functions::broken(self.pipeline, limits)? } else { changed.pop() };
            self.report
                .notes
                .extend((count > 1 && self.report.function.is_none()).then_some(Note::SeveralFunctions(count)));
        }
        Ok(())
    }

    fn workaround(&self, step: &Step) -> Result<Option<Command>> {
        let (job, trials) = (self.job, self.pipeline.trials);
        let patterns = Vec::from_iter(self.report.pattern.clone());
        let disabling =
            job.pattern_hooks().filter(|_| !patterns.is_empty()).and_then(|it| it.disabling(&step.pass, &patterns));
        let milder = disabling.and_then(|options| job.with_pass_options(&step.pass, &options, trials.runner).next());
        for command in milder.into_iter().chain(job.family().without_pass(job, &step.pass)) {
            if trials.answer(std::slice::from_ref(&command))? == Answer::Good {
                return Ok(Some(command));
            }
        }
        Ok(None)
    }

    fn isolate(&mut self, number: usize, sides: &Sides) -> Result<()> {
        self.tell(Stage::TryingAlone);
        let function = self.report.function.clone();
        let Some(mut alone) = Alone::find(self.pipeline, number, sides, function.as_deref())? else {
            self.report.notes.extend(self.request.budget.map(|_| Note::NoPassAlone));
            return Ok(());
        };
        self.report.is_bad_alone = alone.is_bad;
        let Some(budget) = self.request.budget else { return Ok(()) };
        self.tell(Stage::Reducing);
        let is_complete = alone.reduce(budget)?;
        self.report.notes.push(if alone.is_bad == Some(true) { Note::ReducedByTest } else { Note::FunctionKept });
        self.report.notes.extend((!is_complete).then_some(Note::PartlyReduced));
        // When it is interrupted, no tool can be run any more.
        let (text, command) = alone.reproducer().unwrap_or_else(|_| alone.as_it_is());
        let case = Case::of(self.job.running(command)).on(&text);
        self.report.reproducer = Some(self.folder.save_reproducer("reduced", &case)?);
        self.pipeline.trials.runner.check_cancel()
    }
}
