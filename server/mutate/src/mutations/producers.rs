//! An op is fed by copies of ops from the seeds, or gives way to one.

use std::slice;

use fastrand::Rng;

use super::attributes;
use super::place::Place;
use crate::op::{Op, Value, free_values, types};
use crate::seeds::Seeds;

/// An op with no operands stands for a constant.
pub fn constants(place: Place, seeds: &Seeds, rng: &mut Rng) -> Option<()> {
    feed(place, rng, |user, operand, rng| {
        let is_constant = |op: &Op| op.operands.is_empty() && op.regions.is_empty();
        let has_value = |op: &Op| !op.properties.is_empty() || !op.attributes.is_empty();
        // The others make a value that is empty or undefined.
        let needs_value = rng.u8(..4) != 0;
        let mut constant = donor(seeds, user, operand, rng, |op| is_constant(op) && (has_value(op) || !needs_value))?;
        if rng.bool() {
            attributes::change_literal_of(&mut constant, rng);
        }
        Some(constant)
    })
}

pub fn own_kind(place: Place, seeds: &Seeds, rng: &mut Rng) -> Option<()> {
    feed(place, rng, |user, operand, rng| {
        let makes_one = user.results.first().is_some_and(|result| result.ty == operand.ty);
        let is_closed = || free_values(slice::from_ref(user)).iter().all(|value| user.operands.contains(value));
        match makes_one && user.successors.is_empty() && is_closed() && rng.bool() {
            true => Some(user.clone()),
            false => donor(seeds, user, operand, rng, |op| op.name == user.name),
        }
    })
}

/// One that takes what this op gives is likely to be its inverse, and is favoured.
pub fn other_kind(place: Place, seeds: &Seeds, rng: &mut Rng) -> Option<()> {
    feed(place, rng, |user, operand, rng| {
        let undoes = |op: &Op| op.operands.iter().any(|it| user.results.iter().any(|result| result.ty == it.ty));
        let inverse = rng.bool().then(|| donor(seeds, user, operand, rng, undoes)).flatten();
        inverse.or_else(|| donor(seeds, user, operand, rng, |op| !op.operands.is_empty()))
    })
}

/// Another op with the same types takes this one's place.
pub fn substitute(mut place: Place, seeds: &Seeds, rng: &mut Rng) -> Option<()> {
    let op = place.op();
    let signature = |op: &Op| (types(&op.operands), types(&op.results));
    let own = signature(op);
    let fits =
        |other: &Op| other.regions.is_empty() && other.operands.len() == op.operands.len() && signature(other) == own;
    let Op { name, properties, attributes, .. } = donor(seeds, op, op.results.first()?, rng, fits)?;
    (op.name, op.properties, op.attributes, op.regions) = (name, properties, attributes, Vec::new());
    Some(())
}

/// Gives one operand a new producer, or all of them: then often the same one, as patterns on `f(g(a), g(b))` need.
fn feed(mut place: Place, rng: &mut Rng, mut choose: impl FnMut(&Op, &Value, &mut Rng) -> Option<Op>) -> Option<()> {
    let (user, one) = (place.op().clone(), place.any_operand(rng)?);
    let (feeds_all, repeats) = (rng.u8(..5) < 2 && user.operands.len() <= 8, rng.bool());
    let mut last: Option<Op> = None;
    for (index, operand) in user.operands.iter().enumerate().filter(|&(index, _)| feeds_all || index == one) {
        let again = last.clone().filter(|last| repeats && last.results[0].ty == operand.ty);
        let Some(producer) = again.or_else(|| choose(&user, operand, rng)) else { continue };
        // The value that it displaces goes through it, if it can.
        let alike = (0..producer.operands.len()).filter(|&index| producer.operands[index].ty == operand.ty);
        let through = rng.choice(alike.collect::<Vec<_>>());
        let mut operands = Vec::new();
        for (index, Value { ty, .. }) in producer.operands.iter().enumerate() {
            let known = if through == Some(index) { Some(operand.clone()) } else { place.any_value(ty, rng) };
            operands
                .push(known.filter(|_| through == Some(index) || rng.bool()).unwrap_or_else(|| place.new_input(ty)));
        }
        place.op().operands[index] = place.insert(producer.clone(), operands).swap_remove(0);
        last = Some(producer);
    }
    last.map(drop)
}

/// An op from the seeds that makes a value like this one. Each name is as likely as the next, but the user's dialect
/// is favoured: its patterns know its own ops.
fn donor(seeds: &Seeds, user: &Op, value: &Value, rng: &mut Rng, fits: impl Fn(&Op) -> bool) -> Option<Op> {
    let dialect = |op: &Op| op.name.split('.').next() == user.name.split('.').next();
    let samples = seeds.donors(&value.ty).filter_map(|group| rng.choice(group));
    let (own, others): (Vec<&Op>, Vec<&Op>) = samples.filter(|op| fits(op)).partition(|op| dialect(op));
    let takes_own = others.is_empty() || !own.is_empty() && rng.u8(..3) != 0;
    rng.choice(if takes_own { own } else { others }).cloned()
}
