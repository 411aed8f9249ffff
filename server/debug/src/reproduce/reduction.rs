//! The reduction of one case. Its quick trials take a pass that is only slow for one that hangs, so it keeps the texts
//! on its way, and can go back to one that fails beyond doubt. Their times then tell slow from hung.

use std::time::Duration;

use cyclens_reduce::{Candidate, Hints, reduce};

use super::Search;
use super::oracle::SameFailure;
use crate::error::Result;
use crate::patterns::Round;
use crate::replay::Replay;
use crate::runner::{Case, Outcome, Run, Sample};

/// No honest pass needs seconds for this many lines.
pub const TINY_INPUT: usize = 30;
/// Nor for this many, unless its times on fewer foretell it.
pub const SMALL_INPUT: usize = 60;
/// Nor for this many, if any fewer take no time.
pub const MODEST_INPUT: usize = 300;
/// A line of a constant or of a generated expression may hold any amount of work.
const BYTES_A_LINE: usize = 250;
const MOST_CARE: u32 = 16;
/// Below this, the ticks of the clock say little.
const SHORTEST_MEASURE: Duration = Duration::from_millis(40);

/// How long the pass took on an input on which it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure {
    pub lines: usize,
    pub time: Duration,
}

pub(super) struct Reduction<'a> {
    pub search: &'a Search<'a>,
    whole: Case,
    /// The whole text first, and the best last.
    history: Vec<Candidate>,
    care: u32,
    patience: Duration,
    round: Option<Option<Round>>,
    is_complete: bool,
    pub measures: Vec<Measure>,
}

/// In lines of code: metadata, aliases and comments do not count.
pub fn size_of(text: &str) -> usize {
    let is_code = |line: &&str| {
        !line.is_empty() && !line.starts_with(['!', ';']) && !line.starts_with("#dbg_") && !line.starts_with("//")
    };
    text.lines().map(str::trim).filter(is_code).map(|line| line.len().div_ceil(BYTES_A_LINE)).sum()
}

impl Measure {
    /// Two measures far enough apart to show how the time grows, the largest such.
    pub fn growth(measures: &[Measure]) -> Option<[Measure; 2]> {
        let mut telling = measures.iter().rev().filter(|it| it.time >= SHORTEST_MEASURE);
        let large = *telling.next()?;
        let small = *telling.find(|it| it.lines * 5 <= large.lines * 4 && it.time < large.time)?;
        Some([small, large])
    }

    /// The power of the size with which the time grows.
    pub fn exponent([small, large]: [Measure; 2]) -> f64 {
        large.time.div_duration_f64(small.time).ln() / (large.lines as f64 / small.lines as f64).ln()
    }
}

impl<'a> Reduction<'a> {
    pub fn new(search: &'a Search, whole: Case) -> Reduction<'a> {
        let (history, patience) =
            (vec![Candidate::original(whole.text())], search.stall * 2 + search.original.last_progress * 4);
        Reduction { search, whole, history, care: 1, patience, round: None, is_complete: false, measures: Vec::new() }
    }

    pub fn best(&self) -> &Candidate {
        &self.history[self.history.len() - 1]
    }

    pub fn case(&self) -> Case {
        self.whole.on(&self.best().text)
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Goes on from the best text with quick trials, to the end or to a pause.
    pub fn reduce(&mut self) -> Result<()> {
        let (case, start) = (self.case(), self.best().lines.clone());
        if self.round.is_none() {
            self.round = Some(self.round_of(&case)?);
        }
        let round = self.round.as_ref().and_then(Option::as_ref);
        let oracle = SameFailure::new(self.search, &case, self.care, round, self.patience);
        let lines =
            (1..).zip(&start).filter(|(_, line)| Some(**line) == self.search.failure.line).map(|it| it.0).collect();
        let hints = Hints { function: self.search.failure.function.clone(), lines };
        self.is_complete = reduce(case.text(), case.form(), &hints, self.search.jobs, &oracle).is_complete;
        for mut candidate in oracle.finish()? {
            candidate.lines.iter_mut().for_each(|line| *line = start[*line as usize - 1]);
            self.history.push(candidate);
        }
        Ok(())
    }

    fn round_of(&self, case: &Case) -> Result<Option<Round>> {
        let Search { runner, failure, .. } = self.search;
        let step = failure.step.as_ref().filter(|_| failure.is_stall());
        step.map_or(Ok(None), |step| Round::of(&Replay { runner, case, step }))
    }

    /// Reduces and confirms in turn, until the best text fails beyond doubt and is as small as it will get, or the
    /// pass is seen to be slow. Gives the run that confirmed it.
    pub fn settle(&mut self) -> Result<Option<Run>> {
        loop {
            let known = self.measures.len();
            let run = self.climb()?;
            let (was_misled, size) = (self.measures.len() > known, size_of(&self.best().text));
            let is_done = if was_misled {
                size <= TINY_INPUT || self.care >= MOST_CARE || self.is_slow()
            } else {
                self.is_complete
            };
            if is_done || run.is_none() || self.search.budget.is_spent(self.search.runner) {
                return Ok(run);
            }
            if was_misled {
                // The log too may have taken a long scan for an endless one.
                (self.care, self.round) = (self.care * 4, Some(None));
            } else {
                self.patience *= 2;
            }
            self.reduce()?;
        }
    }

    /// Goes back through ever larger texts, and times each, until one fails beyond doubt. Gives its run.
    pub fn climb(&mut self) -> Result<Option<Run>> {
        loop {
            let (search, size) = (self.search, size_of(&self.best().text));
            // A pass that ends just after the user's time would make a poor reproducer.
            let stall = if self.measures.is_empty() || size > TINY_INPUT { search.stall } else { search.stall * 2 };
            let run = search.run(&self.case(), stall, Sample::Symbols)?;
            if search.failure.recurs_in(&run) && search.failure.is_confirmed_by(&run) {
                return Ok(Some(run));
            }
            let time = match &search.failure.step {
                Some(step) => run.timeline.longest_run_of(step),
                None => matches!(run.outcome, Outcome::Exited(_)).then_some(run.timeline.now),
            };
            self.measures.push(Measure { lines: size, time: time.unwrap_or_default() });
            self.measures.sort_by_key(|it| it.lines);
            self.is_complete = false;
            // No tiny text is passed over, since it would show a hang.
            let is_worth_timing = |index: usize| {
                let own = size_of(&self.history[index].text);
                index == 0 || own * 10 >= size * 13 || own > size && own <= TINY_INPUT
            };
            match (0..self.history.len() - 1).rfind(|&index| is_worth_timing(index)) {
                Some(index) => self.history.truncate(index + 1),
                None => return Ok(None),
            }
        }
    }

    /// Whether the times on smaller texts foretell that the best one takes about the whole time.
    pub fn is_slow(&self) -> bool {
        let lines = size_of(&self.best().text);
        // One measure shows no growth, so it must be near the whole time by itself.
        let exponent = Measure::growth(&self.measures).map_or(0.0, Measure::exponent);
        let foretold =
            |it: &Measure| it.time.as_secs_f64() * (lines as f64 / it.lines as f64).clamp(1.0, 3.0).powf(exponent);
        self.measures.last().is_some_and(|it| foretold(it) * 4.0 >= self.search.stall.as_secs_f64())
    }
}

#[cfg(test)]
#[test]
fn growth_is_read_from_measures_that_are_long_enough_and_far_enough_apart() {
    let measures = [(50, 10), (100, 100), (190, 350), (200, 400)];
    let measures = measures.map(|(lines, millis)| Measure { lines, time: Duration::from_millis(millis) });
    let growth = Measure::growth(&measures).unwrap();
    assert_eq!((growth, Measure::exponent(growth).round()), ([measures[1], measures[3]], 2.0));
    assert_eq!(Measure::growth(&measures[..2]), None);
}
