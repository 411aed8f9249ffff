//! What a split reads from an item's text because its summary does not say it.

use std::borrow::Cow;

use cyclens_db::summary::Definition;
use cyclens_ir::cursor::Cursor;
use cyclens_syntax::{Language, Span, SymbolKind, TokenKind, names};

use crate::types::Type;

/// Whether the cursor is at what follows a function's attributes.
pub(crate) fn after_attributes(cursor: &Cursor) -> bool {
    cursor.kind() == TokenKind::Bang
        || matches!(cursor.text(), "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue" | "personality")
}

pub(crate) enum Attribute<'a> {
    /// `"name"="value"`.
    Pair(Cow<'a, str>, Cow<'a, str>),
    /// `#0`.
    Group(&'a str),
}

/// The string attributes and groups of a function, or of an attribute group.
pub(crate) fn attributes<'a>(text: &'a str, definition: &Definition) -> Vec<Attribute<'a>> {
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
pub(crate) fn value_type<'a>(text: &'a str, definition: &Definition) -> (Cursor<'a>, Span) {
    let mut cursor = Cursor::new(text, definition.header);
    cursor.seek(|cursor| matches!(cursor.text(), "global" | "constant" | "alias" | "ifunc"));
    let keyword = cursor.span();
    cursor.advance();
    (cursor, keyword)
}

pub(crate) fn is_function_alias(text: &str, definition: &Definition) -> bool {
    definition.symbol_kind == SymbolKind::GlobalAlias
        && Type::take(&mut value_type(text, definition).0).parameters_at.is_some()
}

/// A variable whose initializer is written as an array.
pub(crate) struct Array {
    /// The N of `[N x type]`.
    pub length: Span,
    pub elements: Vec<Span>,
}

pub(crate) fn array(text: &str, definition: &Definition) -> Option<Array> {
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
