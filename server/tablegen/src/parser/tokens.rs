//! The stream of tokens: the preprocessor, includes, and where to go on after a fault.

use std::sync::Arc;

use super::{Abandoned, Parsed, Parser};
use crate::lexer::{self, Kind, Token};
use crate::limits::{Limit, MOST_INCLUDE_DEPTH, SYNTAX_DEPTH};
use crate::records::Namespace;
use crate::source::{Fault, File, FileId, Include, Location, Problem};
use crate::values::{UNSET, Value};

/// More than this many say nothing new.
const MOST_PROBLEMS: usize = 1000;

impl Parser<'_> {
    pub fn advance(&mut self) {
        self.last_end = self.token.end;
        self.token = lexer::token(&self.text, self.token.end);
        while matches!(self.token.kind, Kind::Define | Kind::Ifdef | Kind::Ifndef | Kind::ElseDirective | Kind::Endif) {
            let end = self.directive();
            self.token = lexer::token(&self.text, end);
        }
    }

    /// Obeys the directive at hand, and gives the offset to go on from.
    fn directive(&mut self) -> usize {
        let Token { kind, start, mut end } = self.token;
        let name = self.records.values.string(self.text[start..end].rsplit([' ', '\t']).next().unwrap_or_default());
        let is_defined = self.records.lookup(Namespace::Macro, name).is_some();
        let mut depth = match kind {
            Kind::Define if !is_defined => {
                self.records.bind(Namespace::Macro, name, UNSET);
                self.macro_count += 1;
                0
            }
            Kind::Ifdef => usize::from(!is_defined),
            Kind::Ifndef => usize::from(is_defined),
            Kind::ElseDirective => 1,
            _ => 0,
        };
        while depth > 0 {
            let next = lexer::next_directive(&self.text, end);
            end = next.end;
            depth = match next.kind {
                Kind::Ifdef | Kind::Ifndef => depth + 1,
                Kind::ElseDirective if depth == 1 => 0,
                Kind::Endif => depth - 1,
                Kind::End => 0,
                _ => depth,
            };
        }
        end
    }

    pub(super) fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The kind of the token after the one at hand.
    pub(super) fn next_kind(&self) -> Kind {
        lexer::token(&self.text, self.token.end).kind
    }

    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub(super) fn expect(&mut self, kind: Kind, what: &'static str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    pub(super) fn spelling(&self) -> &str {
        &self.text[self.token.start..self.token.end]
    }

    pub(super) fn here(&self) -> Location {
        Location { file: self.file, start: self.token.start as u32, end: self.token.end as u32 }
    }

    /// From a place to the end of the last token that was taken.
    pub(super) fn since(&self, start: Location) -> Location {
        Location { end: (self.last_end as u32).max(start.end), ..start }
    }

    pub(super) fn name(&mut self) -> Parsed<Value> {
        let name = self.records.values.string(&self.text[self.token.start..self.token.end]);
        self.expect(Kind::Name, "a name").map(|()| name)
    }

    pub(super) fn expected(&mut self, what: &'static str) -> Abandoned {
        if self.records.exceeded.is_none() {
            self.note(self.here(), Fault::Expected(what));
        }
        Abandoned
    }

    pub(super) fn note(&mut self, at: Location, fault: Fault) {
        if self.sources.problems.len() < MOST_PROBLEMS || fault == Fault::Limit(Limit::Steps) {
            self.sources.problems.push(Problem { at, fault });
        }
    }

    /// Parses something that may hold more of its kind.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if !self.records.descend(SYNTAX_DEPTH) {
            return Err(Abandoned);
        }
        let parsed = parse(self);
        self.records.ascend(SYNTAX_DEPTH);
        parsed
    }

    /// Items with commas between them, and perhaps after them, up to and with a closing bracket.
    pub(super) fn separated(
        &mut self,
        close: Kind,
        what: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.at(close) {
            item(self)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(close, what)
    }

    /// Whether the token at hand begins a statement and nothing within a record.
    pub(super) fn at_definition(&self) -> bool {
        use Kind::*;
        matches!(self.token.kind, Def | Defm | Defset | Deftype | Class | Multiclass | Foreach | If | End)
    }

    /// Skips what is left of a statement, or of an item of a body, that began at `start`.
    pub(super) fn recover(&mut self, start: Location) {
        if self.here() == start {
            self.advance();
        }
        let mut depth = 0;
        while !self.at_definition() && !self.at(Kind::Include) {
            match self.token.kind {
                Kind::Semicolon if depth == 0 => return self.advance(),
                Kind::CloseBrace | Kind::Let | Kind::Defvar if depth == 0 => return,
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
            self.advance();
        }
    }

    /// Reads the file that an `include` names as a run of items. The token at hand is then still that name.
    pub(super) fn include(&mut self, mut item: impl FnMut(&mut Self)) -> Parsed<()> {
        self.advance();
        if !self.at(Kind::String) {
            return Err(self.expected("the name of a file"));
        }
        let (at, mut name) = (self.here(), String::new());
        lexer::unescape(self.spelling(), &mut name);
        let file = self.open(&name);
        self.sources.includes.push(Include { at, name: name.into(), file });
        let Some(file) = file else { return Ok(()) };
        // With the same macros as the last time, it would come here again.
        let is_ring = self.open_files.contains(&(file, self.macro_count));
        if is_ring || self.open_files.len() > MOST_INCLUDE_DEPTH {
            self.note(at, Fault::Limit(if is_ring { Limit::IncludeRing } else { Limit::IncludeDepth }));
            return Ok(());
        }
        let text = self.sources.file(file).text.clone();
        self.records.spend(text.len() / 8);
        let outer = (self.file, std::mem::replace(&mut self.text, text), self.token);
        (self.file, self.token.end) = (file, 0);
        self.open_files.push((file, self.macro_count));
        self.advance();
        while !self.at(Kind::End) && !self.has_stopped {
            item(self);
        }
        self.open_files.pop();
        (self.file, self.text, self.token) = outer;
        Ok(())
    }

    fn open(&mut self, name: &str) -> Option<FileId> {
        self.records.spend(1000 + self.sources.includes.len() / 4);
        let known = self.sources.includes.iter().find(|it| *it.name == *name && self.is_beside(it.at.file));
        if let Some(known) = known {
            return known.file;
        }
        let path = self.files.find(name, &self.sources.file(self.file).path)?;
        let index = self.sources.files.iter().position(|file| file.path.as_os_str() == path.as_os_str());
        if index.is_none() {
            self.sources.files.push(File { text: self.files.text(&path)?, path: Arc::from(path) });
        }
        Some(FileId(index.unwrap_or(self.sources.files.len() - 1) as u32))
    }

    /// Whether a file is in the folder of the one that is being read, so that it finds the same includes.
    fn is_beside(&self, other: FileId) -> bool {
        let folder = |file| self.sources.file(file).path.parent().map(std::path::Path::as_os_str);
        folder(other) == folder(self.file)
    }
}
