//! The mutations, in one table. Each changes one op, or gives None where it does not apply.

mod attributes;
mod operands;
mod place;
mod producers;
mod types;

use fastrand::Rng;

use crate::excerpt::Setting;
use crate::op::{Op, walk};
use crate::seeds::Seeds;
use place::Place;

pub(crate) struct Mutation {
    pub name: &'static str,
    /// How often it is chosen, beside the others.
    weight: usize,
    change: Change,
}

enum Change {
    OfOp(fn(Place, &Seeds, &mut Rng) -> Option<()>),
    /// Types must change in every op at once. The number is that of the chosen op, in a walk of them.
    OfAll(fn(&mut [Op], usize, &mut Rng) -> Option<()>),
}

const fn of_op(name: &'static str, weight: usize, change: fn(Place, &Seeds, &mut Rng) -> Option<()>) -> Mutation {
    Mutation { name, weight, change: Change::OfOp(change) }
}

pub(crate) static FEED_BACK: Mutation = of_op("feed back", 1, operands::feed_back);

static MUTATIONS: [Mutation; 12] = [
    of_op("constant operands", 5, producers::constants),
    of_op("fed by its own kind", 3, producers::own_kind),
    of_op("fed by another op", 6, producers::other_kind),
    of_op("another op", 2, producers::substitute),
    of_op("equal operands", 2, operands::equal),
    of_op("another operand", 2, operands::rewire),
    of_op("swapped operands", 1, operands::swap),
    of_op("another successor", 1, operands::retarget),
    of_op("another literal", 4, attributes::change_literal),
    of_op("an attribute less", 1, attributes::drop_one),
    Mutation { name: "another size", weight: 3, change: Change::OfAll(types::resize) },
    Mutation { name: "another element type", weight: 1, change: Change::OfAll(types::change_element) },
];

pub(crate) fn any(setting: Setting, rng: &mut Rng) -> Option<&'static Mutation> {
    // The seed's own region may be a graph.
    let all = || MUTATIONS.iter().chain((setting == Setting::Seed).then_some(&FEED_BACK));
    let weighted = || all().flat_map(|mutation| std::iter::repeat_n(mutation, mutation.weight));
    weighted().nth(rng.usize(..weighted().count()))
}

impl Mutation {
    /// Changes the focus, or at times an op that feeds it. False if it applies to neither.
    pub fn apply(&self, ops: &mut Vec<Op>, seeds: &Seeds, rng: &mut Rng) -> bool {
        let Some((number, focus)) = walk(ops).enumerate().find(|(_, op)| op.is_focus) else { return false };
        let feeds = |op: &Op| !op.is_input() && op.results.iter().any(|value| focus.operands.contains(value));
        let producers: Vec<usize> = walk(ops).enumerate().filter(|(_, op)| feeds(op)).map(|(at, _)| at).collect();
        let mut targets: Vec<usize> = [number].into_iter().chain(rng.choice(producers)).collect();
        if rng.u8(..3) == 0 {
            targets.reverse();
        }
        targets.into_iter().any(|target| match self.change {
            Change::OfOp(change) => Place::of(ops, target).and_then(|place| change(place, seeds, rng)).is_some(),
            Change::OfAll(change) => change(ops, target, rng).is_some(),
        })
    }
}
