//! The structure of a type.

use crate::llvm::grammar::GrammarCursor;
use crate::model::typed::WrittenType;
use crate::model::types::TypeKind;
use crate::text::Span;

/// The parts of a type, one level deep. [`crate::llvm::Type`] itself tells all of a scalar or a vector.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeShape {
    Array {
        length: u64,
        length_span: Span,
        element: WrittenType,
    },
    Struct {
        is_packed: bool,
        fields: Vec<WrittenType>,
    },
    /// `list` is the parameters with their brackets.
    Function {
        result: WrittenType,
        parameters: Vec<WrittenType>,
        is_variadic: bool,
        list: Span,
    },
}

impl TypeShape {
    pub fn parts(&self) -> impl Iterator<Item = WrittenType> {
        let (first, rest) = match self {
            TypeShape::Array { element, .. } => (Some(*element), &[][..]),
            TypeShape::Struct { fields, .. } => (None, &fields[..]),
            TypeShape::Function { result, parameters, .. } => (Some(*result), &parameters[..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

impl WrittenType {
    /// The type that a span starts with.
    pub fn read(text: &str, span: Span) -> Option<WrittenType> {
        GrammarCursor::new(text, span).ty().ok()
    }

    /// None for a type that has no parts, is named or is implied.
    pub fn shape(self, text: &str) -> Option<TypeShape> {
        if !matches!(self.id.kind(), TypeKind::Array | TypeKind::Struct | TypeKind::Function | TypeKind::Unknown) {
            return None;
        }
        let (mut cursor, mut parts) = (GrammarCursor::new(text, self.span), Vec::new());
        if text[self.span].ends_with(')') {
            let result = cursor.type_and_result().ok()?.1;
            let mut cursor = GrammarCursor::new(text, Span { start: result.span.end, ..self.span });
            let list = Span::new(cursor.at, self.span.end as usize);
            let (_, is_variadic) = cursor.parameter_types(result.id, &mut |part| parts.push(part)).ok()?;
            return Some(TypeShape::Function { result, parameters: parts, is_variadic, list });
        }
        let mut head = GrammarCursor::new(text, self.span);
        cursor.bracketed_type(&mut |part| parts.push(part)).ok().filter(|_| cursor.at_end())?;
        if head.eat(b'[') {
            let start = head.at;
            return Some(TypeShape::Array {
                length: head.unsigned().ok()?,
                length_span: head.since(start),
                element: parts[0],
            });
        }
        let is_packed = head.eat(b'<');
        head.eat(b'{').then_some(TypeShape::Struct { is_packed, fields: parts })
    }
}
