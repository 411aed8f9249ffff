//! MLIR: the action log names each pattern that is tried, and replays show which of them change the IR.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::states::{Replayed, Stage, State, growth, period};
use crate::hang::readers::actions::{Attempt, attempt};
use crate::hang::report::{Behaviour, Rewrite};
use crate::hang::request::Result;

/// How many attempts are read. Those in the second half must repeat.
const ATTEMPTS: usize = 3000;
/// Each costs two replays.
const MOST_VISITS: usize = 40;
/// More lines than the IR gains within one turn.
const LEAST_GROWTH: usize = 20;

/// What tells one endless loop of patterns from another.
pub struct Round {
    /// Each with its op.
    patterns: BTreeSet<(String, String)>,
    grows: bool,
}

impl Round {
    /// Ops that only stood by may be gone.
    pub fn is_part_of(&self, other: &Round) -> bool {
        self.grows == other.grows && self.patterns.is_subset(&other.patterns)
    }
}

pub fn replay(stage: &Stage) -> Result<Option<Replayed>> {
    let attempts = log(stage)?;
    if attempts.len() < ATTEMPTS {
        return Ok(None);
    }
    let sizes = [ATTEMPTS / 4, ATTEMPTS / 2, ATTEMPTS];
    let tail = &attempts[ATTEMPTS / 2..];
    let Some(first) = state(stage, sizes[0])? else { return folding(stage, tail) };
    let size = |count| Ok(state(stage, count)?.map_or(0, |state| state.lines.len()));
    let grown = growth([first.lines.len(), size(sizes[1])?, size(sizes[2])?], sizes.map(|count| count as u64));
    let exact = period(tail, 3, Attempt::eq);
    let Some(length) = exact.or_else(|| period(tail, 3, is_alike)) else {
        return Ok(Some(Replayed { behaviour: grown, rewrites: Vec::new() }));
    };

    // The patterns for an op are tried until one matches, so only the last of a visit can have done anything. A visit
    // ends where another op follows, or the same pattern again.
    let ends_a_visit = |&index: &usize| {
        let [this, next] = [&attempts[index], &attempts[index + 1]];
        let visit = attempts[..=index].iter().rev().take_while(|earlier| earlier.text == this.text);
        next.text != this.text
            || next.pattern.is_empty()
            || visit.take(length).last().is_some_and(|it| it.pattern == next.pattern)
    };
    let visits: Vec<usize> = (ATTEMPTS / 2..ATTEMPTS / 2 + length).filter(ends_a_visit).take(MOST_VISITS).collect();
    let mut rewrites = Vec::new();
    for &index in &visits {
        let (Some(before), Some(after)) = (state(stage, index)?, state(stage, index + 1)?) else { continue };
        // With one visit in the turn, its pattern is what keeps the loop going, even if a fold undoes its work.
        if !before.is_like(&after) || visits.len() == 1 {
            let (before, after) = before.difference(&after);
            rewrites.push(Rewrite { before, after, ..rewrite(stage, &attempts[index]) });
        }
    }
    let repeats = exact.map(|_| (Behaviour::Repeats, "the same patterns meet the same ops again and again".to_owned()));
    Ok(Some(Replayed { behaviour: grown.or(repeats), rewrites }))
}

/// None if the log falls silent or does not repeat.
pub fn going_round(stage: &Stage) -> Result<Option<Round>> {
    let attempts = log(stage)?;
    let tail = attempts.get(ATTEMPTS / 2..ATTEMPTS).filter(|tail| period(tail, 3, is_alike).is_some());
    let Some(tail) = tail else { return Ok(None) };
    let size = |count| Ok(state(stage, count)?.map(|state| state.lines.len()));
    let grows = match size(ATTEMPTS / 2)? {
        Some(earlier) => size(ATTEMPTS)?.is_some_and(|later| later > earlier + LEAST_GROWTH),
        None => false,
    };
    Ok(Some(Round { patterns: tail.iter().map(|it| (it.pattern.clone(), it.op.clone())).collect(), grows }))
}

fn is_alike(a: &Attempt, b: &Attempt) -> bool {
    (&a.pattern, &a.op) == (&b.pattern, &b.op)
}

/// The loop goes on with every pattern turned off, so folds drive it. They are not logged, but the ops are.
fn folding(stage: &Stage, tail: &[Attempt]) -> Result<Option<Replayed>> {
    let is_alone = tail.iter().all(|it| (&it.op, &it.location) == (&tail[0].op, &tail[0].location));
    let can_stop = stage.subject.job.tool.offer.has("mlir-debug-counter");
    let is_fold = is_alone && can_stop && stage.never_ends(stop_after(stage, ATTEMPTS / 4))?;
    let fold = Rewrite { pattern: Some("fold".to_owned()), ..rewrite(stage, &tail[0]) };
    Ok(is_fold.then(|| Replayed { behaviour: None, rewrites: vec![fold] }))
}

fn rewrite(stage: &Stage, attempt: &Attempt) -> Rewrite {
    // An op that kept a location of the user's own says nothing of our lines.
    let location = attempt.location.as_ref().filter(|(file, _)| file.ends_with(&stage.subject.file_name()));
    let pattern = Some(attempt.pattern.clone()).filter(|name| !name.is_empty());
    Rewrite { pattern, op: attempt.op.clone(), line: location.map(|(_, line)| *line), ..Rewrite::default() }
}

fn log(stage: &Stage) -> Result<Vec<Attempt>> {
    let options =
        stage.subject.job.tool.offered(&["--mlir-disable-threading", "--log-actions-to=-", "--mlir-print-debuginfo"]);
    let mut attempts = Vec::new();
    stage.lab.listen(stage.words(options), stage.time_limit() * 3, |line| {
        attempts.extend(attempt(line));
        if attempts.len() < ATTEMPTS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(attempts)
}

fn stop_after(stage: &Stage, attempts: usize) -> Vec<String> {
    let counter = format!("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={attempts}");
    stage.subject.job.tool.offered(&["--mlir-disable-threading", "--mlir-print-ir-after-all", &counter])
}

fn state(stage: &Stage, attempts: usize) -> Result<Option<State>> {
    stage.state(stop_after(stage, attempts))
}
