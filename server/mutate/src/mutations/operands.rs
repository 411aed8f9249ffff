//! An op uses other values that are already there, or branches elsewhere.

use fastrand::Rng;

use super::place::Place;
use crate::op::Value;
use crate::seeds::Seeds;

/// An op uses its own result, or that of an op which it feeds.
pub fn feed_back(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let own = place.op().results.clone();
    let users = place.ops[place.index + 1..].iter().filter(|op| op.operands.iter().any(|value| own.contains(value)));
    let later: Vec<Value> = users.flat_map(|op| op.results.clone()).collect();
    let results = if later.is_empty() || rng.u8(..4) == 0 { &own } else { &later };
    let op = place.op();
    let pairs = || (0..op.operands.len()).flat_map(|index| results.iter().map(move |result| (index, result)));
    let alike: Vec<_> = pairs().filter(|&(index, result)| op.operands[index].ty == result.ty).collect();
    // Where no types agree the operand takes the result's, which a cast or a reshape may well allow.
    let (index, result) = rng.choice(alike).or_else(|| pairs().next())?;
    let replaced = std::mem::replace(&mut op.operands[index], result.clone());
    if rng.u8(..5) == 0 {
        op.operands.iter_mut().filter(|value| value.ty == replaced.ty).for_each(|value| *value = result.clone());
    }
    Some(())
}

pub fn equal(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let (first, second) = two_alike(&mut place, rng)?;
    place.op().operands[first] = place.op().operands[second].clone();
    Some(())
}

pub fn swap(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let (first, second) = two_alike(&mut place, rng)?;
    place.op().operands.swap(first, second);
    Some(())
}

fn two_alike(place: &mut Place, rng: &mut Rng) -> Option<(usize, usize)> {
    let first = place.any_operand(rng)?;
    let operands = &place.op().operands;
    let is_alike = |&other: &usize| operands[other].ty == operands[first].ty && operands[other] != operands[first];
    Some((first, rng.choice((0..operands.len()).filter(is_alike).collect::<Vec<_>>())?))
}

pub fn rewire(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let index = place.any_operand(rng)?;
    let old = place.op().operands[index].clone();
    let new = place.any_value(&old.ty, rng).filter(|new| *new != old).unwrap_or_else(|| place.new_input(&old.ty));
    place.op().operands[index] = new;
    Some(())
}

/// This makes loops, and leaves blocks unreachable.
pub fn retarget(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let label = rng.choice(&place.labels)?.clone();
    *rng.choice(&mut place.op().successors)? = label;
    Some(())
}
