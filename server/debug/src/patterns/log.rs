//! The attempts of a scan that does not end, from the action log.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use cyclens_process::Ending;
use cyclens_toolchain::output::actions::{Action, Attempt};

use super::cutoff::printed_lines;
use crate::error::Result;
use crate::replay::{Replay, period};

/// A scan is taken for endless after this many attempts, if they keep to a few lines of the input.
pub(crate) const LEAST_ATTEMPTS: usize = 1000;
/// And wherever they are, after this many more for each of its lines.
pub(crate) const ATTEMPTS_A_LINE: usize = 50;
/// In a large function each attempt takes long to print, so fewer must do once the time is up.
pub(crate) const FEWEST_ATTEMPTS: usize = 200;

pub(super) struct Log {
    /// How many attempts came before the scan, in any pass.
    pub before: usize,
    pub attempts: Vec<Attempt>,
    /// Its time was up before it had enough attempts.
    is_late: bool,
}

/// What tells one endless loop of patterns from another.
pub struct Round {
    /// Each op with a pattern that is tried on it.
    attempts: BTreeSet<(String, String)>,
    grows: bool,
}

impl Log {
    /// None if every scan ends, or the log falls silent.
    pub fn of_endless_scan(replay: &Replay) -> Result<Option<Log>> {
        let Some(hooks) = replay.case.job.pattern_hooks() else { return Ok(None) };
        let most = LEAST_ATTEMPTS + ATTEMPTS_A_LINE * replay.case.text().lines().count();
        let mut log = Log { before: 0, attempts: Vec::new(), is_late: false };
        let ending = replay.runner.listen(&replay.case.with(hooks.log()), replay.time_limit(), |_, line| {
            match Action::read(line) {
                Some(Action::Attempt(attempt)) => log.attempts.push(attempt),
                Some(_) => log.before += log.attempts.drain(..).count(),
                None => return ControlFlow::Continue(()),
            }
            let count = log.attempts.len();
            let is_endless =
                count >= most || count > 0 && count.is_multiple_of(LEAST_ATTEMPTS) && log.stays_in_place(replay);
            if is_endless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        log.is_late = matches!(ending, Some(Ending::CpuLimit(_))) && log.attempts.len() >= FEWEST_ATTEMPTS;
        Ok((ending.is_none() || log.is_late).then_some(log))
    }

    /// Where the loop has settled.
    pub fn tail(&self) -> &[Attempt] {
        &self.attempts[self.attempts.len() / 2..]
    }

    /// A pattern gives the ops that it creates the location of the one that it matched.
    fn stays_in_place(&self, replay: &Replay) -> bool {
        let lines: Option<HashSet<u32>> = self.tail().iter().map(|attempt| line_of(attempt, replay)).collect();
        lines.is_some_and(|lines| lines.len() * ATTEMPTS_A_LINE <= self.tail().len())
    }
}

/// In the case's text. An op that brought a location of its own says nothing of that.
pub(super) fn line_of(attempt: &Attempt, replay: &Replay) -> Option<u32> {
    attempt.location.as_ref().filter(|(file, _)| replay.case.is_input(file)).map(|(_, line)| *line)
}

/// The patterns for an op are tried until one matches, so only the last of such a visit can have done anything. A visit
/// ends where another op follows, or its first pattern again.
pub(super) fn ends_of_visits(attempts: &[Attempt]) -> impl Iterator<Item = usize> {
    let mut first = 0;
    (0..attempts.len()).filter(move |&index| {
        let next = attempts.get(index + 1);
        let is_last = next.is_none_or(|next| {
            next.text != attempts[index].text || next.pattern == attempts[first].pattern || next.pattern.is_empty()
        });
        first = if is_last { index + 1 } else { first };
        is_last
    })
}

impl Round {
    /// None if no loop shows in the log. Of the step, only the time at which it began counts.
    pub fn of(replay: &Replay) -> Result<Option<Round>> {
        let Some(log) = Log::of_endless_scan(replay)?.filter(|log| !log.is_late) else { return Ok(None) };
        let attempts = log.tail().iter().map(|it| (it.op.clone(), it.pattern.clone())).collect();
        // An op is logged with the numbers of its values, which rise as the IR grows. One with no values tells nothing.
        let is_numbered = log.tail().iter().all(|it| it.text.starts_with('%'));
        let grows = match period(log.tail(), 3, Attempt::eq) {
            Some(_) if !is_numbered => {
                let size = |count| printed_lines(replay, log.before + count);
                size(log.attempts.len())? > size(log.attempts.len() / 2)? + 10
            }
            exact => exact.is_none(),
        };
        Ok(Some(Round { attempts, grows }))
    }

    /// Ops that only stood by may be gone, and others may have taken their place.
    pub fn is_like(&self, original: &Round) -> bool {
        let is_known = |op: &String| original.attempts.iter().any(|(known, _)| known == op);
        let mut shared = self.attempts.iter().filter(|(op, _)| is_known(op)).peekable();
        self.grows == original.grows && shared.peek().is_some() && shared.all(|it| original.attempts.contains(it))
    }
}

#[cfg(test)]
#[test]
fn a_visit_ends_at_another_op_or_at_its_first_pattern() {
    let attempt = |word: &str| {
        let (pattern, text) = word.split_once(':').unwrap();
        Attempt { pattern: pattern.into(), op: "op".into(), text: text.into(), location: None }
    };
    let attempts: Vec<Attempt> = "A:x B:x A:x A:x B:x A:y :z :z".split(' ').map(attempt).collect();
    assert_eq!(ends_of_visits(&attempts).collect::<Vec<_>>(), [1, 2, 4, 5, 6, 7]);
}
