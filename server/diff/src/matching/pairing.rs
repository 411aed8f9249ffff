//! Pairs the locals of two sides, so that as many aligned lines as possible are the same.

use foldhash::{HashMap, HashSet};

use super::alignment::Pairs;
use super::sequence::Sequence;
use crate::reading::body::Local;

/// The evidence of a line that a pair would keep the same, and of one that differs in any case.
const SAME_LINE: u32 = 4;
const HINT: u32 = 1;

pub struct Pairing<'a> {
    before: &'a Sequence,
    after: &'a Sequence,
    evidence: HashMap<(Local, Local), u32>,
    forward: Vec<Option<Local>>,
    backward: Vec<Option<Local>>,
}

impl Pairing<'_> {
    /// For each local of `before`, its counterpart. `moved` are lines that may correspond out of order.
    pub fn find(before: &Sequence, after: &Sequence, aligned: &Pairs, moved: &Pairs) -> Vec<Option<Local>> {
        let (forward, backward) = (vec![None; before.kinds.len()], vec![None; after.kinds.len()]);
        let mut pairing = Pairing { before, after, evidence: HashMap::default(), forward, backward };
        let mut seen = HashSet::default();
        for &(old, new) in aligned.iter().chain(moved.iter().filter(|pair| aligned.binary_search(pair).is_err())) {
            pairing.weigh(old, new, &mut seen);
        }
        pairing.improve();
        pairing.forward
    }

    fn weigh(&mut self, old: usize, new: usize, seen: &mut HashSet<(Local, Local)>) {
        let (before, after) = (self.before, self.after);
        let is_alike = before.shapes[old] == after.shapes[new];
        let is_possible = |&(a, b): &(Local, Local)| before.kinds[a as usize] == after.kinds[b as usize];
        for (a, b) in before.locals(old, true).zip(after.locals(new, true)).filter(is_possible) {
            *self.evidence.entry((a, b)).or_default() += HINT;
            if self.forward[a as usize].is_none() && self.backward[b as usize].is_none() {
                self.join(a, b);
            }
        }
        seen.clear();
        let uses = before.locals(old, false).zip(after.locals(new, false)).filter(is_possible);
        for pair in uses.filter(|&pair| seen.insert(pair)) {
            *self.evidence.entry(pair).or_default() += if is_alike { SAME_LINE } else { HINT };
        }
        if let Some(blocks) = before.blocks[old].zip(after.blocks[new]).filter(|_| is_alike) {
            *self.evidence.entry(blocks).or_default() += HINT;
        }
    }

    fn is_defined_alike(&self, a: Local, b: Local) -> bool {
        self.before.origins[a as usize] == self.after.origins[b as usize]
    }

    fn weight(&self, a: Local, b: Local) -> u32 {
        self.evidence.get(&(a, b)).map_or(0, |uses| uses + if self.is_defined_alike(a, b) { SAME_LINE } else { 0 })
    }

    fn join(&mut self, a: Local, b: Local) {
        (self.forward[a as usize], self.backward[b as usize]) = (Some(b), Some(a));
    }

    /// Takes each pair that outweighs those that it would part. Where like lines were aligned one off, each such step
    /// allows the next, so the sweeps go both ways.
    fn improve(&mut self) {
        const MOST_SWEEPS: usize = 8;
        let mut candidates: Vec<(Local, Local)> = self.evidence.keys().copied().collect();
        candidates.sort_unstable();
        for _ in 0..MOST_SWEEPS {
            if candidates.iter().filter(|&&(a, b)| self.take_if_better(a, b)).count() == 0 {
                break;
            }
            candidates.reverse();
        }
    }

    fn take_if_better(&mut self, a: Local, b: Local) -> bool {
        let (other_b, other_a) = (self.forward[a as usize], self.backward[b as usize]);
        if other_b == Some(b) {
            return false;
        }
        let parted = [other_b.map(|other| (a, other)), other_a.map(|other| (other, b))].into_iter().flatten();
        // Where the users of one value now use another that was there all along, it is they that changed.
        if !self.is_defined_alike(a, b) && parted.clone().any(|(a, b)| self.is_defined_alike(a, b)) {
            return false;
        }
        let swapped = other_a.zip(other_b).filter(|&(a, b)| self.weight(a, b) > 0);
        let gain = self.weight(a, b) + swapped.map_or(0, |(a, b)| self.weight(a, b));
        if gain <= parted.clone().map(|(a, b)| self.weight(a, b)).sum() {
            return false;
        }
        parted.for_each(|(a, b)| (self.forward[a as usize], self.backward[b as usize]) = (None, None));
        swapped.into_iter().chain([(a, b)]).for_each(|(a, b)| self.join(a, b));
        true
    }
}
