//! Finds the first of some candidates that the oracle accepts.
//!
//! Later candidates run ahead on the guess that earlier ones fail, but only the order decides. So the number of jobs
//! changes the time and the number of runs, never the result.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};

use crate::oracle::{Oracle, Stop, Trial};

pub(crate) struct Trials<'a, O: ?Sized> {
    oracle: &'a O,
    jobs: usize,
    answers: HashMap<u64, bool>,
    hasher: RandomState,
    pub runs: usize,
    pub is_stopped: bool,
}

/// A candidate with what the search knows of it.
pub(crate) trait Proposal: Send {
    type Candidate: ?Sized;

    fn candidate(&self) -> &Self::Candidate;

    /// Equal for equal candidates.
    fn identity(&self) -> impl Hash;
}

impl<'a, O: ?Sized> Trials<'a, O> {
    pub fn new(oracle: &'a O, jobs: usize) -> Trials<'a, O> {
        let (answers, hasher) = Default::default();
        Trials { oracle, jobs: jobs.max(1), answers, hasher, runs: 0, is_stopped: false }
    }

    /// A None among `proposals` is a chance to stop. Only those that are `worth_a_trial` get one.
    pub fn first_accepted<P: Proposal>(
        &mut self,
        proposals: impl Iterator<Item = Option<P>>,
        worth_a_trial: impl Fn(&P) -> bool,
    ) -> Option<P>
    where
        O: Oracle<P::Candidate>,
    {
        let (oracle, (sender, receiver)) = (self.oracle, mpsc::channel());
        let mut proposals = proposals.enumerate().fuse();
        let mut running: BTreeMap<usize, (u64, Arc<Trial>)> = BTreeMap::new();
        let mut free_slots: Vec<usize> = (0..self.jobs).rev().collect();
        let mut accepted: Option<P> = None;
        std::thread::scope(|scope| {
            loop {
                while accepted.is_none() && !free_slots.is_empty() && !self.is_stopped {
                    if oracle.should_stop() {
                        self.is_stopped = true;
                        break;
                    }
                    let Some((index, proposal)) = proposals.next() else { break };
                    let Some(proposal) = proposal else { continue };
                    let key = self.hasher.hash_one(proposal.identity());
                    let answer = self.answers.get(&key).copied();
                    if answer == Some(false) || running.values().any(|it| it.0 == key) || !worth_a_trial(&proposal) {
                        continue;
                    }
                    if answer == Some(true) {
                        accepted = Some(proposal);
                        break;
                    }
                    let (trial, sender) = (Arc::new(Trial::new(free_slots.pop().unwrap_or(0))), sender.clone());
                    running.insert(index, (key, trial.clone()));
                    self.runs += 1;
                    scope.spawn(move || {
                        let answer = catch_unwind(AssertUnwindSafe(|| oracle.test(proposal.candidate(), &trial)));
                        _ = sender.send((index, proposal, answer));
                    });
                }
                if self.is_stopped {
                    running.values().for_each(|(_, trial)| trial.abandon());
                }
                let ended = (!running.is_empty()).then(|| receiver.recv().ok()).flatten();
                let Some((index, proposal, answer)) = ended else { return accepted };
                let answer = answer.unwrap_or_else(|panic| resume_unwind(panic));
                let Some((key, trial)) = running.remove(&index) else { continue };
                free_slots.push(trial.slot);
                match answer {
                    _ if trial.is_abandoned() => {}
                    Err(Stop) => self.is_stopped = true,
                    Ok(is_accepted) => {
                        self.answers.insert(key, is_accepted);
                        if is_accepted {
                            running.range(index..).for_each(|(_, (_, later))| later.abandon());
                            accepted = Some(proposal);
                        }
                    }
                }
            }
        })
    }
}
