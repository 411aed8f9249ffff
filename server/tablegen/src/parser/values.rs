//! Types and values.

use super::{Abandoned, Parsed, Parser};
use crate::lexer::{self, Kind};
use crate::records::Namespace;
use crate::values::{ANY, BIT, BITS, Bang, DAG, INT, Parts, STRING, Tag, Type, UNKNOWN, UNSET, Value};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (kind, at) = (self.token.kind, self.here());
        let simple = match kind {
            Kind::Bit => BIT,
            Kind::Int => INT,
            Kind::StringType | Kind::CodeType => STRING,
            Kind::Dag => DAG,
            Kind::Bits | Kind::List => {
                self.advance();
                self.expect(Kind::Less, "`<`")?;
                let ty = if kind == Kind::List {
                    self.nested(Self::ty).map(|element| self.records.values.list_type(element))?
                } else {
                    let width = self.value(INT).map(|it| self.records.values.as_int(it).unwrap_or(0) as usize)?;
                    self.records.allows(width).then(|| self.records.values.bits_type(width)).ok_or(Abandoned)?
                };
                return self.expect(Kind::Greater, "`>`").map(|()| ty);
            }
            Kind::Name => {
                let name = self.name()?;
                let class = self.find(Namespace::Class, name, at).map(|class| self.records.record_type(&[class]));
                return Ok(self.records.lookup(Namespace::Type, name).or(class).unwrap_or(ANY));
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(simple)
    }

    /// `<type>`, if it is there.
    pub(super) fn type_argument(&mut self) -> Parsed<Option<Type>> {
        if !self.eat(Kind::Less) {
            return Ok(None);
        }
        let ty = self.ty()?;
        self.expect(Kind::Greater, "`>`").map(|()| Some(ty))
    }

    pub(super) fn apply(&mut self, bang: Bang, ty: Type, operands: &[Value]) -> Value {
        self.records.evaluate(Tag::Bang(bang), ty, operands, self.record)
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.records.values.ty(value)
    }

    pub(super) fn element_type(&self, list: Type) -> Type {
        self.records.values.element_type(list).unwrap_or(ANY)
    }

    /// The type that is expected is what an empty list takes.
    pub(super) fn value(&mut self, expected: Type) -> Parsed<Value> {
        self.nested(|parser| parser.suffixed(expected, false))
    }

    pub(super) fn name_value(&mut self) -> Parsed<Value> {
        self.nested(|parser| parser.suffixed(ANY, true))
    }

    fn suffixed(&mut self, expected: Type, is_in_name: bool) -> Parsed<Value> {
        let mut value = self.simple(expected, is_in_name)?;
        loop {
            value = match self.token.kind {
                Kind::OpenBrace if !is_in_name => {
                    self.advance();
                    let bits: Parts =
                        self.places(Kind::CloseBrace)?.iter().map(|&it| self.records.bit(value, it)).collect();
                    self.records.values.bits(&bits)
                }
                Kind::OpenSquare => self.slice(value)?,
                Kind::Dot => {
                    self.advance();
                    let name = self.name()?;
                    let ty = self.records.field_type(value, name);
                    self.records.evaluate(Tag::Field, ty, &[value, name], self.record)
                }
                Kind::Paste => self.paste(value, expected)?,
                _ => return Ok(value),
            };
        }
    }

    fn paste(&mut self, left: Value, expected: Type) -> Parsed<Value> {
        self.advance();
        let is_last = matches!(self.token.kind, Kind::Colon | Kind::Semicolon | Kind::OpenBrace);
        let ty = if self.type_of(left) == ANY { expected } else { self.type_of(left) };
        if self.records.values.element_type(ty).is_some() {
            let right = if is_last { return Ok(left) } else { self.value(expected)? };
            return Ok(self.apply(Bang::ListConcat, ty, &[left, right]));
        }
        let right = if is_last { self.records.values.string("") } else { self.name_value()? };
        let strings = [left, right].map(|it| self.as_string(it));
        Ok(self.apply(Bang::StrConcat, STRING, &strings))
    }

    pub(super) fn as_string(&mut self, value: Value) -> Value {
        if self.type_of(value) == STRING { value } else { self.apply(Bang::Cast, STRING, &[value]) }
    }

    fn slice(&mut self, list: Value) -> Parsed<Value> {
        self.advance();
        let (mut indices, ty) = (self.value(INT)?, self.type_of(list));
        if self.records.values.element_type(self.type_of(indices)).is_none() && self.eat(Kind::CloseSquare) {
            return Ok(self.apply(Bang::Element, self.element_type(ty), &[list, indices]));
        }
        indices = self.range_from(indices)?;
        while self.eat(Kind::Comma) && !self.at(Kind::CloseSquare) {
            let more = self.value(INT).and_then(|first| self.range_from(first))?;
            indices = self.apply(Bang::ListConcat, self.type_of(indices), &[indices, more]);
        }
        self.expect(Kind::CloseSquare, "`]`")?;
        Ok(self.apply(Bang::Slice, ty, &[list, indices]))
    }

    /// The list of `first`, or of `first...last` or `first-last`, which may count down. A list stands for itself.
    pub(super) fn range_from(&mut self, first: Value) -> Parsed<Value> {
        let last = if self.eat(Kind::Ellipsis) || self.eat(Kind::Minus) {
            self.value(INT)?
        } else if self.at(Kind::Number) && self.spelling().starts_with('-') {
            let (zero, negative) = (self.records.values.int(0), self.number()?);
            self.apply(Bang::Sub, INT, &[zero, negative])
        } else if self.records.values.element_type(self.type_of(first)).is_some() || self.type_of(first) == ANY {
            return Ok(first);
        } else {
            return Ok(self.records.values.list(INT, &[first]));
        };
        let [up, down] = [1, -1].map(|step| self.records.values.int(step));
        let rises = self.apply(Bang::Le, BIT, &[first, last]);
        let step = self.apply(Bang::If, INT, &[rises, up, down]);
        let (end, ty) = (self.apply(Bang::Add, INT, &[last, step]), self.records.values.list_type(INT));
        Ok(self.apply(Bang::Range, ty, &[first, end, step]))
    }

    /// Ranges up to and with a closing bracket, as one list.
    pub(super) fn ranges(&mut self, close: Kind) -> Parsed<Value> {
        let mut all = self.records.values.list(INT, &[]);
        self.separated(close, "the end of the range", |parser| {
            let more = parser.value(INT).and_then(|first| parser.range_from(first))?;
            all = parser.apply(Bang::ListConcat, parser.type_of(all), &[all, more]);
            Ok(())
        })?;
        Ok(all)
    }

    /// The numbers of some bits, the last written first.
    pub(super) fn places(&mut self, close: Kind) -> Parsed<Vec<usize>> {
        let list = self.ranges(close)?;
        let places = self.records.values.parts(list).iter().rev();
        Ok(places.map(|&place| self.records.values.as_int(place).map_or(usize::MAX, |it| it as usize)).collect())
    }

    fn simple(&mut self, expected: Type, is_in_name: bool) -> Parsed<Value> {
        let value = match self.token.kind {
            Kind::Name => {
                let (at, name) = (self.here(), self.name()?);
                return if self.at(Kind::Less) {
                    self.instance(name, at)
                } else {
                    Ok(self.meaning(name, at, is_in_name))
                };
            }
            Kind::Number => return self.number(),
            Kind::String => {
                let mut text = String::new();
                while self.at(Kind::String) {
                    lexer::unescape(self.spelling(), &mut text);
                    self.advance();
                }
                return Ok(self.records.values.string(&text));
            }
            Kind::OpenBrace => return self.bits(),
            Kind::OpenSquare => return self.list(expected),
            Kind::OpenParen => return self.dag(),
            Kind::Bang => return self.operator(expected),
            Kind::Code => match &self.text[self.token.start + 2..self.token.end - 2] {
                code if code.contains('\r') => self.records.values.text(Tag::Code, &code.replace("\r\n", "\n")),
                code => self.records.values.text(Tag::Code, code),
            },
            Kind::True | Kind::False => self.records.values.int(self.at(Kind::True).into()),
            Kind::Question => UNSET,
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok(value)
    }

    fn number(&mut self) -> Parsed<Value> {
        let text = self.spelling();
        let value = if let Some(digits) = text.strip_prefix("0b") {
            let bits: Parts = digits.bytes().rev().map(|digit| BITS[usize::from(digit == b'1')]).collect();
            self.records.values.bits(&bits)
        } else {
            let unsigned = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16));
            let number = unsigned.map(u64::cast_signed).or_else(|_| text.parse());
            number.map_or(UNKNOWN, |number| self.records.values.int(number))
        };
        self.advance();
        Ok(value)
    }

    fn bits(&mut self) -> Parsed<Value> {
        self.advance();
        let mut bits = Parts::new();
        self.separated(Kind::CloseBrace, "`}`", |parser| {
            let value = parser.value(ANY)?;
            match parser.records.values.tag(parser.type_of(value)) {
                Tag::BitsType(width) if parser.records.allows(bits.len() + width as usize) => {
                    bits.extend((0..width as usize).rev().map(|index| parser.records.bit(value, index)));
                }
                _ => bits.push(parser.records.cast(value, BIT)),
            }
            Ok(())
        })?;
        bits.reverse();
        Ok(self.records.values.bits(&bits))
    }

    fn list(&mut self, expected: Type) -> Parsed<Value> {
        self.advance();
        let (expected, mut elements, mut common) = (self.element_type(expected), Parts::new(), ANY);
        self.separated(Kind::CloseSquare, "`]`", |parser| {
            let element = parser.value(expected)?;
            common = parser.records.common_type(common, parser.type_of(element));
            elements.push(element);
            Ok(())
        })?;
        let ty = self.type_argument()?.unwrap_or(if common == ANY { expected } else { common });
        Ok(self.records.values.list(ty, &elements))
    }

    fn dag(&mut self) -> Parsed<Value> {
        self.advance();
        let mut parts = Parts::new();
        let mut argument = |parser: &mut Self| {
            let is_bare = parser.at(Kind::VariableName);
            parts.push(if is_bare { UNSET } else { parser.value(ANY)? });
            if !is_bare && !parser.eat(Kind::Colon) {
                parts.push(UNSET);
                return Ok(());
            }
            let name = parser.text[parser.token.start..parser.token.end].strip_prefix('$').unwrap_or_default();
            parts.push(parser.records.values.string(name));
            parser.expect(Kind::VariableName, "a name with `$`")
        };
        argument(self)?;
        self.separated(Kind::CloseParen, "`)`", argument)?;
        Ok(self.records.values.make(Tag::Dag, DAG, &parts))
    }
}
