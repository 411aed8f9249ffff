//! What MLIR's canonicalizer makes of ops that feed each other in a cycle.
//!
//! Each op is a [`Step`] applied to the value that goes round. The canonicalizer drops the steps that change nothing
//! and fuses neighbours of a kind, such as `(x + 1) + 2`. When one step is left it is its own neighbour, and fuses
//! with itself for ever. Two that do not fuse are stable.

use std::collections::VecDeque;

use cyclens_syntax::{OpId, Tree, ValueId};

use super::constants::{self, Integer};
use super::{defining_op, edges_of};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step<'a> {
    Same,
    /// `x + offset`, or `offset - x`.
    Offset {
        negates: bool,
        offset: Integer,
    },
    Negation,
    Times(Integer),
    XorMask(Integer),
    AndMask(Integer),
    /// With a value that is no constant.
    Plus(ValueId),
    Minus(ValueId),
    SubtractedFrom(ValueId),
    Xor(ValueId),
    And(ValueId),
    /// On this condition, which is no constant.
    Select(ValueId),
    /// An `unrealized_conversion_cast` of one value.
    Cast,
    /// Two of this op in a row are none, as with `arith.negf`.
    Undoes(&'a str),
    /// Two of this op in a row are one, as with `affine.apply`.
    Merges(&'a str),
}

/// An op, outside `arith`'s on integers, on which the canonicalizer was seen to spin.
#[derive(Clone, Copy)]
struct Spinner<'a> {
    step: Step<'a>,
    /// The place of the operand that goes round, where that matters.
    operand: Option<usize>,
    needs_constant: bool,
    spins_in_19: bool,
}

impl<'a> Spinner<'a> {
    fn named(name: &'a str) -> Option<Spinner<'a>> {
        let plain = |step| Spinner { step, operand: Some(0), needs_constant: false, spins_in_19: true };
        let merges = plain(Step::Merges(name));
        Some(match name {
            "arith.negf" | "complex.neg" | "complex.conj" | "spirv.Not" | "spirv.SNegate" | "spirv.LogicalNot" => {
                plain(Step::Undoes(name))
            }
            "vector.transpose" | "tosa.abs" | "memref.subview" | "memref.reinterpret_cast" => merges,
            "affine.apply" => Spinner { operand: None, ..merges },
            "spirv.UMod" => Spinner { needs_constant: true, ..merges },
            "tosa.transpose" => Spinner { spins_in_19: false, ..merges },
            "vector.insert" => Spinner { operand: Some(1), spins_in_19: false, ..merges },
            "index.add" | "index.mul" | "index.and" | "index.or" | "index.xor" | "index.maxs" | "index.maxu"
            | "index.mins" | "index.minu" => {
                Spinner { operand: None, needs_constant: true, spins_in_19: false, ..merges }
            }
            _ => return None,
        })
    }

    fn step(&self, tree: &Tree, operands: &[ValueId], x: ValueId) -> Option<Step<'a>> {
        if self.operand.is_some_and(|place| operands.get(place) != Some(&x)) {
            return None;
        }
        if !self.needs_constant {
            return Some(self.step);
        }
        let constant = constants::integer(tree, *operands.iter().find(|&&other| other != x)?)?;
        match (self.step, constant.bits()) {
            (Step::Merges("index.add"), 0) | (Step::Merges("index.mul"), 1) => Some(Step::Same),
            (Step::Merges("index.mul"), factor) if factor % 2 == 0 => None,
            (step, _) => Some(step),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The ops cancel out, and the value is replaced by itself.
    Vanishes,
    /// One op is left, and is rewritten into itself.
    Spins,
    /// Only casts are left, which are erased while they are still in use.
    Dangles,
}

/// The edges from operands to the result along which an op may fold.
pub fn edges(tree: &Tree, op: OpId) -> impl Iterator<Item = (ValueId, ValueId)> {
    let folds = may_fold(tree, op);
    edges_of(tree, op).take_while(move |_| folds).filter(move |&(operand, _)| step(tree, op, operand).is_some())
}

pub fn may_fold(tree: &Tree, op: OpId) -> bool {
    let name = tree.op_name(op);
    name.starts_with("arith.") || is_cast(name) || Spinner::named(name).is_some()
}

/// Whether 19 folds all of a cycle's ops as 22 does.
pub fn folds_in_19(tree: &Tree, cycle: &[ValueId]) -> bool {
    let mut spinners = cycle.iter().filter_map(|&value| Spinner::named(tree.op_name(defining_op(tree, value)?)));
    spinners.all(|spinner| spinner.spins_in_19)
}

fn is_cast(name: &str) -> bool {
    matches!(name, "builtin.unrealized_conversion_cast" | "unrealized_conversion_cast")
}

/// What becomes of a cycle in which each value feeds the next; None if it is stable. A block argument stands for the
/// value before it.
pub fn fate(tree: &Tree, cycle: &[ValueId]) -> Option<Fate> {
    let mut steps = VecDeque::new();
    for (&operand, &result) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        let Some(op) = defining_op(tree, result) else { continue };
        push_fused(&mut steps, step(tree, op, operand)?);
    }
    while steps.len() > 1 && fuse(steps[steps.len() - 1], steps[0]).is_some() {
        let first = steps.pop_front()?;
        push_fused(&mut steps, first);
    }
    match *steps.make_contiguous() {
        [] => Some(Fate::Vanishes),
        [Step::Cast] => Some(Fate::Dangles),
        // Squaring an even factor ends at zero.
        [Step::Times(factor)] => (factor.bits() % 2 == 1).then_some(Fate::Spins),
        [Step::AndMask(mask)] => (mask.bits() != 0).then_some(Fate::Spins),
        [Step::Plus(_) | Step::Minus(_) | Step::SubtractedFrom(_)] | [_, _, ..] => None,
        [_] => Some(Fate::Spins),
    }
}

fn push_fused<'a>(steps: &mut VecDeque<Step<'a>>, mut step: Step<'a>) {
    if let Some(fused) = steps.back().and_then(|&last| fuse(last, step)) {
        steps.pop_back();
        step = fused;
    }
    let changes_nothing = match step {
        Step::Same => true,
        Step::Offset { negates: false, offset: zero } | Step::XorMask(zero) => zero.bits() == 0,
        Step::Times(factor) => factor.bits() == 1,
        Step::AndMask(mask) => mask.is_all_ones(),
        _ => false,
    };
    if !changes_nothing {
        steps.push_back(step);
    }
}

fn fuse<'a>(first: Step<'a>, second: Step<'a>) -> Option<Step<'a>> {
    use Step::*;
    Some(match (first, second) {
        (Offset { negates: a, offset: inner }, Offset { negates: b, offset: outer }) => {
            let inner = if b { inner.bits().wrapping_neg() } else { inner.bits() };
            Offset { negates: a != b, offset: outer.with(outer.bits().wrapping_add(inner)) }
        }
        (Times(a), Times(b)) => Times(a.with(a.bits().wrapping_mul(b.bits()))),
        (Times(factor), Offset { negates: false, offset }) if factor.is_all_ones() => Offset { negates: true, offset },
        (XorMask(a), XorMask(b)) if a == b => Same,
        (SubtractedFrom(a), Minus(b)) if a == b => Negation,
        (Plus(a), Minus(b)) | (Minus(a), Plus(b)) | (Xor(a), Xor(b)) if a == b => Same,
        (Undoes(a), Undoes(b)) if a == b => Same,
        (AndMask(_) | And(_) | Select(_) | Cast | Merges(_), _) if first == second => first,
        _ => return None,
    })
}

/// What an op does to one of its operands, if that is something that the canonicalizer fuses or drops.
fn step(tree: &Tree, op: OpId, x: ValueId) -> Option<Step<'_>> {
    let operands: Vec<ValueId> = tree.operands(op).take(4).collect::<Option<_>>()?;
    let name = tree.op_name(op);
    if let Some(spinner) = Spinner::named(name) {
        return spinner.step(tree, &operands, x);
    }
    match (name.strip_prefix("arith."), &operands[..]) {
        (None, [_]) if is_cast(name) => Some(Step::Cast),
        (Some("select"), &[condition, yes, no]) if x != condition => match constants::integer(tree, condition) {
            Some(known) => (x == if known.bits() == 0 { no } else { yes }).then_some(Step::Same),
            None => Some(if yes == no { Step::Same } else { Step::Select(condition) }),
        },
        (Some(name), &[left, right]) if left == right => {
            matches!(name, "andi" | "ori" | "maxsi" | "maxui" | "minsi" | "minui").then_some(Step::Same)
        }
        (Some(name), &[left, right]) => binary_step(tree, name, x == left, if x == left { right } else { left }),
        _ => None,
    }
}

fn binary_step(tree: &Tree, name: &str, x_is_left: bool, other: ValueId) -> Option<Step<'static>> {
    let Some(constant) = constants::integer(tree, other) else {
        return match name {
            "addi" => Some(Step::Plus(other)),
            "subi" if x_is_left => Some(Step::Minus(other)),
            "subi" => Some(Step::SubtractedFrom(other)),
            "xori" => Some(Step::Xor(other)),
            "andi" => Some(Step::And(other)),
            _ => None,
        };
    };
    match (name, constant.bits()) {
        ("addi", _) => Some(Step::Offset { negates: false, offset: constant }),
        ("subi", bits) if x_is_left => {
            Some(Step::Offset { negates: false, offset: constant.with(bits.wrapping_neg()) })
        }
        ("subi", _) => Some(Step::Offset { negates: true, offset: constant }),
        ("muli", _) => Some(Step::Times(constant)),
        ("xori", _) => Some(Step::XorMask(constant)),
        ("andi", _) => Some(Step::AndMask(constant)),
        ("ori", 0) => Some(Step::Same),
        ("shli" | "shrui" | "shrsi", 0) | ("divui" | "divsi", 1) if x_is_left => Some(Step::Same),
        _ => None,
    }
}
