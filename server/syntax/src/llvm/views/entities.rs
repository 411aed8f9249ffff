//! Top-level entities. Each is read from its symbol's `header`, and needs no tree.

use super::attributes::Attachment;
use crate::llvm::exact::describe;
use crate::llvm::grammar::{GrammarCursor, GrammarFault, Missing, Read};
use crate::llvm::words::linkage;
use crate::model::typed::{Operand, UnknownWord, WordPlace, WrittenType};
use crate::model::types::Type;
use crate::model::{NameKind, Role};
use crate::text::Span;

/// A function's header.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// `define` or `declare`.
    pub keyword: Span,
    pub linkage: Option<Span>,
    /// Linkage, visibility, calling convention and the result's attributes, for [`super::attributes`].
    pub prefix: Span,
    pub result: WrittenType,
    pub name: Span,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    /// All from the parameters' `)` up to a section, comdat, `gc`, prefix data, personality or metadata. Where there is
    /// nothing, it is empty and just after the `)`.
    pub attributes: Span,
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub span: Span,
    pub ty: WrittenType,
    /// For [`super::attributes`].
    pub attributes: Span,
    pub name: Option<Span>,
}

/// A variable, an alias or an ifunc.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Global {
    pub name: Span,
    pub linkage: Option<Span>,
    /// All between the `=` and the keyword, for [`super::attributes`].
    pub prefix: Span,
    /// `global`, `constant`, `alias` or `ifunc`.
    pub keyword: Span,
    pub value_type: WrittenType,
    /// The initializer, aliasee or resolver. An aliasee that is a constant expression has no type written.
    pub value: Option<Operand>,
    pub properties: Properties,
}

/// What functions and globals have alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// The type of its address, where that is certain. A function's depends on the data layout unless it is written.
    pub pointer: Type,
    pub comdat: Option<Comdat>,
    /// The N of `align N`.
    pub alignment: Option<Span>,
    pub attachments: Vec<Attachment>,
    pub unknown_words: Vec<UnknownWord>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comdat {
    pub keyword: Span,
    /// It names no comdat, and so means the one of the global's own name.
    pub is_bare: bool,
}

/// `%name = type ...`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeDefinition {
    /// None if it is `opaque`.
    pub body: Option<WrittenType>,
}

/// `attributes #0 = { ... }`.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeGroup {
    /// For [`super::attributes`].
    pub attributes: Span,
    pub unknown_words: Vec<UnknownWord>,
}

/// Why an entity has no view.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread {
    /// A fault for which every LLVM refuses it.
    pub error: Option<(Span, String)>,
    pub unknown_words: Vec<UnknownWord>,
}

fn read<'a, T>(text: &'a str, span: Span, entity: impl FnOnce(&mut GrammarCursor<'a>) -> Read<T>) -> Result<T, Unread> {
    let mut cursor = GrammarCursor::new(text, span);
    entity(&mut cursor).map_err(|fault| {
        let error = match cursor.settled(fault) {
            GrammarFault::Missing(missing, at) if cursor.unknown_words.is_empty() => {
                Some(describe(text, missing, at, span))
            }
            _ => None,
        };
        Unread { error, unknown_words: cursor.unknown_words }
    })
}

impl Function {
    pub fn read(text: &str, header: Span) -> Result<Function, Unread> {
        read(text, header, |cursor| {
            let mut it = Function::default();
            let start = cursor.at;
            if !cursor.eat_word("define") && !cursor.eat_word("declare") {
                return Err(GrammarFault::Unclear);
            }
            it.keyword = cursor.since(start);
            while cursor.byte() == b'!' {
                it.properties.attach(cursor)?;
            }
            it.linkage = linkage_span(cursor);
            it.prefix = cursor.modifiers(WordPlace::BeforeFunction)?;
            it.result = cursor.ty()?;
            it.name = sigil_name(cursor, b'@')?;
            cursor.expect(b'(')?;
            cursor.list(b')', |cursor| it.parameter(cursor))?;
            let start = cursor.end;
            while !matches!(
                cursor.word(),
                "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue" | "personality"
            ) && it.properties.take(cursor, WordPlace::AfterFunction)?
            {}
            it.attributes = cursor.since(start);
            it.properties.finish(cursor, WordPlace::AfterFunction);
            Ok(it)
        })
    }

    fn parameter(&mut self, cursor: &mut GrammarCursor) -> Read<()> {
        let start = cursor.at;
        if cursor.eat_word("...") {
            self.is_variadic = true;
            return Ok(());
        }
        let (ty, attributes) = (cursor.ty()?, cursor.modifiers(WordPlace::ParameterAttribute)?);
        let name = sigil_name(cursor, b'%').ok();
        self.parameters.push(Parameter { span: cursor.since(start), ty, attributes, name });
        Ok(())
    }

    pub fn function_type(&self) -> Type {
        Type::function(self.result.id, self.parameters.iter().map(|parameter| parameter.ty.id), self.is_variadic)
    }

    /// As written: `amdgpu_kernel`, `fastcc`, `cc 91`.
    pub fn calling_convention<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut words = super::attributes::attributes(text, self.prefix);
        words.find(|word| crate::llvm::vocabulary::is_convention(word.name)).map(|word| &text[word.span])
    }
}

impl Global {
    pub fn read(text: &str, header: Span) -> Result<Global, Unread> {
        read(text, header, |cursor| {
            let mut it = Global { name: sigil_name(cursor, b'@')?, ..Global::default() };
            it.properties.pointer = Type::PTR;
            cursor.expect(b'=')?;
            it.linkage = linkage_span(cursor);
            let start = cursor.at;
            while !matches!(cursor.word(), "global" | "constant" | "alias" | "ifunc") {
                if !it.properties.take(cursor, WordPlace::BeforeGlobal)? {
                    return Err(cursor.missing_before_operand(Missing::GlobalKind));
                }
            }
            it.prefix = cursor.since(start);
            it.keyword = Span::new(cursor.at, cursor.at + cursor.word().len());
            cursor.take_to(it.keyword.end as usize);
            it.value_type = cursor.ty()?;
            if matches!(&text[it.keyword], "alias" | "ifunc") {
                cursor.comma_after_pointee(it.value_type)?;
                let ty = if cursor.at_type() { cursor.ty()? } else { WrittenType::default() };
                (it.value, it.properties.pointer) = (Some(cursor.value(ty, Role::Use)?), ty.id);
            } else if it.linkage.is_none_or(|span| !matches!(&text[span], "external" | "extern_weak")) {
                it.value = Some(cursor.value(it.value_type, Role::Use)?);
            }
            if matches!(cursor.word(), "align" | "section" | "comdat") {
                return Err(cursor.missing(Missing::Comma));
            }
            it.properties.finish(cursor, WordPlace::AfterGlobal);
            Ok(it)
        })
    }
}

impl Properties {
    /// Takes one word with its arguments, if one is next.
    fn take(&mut self, cursor: &mut GrammarCursor, place: WordPlace) -> Read<bool> {
        let (word, start) = (cursor.word(), cursor.at);
        if !matches!(word, "addrspace" | "align" | "comdat" | "prefix" | "prologue" | "personality") {
            return cursor.modifier(place);
        }
        cursor.take_to(start + word.len());
        let (keyword, argument) = (cursor.since(start), cursor.at);
        match word {
            "addrspace" => self.pointer = cursor.address_space()?,
            "align" => self.alignment = Some(cursor.unsigned().map(|_| cursor.since(argument))?),
            "comdat" => {
                self.comdat = Some(Comdat { keyword, is_bare: cursor.byte() != b'(' });
                if cursor.byte() == b'(' {
                    cursor.skip_brackets()?;
                }
            }
            _ => cursor.typed_value().map(drop)?,
        }
        Ok(true)
    }

    fn attach(&mut self, cursor: &mut GrammarCursor) -> Read<()> {
        cursor.attachment().map(|(kind, node)| self.attachments.push(Attachment { kind, node }))
    }

    /// Reads on as far as the grammar holds. What follows does not spoil what came before.
    fn finish(&mut self, cursor: &mut GrammarCursor, place: WordPlace) {
        while cursor.eat(b',')
            || if cursor.byte() == b'!' { self.attach(cursor).is_ok() } else { self.take(cursor, place) == Ok(true) }
        {
        }
        self.unknown_words = std::mem::take(&mut cursor.unknown_words);
    }
}

impl TypeDefinition {
    pub fn read(text: &str, header: Span) -> Result<TypeDefinition, Unread> {
        read(text, header, |cursor| {
            sigil_name(cursor, b'%')?;
            cursor.expect(b'=')?;
            cursor.expect_word("type")?;
            Ok(TypeDefinition { body: if cursor.eat_word("opaque") { None } else { Some(cursor.ty()?) } })
        })
    }
}

impl AttributeGroup {
    pub fn read(text: &str, header: Span) -> Result<AttributeGroup, Unread> {
        read(text, header, |cursor| {
            cursor.expect_word("attributes")?;
            sigil_name(cursor, b'#')?;
            cursor.expect(b'=')?;
            cursor.expect(b'{')?;
            let attributes = cursor.modifiers(WordPlace::FunctionAttribute)?;
            Ok(AttributeGroup { attributes, unknown_words: std::mem::take(&mut cursor.unknown_words) })
        })
    }
}

fn linkage_span(cursor: &GrammarCursor) -> Option<Span> {
    linkage(cursor.word()).map(|_| Span::new(cursor.at, cursor.at + cursor.word().len()))
}

fn sigil_name(cursor: &mut GrammarCursor, sigil: u8) -> Read<Span> {
    let start = cursor.at;
    if cursor.byte() != sigil {
        return Err(GrammarFault::Unclear);
    }
    cursor.name(NameKind::Global, Role::Definition).map(|_| cursor.since(start))
}
