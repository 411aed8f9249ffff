//! What a split reads from an item's text because its summary does not say it.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use cyclens_syntax::{Language, Linkage, NameKind, Role, Span, SymbolKind, TokenKind, names};

use super::cursor::{Cursor, closes, tokens_in};
use super::types::Type;
use crate::summary::{Definition, Reference, Summary};

/// Adds the facts below to an item's signature, so that an edit which changes one of them ends the kept plan.
pub(crate) fn sign(summary: &Summary, text: &str, state: &mut impl Hasher) {
    for definition in summary.definitions.iter().filter(|definition| definition.kind == NameKind::Global) {
        match definition.symbol_kind {
            SymbolKind::Function => is_empty_function(text, definition).hash(state),
            SymbolKind::Variable if definition.linkage != Linkage::Appending => {
                has_own_comdat(text, definition).hash(state)
            }
            _ => text[definition.header].hash(state),
        }
    }
    for reference in summary.references.iter().filter(|reference| reference.owner.is_none()) {
        annotates_kernel(text, reference).hash(state);
    }
}

/// Whether it has a bare `comdat`, which means the one of its own name.
pub(super) fn has_own_comdat(text: &str, definition: &Definition) -> bool {
    if !text[definition.header].contains("comdat") {
        return false;
    }
    let mut cursor = Cursor::new(text, definition.header);
    cursor.seek(|cursor| cursor.text() == "comdat") && {
        cursor.advance();
        cursor.kind() != TokenKind::OpenParen
    }
}

/// Whether its first instruction is `ret void`.
pub(super) fn is_empty_function(text: &str, definition: &Definition) -> bool {
    let body = tokens_in(text, Span { start: definition.header.end.min(definition.span.end), ..definition.span });
    let code = body.skip_while(|&(kind, _)| matches!(kind, TokenKind::OpenBrace | TokenKind::Label));
    code.map(|(_, span)| &text[span]).take(2).eq(["ret", "void"])
}

/// Whether it is the `@f` of `!{ptr @f, !"kernel", i32 1}`, which is how CUDA marked kernels before `ptx_kernel`.
pub(super) fn annotates_kernel(text: &str, reference: &Reference) -> bool {
    if reference.role != Role::Mention || reference.in_body {
        return false;
    }
    let rest = tokens_in(text, Span::new(reference.span.end as usize, text.len()));
    let operands = rest.take_while(|&(kind, _)| kind != TokenKind::At && !closes(kind));
    let words: Vec<&str> = operands.map(|(_, span)| &text[span]).collect();
    words.windows(4).any(|pair| pair == ["\"kernel\"", ",", "i32", "1"])
}

/// Whether the cursor is at what follows a function's attributes.
pub(super) fn after_attributes(cursor: &Cursor) -> bool {
    cursor.kind() == TokenKind::Bang
        || matches!(cursor.text(), "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue" | "personality")
}

pub(super) enum Attribute<'a> {
    /// `"name"="value"`.
    Pair(Cow<'a, str>, Cow<'a, str>),
    /// `#0`.
    Group(&'a str),
}

/// The string attributes and groups of a function, or of an attribute group.
pub(super) fn attributes<'a>(text: &'a str, definition: &Definition) -> Vec<Attribute<'a>> {
    let mut cursor = Cursor::new(text, Span { start: definition.name.end, ..definition.header });
    if cursor.eat(TokenKind::Equals) {
        cursor.eat(TokenKind::OpenBrace);
    }
    let mut found = Vec::new();
    while !cursor.at_end() && !after_attributes(&cursor) {
        let (kind, written) = (cursor.kind(), cursor.text());
        cursor.skip();
        if kind == TokenKind::Hash {
            found.push(Attribute::Group(written));
        } else if kind == TokenKind::String && cursor.eat(TokenKind::Equals) {
            let bare = |string| names::bare(string, Language::Llvm);
            found.push(Attribute::Pair(bare(written), bare(cursor.text())));
            cursor.skip();
        }
    }
    found
}

/// A cursor at the type of a variable, alias or ifunc, and the span of the keyword before it.
pub(super) fn value_type<'a>(text: &'a str, definition: &Definition) -> (Cursor<'a>, Span) {
    let mut cursor = Cursor::new(text, definition.header);
    cursor.seek(|cursor| matches!(cursor.text(), "global" | "constant" | "alias" | "ifunc"));
    let keyword = cursor.span();
    cursor.advance();
    (cursor, keyword)
}

pub(super) fn is_function_alias(text: &str, definition: &Definition) -> bool {
    definition.symbol_kind == SymbolKind::GlobalAlias
        && Type::take(&mut value_type(text, definition).0).parameters_at.is_some()
}

/// A variable whose initializer is written as an array.
pub(super) struct Array {
    /// The N of `[N x type]`.
    pub length: Span,
    pub elements: Vec<Span>,
}

pub(super) fn array(text: &str, definition: &Definition) -> Option<Array> {
    let (mut cursor, _) = value_type(text, definition);
    let length = cursor.eat(TokenKind::OpenSquare).then(|| cursor.span())?;
    cursor.seek(|_| false);
    cursor.advance();
    cursor.eat(TokenKind::OpenSquare).then_some(())?;
    let mut elements = Vec::new();
    while !cursor.at_end() {
        let start = cursor.span().start;
        cursor.seek_kind(TokenKind::Comma);
        elements.push(Span { start, end: cursor.taken_to().max(start) });
        cursor.eat(TokenKind::Comma);
    }
    Some(Array { length, elements })
}
