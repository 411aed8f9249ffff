//! Finds the rings of a set of patterns.
//!
//! The names of ops only say where to look. From each pattern on a cycle of names, the driver is run on the most general
//! input that the pattern matches. Wherever another pattern nearly matches, the input is made that much more specific
//! and run again. This is narrowing, as in Alive-Loops (Menendez and Nagarakatte, ICSE 2016), but along the one path
//! that the driver takes, so what is found is an input on which it does not stop.

mod example;
mod names;
mod narrowing;

use foldhash::{HashMap, HashSet};
use names::Names;
use narrowing::{Outcome, Search};

use crate::model::PatternSet;
use crate::ring::{Ring, Verdict};

/// Outcomes are kept for this many readings after their last use, so that undoing a keystroke finds them again.
const READINGS_KEPT: u64 = 8;

/// Remembers what it found from each pattern, for as long as the patterns within its reach stay the same.
#[derive(Default)]
pub struct RingFinder {
    /// Their rings have patterns' fingerprints in place of their numbers.
    outcomes: HashMap<u64, (Outcome, u64)>,
    reading: u64,
}

impl RingFinder {
    /// Rings such that each pattern that was seen on some ring is on one of these, the most certain first.
    pub fn rings(&mut self, set: &PatternSet) -> Vec<Ring> {
        self.reading += 1;
        self.outcomes.retain(|_, (_, used)| *used + READINGS_KEPT >= self.reading);
        let names = Names::new(set);
        let mut search = Search::new(set, &names);
        let (mut rings, mut is_found) = (Vec::<Ring>::new(), vec![false; set.patterns.len()]);
        let mut starts: Vec<usize> = (0..set.patterns.len()).filter(|&it| names.is_on_cycle(it)).collect();
        let (mut is_start, mut next) = (HashSet::from_iter(starts.iter().copied()), 0);
        let mut is_entered = HashSet::default();
        while let Some(&start) = starts.get(next) {
            next += 1;
            if is_found[start] {
                continue;
            }
            let Outcome { rings: found, is_forestalled } = self.outcome(&mut search, &names, start);
            // Its own input is taken apart before it can fire, but it may still fire on what another pattern makes.
            if is_forestalled && names.is_on_cycle(start) && is_entered.insert(set.patterns[start].root) {
                starts.extend(names.creators_of_root(start).filter(|&it| is_start.insert(it)));
            }
            for ring in found.iter().filter(|ring| ring.verdict < Verdict::Guarded) {
                ring.patterns().for_each(|pattern| is_found[pattern] = true);
            }
            rings.extend(found);
        }
        rings.sort_by_key(|ring| (ring.verdict, ring.links.len(), ring.guards.len(), ring.example.len()));
        let mut is_shown = vec![false; set.patterns.len()];
        rings.retain(|ring| ring.patterns().filter(|&it| !std::mem::replace(&mut is_shown[it], true)).count() > 0);
        rings.sort_by_key(|ring| (ring.verdict, ring.links[0].pattern));
        rings
    }

    fn outcome(&mut self, search: &mut Search, names: &Names, start: usize) -> Outcome {
        let (outcome, used) = self.outcomes.entry(names.reach_fingerprint(start)).or_insert_with(|| {
            let mut outcome = search.from(start);
            outcome.rings.iter_mut().for_each(|ring| ring.renumber(|pattern| names.fingerprint(pattern)));
            (outcome, 0)
        });
        *used = self.reading;
        let mut outcome = outcome.clone();
        outcome.rings.iter_mut().for_each(|ring| ring.renumber(|fingerprint| names.pattern(fingerprint)));
        outcome
    }
}
