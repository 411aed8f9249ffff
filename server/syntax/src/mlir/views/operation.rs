//! The parts of any op: its text outside its regions, its attributes, its types and its location.

use std::borrow::Cow;

use super::types::{FunctionType, take_results};
use crate::language::Language;
use crate::lexer::TokenKind;
use crate::model::OpId;
use crate::names;
use crate::phrase::{Phrase, Piece};
use crate::text::Span;
use crate::tree::Tree;

/// An MLIR op. No method reads what its regions hold.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub tree: &'a Tree,
    pub id: OpId,
}

/// An entry of a dictionary.
#[derive(Clone, Debug)]
pub struct NamedAttribute<'a> {
    /// With no quotes.
    pub name: Cow<'a, str>,
    /// Empty for a unit attribute.
    pub value: Phrase<'a>,
}

impl<'a> NamedAttribute<'a> {
    /// The entries of what a dictionary's braces hold.
    pub fn all_in(dictionary: Phrase<'a>) -> impl Iterator<Item = NamedAttribute<'a>> {
        dictionary.list().filter_map(|entry| {
            let mut pieces = entry.pieces();
            let name = pieces.next().filter(|name| matches!(name.kind, TokenKind::Word | TokenKind::String))?;
            pieces.eat(TokenKind::Equals);
            Some(NamedAttribute { name: names::bare(name.as_str(), Language::Mlir), value: pieces.rest() })
        })
    }
}

impl<'a> Operation<'a> {
    pub fn new(tree: &'a Tree, id: OpId) -> Operation<'a> {
        Operation { tree, id }
    }

    pub fn name(self) -> &'a str {
        self.tree.op_name(self.id)
    }

    pub fn is_generic(self) -> bool {
        let op = &self.tree[self.id];
        op.span.start < op.name.start && self.tree.text.as_bytes()[op.name.start as usize - 1] == b'"'
    }

    /// From its name to its first region, or else to its location.
    pub fn head(self) -> Phrase<'a> {
        match self.tree.regions_of(self.id).next() {
            Some(region) => self.after_name().before(self.tree[region].span.start),
            None => self.tail(),
        }
    }

    /// From its last region, or else from its name, to its location.
    pub fn tail(self) -> Phrase<'a> {
        self.split_location().0
    }

    /// What the `loc(...)` at its end holds.
    pub fn location(self) -> Option<Phrase<'a>> {
        self.split_location().1
    }

    /// The whole op up to its location.
    pub fn span_without_location(self) -> Span {
        self.tree[self.id].span.to(self.tail().span)
    }

    /// The entries of its dictionaries and of its properties, `<{...}>`.
    pub fn attributes(self) -> impl Iterator<Item = NamedAttribute<'a>> {
        let dictionary = |piece: Piece<'a>| match piece.kind {
            TokenKind::OpenBrace => Some(piece),
            TokenKind::Less => piece.inside().pieces().eat(TokenKind::OpenBrace),
            _ => None,
        };
        self.pieces().filter_map(dictionary).flat_map(|braces| NamedAttribute::all_in(braces.inside()))
    }

    pub fn attribute(self, name: &str) -> Option<Phrase<'a>> {
        self.attributes().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }

    /// What follows its last outermost `:`. Only in generic form is it known what these types belong to.
    pub fn trailing_types(self) -> Option<Phrase<'a>> {
        let colon = self.pieces().filter(|piece| piece.kind == TokenKind::Colon).last()?;
        let part = Some(self.tail()).filter(|tail| tail.span.covers(colon.span)).unwrap_or_else(|| self.head());
        Some(part.after(colon.span.end).trimmed())
    }

    /// The `: (operands) -> results` of a generic op, a call and the like.
    pub fn function_type(self) -> Option<FunctionType<'a>> {
        FunctionType::read(self.trailing_types()?)
    }

    /// The types after its last outermost `->`.
    pub fn result_types(self) -> Option<Vec<Phrase<'a>>> {
        let arrow = self.pieces().filter(|piece| piece.kind == TokenKind::Arrow).last()?;
        Some(take_results(&mut self.after_name().after(arrow.span.end).pieces()))
    }

    /// The outermost pieces of its head and its tail.
    pub fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        let tail = self.tree[self.id].has_regions.then(|| self.tail().pieces());
        self.head().pieces().chain(tail.into_iter().flatten())
    }

    fn after_name(self) -> Phrase<'a> {
        let op = &self.tree[self.id];
        self.tree.phrase(op.span).after(op.name.end + u32::from(self.is_generic()))
    }

    fn split_location(self) -> (Phrase<'a>, Option<Phrase<'a>>) {
        let last_region = self.tree.regions_of(self.id).last();
        split_location(self.after_name().after(last_region.map_or(0, |region| self.tree[region].span.end)))
    }
}

/// A phrase without the `loc(...)` that it ends with, and what that holds.
pub(super) fn split_location(phrase: Phrase<'_>) -> (Phrase<'_>, Option<Phrase<'_>>) {
    let (mut pieces, mut end) = (phrase.pieces(), 0);
    while let Some(mut piece) = pieces.next() {
        if piece.is_word("loc")
            && let Some(brackets) = pieces.eat(TokenKind::OpenParen)
        {
            if pieces.is_done() {
                return (phrase.before(end), Some(brackets.inside()));
            }
            piece = brackets;
        }
        end = piece.span.end;
    }
    (phrase.before(end), None)
}
