//! Hands out the mutants, and ever fewer of a kind that keeps failing: a fault costs as much as a hundred trials.

use std::collections::HashMap;

use cyclens_mutate::{Mutant, Mutants};
use fastrand::Rng;

use super::batch::Symptom;

pub struct Queue<'a> {
    /// None once they have run out.
    mutants: Option<Mutants<'a>>,
    /// For an op and a mutation. Of its mutants, one in so many more is tried.
    strikes: HashMap<(String, &'static str), u32>,
    rng: Rng,
}

impl<'a> Queue<'a> {
    pub fn new(mutants: Mutants<'a>, random_seed: u64) -> Queue<'a> {
        Queue { mutants: Some(mutants), strikes: HashMap::new(), rng: Rng::with_seed(random_seed) }
    }

    pub fn is_exhausted(&self) -> bool {
        self.mutants.is_none()
    }

    /// Adds to `batch` until it has `size` mutants, or none is left.
    pub fn fill(&mut self, batch: &mut Vec<Mutant>, size: usize) {
        while batch.len() < size {
            let Some(mutant) = self.mutants.as_mut().and_then(Iterator::next) else {
                self.mutants = None;
                return;
            };
            let strikes = self.strikes.get(&self.kind(&mutant)).copied().unwrap_or(0);
            batch.extend((self.rng.u32(0..=strikes) == 0).then_some(mutant));
        }
    }

    pub fn hold_back(&mut self, mutant: &Mutant, symptom: &Symptom) {
        let cost = match symptom {
            // The batch goes on.
            Symptom::Unconverged(_) => 0,
            Symptom::Loops(_) | Symptom::Crashes(_) => 1,
            Symptom::Stalls => 5,
        };
        *self.strikes.entry(self.kind(mutant)).or_default() += cost;
    }

    /// Of several mutations, the one that has failed most is presumed to be the cause.
    fn kind(&self, mutant: &Mutant) -> (String, &'static str) {
        let kinds = mutant.mutations.iter().map(|&mutation| (mutant.op.clone(), mutation));
        kinds.max_by_key(|kind| self.strikes.get(kind).copied()).unwrap_or((mutant.op.clone(), ""))
    }
}
