//! Takes an op out of its seed with some of what is round it, and gives it a new setting.

use std::collections::HashSet;
use std::slice;

use fastrand::Rng;

use crate::op::{Block, INPUT, Op, Value, free_values, types, walk};
use crate::seeds::{Seeds, Site};

/// The ops that settings are built of, and that are therefore seldom what a fault is about.
pub const SCAFFOLDING: [&str; 4] = ["builtin.module", "func.func", "func.return", INPUT];
/// A tool that accepts this can have excerpts put in a function.
pub const FUNCTION: &str = "func.func private @excerpt()\n";

/// In ops. A larger mutant costs more to run and to reduce than it tells.
pub(crate) const LARGEST: usize = 80;
/// How far before an op the ops that feed it are looked for.
const REACH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// In its own function, or whatever else holds it.
    Seed,
    /// In a function that returns its results.
    Function,
    /// In the module's body, which is a graph region: there an op may use its own result.
    Graph,
    /// In a block that nothing branches to, where it may too.
    Unreachable,
}

/// The op at a site, marked as the focus. Out of its seed, the ops that feed it come along, `depth` deep.
pub(crate) fn take(seeds: &Seeds, site: Site, setting: Setting, depth: usize) -> Option<Vec<Op>> {
    let top = seeds.top_op(site);
    let mut ops = if setting == Setting::Seed {
        let mut top = is_small(top).then(|| top.clone())?;
        let mut numbers = 0..;
        top.change_all(&mut |op| op.is_focus = numbers.next() == Some(site.number));
        vec![top]
    } else {
        let mut before: Vec<&Op> = walk(slice::from_ref(top)).take(site.number + 1).collect();
        let focus = before.pop().filter(|op| op.successors.is_empty() && is_small(op))?;
        with_producers(focus, before.into_iter().rev().chain(seeds.body_before(site).iter().rev()), depth)
    };
    let inputs = free_values(&ops).into_iter().map(Op::input);
    ops.splice(0..0, inputs);
    Some(ops)
}

fn is_small(op: &Op) -> bool {
    walk(slice::from_ref(op)).nth(LARGEST).is_none()
}

/// `before` has the nearest op first.
fn with_producers<'a>(focus: &Op, before: impl Iterator<Item = &'a Op>, depth: usize) -> Vec<Op> {
    let mut ops = vec![Op { is_focus: true, ..focus.clone() }];
    let mut wanted: Vec<(Value, usize)> = free_values(&ops).into_iter().map(|value| (value, depth)).collect();
    for op in before.take(REACH).filter(|op| op.successors.is_empty()) {
        let depth = wanted.iter().filter(|(value, _)| op.results.contains(value)).map(|&(_, depth)| depth).max();
        if let Some(depth @ 1..) = depth.filter(|_| ops.len() < LARGEST && is_small(op)) {
            wanted.extend(free_values(slice::from_ref(op)).into_iter().map(|value| (value, depth - 1)));
            ops.push(op.clone());
        }
    }
    ops.reverse();
    ops
}

/// The module's body for an excerpt.
pub(crate) fn set(mut ops: Vec<Op>, setting: Setting, rng: &mut Rng) -> Vec<Op> {
    let used: HashSet<_> = walk(&ops).flat_map(|op| &op.operands).map(|value| value.name.clone()).collect();
    ops.retain(|op| !op.is_input() || op.is_focus || op.results.iter().any(|value| used.contains(&value.name)));
    if matches!(setting, Setting::Seed | Setting::Graph) {
        return ops;
    }
    let (inputs, mut ops): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(Op::is_input);
    let arguments: Vec<Value> = inputs.into_iter().flat_map(|op| op.results).collect();
    // Many patterns ask whether a value has a second use.
    let shares = rng.u8(..4) == 0;
    let is_returned = |value: &&Value| setting == Setting::Function && (!used.contains(&value.name) || shares);
    let results: Vec<Value> = ops.iter().flat_map(|op| &op.results).filter(is_returned).cloned().collect();
    let (from, to) = (types(&arguments), types(&results));
    let properties = format!("<{{function_type = ({from}) -> ({to}), sym_name = \"excerpt\"}}>").into();
    let exit = Op { operands: results, ..Op::named("func.return") };
    ops.push(exit.clone());
    let entry = |ops| Block { label: Some("^entry".into()), arguments, ops };
    let blocks = match setting {
        Setting::Unreachable => vec![entry(vec![exit]), Block { label: Some("^dead".into()), ops, ..Block::default() }],
        _ => vec![entry(ops)],
    };
    vec![Op { properties, regions: vec![blocks], ..Op::named("func.func") }]
}
