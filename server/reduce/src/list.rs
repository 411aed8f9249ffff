//! Minimises a list: the passes of a pipeline, flags, patterns.

use std::hash::Hash;

use crate::chunks::Chunk;
use crate::oracle::Oracle;
use crate::trials::{Proposal, Trials};

#[derive(Clone, Debug, PartialEq)]
pub struct Minimised<T> {
    /// In their first order.
    pub items: Vec<T>,
    /// No single item can go. False if the oracle stopped the search.
    pub is_complete: bool,
    pub runs: usize,
}

struct Sublist<T> {
    removed: Chunk,
    places: Vec<usize>,
    items: Vec<T>,
}

impl<T: Send> Proposal for Sublist<T> {
    type Candidate = [T];

    fn candidate(&self) -> &[T] {
        &self.items
    }

    fn identity(&self) -> impl Hash {
        &self.places
    }
}

/// Leaves out as many items as the oracle allows, the last ones first. The empty list is a candidate too.
pub fn minimise<T: Clone + Send>(items: &[T], jobs: usize, oracle: &(impl Oracle<[T]> + ?Sized)) -> Minimised<T> {
    let mut trials = Trials::new(oracle, jobs);
    let pick = |places: &[usize]| places.iter().map(|&place| items[place].clone()).collect();
    let (mut kept, mut from): (Vec<usize>, _) = ((0..items.len()).collect(), Chunk::ALL);
    loop {
        let count = kept.len();
        let without = |removed: Chunk| {
            let (range, mut places) = (removed.range(count), kept.clone());
            places.drain(count - range.end..count - range.start);
            Some(Sublist { removed, items: pick(&places), places })
        };
        // An item that was needed before the last success may not be now.
        let again = Chunk { size: 1, start: 0 }.onward(count);
        match trials.first_accepted(from.onward(count).chain(again).map(without), |_| true) {
            Some(smaller) => (kept, from) = (smaller.places, smaller.removed),
            None => return Minimised { items: pick(&kept), is_complete: !trials.is_stopped, runs: trials.runs },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::{Mutex, mpsc};

    use super::*;
    use crate::{Stop, Trial};

    #[test]
    fn any_number_of_jobs_gives_the_same_list_and_no_answer_is_asked_for_twice() {
        let all: Vec<u32> = (0..200).collect();
        for jobs in [1, 2, 7] {
            let asked = Mutex::new(HashSet::new());
            let oracle = |items: &[u32], _: &Trial| {
                assert!(asked.lock().unwrap().insert(items.to_vec()) || jobs > 1);
                Ok(items.iter().filter(|&&it| it % 50 == 7).count() >= 2)
            };
            let found = minimise(&all, jobs, &oracle);
            assert_eq!((found.items, found.is_complete), (vec![7, 57], true));
        }
    }

    #[test]
    fn a_stop_keeps_the_best_so_far() {
        let oracle = |items: &[u32], _: &Trial| if items.len() == 2 { Err(Stop) } else { Ok(items.contains(&0)) };
        let found = minimise(&[0, 1, 2, 3, 4, 5], 1, &oracle);
        assert_eq!((found.items, found.is_complete), (vec![0, 1, 2], false));
    }

    #[test]
    fn a_trial_that_ran_ahead_of_a_success_is_abandoned() {
        let oracle = |items: &[u32], trial: &Trial| {
            let (sender, abandoned) = mpsc::channel();
            trial.on_abandon(move || _ = sender.send(()));
            if items.is_empty() { Ok(true) } else { abandoned.recv().map_or(Ok(false), |()| Err(Stop)) }
        };
        assert_eq!(minimise(&[1, 2], 2, &oracle), Minimised { items: vec![], is_complete: true, runs: 2 });
    }
}
