//! The reducer's oracle: a candidate must fail as the user's input does.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use cyclens_reduce::{Candidate, Oracle, Stop, Trial};

use super::{Search, TINY_INPUT, size_of};
use crate::error::{Error, Result};
use crate::patterns::Round;
use crate::replay::Replay;
use crate::runner::Case;

pub(super) struct SameFailure<'a> {
    search: &'a Search<'a>,
    case: &'a Case,
    care: u32,
    /// One pass may have several endless loops of patterns, and a reduction must not trade the user's for another.
    round: Option<&'a Round>,
    /// An input that stops shrinking for this long may only be slow, and the reduction pauses.
    patience: Duration,
    progress: Mutex<Progress>,
    error: OnceLock<Error>,
}

struct Progress {
    accepted: Vec<Candidate>,
    /// The size at the last large gain, and the time spent until then.
    last_gain: (usize, Duration),
}

impl<'a> SameFailure<'a> {
    pub fn new(search: &'a Search, case: &'a Case, care: u32, round: Option<&'a Round>, patience: Duration) -> Self {
        let progress = Progress { accepted: Vec::new(), last_gain: (size_of(case.text()), search.runner.spent()) };
        SameFailure { search, case, care, round, patience, progress: progress.into(), error: OnceLock::new() }
    }

    /// The candidates that were accepted, in order.
    pub fn finish(self) -> Result<Vec<Candidate>> {
        self.search.runner.check_cancel()?;
        let accepted = self.progress.into_inner().unwrap_or_else(PoisonError::into_inner).accepted;
        self.error.into_inner().map_or(Ok(accepted), Err)
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fails(&self, search: &Search, case: &Case) -> Result<bool> {
        match self.round.zip(search.failure.step.as_ref()) {
            Some((theirs, step)) => {
                Ok(Round::of(&Replay { runner: search.runner, case, step })?.is_some_and(|round| round.is_like(theirs)))
            }
            None => Ok(search.quick(case, self.care)?.is_some()),
        }
    }
}

impl Oracle for SameFailure<'_> {
    fn test(&self, candidate: &str, trial: &Trial) -> std::result::Result<bool, Stop> {
        let answer = self.search.in_trial(trial, |search| self.fails(search, &self.case.on(candidate)));
        answer.map_err(|error| self.error.set(error).map_or(Stop, |()| Stop))
    }

    fn should_stop(&self) -> bool {
        let (Search { runner, budget, failure, .. }, (size, time)) = (self.search, self.progress().last_gain);
        let is_doubtful = failure.is_stall() && size > TINY_INPUT;
        is_doubtful && runner.spent() > time + self.patience
            || budget.is_spent(runner)
            || runner.cancel.is_cancelled()
            || self.error.get().is_some()
    }

    fn improved(&self, best: &Candidate) {
        _ = (self.search.keep)(&self.case.on(&best.text)).map_err(|error| self.error.set(error));
        let (mut progress, size) = (self.progress(), size_of(&best.text));
        if size * 4 <= progress.last_gain.0 * 3 || size <= TINY_INPUT {
            progress.last_gain = (size, self.search.runner.spent());
        }
        // Of large texts, only those that mark real progress are worth their memory.
        if matches!(&progress.accepted[..], [.., older, newest] if newest.text.len() > 1 << 16 && newest.text.len() * 5 > older.text.len() * 4)
        {
            progress.accepted.pop();
        }
        progress.accepted.push(best.clone());
    }
}
