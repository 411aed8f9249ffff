//! The order of the mutants: every op in turn, so that a rare one gets as many as a common one.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use crate::excerpt::{self, LARGEST, Setting};
use crate::mutations::{self, FEED_BACK, Mutation};
use crate::op::{Text, walk};
use crate::seeds::{Seeds, Site};

/// In so many first rounds, an op is only made to use its own result. Nothing finds more for its cost.
const ROUNDS_OF_CYCLES: usize = 3;
/// After so many tries in a row that give nothing new, nothing is left.
const MOST_MISSES: usize = 5000;
/// In bytes.
const LONGEST: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    /// A module's body, in generic form.
    pub text: String,
    /// The name of the op that it is about.
    pub op: String,
    /// The names of the mutations that made it.
    pub mutations: Vec<&'static str>,
}

/// Gives no text twice. The same seeds and the same random seed give the same mutants in the same order.
pub struct Mutants<'a> {
    seeds: &'a Seeds,
    ops: Vec<(&'a Text, &'a Vec<Site>)>,
    settings: &'static [Setting],
    rng: Rng,
    tries: usize,
    given: HashSet<u64>,
}

impl<'a> Mutants<'a> {
    /// `has_functions` if the tool accepts [`FUNCTION`](crate::FUNCTION).
    pub fn new(seeds: &'a Seeds, has_functions: bool, random_seed: u64) -> Mutants<'a> {
        use Setting::{Function, Graph, Seed, Unreachable};
        let settings: &[Setting] = match has_functions {
            true => &[Seed, Seed, Function, Function, Function, Function, Graph, Graph, Graph, Unreachable],
            false => &[Seed, Seed, Seed, Graph],
        };
        let (mut rng, mut ops) = (Rng::with_seed(random_seed), Vec::from_iter(&seeds.sites));
        rng.shuffle(&mut ops);
        Mutants { seeds, ops, settings, rng, tries: 0, given: HashSet::new() }
    }

    fn try_next(&mut self) -> Option<Mutant> {
        let round = self.tries.checked_div(self.ops.len())?;
        let (name, sites) = self.ops[self.tries % self.ops.len()];
        self.tries += 1;
        let (seeds, rng) = (self.seeds, &mut self.rng);
        let site = *rng.choice(sites)?;
        let (setting, depth, count) = match round < ROUNDS_OF_CYCLES {
            true => (Setting::Graph, round, 0),
            false => (*rng.choice(self.settings)?, rng.usize(..4), rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4])?),
        };
        let mut ops = excerpt::take(seeds, site, setting, depth)?;
        let mut plan: Vec<&Mutation> = (0..count).filter_map(|_| mutations::any(setting, rng)).collect();
        // In these settings only a cycle keeps an op alive.
        let needs_cycle = matches!(setting, Setting::Graph | Setting::Unreachable);
        plan.extend(needs_cycle.then_some(&FEED_BACK));
        plan.retain(|mutation| mutation.apply(&mut ops, seeds, rng));
        if needs_cycle && !plan.iter().any(|mutation| mutation.name == FEED_BACK.name) {
            return None;
        }
        let mut ops = excerpt::set(ops, setting, rng);
        ops.extend(seeds.definitions(site, &ops, LARGEST)?);
        let text: String = ops.iter().map(ToString::to_string).collect();
        let op = walk(&ops).find(|op| op.is_focus).map_or(name, |op| &op.name).to_string();
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let mutations = plan.iter().map(|mutation| mutation.name).collect();
        (text.len() <= LONGEST && self.given.insert(hasher.finish())).then_some(Mutant { text, op, mutations })
    }
}

impl Iterator for Mutants<'_> {
    type Item = Mutant;

    fn next(&mut self) -> Option<Mutant> {
        (0..MOST_MISSES).find_map(|_| self.try_next())
    }
}
