//! The parts of an operand.

use super::attributes::{Attribute, attributes};
use crate::llvm::grammar::GrammarCursor;
use crate::model::ValueId;
use crate::model::typed::{Operand, OperandKind, WrittenType};
use crate::text::Span;
use crate::tree::Tree;

/// An aggregate or a constant expression, one level deep.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// An expression's opcode.
    pub keyword: Span,
    /// Its elements, or its operands.
    pub parts: Vec<Operand>,
    /// The type that a cast goes to, or that `getelementptr` indexes.
    pub written_type: Option<WrittenType>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InlineAsm<'a> {
    /// For [`attributes`].
    pub flags: Span,
    /// Without quotes; escapes are as written.
    pub text: &'a str,
    pub constraints: &'a str,
}

impl Operand {
    /// The local value that it names.
    #[inline]
    pub fn value(&self, tree: &Tree) -> Option<ValueId> {
        tree[self.name?].value()
    }

    /// From its type to its value, for an operand that has its own type written.
    pub fn typed_span(&self) -> Span {
        if self.ty.span.is_empty() { self.span } else { self.ty.span.to(self.span) }
    }

    /// Those of a call's argument.
    pub fn attributes<'a>(&self, text: &'a str) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        attributes(text, Span { start: self.ty.span.end.max(self.typed_span().start), end: self.span.start })
    }

    /// An integer as it is written, not yet wrapped to its type. `true` is 1, and an integer `zeroinitializer` 0.
    pub fn integer(&self, text: &str) -> Option<i128> {
        let written = &text[self.span];
        match self.kind {
            OperandKind::Integer => match written.strip_prefix("u0x") {
                Some(hex) => i128::from_str_radix(hex, 16).ok(),
                None => written.parse().ok(),
            },
            OperandKind::Bool => Some(i128::from(written == "true")),
            OperandKind::Zero if self.ty.id.kind() == crate::model::types::TypeKind::Integer => Some(0),
            _ => None,
        }
    }

    /// How many bytes `c"..."` holds.
    pub fn byte_count(&self, text: &str) -> Option<u64> {
        let quoted = text[self.span].strip_prefix('c').filter(|_| self.kind == OperandKind::Bytes)?;
        Some(crate::names::unquote(&quoted[quoted.find('"')?..], crate::language::Language::Llvm).len() as u64)
    }

    pub fn constant(&self, text: &str) -> Option<Constant> {
        let mut parts = Vec::new();
        let written_type = self.each_part(text, |part| parts.push(part))?;
        let keyword =
            Span::new(self.span.start as usize, GrammarCursor::new(text, self.span).name_end(self.span.start as usize));
        Some(Constant { keyword, parts, written_type })
    }

    /// As [`Operand::constant`], with no list of the parts: an initializer can have millions.
    pub fn each_part(&self, text: &str, mut part: impl FnMut(Operand)) -> Option<Option<WrittenType>> {
        use OperandKind::*;
        if !matches!(self.kind, Array | Vector | Struct | PackedStruct | Splat | Expression(_) | Address) {
            return None;
        }
        Some(GrammarCursor::new(text, self.span).constant(self.ty, &mut part).ok()?.1)
    }

    pub fn inline_asm<'a>(&self, text: &'a str) -> Option<InlineAsm<'a>> {
        let mut cursor = GrammarCursor::new(text, self.span);
        let [flags, code, constraints] = cursor.eat_word("asm").then(|| cursor.inline_asm())?.ok()?;
        let unquoted = |span: Span| &text[span.start as usize + 1..span.end as usize - 1];
        Some(InlineAsm { flags, text: unquoted(code), constraints: unquoted(constraints) })
    }
}
