//! From a run that fails to a small case that fails in the same way: the input as a text, reduced, with the pass alone
//! and no needless option.

mod failure;
mod isolation;
mod oracle;
mod origins;
mod reduction;
mod routes;
mod shortening;
mod trials;

use std::time::Duration;

use cyclens_process::own_cpu;
use cyclens_reduce::Candidate;
use cyclens_toolchain::output::timeline::Timeline;
use cyclens_toolchain::{Job, Lines, Route};
pub use failure::{Failure, FailureKind};
pub use origins::only_function;
use reduction::Reduction;
pub use reduction::{MODEST_INPUT, Measure, SMALL_INPUT, TINY_INPUT, size_of};

use crate::error::Result;
use crate::runner::{Case, Run, Runner};

#[derive(Clone)]
pub struct Search<'a> {
    pub runner: &'a Runner,
    pub failure: Failure,
    /// The run on the user's own input.
    pub original: &'a Timeline,
    /// How long a pass must stall to be beyond doubt.
    pub stall: Duration,
    pub budget: Budget,
    pub jobs: usize,
    /// Hears of each smaller case. It may have had only a short trial.
    pub keep: &'a (dyn Fn(&Case) -> Result<()> + Sync),
}

/// CPU time from now on: that of the tool's runs, and the reducer's own.
#[derive(Clone, Copy)]
pub struct Budget {
    deadline: Duration,
}

pub struct Reproduction {
    pub route: Route,
    /// The input as the route gives it.
    pub whole: Case,
    /// The case that was reduced first: that, or the pass alone on the IR before it.
    pub start: Case,
    /// Its text, reduced.
    pub reduced: Candidate,
    /// The smallest case that was seen to fail beyond doubt.
    pub best: Case,
    /// The run that showed so. None if not even the whole text does.
    pub run: Option<Run>,
    /// As `best` fails, which may be in another program than the user's.
    pub failure: Failure,
    /// Nothing more could be taken away.
    pub is_complete: bool,
    /// Smaller inputs on which a pass that stalled has ended after all, the smallest first.
    pub measures: Vec<Measure>,
    /// Those foretell the time that `best` takes.
    pub is_slow: bool,
}

impl Reproduction {
    /// The size of the best case. None for a source that reads other files, which may hold any amount of work.
    pub fn lines(&self) -> Option<usize> {
        let Case { job, .. } = &self.best;
        let is_all = !job.command.has_source_input() || !job.family().reads_other_files(self.best.text());
        is_all.then(|| size_of(self.best.text()))
    }
}

impl Budget {
    pub fn of(time: Duration, runner: &Runner) -> Budget {
        Budget { deadline: runner.spent() + own_cpu() + time }
    }

    fn is_spent(&self, runner: &Runner) -> bool {
        runner.spent() + own_cpu() > self.deadline
    }
}

impl Search<'_> {
    /// None if the input cannot be had as a text that fails in the same way.
    pub fn reproduce(&self, job: &Job) -> Result<Option<Reproduction>> {
        let mut routes = job.family().routes(job, &self.failure.stack, self.runner).into_iter();
        let Some(found) = self.reproduce_by(job, &mut routes)? else { return Ok(None) };
        // Where the time explodes, a few lines less of IR end at once. The source that it came from may be shorter.
        let lines = size_of(found.best.text());
        let is_stuck = !found.measures.is_empty() && (TINY_INPUT..=MODEST_INPUT).contains(&lines);
        let mut sources =
            routes.filter(|it| is_stuck && it.conversion.is_none() && it.input == found.route.input).take(1);
        match self.reproduce_by(job, &mut sources)? {
            Some(source) if source.run.is_some() && source.lines().is_some_and(|own| own < lines) => {
                Ok(Some(Reproduction { failure: found.failure, whole: found.whole, ..source }))
            }
            _ => (self.keep)(&found.best).map(|()| Some(found)),
        }
    }

    /// Takes the first of the routes on which the failure shows.
    fn reproduce_by(&self, job: &Job, routes: &mut dyn Iterator<Item = Route>) -> Result<Option<Reproduction>> {
        let Some((route, whole, search)) = self.first_route(job, routes)? else { return Ok(None) };
        (self.keep)(&whole)?;
        let (start, search, is_alone) = search.start_of(&route, &whole)?;
        let mut first = Reduction::new(&search, start.clone());
        first.reduce()?;
        let finish = |first: &Reduction, best: Case, run: Option<Run>, last: &Reduction| {
            (self.keep)(&best)?;
            let failure = run.as_ref().and_then(Failure::of).unwrap_or_else(|| search.failure.clone());
            let (route, whole, start, reduced) = (route.clone(), whole.clone(), start.clone(), first.best().clone());
            let (is_complete, is_slow, measures) = (last.is_complete(), last.is_slow(), last.measures.clone());
            Ok(Some(Reproduction { route, whole, start, reduced, best, run, failure, is_complete, measures, is_slow }))
        };
        // Each confirmation of a stall takes its whole time, so the shortest case is tried first.
        if first.is_complete() || !is_alone && !search.failure.going_round.is_empty() {
            let alone = if is_alone { None } else { search.isolate(&first.case())? };
            let mut second = alone.as_ref().map(|(case, search)| Reduction::new(search, case.clone()));
            second.as_mut().map(Reduction::reduce).transpose()?;
            let last = second.as_ref().unwrap_or(&first);
            let shortest = last.search.with_shortest_command(&last.case())?;
            if let Some(run) = last.search.confirm(&shortest)?.filter(|run| search.failure.is_confirmed_by(run)) {
                return finish(&first, shortest, Some(run), last);
            }
        }
        let run = first.settle()?;
        finish(&first, first.case(), run, &first)
    }

    /// Times a pass that is slow on smaller and smaller inputs, within the budget.
    pub fn measure(&self, job: &Job) -> Result<Vec<Measure>> {
        let mut routes = job.family().routes(job, &self.failure.stack, self.runner).into_iter();
        let Some((route, whole, search)) = self.first_route(job, &mut routes)? else { return Ok(Vec::new()) };
        let (start, search, _) = search.start_of(&route, &whole)?;
        let mut reduction = Reduction::new(&search, start);
        reduction.reduce()?;
        reduction.climb()?;
        Ok(reduction.measures)
    }

    /// Trials are quicker with the pass alone, but the IR before it has lost the user's lines, unless it has line tables.
    /// Also tells whether the pass is alone.
    fn start_of(self, route: &Route, whole: &Case) -> Result<(Case, Self, bool)> {
        let alone = if route.lines == Lines::TheirOwn { None } else { self.isolate(whole)? };
        Ok(alone.map_or((whole.clone(), self, false), |(case, search)| (case, search, true)))
    }
}
