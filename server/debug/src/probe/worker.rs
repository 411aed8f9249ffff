//! One worker's loop: a batch of mutants, and then its suspects.

use std::sync::Mutex;
use std::time::Duration;

use cyclens_mutate::Mutant;
use cyclens_process::Stopwatch;

use super::batch::{Batch, Outcome};
use super::queue::Queue;
use super::threads::lock;
use super::triage::Triage;
use crate::error::Result;

/// Enough to make the tool's start a small part of the cost.
const TRIALS_A_BATCH: usize = 300;
/// A command that has failed on so many trials, and worked on none, never will.
const HOPELESS: usize = 3000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The mutants that the tool accepted.
    pub trials: usize,
    /// Those that it did not.
    pub invalid: usize,
    pub elapsed: Duration,
}

/// What the workers share.
pub struct State<'a> {
    pub queue: Queue<'a>,
    pub tally: Tally,
    /// Whether the command has gone through on any trial, and if not, its first error.
    pub has_worked: bool,
    pub complaint: Option<String>,
}

pub struct Worker<'a, 'b> {
    pub triage: Triage<'a>,
    pub state: &'a Mutex<State<'b>>,
    pub clock: Stopwatch,
    pub budget: Duration,
    pub progress: &'a (dyn Fn(Tally) + Sync),
}

impl Worker<'_, '_> {
    pub fn work(&self) -> Result<()> {
        let Triage { runner, case, findings, .. } = self.triage;
        let is_over = || self.clock.elapsed() >= self.budget;
        let case = case.running(case.job.running_chunks());
        let batch = Batch { runner, case: &case, patience: self.triage.patience(), is_over: &is_over };
        let mut waiting: Vec<Mutant> = Vec::new();
        while !is_over() && !findings.is_full() {
            lock(self.state).queue.fill(&mut waiting, TRIALS_A_BATCH);
            if waiting.is_empty() {
                break;
            }
            let outcomes = batch.run(&waiting.iter().map(|mutant| &*mutant.text).collect::<Vec<_>>())?;
            let mut suspects = Vec::new();
            let mut state = lock(self.state);
            for (mutant, outcome) in std::mem::take(&mut waiting).into_iter().zip(outcomes) {
                state.count(&outcome);
                match outcome {
                    Outcome::Undecided => waiting.push(mutant),
                    Outcome::Suspect(symptom) => {
                        state.queue.hold_back(&mutant, &symptom);
                        suspects.push((mutant, symptom));
                    }
                    Outcome::Invalid(_) | Outcome::Failed(_) | Outcome::Printed(_) => {}
                }
            }
            let (tally, is_hopeless) =
                (state.tally, !state.has_worked && state.tally.trials + state.tally.invalid > HOPELESS);
            drop(state);
            (self.progress)(Tally { elapsed: self.clock.elapsed(), ..tally });
            for (index, (mutant, symptom)) in suspects.iter().enumerate() {
                if index == 0 || !is_over() {
                    self.triage.look_into(mutant, symptom)?;
                }
            }
            if is_hopeless {
                break;
            }
        }
        Ok(())
    }
}

impl State<'_> {
    fn count(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Undecided => return,
            Outcome::Invalid(_) => self.tally.invalid += 1,
            Outcome::Failed(_) | Outcome::Printed(_) | Outcome::Suspect(_) => self.tally.trials += 1,
        }
        self.has_worked |= matches!(outcome, Outcome::Printed(_));
        match outcome {
            // What the verifier says of a mutant tells less than what a pass says.
            Outcome::Failed(Some(error)) => self.complaint = Some(error.clone()),
            Outcome::Invalid(error) if self.complaint.is_none() => self.complaint.clone_from(error),
            _ => {}
        }
    }
}
