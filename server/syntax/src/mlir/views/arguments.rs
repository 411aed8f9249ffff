//! What a block or a function takes.

use super::operands::value_at;
use super::operation::{Operation, split_location};
use super::types::{FunctionType, take_results, take_type};
use crate::lexer::TokenKind;
use crate::model::{BlockId, ValueId};
use crate::phrase::Phrase;
use crate::text::Span;
use crate::tree::Tree;

/// `%a: i32 {attributes} loc(...)`, or in a declaration the type alone.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    /// All of it.
    pub span: Span,
    pub name: Option<Span>,
    pub value: Option<ValueId>,
    pub type_phrase: Phrase<'a>,
    /// What the braces after the type hold.
    pub attributes: Option<Phrase<'a>>,
    /// What its `loc(...)` holds.
    pub location: Option<Phrase<'a>>,
}

impl<'a> Argument<'a> {
    fn read(tree: &Tree, phrase: Phrase<'a>) -> Option<Argument<'a>> {
        let (rest, location) = split_location(phrase);
        let mut pieces = rest.pieces();
        let name = pieces.eat(TokenKind::Percent).map(|name| name.span);
        if name.is_some() {
            pieces.eat(TokenKind::Colon)?;
        }
        let type_phrase = take_type(&mut pieces)?;
        let attributes = pieces.eat(TokenKind::OpenBrace).map(|braces| braces.inside());
        Some(Argument { span: phrase.span, name, value: value_at(tree, phrase), type_phrase, attributes, location })
    }

    /// None if one of them has no type. A closing `...` is no argument.
    fn list(tree: &Tree, list: Phrase<'a>) -> Option<Vec<Argument<'a>>> {
        list.list().filter(|it| it.as_str() != "...").map(|it| Argument::read(tree, it)).collect()
    }
}

/// `^next(%a: i32, %b: f32):`.
#[derive(Clone, Debug)]
pub struct BlockHeader<'a> {
    /// From the `^` to the `)`, or the name alone.
    pub span: Span,
    pub colon: Span,
    pub arguments: Vec<Argument<'a>>,
}

impl<'a> BlockHeader<'a> {
    /// None for a block with no label, or with a half-typed one.
    pub fn of(tree: &'a Tree, block: BlockId) -> Option<BlockHeader<'a>> {
        let label = tree[tree[block].label?].span;
        let mut pieces = tree.phrase(tree[block].span).after(label.end).pieces();
        let list = pieces.eat(TokenKind::OpenParen);
        let arguments = list.map_or(Some(Vec::new()), |list| Argument::list(tree, list.inside()))?;
        let colon = pieces.eat(TokenKind::Colon)?.span;
        Some(BlockHeader { span: list.map_or(label, |list| label.to(list.span)), colon, arguments })
    }
}

/// What a function takes and gives.
#[derive(Clone, Debug)]
pub struct FunctionHeader<'a> {
    pub parameters: Vec<Argument<'a>>,
    pub results: Vec<Phrase<'a>>,
}

impl<'a> Operation<'a> {
    /// From `@name(...) -> ...`, or in generic form from the entry block and the attribute `function_type`.
    pub fn signature(self) -> Option<FunctionHeader<'a>> {
        let symbol = &self.tree[self.tree.symbol_of(self.id)?];
        if self.is_generic() {
            return self.generic_signature();
        }
        let mut pieces = self.head().after(self.tree[symbol.name].span.end).pieces();
        pieces.eat(TokenKind::Less);
        let parameters = Argument::list(self.tree, pieces.eat(TokenKind::OpenParen)?.inside())?;
        let results = pieces.eat(TokenKind::Arrow).map_or(Vec::new(), |_| take_results(&mut pieces));
        Some(FunctionHeader { parameters, results })
    }

    fn generic_signature(self) -> Option<FunctionHeader<'a>> {
        let FunctionType { inputs, results } = function_type(self.attribute("function_type")?)?;
        let entry = self.tree.regions_of(self.id).next().and_then(|body| self.tree.blocks_of(body).first());
        let parameters = match entry.and_then(|&entry| BlockHeader::of(self.tree, entry)) {
            Some(header) => header.arguments,
            None => inputs.into_iter().filter_map(|input| Argument::read(self.tree, input)).collect(),
        };
        Some(FunctionHeader { parameters, results })
    }
}

/// The builtin one, or the LLVM dialect's `!llvm.func<result (inputs)>`.
fn function_type(phrase: Phrase<'_>) -> Option<FunctionType<'_>> {
    let mut pieces = phrase.pieces();
    if pieces.eat(TokenKind::Bang).is_none() {
        return FunctionType::read(phrase);
    }
    let mut parts = pieces.eat(TokenKind::Less)?.inside().pieces();
    let results = take_type(&mut parts).filter(|it| !matches!(it.as_str(), "void" | "!llvm.void"));
    let inputs = parts.eat(TokenKind::OpenParen)?.inside().list().collect();
    Some(FunctionType { inputs, results: results.into_iter().collect() })
}
