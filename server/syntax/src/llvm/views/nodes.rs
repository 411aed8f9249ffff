//! Metadata: a node's kind, and its fields or elements.

use std::borrow::Cow;

use crate::language::Language;
use crate::lexer::TokenKind;
use crate::names;
use crate::phrase::{Phrase, Pieces};

/// An element of a tuple, the value of a field, or an attachment.
#[derive(Clone, Copy, Debug)]
pub enum Metadata<'a> {
    /// `!7`.
    Reference(u32),
    Inline(MetadataNode<'a>),
    /// With its quotes.
    String(&'a str),
    /// `4`, `i32 4` or `i1 true`.
    Integer(i128),
    Other,
}

/// `!DILocation(line: 3, scope: !2)` or `!{!0, i32 1}`. It is lexed only as far as it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct MetadataNode<'a> {
    /// `DILocation`; empty for a tuple.
    pub kind: &'a str,
    /// From its opening bracket on. It may run past the node.
    rest: Phrase<'a>,
}

impl<'a> Metadata<'a> {
    /// Reads the one that a phrase starts with.
    pub fn read(phrase: Phrase<'a>) -> Metadata<'a> {
        let mut tokens = phrase.tokens().map(|token| (token.kind, phrase.at(token.span)));
        let mut next = || tokens.next().unwrap_or((TokenKind::End, phrase));
        let mut first = next();
        if first.0 == TokenKind::Word && !matches!(first.1.as_str(), "true" | "false") {
            // `distinct`, or a type.
            first = next();
        }
        let word = first.1.as_str();
        match first.0 {
            TokenKind::String => Metadata::String(word),
            TokenKind::Number => word.parse().map_or(Metadata::Other, Metadata::Integer),
            TokenKind::Word if matches!(word, "true" | "false") => Metadata::Integer((word == "true").into()),
            TokenKind::Bang => names::number(word).map(Metadata::Reference).unwrap_or_else(|| match next() {
                (TokenKind::String, string) => Metadata::String(string.as_str()),
                (TokenKind::OpenParen | TokenKind::OpenBrace, opener) => {
                    Metadata::Inline(MetadataNode { kind: &word[1..], rest: phrase.after(opener.span.end) })
                }
                _ => Metadata::Other,
            }),
            _ => Metadata::Other,
        }
    }

    /// With no quotes or escapes.
    pub fn string(self) -> Option<Cow<'a, str>> {
        if let Metadata::String(quoted) = self { Some(names::bare(quoted, Language::Llvm)) } else { None }
    }

    pub fn integer(self) -> Option<i128> {
        if let Metadata::Integer(number) = self { Some(number) } else { None }
    }
}

impl<'a> MetadataNode<'a> {
    /// The node of the `!7 = ...` that a text starts with.
    pub fn defined_at(text: &'a str) -> Option<MetadataNode<'a>> {
        let whole = Phrase::whole(text, Language::Llvm);
        let equals = whole.tokens().nth(1).filter(|token| token.kind == TokenKind::Equals)?;
        if let Metadata::Inline(node) = Metadata::read(whole.after(equals.span.end)) { Some(node) } else { None }
    }

    /// Each with its name, which has no colon. The elements of a tuple have an empty name.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Metadata<'a>)> {
        self.phrases().map(|(name, value)| (name, Metadata::read(value)))
    }

    pub fn field(self, name: &str) -> Option<Metadata<'a>> {
        self.phrases().find(|field| field.0 == name).map(|(_, value)| Metadata::read(value))
    }

    pub fn elements(self) -> impl Iterator<Item = Metadata<'a>> {
        self.fields().map(|(_, element)| element)
    }

    fn phrases(self) -> impl Iterator<Item = (&'a str, Phrase<'a>)> {
        // An `=` belongs to the next definition, where a node is not closed yet.
        let ends = |pieces: &Pieces| {
            matches!(pieces.kind(), TokenKind::CloseParen | TokenKind::CloseBrace | TokenKind::Equals | TokenKind::End)
        };
        let mut pieces = self.rest.pieces();
        std::iter::from_fn(move || {
            if ends(&pieces) {
                return None;
            }
            let name = pieces.eat(TokenKind::Label).map_or("", |label| label.as_str().trim_end_matches(':'));
            let value = pieces.rest();
            while !ends(&pieces) && pieces.kind() != TokenKind::Comma {
                pieces.next();
            }
            let value = value.before(pieces.rest().span.start);
            pieces.eat(TokenKind::Comma);
            Some((name, value))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(metadata: Metadata) -> String {
        match metadata {
            Metadata::Reference(number) => format!("!{number}"),
            Metadata::Inline(node) => {
                let fields: Vec<_> = node.fields().map(|(name, value)| format!("{name}={}", shown(value))).collect();
                format!("{}({})", node.kind, fields.join(" "))
            }
            Metadata::String(_) => format!("<{}>", metadata.string().unwrap()),
            Metadata::Integer(number) => number.to_string(),
            Metadata::Other => "?".into(),
        }
    }

    fn node(text: &str) -> String {
        shown(Metadata::Inline(MetadataNode::defined_at(text).unwrap()))
    }

    #[test]
    fn a_node_shows_its_fields_and_ends_at_its_bracket() {
        assert_eq!(
            node("!1 = distinct !DIBlock(file: !DIFile(filename: \"a\\5C),\"), ; line: 9\n flags: A | B, line: 3)\n!2"),
            "DIBlock(file=DIFile(filename=<a\\),>) flags=? line=3)"
        );
        assert_eq!(node("!1 = !{!1, null, !\"on\", i1 true, i32 -4, !{}}"), "(=!1 =? =<on> =1 =-4 =())");
        assert_eq!(node("!1 = !DILocation(line: 4,\n!2 = !DILocation(column: 7)"), "DILocation(line=4 =!2)");
    }
}
