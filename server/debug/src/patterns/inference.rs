//! Which patterns of a turn only tidy up, where they cannot be turned off to see.
//!
//! A loop can go on only while its steps put back as many ops of each kind as they take. So a pattern is not needed if
//! the others do that without it.

use std::collections::BTreeMap;

use cyclens_toolchain::output::actions::op_name;

use crate::replay::State;

/// How many ops of each name a step adds. It is empty for a step that changes an op in place.
#[derive(Clone, Debug, Default)]
pub(super) struct Effect(BTreeMap<String, i64>);

impl Effect {
    pub fn between(before: &State, after: &State) -> Effect {
        let ops =
            |state: &State, sign| state.lines.iter().map(|line| (op_name(line).to_owned(), sign)).collect::<Vec<_>>();
        Effect::sum(ops(before, -1).into_iter().chain(ops(after, 1)))
    }

    fn sum(parts: impl IntoIterator<Item = (String, i64)>) -> Effect {
        let mut counts = BTreeMap::new();
        for (op, count) in parts {
            *counts.entry(op).or_default() += count;
        }
        counts.retain(|_, count| *count != 0);
        Effect(counts)
    }
}

/// `turn` has each step's pattern and effect.
pub(super) fn needed<'a>(turn: &[(&'a str, &Effect)]) -> Vec<&'a str> {
    let mut kept = turn.to_vec();
    // A step in place shows nothing of what it needs, so such steps alone prove no loop.
    let sustains = |steps: &[(&str, &Effect)]| {
        let total = Effect::sum(steps.iter().flat_map(|(_, effect)| effect.0.clone()));
        steps.iter().any(|(_, effect)| !effect.0.is_empty()) && total.0.values().all(|&count| count > 0)
    };
    let others = |name: &str, steps: &[_]| {
        steps.iter().copied().filter(|&(own, _)| own != name).collect::<Vec<(&str, &Effect)>>()
    };
    while let Some(rest) = kept.iter().map(|(name, _)| others(name, &kept)).find(|rest| sustains(rest)) {
        kept = rest;
    }
    kept.into_iter().map(|(name, _)| name).collect()
}

#[cfg(test)]
#[test]
fn a_pattern_that_only_takes_what_the_ring_leaves_is_not_needed() {
    let needed_of = |steps: &[(&'static str, &str, &str)]| {
        let state = |ops: &str| State::new(&ops.replace(' ', "\n"));
        let effects: Vec<Effect> =
            steps.iter().map(|(_, from, to)| Effect::between(&state(from), &state(to))).collect();
        needed(&steps.iter().zip(&effects).map(|(step, effect)| (step.0, effect)).collect::<Vec<_>>())
    };
    let ring =
        [("Up", "low", "high dust"), ("Sweep", "dust dust", "dust"), ("Turn", "high", "high"), ("Down", "high", "low")];
    assert_eq!(needed_of(&ring), ["Up", "Down"]);
    assert_eq!(needed_of(&[("A", "a", "b"), ("B", "b", "c"), ("C", "c", "a")]), ["A", "B", "C"]);
    assert_eq!(needed_of(&[("Left", "a", "a"), ("Right", "a", "a")]), ["Left", "Right"]);
}
