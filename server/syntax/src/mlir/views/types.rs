//! Where a type ends, and the parts of a function's type.

use crate::lexer::TokenKind;
use crate::phrase::{Phrase, Pieces};

/// `(i32, f32) -> i1`.
#[derive(Clone, Debug)]
pub struct FunctionType<'a> {
    pub inputs: Vec<Phrase<'a>>,
    pub results: Vec<Phrase<'a>>,
}

impl<'a> FunctionType<'a> {
    /// Reads the one that a phrase starts with.
    pub fn read(phrase: Phrase<'a>) -> Option<FunctionType<'a>> {
        let mut pieces = phrase.pieces();
        let inputs = pieces.eat(TokenKind::OpenParen)?.inside().list().collect();
        pieces.eat(TokenKind::Arrow)?;
        Some(FunctionType { inputs, results: take_results(&mut pieces) })
    }
}

/// Takes one type: a name with its parameters, or a function's type.
pub(super) fn take_type<'a>(pieces: &mut Pieces<'a>) -> Option<Phrase<'a>> {
    let is_name = |pieces: &Pieces| matches!(pieces.kind(), TokenKind::Word | TokenKind::Bang);
    let start = pieces.rest();
    if pieces.eat(TokenKind::OpenParen).is_some() {
        pieces.eat(TokenKind::Arrow)?;
        if let Some(results) = pieces.eat(TokenKind::OpenParen) {
            return Some(start.before(results.span.end));
        }
    }
    let name = if is_name(pieces) { pieces.next()? } else { return None };
    Some(start.before(pieces.eat(TokenKind::Less).unwrap_or(name).span.end))
}

/// Takes what follows a `->`: one type, or a bracketed list of types that may have attributes.
pub(super) fn take_results<'a>(pieces: &mut Pieces<'a>) -> Vec<Phrase<'a>> {
    match pieces.eat(TokenKind::OpenParen) {
        Some(list) => list.inside().list().map(|result| take_type(&mut result.pieces()).unwrap_or(result)).collect(),
        None => take_type(pieces).into_iter().collect(),
    }
}
