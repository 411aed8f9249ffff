//! Values: names, constants and metadata.

use super::cursor::{GrammarCursor, GrammarFault, Missing, Read};
use crate::lexer::{ByteSet, word_after_number};
use crate::llvm::vocabulary::{Keyword, keyword};
use crate::model::typed::{Operand, OperandKind, WordPlace, WrittenType};
use crate::model::types::{Type, TypeKind};
use crate::model::{NameId, NameKind, Opcode, Role};
use crate::text::Span;

const NUMBER: ByteSet = ByteSet::alphanumeric_and(b"-+._");

impl GrammarCursor<'_> {
    /// `type value`.
    #[inline(always)]
    pub fn typed_value(&mut self) -> Read<Operand> {
        let ty = self.ty()?;
        self.value(ty, Role::Use)
    }

    /// `role` is that of a name.
    #[inline(always)]
    pub fn value(&mut self, ty: WrittenType, role: Role) -> Read<Operand> {
        let start = self.at;
        let (kind, name) = match self.byte() {
            _ if ty.id == Type::METADATA => (self.metadata().map(|()| OperandKind::Metadata)?, None),
            b'%' => (OperandKind::Local, self.local(ty, role)?),
            b'@' => (OperandKind::Global, self.name(NameKind::Global, self.role_here(role))?),
            b'0'..=b'9' | b'-' | b'+' => (self.number()?, None),
            _ => (self.constant(ty, &mut |_| {})?.0, None),
        };
        Ok(Operand { ty, span: self.since(start), kind, name })
    }

    /// Takes the name of a value or a block.
    #[inline(always)]
    pub fn local(&mut self, ty: WrittenType, role: Role) -> Read<Option<NameId>> {
        self.name(if ty.id == Type::LABEL { NameKind::Block } else { NameKind::Value }, self.role_here(role))
    }

    #[inline(always)]
    fn role_here(&self, role: Role) -> Role {
        if self.in_metadata { Role::Mention } else { role }
    }

    #[inline(always)]
    fn number(&mut self) -> Read<OperandKind> {
        let first = self.at + usize::from(!self.byte().is_ascii_digit());
        let digits_end = ByteSet::DIGITS.run_end(self.text.as_bytes(), first);
        if digits_end == first || !matches!(self.byte_at(digits_end), b',' | b'\n' | b')' | b' ') {
            return self.other_number(first, digits_end);
        }
        self.take_to(digits_end);
        Ok(OperandKind::Integer)
    }

    /// Its first run of digits is from `first` to `digits_end`.
    fn other_number(&mut self, first: usize, digits_end: usize) -> Read<OperandKind> {
        let word = || word_after_number(self.text.as_bytes(), self.at);
        let (kind, end) = match self.byte_at(digits_end) {
            _ if digits_end == first => return Err(GrammarFault::Unclear),
            b'.' | b'x' if word() != Some(digits_end) => {
                (OperandKind::Float, word().unwrap_or_else(|| NUMBER.run_end(self.text.as_bytes(), digits_end)))
            }
            _ => (OperandKind::Integer, digits_end),
        };
        if NUMBER.contains(self.byte_at(end)) && word() != Some(end) || self.byte_at(end) == b':' {
            return Err(GrammarFault::Unclear);
        }
        self.take_to(end);
        Ok(kind)
    }

    /// A constant that is no number or name. `part` gets each element, or each operand of an expression. The type in
    /// the result is the one that a cast goes to, or that `getelementptr` indexes.
    pub fn constant(
        &mut self,
        ty: WrittenType,
        part: &mut dyn FnMut(Operand),
    ) -> Read<(OperandKind, Option<WrittenType>)> {
        if matches!(self.byte(), b'[' | b'<' | b'{') {
            return Ok((self.nested(|cursor| cursor.aggregate(part))?, None));
        }
        let word = self.word();
        let kind = match (word, keyword(word)) {
            ("null", _) => OperandKind::Null,
            ("true" | "false", _) => OperandKind::Bool,
            ("undef", _) => OperandKind::Undef,
            ("poison", _) => OperandKind::Poison,
            ("zeroinitializer", _) => OperandKind::Zero,
            ("none", _) => OperandKind::NoToken,
            ("c", _) => OperandKind::Bytes,
            ("splat", _) => OperandKind::Splat,
            ("asm", _) => OperandKind::InlineAsm,
            ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth", _) => OperandKind::Address,
            (_, Keyword::Constant) => OperandKind::Integer,
            (_, Keyword::Opcode(opcode)) if opcode.may_be_constant() => OperandKind::Expression(opcode),
            _ => return Err(self.no_value(ty)),
        };
        self.take_to(self.at + word.len());
        match kind {
            OperandKind::Bytes => self.string().map(drop)?,
            OperandKind::InlineAsm => self.inline_asm().map(drop)?,
            OperandKind::Expression(opcode) => return Ok((kind, self.nested(|it| it.expression(opcode, part))?)),
            OperandKind::Splat | OperandKind::Address => self.nested(|cursor| cursor.wrapped(word, part))?,
            _ => {}
        }
        Ok((kind, None))
    }

    #[cold]
    fn no_value(&mut self, ty: WrittenType) -> GrammarFault {
        self.wanted = ty.id;
        let is_over = self.at_end() || matches!(self.byte(), b',' | b')' | b']' | b'>' | b'}') || self.at_word("to");
        match ty.id.kind() {
            TypeKind::Named if is_over && ty.span.end as usize == self.end => {
                GrammarFault::Missing(Missing::Type, ty.span.start)
            }
            _ if is_over || self.at_type() || self.at_word("align") => self.missing(Missing::Value),
            _ => self.unclear(WordPlace::Value),
        }
    }

    fn aggregate(&mut self, part: &mut dyn FnMut(Operand)) -> Read<OperandKind> {
        let is_angled = self.eat(b'<');
        let (kind, closer) = match (is_angled, self.eat(b'{')) {
            (true, true) => (OperandKind::PackedStruct, b'}'),
            (true, false) => (OperandKind::Vector, b'>'),
            (false, true) => (OperandKind::Struct, b'}'),
            (false, false) => self.expect(b'[').map(|()| (OperandKind::Array, b']'))?,
        };
        self.list(closer, |cursor| cursor.typed_value().map(&mut *part))?;
        if kind == OperandKind::PackedStruct { self.expect(b'>').map(|()| kind) } else { Ok(kind) }
    }

    /// After `asm`: the flags, the text and the constraints.
    pub fn inline_asm(&mut self) -> Read<[Span; 3]> {
        let (flags, text) = (self.modifiers(WordPlace::AsmFlag)?, self.string()?);
        self.comma()?;
        Ok([flags, text, self.string()?])
    }

    /// What follows `splat`, or a word that gives an address.
    fn wrapped(&mut self, word: &str, part: &mut dyn FnMut(Operand)) -> Read<()> {
        let unwritten = WrittenType::default();
        if matches!(word, "dso_local_equivalent" | "no_cfi") {
            return self.value(unwritten, Role::Use).map(part);
        }
        self.expect(b'(')?;
        if word != "blockaddress" {
            return self.list(b')', |cursor| cursor.typed_value().map(&mut *part));
        }
        part(self.value(unwritten, Role::Use)?);
        self.comma()?;
        if self.byte() != b'%' {
            return Err(GrammarFault::Unclear);
        }
        self.name(NameKind::Block, Role::Address)?;
        self.expect(b')')
    }

    fn expression(&mut self, opcode: Opcode, part: &mut dyn FnMut(Operand)) -> Read<Option<WrittenType>> {
        loop {
            let word = self.word();
            match keyword(word) {
                Keyword::Modifier | Keyword::Constant => self.take_to(self.at + word.len()),
                _ if self.eat(b'(') => break,
                _ => return Err(self.unclear(WordPlace::Flag(opcode))),
            }
            if word == "inrange" && self.byte() == b'(' {
                self.skip_brackets()?;
            }
        }
        if opcode.is_cast() {
            part(self.typed_value()?);
            let to = self.destination_type()?;
            return self.expect(b')').map(|()| Some(to));
        }
        let mut source = None;
        if opcode == Opcode::GetElementPtr {
            source = Some(self.ty()?);
            self.comma_after_pointee(source.unwrap_or_default())?;
        }
        self.list(b')', |cursor| {
            cursor.eat_word("inrange");
            let is_bare_index =
                matches!(opcode, Opcode::ExtractValue | Opcode::InsertValue) && cursor.byte().is_ascii_digit();
            if is_bare_index { cursor.bare_index() } else { cursor.typed_value() }.map(&mut *part)
        })?;
        Ok(source)
    }

    /// An index of `extractvalue` or `insertvalue`.
    pub fn bare_index(&mut self) -> Read<Operand> {
        self.value(WrittenType { id: Type::I32, span: self.since(self.at) }, Role::Use)
    }

    /// `to type`.
    pub fn destination_type(&mut self) -> Read<WrittenType> {
        match self.eat_word("to") {
            true if self.at_end() => Err(self.missing(Missing::Type)),
            true => self.ty(),
            false if self.at_end() || self.at_type() || self.byte() == b',' => Err(self.missing(Missing::To)),
            false => Err(self.unclear(WordPlace::Keyword("to"))),
        }
    }

    /// The comma after the first type of `load` and `getelementptr`. Before LLVM 3.7 that type was the pointer's.
    #[inline(always)]
    pub fn comma_after_pointee(&mut self, ty: WrittenType) -> Read<()> {
        if self.eat(b',') {
            return Ok(());
        }
        Err(match self.text[ty.span].contains('*') {
            true if self.at_value() || !self.at_type() => GrammarFault::Unclear,
            false if self.at_value() && ty.id.kind() == TypeKind::Pointer => {
                GrammarFault::Missing(Missing::Type, ty.span.start)
            }
            _ => self.missing_before_operand(Missing::Comma),
        })
    }

    /// A node, a string or a typed value.
    pub fn metadata(&mut self) -> Read<()> {
        let was_in_metadata = std::mem::replace(&mut self.in_metadata, true);
        let result = self.nested(Self::metadata_operand);
        self.in_metadata = was_in_metadata;
        result
    }

    fn metadata_operand(&mut self) -> Read<()> {
        if self.byte() != b'!' {
            if !self.eat_word("null") {
                let value = self.typed_value()?;
                self.mentions.push(value);
            }
            return Ok(());
        }
        let start = self.at;
        self.node_name(Role::Use)?;
        match (&self.text.as_bytes()[start + 1..self.end], self.byte()) {
            ([b'0'..=b'9', ..], _) => Ok(()),
            ([], b'"') => self.string().map(drop),
            ([], b'{') => self.expect(b'{').and_then(|()| self.list(b'}', Self::metadata)),
            (b"DIArgList", b'(') => self.expect(b'(').and_then(|()| self.list(b')', Self::metadata)),
            ([_, ..], b'(') => self.skip_brackets(),
            _ => Err(GrammarFault::Unclear),
        }
    }
}
