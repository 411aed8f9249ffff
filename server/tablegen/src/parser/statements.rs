//! Statements, and what becomes of the records that they make.

use super::{Parsed, Parser, Skip};
use crate::lexer::Kind;
use crate::limits::Limit;
use crate::records::{self, Entry, Namespace};
use crate::source::{Declaration, DeclarationKind, Fault, FileId, Location};
use crate::values::{ANY, BIT, BITS, Bang, UNKNOWN, Value};

impl Parser<'_> {
    /// Reads one statement outside all others. After an include it gives true, and the token at hand is still the
    /// file's name, so nothing that follows has had any effect yet.
    pub fn top_level_statement(&mut self) -> bool {
        self.defs.clear();
        let start = self.here();
        if !self.at(Kind::Include) {
            self.statement_or_skip();
            return false;
        }
        self.include(Self::statement_or_skip).inspect_err(|_| self.recover(start)).is_ok()
    }

    fn statement_or_skip(&mut self) {
        let start = self.here();
        match (self.watcher)(self.records) {
            Some(Skip::Everything) => return self.has_stopped = true,
            Some(Skip::RestOfInclude) if self.open_files.len() > 1 => {
                self.token.end = self.text.len();
                return self.advance();
            }
            _ => {}
        }
        let parsed = self.nested(Self::statement);
        if let Some(limit) = self.records.exceeded.take() {
            self.note(start, Fault::Limit(limit));
            self.has_stopped = limit == Limit::Steps;
        }
        if parsed.is_err() {
            self.recover(start);
        }
    }

    fn statement(&mut self) -> Parsed<()> {
        let start = self.here();
        match self.token.kind {
            Kind::Include => self.include(Self::statement_or_skip).map(|()| self.advance()),
            Kind::Class => self.class(),
            Kind::Multiclass => self.multiclass(),
            Kind::Def => self.def(),
            Kind::Defm => self.defm(),
            Kind::Defset => self.defset(),
            Kind::Defvar => self.defvar().map(|name| self.outline(DeclarationKind::Defvar, start, name, None)),
            Kind::Deftype => {
                self.advance();
                let name = self.name()?;
                let ty = self.expect(Kind::Equal, "`=`").and_then(|()| self.ty())?;
                self.records.bind(Namespace::Type, name, ty);
                self.expect(Kind::Semicolon, "`;`")
            }
            Kind::Assert | Kind::Dump => self.check().map(|check| self.add_entry(Entry::Check(check))),
            Kind::Let => {
                let outer = self.lets.len();
                let parsed = self.let_statement();
                self.lets.truncate(outer);
                parsed
            }
            Kind::Foreach => self.foreach(),
            Kind::If => self.if_statement(),
            _ => Err(self.expected("a statement")),
        }
    }

    /// Statements in braces. They count even if the closing one has not been typed yet.
    pub(super) fn block(&mut self) -> Parsed<()> {
        self.expect(Kind::OpenBrace, "`{`")?;
        while !self.at(Kind::CloseBrace) && !self.at(Kind::End) && !self.has_stopped {
            self.statement_or_skip();
        }
        if !self.has_stopped {
            _ = self.expect(Kind::CloseBrace, "`}`");
        }
        Ok(())
    }

    fn block_or_statement(&mut self) -> Parsed<()> {
        if self.at(Kind::OpenBrace) { self.block() } else { self.nested(Self::statement) }
    }

    pub(super) fn outline(&mut self, kind: DeclarationKind, start: Location, name: Location, parent: Option<Location>) {
        if start.file == FileId::MAIN {
            self.sources.declarations.push(Declaration { kind, name, first_parent: parent, whole: self.since(start) });
        }
    }

    pub(super) fn add_entry(&mut self, entry: Entry) {
        match self.waiting.last_mut() {
            None => self.records.define_entry(entry, &mut self.defs),
            // A loop of a multiclass is unrolled at once if its list is known.
            Some(waiting) if self.loop_depth == 0 && matches!(entry, Entry::Loop { .. }) => {
                self.records.expand(&[entry], Vec::new(), false, waiting);
            }
            Some(waiting) => waiting.push(entry),
        }
    }

    fn def(&mut self) -> Parsed<()> {
        let start = self.here();
        let (name, at) = self.record_name()?;
        let name = name.unwrap_or_else(|| self.records.anonymous_name());
        let record = self.records.new_record(records::Kind::Prototype, name, at);
        let id = self.records.add(record);
        let first_parent = self.record_body(id)?;
        self.add_entry(Entry::Record(id));
        self.outline(DeclarationKind::Def, start, at, first_parent);
        Ok(())
    }

    fn defset(&mut self) -> Parsed<()> {
        let start = self.here();
        self.advance();
        let (ty, at, name, first) = (self.ty()?, self.here(), self.name()?, self.defs.len());
        self.expect(Kind::Equal, "`=`")?;
        self.block()?;
        self.records.spend(self.defs.len() - first);
        let list = self.records.values.list(self.element_type(ty), &self.defs[first..]);
        self.records.bind(Namespace::Global, name, list);
        self.outline(DeclarationKind::Defset, start, at, None);
        Ok(())
    }

    fn let_statement(&mut self) -> Parsed<()> {
        self.advance();
        self.separated(Kind::In, "`in`", |parser| {
            let assignment = parser.assignment(Kind::Less, Kind::Greater)?;
            parser.lets.push(assignment);
            Ok(())
        })?;
        if self.at(Kind::OpenBrace) { self.in_scope(None, Self::block) } else { self.nested(Self::statement) }
    }

    fn foreach(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name()?;
        let list = self.expect(Kind::Equal, "`=`").and_then(|()| self.loop_list());
        // With no list the body is still read, so that it is not taken for statements of the top level.
        while list.is_err() && !self.at(Kind::In) && !self.at(Kind::Semicolon) && !self.at_definition() {
            self.advance();
        }
        self.expect(Kind::In, "`in`")?;
        let exceeded = self.records.exceeded.take();
        let parsed = self.loop_body(Some(name), list.unwrap_or(UNKNOWN));
        self.records.exceeded = exceeded.or(self.records.exceeded);
        parsed
    }

    fn loop_list(&mut self) -> Parsed<Value> {
        if self.eat(Kind::OpenBrace) {
            return self.ranges(Kind::CloseBrace);
        }
        self.value(ANY).and_then(|first| self.range_from(first))
    }

    fn if_statement(&mut self) -> Parsed<()> {
        self.advance();
        let test = self.value(ANY)?;
        self.expect(Kind::Then, "`then`")?;
        let [once, never] = [&BITS[1..], &[]].map(|elements| self.records.values.list(BIT, elements));
        let list = self.apply(Bang::If, self.type_of(once), &[test, once, never]);
        self.loop_body(None, list)?;
        if self.eat(Kind::Else) {
            let list = self.apply(Bang::If, self.type_of(once), &[test, never, once]);
            self.loop_body(None, list)?;
        }
        Ok(())
    }

    fn loop_body(&mut self, variable: Option<Value>, list: Value) -> Parsed<()> {
        self.waiting.push(Vec::new());
        self.loop_depth += 1;
        let parsed = self.in_scope(None, |parser| {
            if let Some(name) = variable {
                let variable = parser.records.values.variable(name, parser.element_type(parser.type_of(list)));
                parser.declare(name, variable);
            }
            parser.block_or_statement()
        });
        self.loop_depth -= 1;
        let body = self.waiting.pop().unwrap_or_default();
        self.add_entry(Entry::Loop { variable, list, body });
        parsed
    }
}
