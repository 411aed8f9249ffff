//! The fewest patterns that keep a loop going, and one turn of it.

use std::ops::ControlFlow;
use std::time::Duration;

use cyclens_process::Ending;
use cyclens_reduce::{Ir, Module, Stop, Trial, minimise};
use cyclens_toolchain::output::actions::Attempt;
use cyclens_toolchain::output::timeline::{Step, Timeline};

use super::cutoff::{self, Cutoff, module_after, state_after};
use super::inference::{self, Effect};
use super::log::{Log, ends_of_visits, line_of};
use super::{Pattern, function_at};
use crate::error::Result;
use crate::replay::{Behaviour, Replay, Rewrite, Turn, period};
use crate::runner::{Case, Outcome, Runner, Sample, Watch};

/// Each costs a run.
const MOST_VISITS: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Ring {
    /// Those that have a name. One that only tidies up after the others is not among them.
    pub patterns: Vec<Pattern>,
    /// The pass cannot turn patterns off, so what they create and erase decided which of them only tidy up.
    pub is_inferred: bool,
    pub turn: Turn,
}

/// An attempt that succeeded.
struct Success<'a> {
    attempt: &'a Attempt,
    rewrite: Rewrite,
    effect: Effect,
}

impl Ring {
    /// For a case whose pass is not known yet. A pass is suspected once it has taken `patience`.
    pub fn of_case(runner: &Runner, case: &Case, patience: Duration) -> Result<Option<(Step, Ring)>> {
        let until = |timeline: &Timeline| {
            let limit = if timeline.first_progress.is_some() { patience } else { patience * 30 };
            (timeline.stalled_for() >= limit).then_some(Outcome::Stalled)
        };
        let run = runner.watch(case, &Watch { until: &until, sample: Sample::None })?;
        let Some(step) = run.timeline.stalled_step().filter(|_| run.outcome.is_stall()) else { return Ok(None) };
        Ok(Ring::of(&Replay { runner, case, step })?.map(|ring| (step.clone(), ring)))
    }

    /// The function in which it goes round. `text` is that of the case on which it was found.
    pub fn function_in(&self, text: &str) -> Option<String> {
        function_at(&Module::read(text, Ir::Mlir), self.turn.rewrites.iter().find_map(|rewrite| rewrite.line)?)
    }

    /// None if no loop of patterns shows in the log.
    pub fn of(replay: &Replay) -> Result<Option<Ring>> {
        let Some(log) = Log::of_endless_scan(replay)? else { return Ok(None) };
        let steps = [4, 2, 1].map(|share| log.attempts.len() / share);
        let Some(first) = state_after(replay, log.before + steps[0])? else { return folding(replay, &log) };
        let size = |count| Ok(state_after(replay, log.before + count)?.map_or(0, |state| state.lines.len()));
        let sizes = [first.lines.len(), size(steps[1])?, size(steps[2])?];
        let grown = Behaviour::of_growth(sizes, steps.map(|count| count as u64));

        let exact = period(log.tail(), 3, Attempt::eq);
        let (start, length) = match exact {
            Some(length) => (second_turn(&log, length, Attempt::eq), Some(length)),
            None => match period(log.tail(), 3, is_alike) {
                Some(length) => (second_turn(&log, length, is_alike), Some(length)),
                None => (steps[0], None),
            },
        };
        let (successes, returns) = successes(replay, &log, start, length)?;
        // Where the turn is not regular, a pattern of the ring may not have had its step yet.
        let suspects = match length {
            Some(_) => successes.iter().map(|it| it.attempt).collect(),
            None => successes.iter().map(|it| it.attempt).chain(log.tail()).collect::<Vec<_>>(),
        };
        let mut ring = Ring { patterns: Pattern::of_all(suspects.iter().copied()), ..Ring::default() };
        let has_unnamed = successes.iter().any(|it| it.attempt.pattern.is_empty());
        if ring.patterns.len() + usize::from(has_unnamed) > 1 {
            let tested = if has_unnamed { None } else { fewest(replay, log.before + start, &ring.patterns)? };
            ring.is_inferred = tested.is_none();
            ring.patterns = tested.unwrap_or_else(|| {
                let needed = inference::needed(
                    &successes.iter().map(|it| (&*it.attempt.pattern, &it.effect)).collect::<Vec<_>>(),
                );
                Pattern::of_all(successes.iter().map(|it| it.attempt).filter(|it| needed.contains(&&*it.pattern)))
            });
        }
        let behaviour = grown.or((exact.is_some() && returns).then_some(Behaviour::SameAttempts));
        ring.turn = Turn { behaviour, rewrites: successes.into_iter().map(|it| it.rewrite).collect() };
        Ok(Some(ring))
    }
}

fn is_alike(a: &Attempt, b: &Attempt) -> bool {
    (&a.pattern, &a.op) == (&b.pattern, &b.op)
}

/// Where the second turn begins. The first may still differ, and later ones have more IR round them.
fn second_turn(log: &Log, period: usize, is_same: fn(&Attempt, &Attempt) -> bool) -> usize {
    let pairs = log.attempts.iter().zip(&log.attempts[period..]);
    let first = pairs.enumerate().rfind(|(_, (a, b))| !is_same(a, b)).map_or(0, |(last, _)| last + 1);
    ends_of_visits(&log.attempts).map(|end| end + 1).find(|&start| start >= first + period).unwrap_or(first)
}

/// Those of one turn, and whether the IR is the same after it. With no `length`, it ends where a rewrite comes again.
fn successes<'a>(
    replay: &Replay,
    log: &'a Log,
    start: usize,
    length: Option<usize>,
) -> Result<(Vec<Success<'a>>, bool)> {
    let (mut found, end): (Vec<Success>, _) = (Vec::new(), length.map_or(usize::MAX, |length| start + length));
    let Some(mut before) = Cutoff::after(replay, log.before + start)? else { return Ok((found, false)) };
    let first = before.state.clone();
    for index in ends_of_visits(&log.attempts).filter(|index| (start..end).contains(index)).take(MOST_VISITS) {
        let Some(after) = Cutoff::after(replay, log.before + index + 1)? else { break };
        let attempt = &log.attempts[index];
        if !after.is_like(&before) {
            if length.is_none() && found.len() > 1 && is_alike(found[0].attempt, attempt) {
                break;
            }
            let (mut removed, mut added) = before.state.difference(&after.state);
            // A driver that is cut off erases an op that only feeds itself, but the log has it before and after.
            let next = log.attempts.get(index + 1).filter(|next| next.location == attempt.location);
            if let Some(next) = next.filter(|next| removed.is_empty() && added.is_empty() && next.text != attempt.text)
            {
                [removed, added] = [attempt, next].map(|it| vec![it.code().to_owned()]);
            }
            let rewrite = Rewrite { before: removed, after: added, ..rewrite(replay, attempt) };
            found.push(Success { attempt, rewrite, effect: Effect::between(&before.state, &after.state) });
        }
        before = after;
    }
    Ok((found, before.state.is_like(&first)))
}

/// Runs the pass alone on the IR from the middle of its loop, with ever fewer patterns turned on. None if the pass has
/// no such option, or does not loop that way.
fn fewest(replay: &Replay, attempts: usize, suspects: &[Pattern]) -> Result<Option<Vec<Pattern>>> {
    let Replay { runner, case, step } = *replay;
    let Some(hooks) = case.job.pattern_hooks().filter(|hooks| hooks.enabling(step.name(), &[]).is_some()) else {
        return Ok(None);
    };
    let Some(text) = module_after(replay, attempts)? else { return Ok(None) };
    let loops = |alone: &Case, patterns: &[Pattern]| {
        let options = hooks.enabling(step.name(), &Pattern::names(patterns)).unwrap_or_default();
        let Some(command) = alone.job.with_pass_options(step.name(), &options, runner).next() else { return Ok(false) };
        Ok(Log::of_endless_scan(&Replay { runner, case: &alone.running(command), step })?.is_some())
    };
    for command in case.job.family().pass_alone(&case.job, step, None, runner) {
        let alone = case.on(&text).running(command);
        if loops(&alone, suspects)? {
            let oracle = |patterns: &[Pattern], _: &Trial| loops(&alone, patterns).map_err(|_: crate::Error| Stop);
            let fewest = minimise(suspects, 1, &oracle);
            runner.check_cancel()?;
            // The loop needs some pattern, so the user's own options must have kept those on.
            return Ok(Some(fewest.items).filter(|patterns| fewest.is_complete && !patterns.is_empty()));
        }
    }
    Ok(None)
}

/// The loop goes on with every pattern turned off, so folds drive it. They are not logged, but the ops are.
fn folding(replay: &Replay, log: &Log) -> Result<Option<Ring>> {
    let first = &log.tail()[0];
    let is_alone = log.tail().iter().all(|it| (&it.op, &it.location) == (&first.op, &first.location));
    let Some(options) = cutoff::options(replay, log.before + log.attempts.len() / 4).filter(|_| is_alone) else {
        return Ok(None);
    };
    let ending =
        replay.runner.listen(&replay.case.with(options), replay.time_limit(), |_, _| ControlFlow::Continue(()))?;
    let fold = Rewrite { pattern: Some("fold".to_owned()), ..rewrite(replay, first) };
    let ring = Ring { turn: Turn { behaviour: None, rewrites: vec![fold] }, ..Ring::default() };
    Ok(matches!(ending, Some(Ending::CpuLimit(_))).then_some(ring))
}

fn rewrite(replay: &Replay, attempt: &Attempt) -> Rewrite {
    let pattern = Pattern::of(attempt).map(|pattern| pattern.name);
    Rewrite { pattern, op: attempt.op.clone(), line: line_of(attempt, replay), ..Rewrite::default() }
}
