//! Types together with the text that they are written in, which may be another item's.

use std::borrow::Cow;

use cyclens_syntax::Span;
use cyclens_syntax::llvm::{Type, TypeKind, TypeShape, WrittenType};
use cyclens_syntax::names::Key;
use foldhash::HashMap;

use crate::wording;

/// A longer type is not gone through for each of its wrong uses, which can be as many as its parts.
const LONGEST: usize = 4096;

/// The structure of each struct and array in an item's type definitions.
pub type Shapes = HashMap<Type, TypeShape>;

/// The named types and globals of a module.
pub trait Environment<'a> {
    fn declaration(&self, key: Key) -> Option<Declaration<'a>>;

    /// Its type alone, which needs no text.
    fn declared_type(&self, key: Key) -> Option<Type> {
        self.declaration(key).map(|it| it.declared.id)
    }
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    /// A named type's body, an intrinsic's function type, or the type of any other global's address.
    pub declared: WrittenType,
    /// Those of its item.
    pub text: &'a str,
    pub shapes: &'a Shapes,
}

#[derive(Clone, Copy)]
pub(super) struct SpelledType<'a> {
    pub id: Type,
    /// Empty where the type is implied.
    pub span: Span,
    pub text: &'a str,
    pub shapes: Option<&'a Shapes>,
}

impl<'a> From<Declaration<'a>> for SpelledType<'a> {
    fn from(Declaration { declared, text, shapes }: Declaration<'a>) -> SpelledType<'a> {
        SpelledType { id: declared.id, span: declared.span, text, shapes: Some(shapes) }
    }
}

impl<'a> SpelledType<'a> {
    pub fn implied(id: Type) -> SpelledType<'a> {
        SpelledType { id, span: Span::default(), text: "", shapes: None }
    }

    /// Another type in the same text.
    #[inline]
    pub fn sibling(self, ty: WrittenType) -> SpelledType<'a> {
        SpelledType { id: ty.id, span: ty.span, ..self }
    }

    pub fn shape(self) -> Option<Cow<'a, TypeShape>> {
        match self.shapes.and_then(|shapes| shapes.get(&self.id)) {
            Some(shape) => Some(Cow::Borrowed(shape)),
            None => WrittenType { id: self.id, span: self.span }.shape(self.text).map(Cow::Owned),
        }
    }

    /// What a named type is defined as; any other type is itself. Unknown if there is no such definition.
    pub fn body(self, environment: &dyn Environment<'a>) -> SpelledType<'a> {
        self.unfold(environment).1
    }

    /// The type that LLVM sees: a named struct is itself, and any other name is what it stands for.
    pub fn resolved(self, environment: &dyn Environment<'a>) -> SpelledType<'a> {
        match self.unfold(environment) {
            (name, body) if body.id.kind() == TypeKind::Struct => name,
            (_, body) => body,
        }
    }

    /// The last name in a chain of names, and its body.
    fn unfold(self, environment: &dyn Environment<'a>) -> (SpelledType<'a>, SpelledType<'a>) {
        const LONGEST_CHAIN: usize = 16;
        let (mut name, mut body) = (self, self);
        for _ in 0..LONGEST_CHAIN {
            let Some(key) = body.id.name_key() else { return (name, body) };
            (name, body) =
                (body, environment.declaration(key).map_or(SpelledType::implied(Type::UNKNOWN), SpelledType::from));
        }
        (self, SpelledType::implied(Type::UNKNOWN))
    }

    pub fn is_huge(self) -> bool {
        self.span.range().len() > LONGEST
    }

    /// Whether every name in it is surely a struct's, so that no other spelling can mean the same type.
    pub fn is_canonical(self, environment: &dyn Environment<'a>) -> bool {
        let mut pending = vec![self];
        while let Some(part) = pending.pop() {
            match part.id.name_key() {
                _ if !part.id.has_names() => {}
                Some(_) if part.resolved(environment).id == part.id => {}
                Some(_) => return false,
                None if part.is_huge() => return false,
                None => match part.shape() {
                    Some(shape) => pending.extend(shape.parts().map(|inner| part.sibling(inner))),
                    None => return false,
                },
            }
        }
        true
    }

    /// On one line, and as it is written if it is.
    pub fn spelling(self) -> Option<String> {
        let written = &self.text[self.span];
        let is_plain = (1..=LONGEST).contains(&written.len()) && !written.contains(';');
        is_plain.then(|| written.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).or_else(|| self.id.spelling())
    }

    /// As a message shows it.
    pub fn shown(self) -> String {
        self.spelling().map_or("another type".to_owned(), |spelling| format!("`{}`", wording::shortened(&spelling)))
    }
}
