//! An op's attributes get values from the edges of their range, or go.

use cyclens_syntax::{Language, Phrase, Span, TokenKind};
use fastrand::Rng;

use super::place::Place;
use crate::op::{Op, Text};
use crate::seeds::Seeds;

/// These say what an op is, and no other value would verify.
const STRUCTURAL: [&str; 4] = ["operandSegmentSizes", "resultSegmentSizes", "function_type", "sym_name"];

pub fn change_literal(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    change_literal_of(place.op(), rng)
}

pub fn change_literal_of(op: &mut Op, rng: &mut Rng) -> Option<()> {
    let text = any_dictionary(op, rng)?;
    let literals: Vec<Span> = entries(text).into_iter().flat_map(literals).collect();
    let span = *rng.choice(&literals)?;
    let old = &text[span.range()];
    let new = match old {
        "true" => "false".to_owned(),
        "false" => "true".to_owned(),
        _ if old.contains('.') => rng.choice(["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5"])?.to_owned(),
        // Such as another axis of the same permutation.
        _ if rng.u8(..4) == 0 => text[rng.choice(&literals)?.range()].to_owned(),
        _ => another_integer(old.parse().ok()?, width(&text[span.end as usize..]), rng)?.to_string(),
    };
    *text = (new != old).then(|| [&text[..span.start as usize], &new, &text[span.end as usize..]].concat())?.into();
    Some(())
}

pub fn drop_one(mut place: Place, _: &Seeds, rng: &mut Rng) -> Option<()> {
    let text = any_dictionary(place.op(), rng)?;
    let span = rng.choice(entries(text))?.span;
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    *text = match after.strip_prefix(", ") {
        Some(after) => [before, after].concat().into(),
        None => [before.trim_end_matches(", "), after].concat().into(),
    };
    Some(())
}

fn any_dictionary<'a>(op: &'a mut Op, rng: &mut Rng) -> Option<&'a mut Text> {
    rng.choice([&mut op.properties, &mut op.attributes].into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>())
}

fn entries(dictionary: &str) -> Vec<Phrase<'_>> {
    let brackets = if dictionary.starts_with('<') { 2 } else { 1 };
    let inside = Span::new(brackets, dictionary.len().saturating_sub(brackets).max(brackets));
    let entries = Phrase::new(dictionary, inside, Language::Mlir).list();
    entries.filter(|entry| !entry.words().next().is_some_and(|key| STRUCTURAL.contains(&key))).collect()
}

/// Numbers with their signs, `true` and `false`. A shape such as `4xf32` is none.
fn literals(entry: Phrase) -> Vec<Span> {
    let (mut literals, mut minus) = (Vec::new(), None);
    for token in entry.tokens() {
        let word = entry.at(token.span).as_str();
        let is_number = token.kind == TokenKind::Number && !word.contains('x');
        if is_number || matches!(word, "true" | "false") {
            literals.push(minus.unwrap_or(token.span).to(token.span));
        }
        // The exponent of `1.5e+00` is lexed apart from it.
        if let [.., mantissa, exponent] = &mut literals[..]
            && entry.at(*mantissa).as_str().ends_with(['e', 'E'])
        {
            *mantissa = mantissa.to(*exponent);
            literals.pop();
        }
        minus = (word == "-").then_some(token.span);
    }
    literals
}

/// The bits of an integer, if ` : i32` follows it.
fn width(after: &str) -> Option<u32> {
    let digits = after.strip_prefix(" : i")?.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|bits| (1..=64).contains(bits))
}

fn another_integer(old: i128, width: Option<u32>, rng: &mut Rng) -> Option<i128> {
    match width.filter(|_| rng.u8(..4) == 0) {
        Some(bits) => rng.choice([-(1 << (bits - 1)), (1 << (bits - 1)) - 1, bits.into(), i128::from(bits) - 1]),
        None => {
            let near = [old.saturating_add(1), old.saturating_sub(1), old.saturating_neg()];
            rng.choice([0, 0, 0, 1, 1, -1, -1, 2, 3, 8, near[0], near[1], near[2]])
        }
    }
}
