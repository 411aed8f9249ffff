//! What the reducer asks of its caller.

use std::sync::{Mutex, PoisonError};

use crate::candidate::Candidate;

/// Ends a reduction with its best result so far. The oracle keeps the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

/// Tells whether a candidate still shows the fault. A candidate is a text, or for [`minimise`](crate::minimise) a list.
pub trait Oracle<C: ?Sized = str>: Sync {
    /// Runs on up to `jobs` threads at once. It is never asked about the original, nor again what it has answered.
    fn test(&self, candidate: &C, trial: &Trial) -> Result<bool, Stop>;

    /// Asked before each candidate is built, also those that get no trial.
    fn should_stop(&self) -> bool {
        false
    }

    /// Hears of each smaller text, in order and on the caller's thread. A candidate that `test` accepted ahead of
    /// its turn may never come here.
    fn improved(&self, _best: &Candidate) {}
}

impl<C: ?Sized, F: Fn(&C, &Trial) -> Result<bool, Stop> + Sync> Oracle<C> for F {
    fn test(&self, candidate: &C, trial: &Trial) -> Result<bool, Stop> {
        self(candidate, trial)
    }
}

type Hook = Box<dyn FnOnce() + Send>;

/// One test of one candidate. It is abandoned when an earlier candidate is accepted, and its answer is then ignored.
pub struct Trial {
    /// Below `jobs`, and held by no other running trial, so it can choose a working folder.
    pub slot: usize,
    /// None once it is abandoned.
    hooks: Mutex<Option<Vec<Hook>>>,
}

impl Trial {
    pub fn new(slot: usize) -> Trial {
        Trial { slot, hooks: Mutex::new(Some(Vec::new())) }
    }

    pub fn is_abandoned(&self) -> bool {
        self.hooks.lock().unwrap_or_else(PoisonError::into_inner).is_none()
    }

    /// Calls `hook` when the trial is abandoned, or at once if it is already.
    pub fn on_abandon(&self, hook: impl FnOnce() + Send + 'static) {
        match &mut *self.hooks.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(hooks) => hooks.push(Box::new(hook)),
            None => hook(),
        }
    }

    pub(crate) fn abandon(&self) {
        let hooks = self.hooks.lock().unwrap_or_else(PoisonError::into_inner).take();
        hooks.into_iter().flatten().for_each(|hook| hook());
    }
}
