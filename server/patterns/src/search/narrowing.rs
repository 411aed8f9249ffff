//! The search from one pattern.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::example::example;
use super::names::Names;
use crate::driver::{Driver, Run};
use crate::input::{Input, sort_and_dedup};
use crate::model::{PatternSet, shrinks};
use crate::ring::{Doubt, Ring, Verdict};

/// An input has at most this many ops more than its first pattern matches.
const MOST_ADDED_OPS: usize = 10;
/// The work that one search may do, in nodes looked at. A fixed amount keeps all of them linear in the patterns.
const MOST_WORK: usize = 100_000;
/// Less goes to a pattern that rests on C++, to one that leaves fewer ops, since a ring mostly has others too, and to
/// inputs that can only show a guarded ring.
const LITTLE_WORK: usize = 2_000;
const MOST_WAIVED: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub rings: Vec<Ring>,
    /// On the pattern's own input, another fires first.
    pub is_forestalled: bool,
}

pub(super) struct Search<'a> {
    set: &'a PatternSet,
    names: &'a Names<'a>,
    driver: Driver<'a>,
}

impl<'a> Search<'a> {
    pub fn new(set: &'a PatternSet, names: &'a Names<'a>) -> Search<'a> {
        Search { set, names, driver: Driver::new(set) }
    }

    /// Tries inputs, the least changed first, until one shows a ring with this pattern.
    pub fn from(&mut self, start: usize) -> Outcome {
        let mut outcome = Outcome::default();
        let Some(first) = Input::matching(self.set, start) else { return outcome };
        let most_ops = first.op_count() + MOST_ADDED_OPS;
        let rule = self.set.patterns[start].rule.as_ref();
        let is_unpromising = !first.facts.is_empty()
            || rule.is_some_and(|rule| rule.passes_through.is_some() || shrinks(rule))
            || self.set.root(start).is_some_and(|op| op.has_folder);
        let most_work = if is_unpromising { LITTLE_WORK } else { MOST_WORK };
        let (mut inputs, mut seen) = (vec![first], HashSet::default());
        let mut queue = BinaryHeap::from([Reverse((false, 0, 0))]);
        let (mut work, mut forced_work) = (0, 0);
        while let Some(Reverse((is_forced, cost, index))) = queue.pop() {
            let (spent, most) = if is_forced { (&mut forced_work, LITTLE_WORK) } else { (&mut work, most_work) };
            if *spent > most {
                continue;
            }
            let input = std::mem::take(&mut inputs[index]);
            let mut run = self.driver.run(&input);
            *spent += run.work;
            outcome.is_forestalled |= index == 0 && run.first_pattern != Some(start);
            for (pattern, next) in std::mem::take(&mut run.suggestions) {
                let ops = next.op_count();
                if ops <= most_ops
                    && next.waived.len() <= MOST_WAIVED
                    && seen.insert(FixedState::default().hash_one(&next))
                {
                    let step = if self.names.is_on_cycle(pattern) { 1 } else { 3 };
                    let step = step - usize::from(pattern == start) + ops.saturating_sub(input.op_count());
                    queue.push(Reverse((next.is_forced(), cost + step, inputs.len())));
                    inputs.push(next);
                }
            }
            let Some(ring) = self.ring(&input, run) else { continue };
            let is_own = ring.has(start) || !self.names.is_on_cycle(start);
            if is_own || !is_forced && !outcome.rings.iter().any(|known| ring.patterns().all(|it| known.has(it))) {
                outcome.rings.push(ring);
            }
            if is_own {
                break;
            }
        }
        outcome
    }

    fn ring(&self, input: &Input, run: Run) -> Option<Ring> {
        let mut guards = [run.waived, input.strained.clone()].concat();
        sort_and_dedup(&mut guards);
        let verdict = if guards.is_empty() { Verdict::Loops } else { Verdict::Guarded };
        let links = run.ring.filter(|links| !links.is_empty())?;
        let mut ring = Ring { links, verdict, doubts: Vec::new(), guards, example: example(self.set, input).into() };
        for doubt in run.doubts {
            // Whichever of a ring's own patterns goes first, the ring goes on.
            if !matches!(doubt, Doubt::Tie(pattern) if ring.has(pattern) && input.preferred.is_empty()) {
                ring.doubt(doubt);
            }
        }
        Some(ring)
    }
}
