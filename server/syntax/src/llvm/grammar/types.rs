//! Types.

use super::cursor::{GrammarCursor, GrammarFault, Missing, Read};
use crate::language::Language;
use crate::llvm::vocabulary::{Keyword, keyword};
use crate::model::typed::{WordPlace, WrittenType};
use crate::model::types::{Lanes, Type, TypeKind};
use crate::model::{NameKind, Opcode, Role};
use crate::names;

impl GrammarCursor<'_> {
    /// The usual types never pass through a `Read`, which would put them in memory and stall their first use.
    #[inline(always)]
    pub fn ty(&mut self) -> Read<WrittenType> {
        let start = self.at;
        let mut id = match self.usual_type() {
            Some(id) => id,
            None => self.other_type()?,
        };
        if self.at_suffix() {
            id = self.suffixes(WrittenType { id, span: self.since(start) })?.0.id;
        }
        Ok(WrittenType { id, span: self.since(start) })
    }

    /// A type, and what it returns if it is a function's, or else the type again.
    pub fn type_and_result(&mut self) -> Read<(WrittenType, WrittenType)> {
        let start = self.at;
        let base =
            WrittenType { id: self.usual_type().map_or_else(|| self.other_type(), Ok)?, span: self.since(start) };
        if self.at_suffix() { self.suffixes(base) } else { Ok((base, base)) }
    }

    #[inline(always)]
    fn at_suffix(&self) -> bool {
        matches!(self.byte(), b'*' | b'(') || self.at_word("addrspace")
    }

    #[inline(always)]
    fn usual_type(&mut self) -> Option<Type> {
        if self.byte() == b'i' {
            let (width, end) = self.digits(self.at + 1);
            if end > self.at + 1 && matches!(self.byte_at(end), b' ' | b',') {
                self.take_to(end);
                return Some(Type::integer(width));
            }
        }
        if self.eat_word("ptr") { Some(Type::PTR) } else { self.eat_word("void").then_some(Type::VOID) }
    }

    fn other_type(&mut self) -> Read<Type> {
        match self.byte() {
            b'%' => {
                let start = self.at;
                self.name(NameKind::Type, Role::Use)?;
                Ok(Type::named(names::key(&self.text[start..self.end], NameKind::Type, Language::Llvm)))
            }
            b'[' | b'<' | b'{' => self.nested(|cursor| cursor.bracketed_type(&mut |_| {})),
            _ => {
                let word = without_opcode(self.word());
                match keyword(word) {
                    Keyword::Type(id) => {
                        self.take_to(self.at + word.len());
                        if word == "target" { self.nested(|cursor| cursor.target_parameters(id)) } else { Ok(id) }
                    }
                    _ if self.at_value() || matches!(self.byte(), b',' | b')' | b']' | b'>' | b'}') => {
                        Err(self.missing(Missing::Type))
                    }
                    _ => Err(self.unclear(WordPlace::Type)),
                }
            }
        }
    }

    /// An array, a vector or a struct. `part` gets its element's type, or each field's.
    pub fn bracketed_type(&mut self, part: &mut dyn FnMut(WrittenType)) -> Read<Type> {
        let is_angled = self.eat(b'<');
        if self.eat(b'{') {
            let mut id = Type::structure(is_angled, []);
            self.list(b'}', |cursor| cursor.ty().map(|field| (id = id.with(field.id), part(field)).0))?;
            return if is_angled { self.expect(b'>').map(|()| id) } else { Ok(id) };
        }
        if !is_angled {
            self.expect(b'[')?;
        }
        let is_scalable = is_angled && self.eat_word("vscale");
        if is_scalable {
            self.expect_word("x")?;
        }
        let length = self.unsigned().map_err(|_| match self.at_word("x") {
            true => self.missing(Missing::Length),
            false => self.unclear(WordPlace::Keyword("vscale")),
        })?;
        if !self.eat_word("x") {
            return Err(self.missing_before_operand(Missing::Times));
        }
        let element = self.ty()?;
        part(element);
        self.expect(if is_angled { b'>' } else { b']' })?;
        Ok(match u32::try_from(length) {
            _ if !is_angled => Type::array(length, element.id),
            Ok(count) => element.id.with_lanes(Some(Lanes { count, is_scalable })),
            Err(_) => Type::UNKNOWN,
        })
    }

    fn target_parameters(&mut self, mut id: Type) -> Read<Type> {
        self.expect(b'(')?;
        self.list(b')', |cursor| {
            id = id.with(match cursor.byte() {
                b'"' => {
                    let name = names::bare(&cursor.text[cursor.string()?], Language::Llvm);
                    Type::compound(TypeKind::Target, name)
                }
                b'0'..=b'9' => Type::compound(TypeKind::Target, cursor.unsigned()?),
                _ => cursor.ty()?.id,
            });
            Ok(())
        })?;
        Ok(id)
    }

    fn suffixes(&mut self, base: WrittenType) -> Read<(WrittenType, WrittenType)> {
        let start = base.span.start as usize;
        let (mut whole, mut result) = (base, None);
        loop {
            let before = whole;
            whole.id = if self.byte() == b'*' {
                self.star_after(before)?;
                Type::PTR
            } else if self.eat_word("addrspace") {
                let pointer = self.address_space()?;
                if self.byte() == b'*' {
                    self.star_after(before)?;
                } else if &self.text[before.span] != "ptr" {
                    return Err(self.missing(Missing::Star));
                }
                pointer
            } else if self.byte() == b'(' {
                let function = self.nested(|cursor| cursor.parameter_types(before.id, &mut |_| {}));
                // `call %f(i32 1)` has no type, rather than a wrong one.
                let lacks_type = |fault| match fault {
                    GrammarFault::Missing(..) if before.id.kind() == TypeKind::Named => {
                        GrammarFault::Missing(Missing::Type, start as u32)
                    }
                    fault => fault,
                };
                result = Some(before);
                whole = WrittenType { id: function.map_err(lacks_type)?.0, span: self.since(start) };
                continue;
            } else {
                return Ok((whole, result.unwrap_or(whole)));
            };
            (whole.span, result) = (self.since(start), None);
        }
    }

    /// Takes the `*` of a typed pointer.
    fn star_after(&mut self, pointee: WrittenType) -> Read<()> {
        if matches!(&self.text[pointee.span], "void" | "label" | "ptr") {
            return Err(self.missing(Missing::Pointee));
        }
        self.expect(b'*')
    }

    /// From the `(` of a function's type: that type, and whether it is variadic.
    pub fn parameter_types(&mut self, result: Type, part: &mut dyn FnMut(WrittenType)) -> Read<(Type, bool)> {
        self.expect(b'(')?;
        let (mut id, mut is_variadic) = (Type::function(result, [], false), false);
        self.list(b')', |cursor| {
            if cursor.eat_word("...") {
                (id, is_variadic) = (id.with(Type::VOID), true);
            } else {
                let parameter = cursor.ty()?;
                id = id.with(parameter.id);
                part(parameter);
            }
            Ok(())
        })?;
        Ok((id, is_variadic))
    }

    /// After `addrspace`: a pointer into it. The data layout decides what `"A"`, `"G"` and `"P"` are.
    pub fn address_space(&mut self) -> Read<Type> {
        self.expect(b'(')?;
        let pointer = if self.string().is_ok() { Type::UNKNOWN } else { Type::pointer(self.unsigned()?) };
        self.expect(b')').map(|()| pointer)
    }
}

/// An integer's type ends with its digits, so the next instruction needs no space: `to i32ret`.
fn without_opcode(word: &str) -> &str {
    let Some(width) = word.strip_prefix('i') else { return word };
    let rest = width.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() < width.len() && Opcode::from_word(rest).is_some() { &word[..word.len() - rest.len()] } else { word }
}
