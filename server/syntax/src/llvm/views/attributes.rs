//! Flags, attributes and metadata attachments.

use crate::llvm::grammar::GrammarCursor;
use crate::model::typed::WordPlace;
use crate::text::Span;

/// A flag, an attribute, a linkage, a calling convention or the like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute<'a> {
    pub span: Span,
    pub kind: AttributeKind,
    /// As written: `align`, `"target-cpu"` with its quotes, `#0`.
    pub name: &'a str,
    /// As written: the `8` of `align 8`, `alignstack=8` and `dereferenceable(8)`, or a string with its quotes.
    pub value: Option<&'a str>,
    pub value_span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    Word,
    String,
    Group,
}

/// Those in a span that a view gives, such as [`super::Parameter::attributes`].
pub fn attributes(text: &str, span: Span) -> impl Iterator<Item = Attribute<'_>> {
    let mut cursor = GrammarCursor::new(text, span);
    std::iter::from_fn(move || {
        let start = cursor.at;
        let (kind, name_end) = match cursor.byte() {
            b'"' => (AttributeKind::String, cursor.string_end(start).ok()?),
            b'#' => (AttributeKind::Group, cursor.sigil_end().ok()?),
            byte if byte.is_ascii_alphabetic() => (AttributeKind::Word, cursor.name_end(start)),
            _ => return None,
        };
        if !cursor.modifier(WordPlace::FunctionAttribute).ok()? {
            cursor.take_to(name_end);
        }
        let mut rest = GrammarCursor::new(text, Span::new(name_end, cursor.end));
        let is_bracketed = !rest.eat(b'=') && rest.eat(b'(');
        let value = (!rest.at_end()).then(|| text[rest.at..cursor.end - usize::from(is_bracketed)].trim_end());
        let value_span = value.map(|value| Span::new(rest.at, rest.at + value.len()));
        Some(Attribute { value_span, span: cursor.since(start), kind, name: &text[start..name_end], value })
    })
}

/// `!dbg !7`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    /// With its `!`.
    pub kind: Span,
    /// A node's name, or a node written in place.
    pub node: Span,
}
