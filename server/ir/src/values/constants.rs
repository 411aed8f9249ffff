//! The integers that MLIR's folder knows a value to be.

use cyclens_syntax::{Language, OpId, TokenKind, Tree, ValueId, tokens};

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

    fn signed(self) -> i128 {
        (self.bits << (128 - self.width)) as i128 >> (128 - self.width)
    }
}

/// The value of a constant, or of a few steps of arithmetic and comparison on constants.
pub fn integer(tree: &Tree, value: ValueId) -> Option<Integer> {
    const DEEPEST: u32 = 3;
    evaluate(tree, value, DEEPEST)
}

fn evaluate(tree: &Tree, value: ValueId, depth: u32) -> Option<Integer> {
    let op = defining_op(tree, value)?;
    if tree.op_name(op).ends_with(".constant") {
        return literal(&words(tree, op));
    }
    let name = tree.op_name(op).strip_prefix("arith.").filter(|_| depth > 0)?;
    let mut operands = tree.operands(op);
    let (left, right) = (operands.next()??, operands.next()??);
    if name == "cmpi" && left == right {
        return compare(&words(tree, op), Integer::FALSE, Integer::FALSE);
    }
    let (left, right) = (evaluate(tree, left, depth - 1)?, evaluate(tree, right, depth - 1)?);
    Some(left.with(match name {
        "cmpi" => return compare(&words(tree, op), left, right),
        "addi" => left.bits.wrapping_add(right.bits),
        "subi" => left.bits.wrapping_sub(right.bits),
        "muli" => left.bits.wrapping_mul(right.bits),
        "andi" => left.bits & right.bits,
        "ori" => left.bits | right.bits,
        "xori" => left.bits ^ right.bits,
        _ => return None,
    }))
}

/// The first words, numbers, signs and square brackets after an op's name.
fn words(tree: &Tree, op: OpId) -> Vec<&str> {
    const LONGEST: usize = 200;
    let rest = tree.text[tree[op].name.end as usize..tree[op].span.end as usize].trim_start_matches('"');
    let head = &rest[..rest.floor_char_boundary(LONGEST)];
    let counts =
        |kind| matches!(kind, TokenKind::Word | TokenKind::Number | TokenKind::Operator | TokenKind::OpenSquare);
    tokens(head, Language::Mlir).filter(|token| counts(token.kind)).map(|token| &head[token.span]).collect()
}

fn literal(words: &[&str]) -> Option<Integer> {
    let start = words.iter().position(|word| !matches!(*word, "value" | "dense"))?;
    let (bits, types) = match &words[start..] {
        ["true", ..] => return Some(Integer::FALSE.with(1)),
        ["false", ..] => return Some(Integer::FALSE),
        ["-", digits, types @ ..] => (number(digits)?.wrapping_neg(), types),
        [digits, types @ ..] => (number(digits)?, types),
        [] => return None,
    };
    let element = types.iter().find(|word| !matches!(**word, "vector" | "tensor"));
    let width = match element.filter(|word| **word != "loc" && !word.ends_with("index")) {
        Some(word) => word.rsplit_once('i')?.1.parse().ok().filter(|width| (1..=128).contains(width))?,
        None => 64,
    };
    Some(Integer { bits: 0, width }.with(bits))
}

pub(super) fn number(digits: &str) -> Option<u128> {
    digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u128::from_str_radix(hex, 16)).ok()
}

fn compare(words: &[&str], left: Integer, right: Integer) -> Option<Integer> {
    const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    let predicate = match words {
        ["predicate", number, ..] => PREDICATES.get(number.parse::<usize>().ok()?)?,
        _ => words.first()?,
    };
    let order =
        if predicate.starts_with('s') { left.signed().cmp(&right.signed()) } else { left.bits.cmp(&right.bits) };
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
