//! What a `loc(...)` holds, one level at a time.

use std::borrow::Cow;

use crate::language::Language;
use crate::lexer::TokenKind;
use crate::names;
use crate::phrase::{Phrase, Pieces};
use crate::text::line_end;

/// Each phrase in it is another location, or for `Fused` a list of them.
#[derive(Clone, Debug)]
pub enum LocationKind<'a> {
    /// `#loc3`.
    Alias(&'a str),
    /// `"a.py":4:9`, or the start of `"a.py":4:9 to :20`.
    File {
        path: Cow<'a, str>,
        line: u32,
        column: Option<u32>,
    },
    /// `"name"` or `"name"(...)`.
    Named {
        name: Cow<'a, str>,
        inner: Option<Phrase<'a>>,
    },
    CallSite {
        callee: Phrase<'a>,
        caller: Phrase<'a>,
    },
    Fused(Phrase<'a>),
    Unknown,
}

impl<'a> LocationKind<'a> {
    pub fn read(phrase: Phrase<'a>) -> LocationKind<'a> {
        LocationKind::take(&mut phrase.pieces()).unwrap_or(LocationKind::Unknown)
    }

    /// What the `#loc3 = loc(...)` that a text starts with holds.
    pub fn defined_at(text: &'a str) -> Option<Phrase<'a>> {
        let mut pieces = Phrase::whole(text, Language::Mlir).pieces();
        pieces.eat(TokenKind::Hash).and(pieces.eat(TokenKind::Equals))?;
        pieces.eat_word("loc").then(|| pieces.eat(TokenKind::OpenParen))?.map(|brackets| brackets.inside())
    }

    /// The whole of the `#loc3 = ...` that a text starts with.
    pub fn definition(text: &str) -> &str {
        &text[..line_end(text, LocationKind::defined_at(text).map_or(0, |inside| inside.span.end as usize))]
    }

    fn take(pieces: &mut Pieces<'a>) -> Option<LocationKind<'a>> {
        let number = |pieces: &mut Pieces| {
            pieces.eat(TokenKind::Colon)?;
            pieces.eat(TokenKind::Number)?.as_str().parse().ok()
        };
        let first = pieces.next()?;
        Some(match (first.kind, first.as_str()) {
            (TokenKind::Hash, alias) => LocationKind::Alias(alias),
            (TokenKind::String, quoted) => {
                let name = names::bare(quoted, Language::Mlir);
                match number(pieces) {
                    Some(line) => LocationKind::File { path: name, line, column: number(pieces) },
                    None => LocationKind::Named { name, inner: pieces.eat(TokenKind::OpenParen).map(|it| it.inside()) },
                }
            }
            (_, "callsite") => {
                let mut inside = pieces.eat(TokenKind::OpenParen)?.inside().pieces();
                let callee = inside.take_until(|piece| piece.is_word("at"));
                inside.next().map(|_| LocationKind::CallSite { callee, caller: inside.rest() })?
            }
            (_, "fused") => {
                pieces.eat(TokenKind::Less);
                LocationKind::Fused(pieces.eat(TokenKind::OpenSquare)?.inside())
            }
            _ => return None,
        })
    }
}
