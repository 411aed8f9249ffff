//! The integers that a folder knows a value to be.

use cyclens_syntax::llvm::Operand;
use cyclens_syntax::mlir::{Literal, Operation};
use cyclens_syntax::{Tree, ValueId};

use super::defining_op;

/// An integer of a fixed width, or a vector or tensor that repeats one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    bits: u128,
    width: u32,
}

impl Integer {
    const FALSE: Integer = Integer { bits: 0, width: 1 };

    /// An integer of the same width, wrapped to fit it.
    pub fn with(self, bits: u128) -> Integer {
        Integer { bits: bits & (u128::MAX >> (128 - self.width)), ..self }
    }

    pub fn bits(self) -> u128 {
        self.bits
    }

    pub fn is_all_ones(self) -> bool {
        self == self.with(u128::MAX)
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn signed(self) -> i128 {
        (self.bits << (128 - self.width)) as i128 >> (128 - self.width)
    }

    /// One that no operation overflows.
    pub fn wide(number: i128) -> Integer {
        Integer { bits: number as u128, width: 128 }
    }

    /// A literal of LLVM IR.
    pub fn of_operand(tree: &Tree, operand: &Operand) -> Option<Integer> {
        let width = operand.ty.id.width().filter(|width| (1..=128).contains(width))?;
        Some(Integer { bits: 0, width }.with(operand.integer(&tree.text)? as u128))
    }

    /// By a predicate such as `slt`.
    pub fn compare(self, predicate: &str, right: Integer) -> Option<Integer> {
        let order =
            if predicate.starts_with('s') { self.signed().cmp(&right.signed()) } else { self.bits.cmp(&right.bits) };
        let holds = match predicate.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            "ge" => order.is_ge(),
            _ => return None,
        };
        Some(Integer::FALSE.with(holds.into()))
    }
}

/// The value of a constant, or of a few steps of arithmetic and comparison on constants.
pub fn integer(tree: &Tree, value: ValueId) -> Option<Integer> {
    const DEEPEST: u32 = 3;
    evaluate(tree, value, DEEPEST)
}

fn evaluate(tree: &Tree, value: ValueId, depth: u32) -> Option<Integer> {
    let op = defining_op(tree, value)?;
    let operation = Operation::new(tree, op);
    if tree.op_name(op).ends_with(".constant") {
        return literal(operation.constant()?);
    }
    let name = tree.op_name(op).strip_prefix("arith.").filter(|_| depth > 0)?;
    let mut operands = tree.operands(op);
    let (left, right) = (operands.next()??, operands.next()??);
    if name == "cmpi" && left == right {
        return compare(operation, Integer::FALSE, Integer::FALSE);
    }
    let (left, right) = (evaluate(tree, left, depth - 1)?, evaluate(tree, right, depth - 1)?);
    Some(left.with(match name {
        "cmpi" => return compare(operation, left, right),
        "addi" => left.bits.wrapping_add(right.bits),
        "subi" => left.bits.wrapping_sub(right.bits),
        "muli" => left.bits.wrapping_mul(right.bits),
        "andi" => left.bits & right.bits,
        "ori" => left.bits | right.bits,
        "xori" => left.bits ^ right.bits,
        _ => return None,
    }))
}

fn literal(literal: Literal) -> Option<Integer> {
    let element = literal.type_phrase.map(|written| written.as_str().trim_end_matches(['>', ' ']));
    let width = match element.filter(|element| !element.ends_with("index")) {
        _ if matches!(literal.digits, "true" | "false") => 1,
        Some(element) => element.rsplit_once('i')?.1.parse().ok().filter(|width| (1..=128).contains(width))?,
        None => 64,
    };
    Some(Integer { bits: 0, width }.with(literal.bits()?))
}

fn compare(comparison: Operation, left: Integer, right: Integer) -> Option<Integer> {
    left.compare(predicate(comparison)?, right)
}

/// That of an MLIR comparison of integers, such as `slt`.
pub fn predicate(comparison: Operation<'_>) -> Option<&str> {
    const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    Some(match comparison.attribute("predicate") {
        Some(number) => PREDICATES.get(usize::try_from(Literal::read(number)?.bits()?).ok()?)?,
        None => comparison.head().pieces().word().trim_matches('"'),
    })
}
