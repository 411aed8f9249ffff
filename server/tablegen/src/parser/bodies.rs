//! What follows the name of a class or a def.

use super::{Assignment, Parsed, Parser};
use crate::lexer::Kind;
use crate::records::{Field, RecordId};
use crate::source::Location;
use crate::values::{ANY, DAG, STRING, Tag, UNSET, Value};

impl Parser<'_> {
    /// Gives the place of its first parent. A fault within the braces costs only one item.
    pub(super) fn record_body(&mut self, id: RecordId) -> Parsed<Option<Location>> {
        self.record = Some(id);
        let parsed = self.in_scope(Some(id), |parser| {
            parser.parameters(id)?;
            let first_parent = parser.eat(Kind::Colon).then(|| parser.here());
            let mut has_parent = first_parent.is_some();
            while has_parent {
                parser.parent(&[id])?;
                has_parent = parser.eat(Kind::Comma);
            }
            parser.apply_lets(id);
            if parser.eat(Kind::OpenBrace) {
                while !parser.at(Kind::CloseBrace) && !parser.at_definition() && parser.records.exceeded.is_none() {
                    parser.item_or_skip(id);
                }
                _ = parser.expect(Kind::CloseBrace, "`}`");
                parser.eat(Kind::Semicolon);
            } else if !parser.eat(Kind::Semicolon) {
                // With only its `;` to go, it counts.
                let fault = parser.expected("`;` or `{`");
                parser.at_definition().then_some(()).ok_or(fault)?;
            }
            Ok(first_parent)
        });
        self.record = None;
        parsed
    }

    pub(super) fn apply_lets(&mut self, id: RecordId) {
        self.records.spend(self.lets.len());
        for Assignment { name, bits, value } in &self.lets {
            self.records.set_field(id, *name, bits.as_deref(), *value);
        }
    }

    fn item_or_skip(&mut self, id: RecordId) {
        let start = self.here();
        if self.item(id).is_err() {
            self.recover(start);
        }
    }

    fn item(&mut self, id: RecordId) -> Parsed<()> {
        match self.token.kind {
            Kind::Include => return self.include(|parser| parser.item_or_skip(id)).map(|()| self.advance()),
            Kind::Defvar => return self.defvar().map(drop),
            Kind::Assert | Kind::Dump => {
                let check = self.check()?;
                self.records.get_mut(id).checks.push(check);
                return Ok(());
            }
            Kind::Let => {
                self.advance();
                let Assignment { name, bits, value } = self.assignment(Kind::OpenBrace, Kind::CloseBrace)?;
                self.records.set_field(id, name, bits.as_deref(), value);
            }
            _ => {
                self.eat(Kind::Field);
                let (ty, name) = (self.ty()?, self.name()?);
                self.records.declare_field(id, Field { name, ty, value: UNSET });
                if self.eat(Kind::Equal) {
                    let value = self.value(ty)?;
                    self.records.set_field(id, name, None, value);
                }
            }
        }
        self.expect(Kind::Semicolon, "`;`")
    }

    /// `name = value`, perhaps with the numbers of some bits in these brackets after the name.
    pub(super) fn assignment(&mut self, open: Kind, close: Kind) -> Parsed<Assignment> {
        let name = self.name()?;
        let bits = if self.eat(open) { Some(self.places(close)?) } else { None };
        self.expect(Kind::Equal, "`=`")?;
        let field = self.record.and_then(|id| self.records.find_field(id, name));
        Ok(Assignment { name, bits, value: self.value(field.map_or(ANY, |field| field.ty))? })
    }

    /// Gives the place of the name.
    pub(super) fn defvar(&mut self) -> Parsed<Location> {
        self.advance();
        let (at, name) = (self.here(), self.name()?);
        self.expect(Kind::Equal, "`=`")?;
        let value = self.value(ANY)?;
        self.declare(name, value);
        self.expect(Kind::Semicolon, "`;`").map(|()| at)
    }

    /// `assert` or `dump`, as one value that holds its operands.
    pub(super) fn check(&mut self) -> Parsed<Value> {
        let is_assert = self.at(Kind::Assert);
        self.advance();
        let first = self.value(ANY)?;
        let message =
            if is_assert { self.expect(Kind::Comma, "`,`").and_then(|()| self.value(STRING))? } else { UNSET };
        self.expect(Kind::Semicolon, "`;`")?;
        Ok(self.records.values.make(Tag::Dag, DAG, &[first, UNSET, message, UNSET]))
    }
}
