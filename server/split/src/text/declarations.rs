//! Turning a definition that a part names, but does not hold, into a declaration.

use cyclens_db::summary::Definition;
use cyclens_ir::cursor::Cursor;
use cyclens_syntax::{Linkage, Span, SymbolKind, TokenKind};

use super::excerpt::{Excerpt, Section};
use crate::facts::{after_attributes, value_type};
use crate::types::{Type, at_type};

pub(super) fn declare(excerpt: &mut Excerpt, definition: &Definition) {
    match definition.symbol_kind {
        SymbolKind::Function => function(excerpt, definition),
        SymbolKind::Variable => variable(excerpt, definition),
        _ => alias(excerpt, definition),
    }
}

/// Takes the linkage, which comes first where it is written.
fn skip_linkage(cursor: &mut Cursor, definition: &Definition) {
    if definition.linkage != Linkage::External || cursor.text() == "external" {
        cursor.advance();
    }
}

fn function(excerpt: &mut Excerpt, definition: &Definition) {
    let mut cursor = Cursor::new(&excerpt.item.get().text, definition.header);
    cursor.advance();
    skip_linkage(&mut cursor, definition);
    excerpt.edits.push((Span { end: cursor.taken_to(), ..definition.header }, "declare".to_owned()));
    cursor.seek_kind(TokenKind::At);
    cursor.seek(after_attributes);
    excerpt.span.end = cursor.taken_to();
}

fn variable(excerpt: &mut Excerpt, definition: &Definition) {
    let text = &excerpt.item.get().text;
    let mut cursor = Cursor::new(text, Span { start: definition.name.end, ..definition.header });
    cursor.eat(TokenKind::Equals);
    skip_linkage(&mut cursor, definition);
    excerpt.edits.push((Span { start: definition.name.end, end: cursor.taken_to() }, " = external".to_owned()));
    let (mut cursor, _) = value_type(text, definition);
    Type::take(&mut cursor);
    excerpt.span.end = cursor.taken_to();
}

fn alias(excerpt: &mut Excerpt, definition: &Definition) {
    let text: &str = &excerpt.item.get().text;
    let name = &text[definition.name];
    let (mut cursor, keyword) = value_type(text, definition);
    let value = Type::take(&mut cursor);
    let end = cursor.taken_to();
    let space = aliasee_type(&mut cursor).address_space().map(|space| format!(" addrspace({space})"));
    let (head, space) = (definition.name.to(keyword), space.unwrap_or_default());
    excerpt.span.end = end;
    excerpt.edits = if let Some(at) = value.parameters_at {
        excerpt.section = Section::Declarations;
        let insert = |at: u32, text: String| (Span { start: at, end: at }, text);
        vec![(head, "declare".to_owned()), insert(at, name.to_owned()), insert(end, space)]
    } else {
        vec![(head, format!("{name} = external{}{space} global", thread_local(text, head)))]
    };
}

/// The pointer type of the aliasee after the cursor. A constant expression leaves it unwritten.
fn aliasee_type<'a>(cursor: &mut Cursor<'a>) -> Type<'a> {
    cursor.eat(TokenKind::Comma);
    if !at_type(cursor) {
        let before_type = if cursor.text() == "getelementptr" { "," } else { "to" };
        cursor.seek(|cursor| cursor.text() == "inrange" || cursor.kind() == TokenKind::OpenParen);
        if cursor.eat(TokenKind::Word) {
            cursor.skip();
        }
        cursor.advance();
        cursor.seek(|cursor| cursor.text() == before_type);
        cursor.advance();
    }
    Type::take(cursor)
}

/// ` thread_local` with its model, if the words before an alias's type have it.
fn thread_local(text: &str, head: Span) -> String {
    let mut cursor = Cursor::new(text, head);
    if !cursor.seek(|cursor| cursor.text() == "thread_local") {
        return String::new();
    }
    let start = cursor.span().start;
    cursor.advance();
    if cursor.kind() == TokenKind::OpenParen {
        cursor.skip();
    }
    format!(" {}", &text[Span { start, end: cursor.taken_to() }])
}
