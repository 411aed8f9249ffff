//! Attributes that are one number, one truth value, or a list of them.

use super::operation::Operation;
use super::types::take_type;
use crate::lexer::TokenKind;
use crate::phrase::{Phrase, Pieces};
use crate::text::Span;

/// `true`, `-7 : i32`, or `dense<7> : vector<4xi32>`, which repeats one value.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    /// The number with its sign, or the word.
    pub span: Span,
    pub is_negative: bool,
    /// With no sign: `true`, `7`, `0xff`, `1.5`.
    pub digits: &'a str,
    pub type_phrase: Option<Phrase<'a>>,
}

impl<'a> Literal<'a> {
    /// Reads the one that a phrase starts with.
    pub fn read(phrase: Phrase<'a>) -> Option<Literal<'a>> {
        let mut pieces = phrase.pieces();
        let literal = match pieces.eat_word("dense") {
            true => Literal::take(&mut pieces.eat(TokenKind::Less)?.inside().pieces())?,
            false => Literal::take(&mut pieces)?,
        };
        Some(Literal { type_phrase: pieces.eat(TokenKind::Colon).and_then(|_| take_type(&mut pieces)), ..literal })
    }

    /// The elements of `array<i32: 1, 2>`, `dense<[1, 2]>` or `[1, 2]`. `dense<1>` has one.
    pub fn list(phrase: Phrase<'a>) -> Option<Vec<Literal<'a>>> {
        let mut pieces = phrase.pieces();
        let mut list = phrase;
        if pieces.eat_word("array") {
            let parts = pieces.eat(TokenKind::Less)?.inside().split_once(TokenKind::Colon);
            list = parts.map_or(phrase.before(0), |(_, elements)| elements);
        } else if pieces.eat_word("dense") {
            list = pieces.eat(TokenKind::Less)?.inside();
        }
        list.pieces().eat(TokenKind::OpenSquare).map_or(list, |it| it.inside()).list().map(Literal::read).collect()
    }

    /// In two's complement, with `true` as 1. None for a fraction.
    pub fn bits(self) -> Option<u128> {
        let magnitude = match (self.digits, self.digits.strip_prefix("0x")) {
            ("true", _) => 1,
            ("false", _) => 0,
            (_, Some(hex)) => u128::from_str_radix(hex, 16).ok()?,
            (digits, None) => digits.parse().ok()?,
        };
        Some(if self.is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    fn take(pieces: &mut Pieces<'a>) -> Option<Literal<'a>> {
        let start = pieces.rest().span;
        let is_negative = pieces.eat_word("-");
        let value =
            pieces.next().filter(|it| it.kind == TokenKind::Number || it.is_word("true") || it.is_word("false"))?;
        Some(Literal { span: start.to(value.span), is_negative, digits: value.as_str(), type_phrase: None })
    }
}

impl<'a> Operation<'a> {
    /// The value of any dialect's `constant`: `arith.constant 7 : i32`, `llvm.mlir.constant(7 : i32) : i32`.
    pub fn constant(self) -> Option<Literal<'a>> {
        if !self.name().ends_with(".constant") && !self.name().ends_with(".Constant") {
            return None;
        }
        if self.is_generic() {
            return Literal::read(self.attribute("value")?);
        }
        let mut pieces = self.head().pieces();
        pieces.eat(TokenKind::OpenBrace);
        let value = pieces.rest();
        Literal::read(pieces.eat(TokenKind::OpenParen).map_or(value, |brackets| brackets.inside()))
    }
}
