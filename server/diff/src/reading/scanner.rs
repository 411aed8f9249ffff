//! Hashes tokens, and takes the names out of them.

mod batches;
mod locals;
mod locations;

use cyclens_syntax::{IdRange, Language, Name, NameKind, OpId, Role, Span, Token, TokenKind, Tree, names};

use self::batches::Batches;
use self::locals::Locals;
use super::Options;
use super::body::{Body, Line, LineKind};
use super::cuts::{Cut, cuts};
use super::template::{Reference, ReferenceKind, Slot, Template};
use crate::digest::{Digest, hash};

struct Scanner<'a, Tokens: Iterator<Item = Token>> {
    tree: &'a Tree,
    options: Options,
    /// All that is scanned.
    span: Span,
    tokens: Batches<Tokens>,
    /// The names from the current token on.
    names: &'a [Name],
    /// Where the next line begins.
    line_limit: u32,
    body: Body,
    locals: Locals,
    /// The text since the last slot.
    digest: Digest,
    /// A comma that is not hashed yet.
    has_comma: bool,
    /// The end of the last token but for such a comma.
    end: u32,
}

/// `ops` are some top-level ops with all that they hold, and `span` is their text.
pub fn scan(tree: &Tree, ops: IdRange<OpId>, span: Span, options: Options) -> Body {
    let (mut scanner, cuts) = (scanner(tree, span, options), cuts(tree, ops, span));
    scanner.body.lines.reserve(cuts.len());
    scanner.body.occurrences.reserve(3 * (cuts.len() - 1));
    scanner.locals = Locals::new(tree, ops);
    for (index, &cut) in cuts.iter().enumerate() {
        scanner.line_limit = cuts.get(index + 1).map_or(span.end, |next| next.offset);
        scanner.line(cut);
    }
    scanner.body
}

/// What a node, an attribute group or an alias stands for.
pub fn scan_value(tree: &Tree, span: Span, options: Options) -> Template {
    let mut scanner = scanner(tree, span, options);
    while let Some(token) = scanner.tokens.next_if(|_| true) {
        scanner.token(token);
    }
    Template { slots: scanner.body.slots.into(), end: scanner.digest }
}

fn scanner(tree: &Tree, span: Span, options: Options) -> Scanner<'_, impl Iterator<Item = Token>> {
    let names = &tree.names[tree.names.partition_point(|name| name.span.start < span.start)..];
    let (tokens, digest) = (Batches::new(tree.phrase(span).tokens_and_comments()), Digest::EMPTY);
    let (body, locals, has_comma) = Default::default();
    Scanner {
        tree,
        options,
        span,
        tokens,
        names,
        line_limit: span.end,
        body,
        locals,
        digest,
        has_comma,
        end: span.start,
    }
}

/// What the slots that refer to a definition are known by.
pub fn key(tree: &Tree, name: &Name) -> u64 {
    match name.node_number() {
        Some(number) => hash(number),
        None => hash(names::key(&tree[name.span], name.kind, tree.language)),
    }
}

/// The same for a block that another function or a global names.
pub fn address_key(function: u64, label: &str) -> u64 {
    hash((function, names::key(label, NameKind::Block, Language::Llvm)))
}

impl<'a, Tokens: Iterator<Item = Token>> Scanner<'a, Tokens> {
    #[inline(always)]
    fn next_if(&mut self, takes: impl FnOnce(&Token) -> bool) -> Option<Token> {
        self.tokens.next_if(|token| token.span.start < self.line_limit && takes(token))
    }

    fn line(&mut self, cut: Cut) {
        self.open_line(cut);
        self.definitions(cut);
        while let Some(token) = self.next_if(|_| true) {
            match self.tree.language {
                Language::Mir if token.starts_line() && is_slot_index(token, &self.tree[token.span]) => continue,
                Language::Mir if token.starts_line() && token.span.start > cut.offset => {
                    self.close_line();
                    self.open_line(Cut { offset: token.span.start, kind: LineKind::Property, ..cut });
                }
                // The label of an entry block may be left out, colon and all.
                Language::Mlir if cut.kind == LineKind::Label && token.kind == TokenKind::Colon => {
                    self.end = token.span.end;
                    continue;
                }
                _ => {}
            }
            self.token(token);
        }
        self.close_line();
    }

    fn open_line(&mut self, Cut { offset, kind, op, block }: Cut) {
        let block_local = self.block_local(block);
        let (slots, occurrences) = (self.body.slots.len()..0, self.body.occurrences.len()..0);
        let span = Span { start: offset, end: offset };
        self.body.lines.push(Line { kind, span, op, block, block_local, slots, end: Digest::EMPTY, occurrences });
        self.end = offset;
    }

    fn close_line(&mut self) {
        self.flush_comma();
        let line = self.body.lines.last_mut().expect("a line is open");
        (line.span.end, line.end) = (self.end, std::mem::replace(&mut self.digest, Digest::EMPTY));
        (line.slots.end, line.occurrences.end) = (self.body.slots.len(), self.body.occurrences.len());
    }

    #[inline]
    fn name_in(&mut self, token: Token) -> Option<&'a Name> {
        while self.names.first()?.span.start < token.span.start {
            self.names = &self.names[1..];
        }
        self.names.first().filter(|name| name.span.start < token.span.end)
    }

    #[inline(always)]
    fn token(&mut self, token: Token) {
        if token.kind == TokenKind::Comma {
            self.flush_comma();
            self.has_comma = true;
            return;
        }
        let (tree, span) = (self.tree, token.span);
        let text = &tree[span];
        if let Some(name) = self.name_in(token) {
            self.name(name, token);
        } else if self.debug_info(token, text) {
            return;
        } else {
            match (token.kind, tree.language) {
                (TokenKind::Bang, Language::Mir) if let Some(number) = names::number(text) => {
                    self.slot(hash(number), ReferenceKind::Numbered, span)
                }
                (TokenKind::Percent, Language::Mir) if text.starts_with("%ir") => {
                    self.slot(hash(text), ReferenceKind::Numbered, span)
                }
                (TokenKind::Number, Language::Mlir) if tree.text[..span.start as usize].ends_with("distinct[") => {
                    self.slot(hash(text), ReferenceKind::Numbered, span)
                }
                (TokenKind::Number, _) if text.bytes().any(|byte| byte == b'.') => self.decimal(span),
                (TokenKind::Trailer, _) => text.lines().for_each(|line| self.text(line.trim())),
                _ => self.text(text),
            }
        }
        self.end = self.end.max(span.end);
    }

    /// `0.5` is `5.000000e-01`, of which MLIR's lexer makes three tokens.
    #[cold]
    fn decimal(&mut self, mut span: Span) {
        let tree = self.tree;
        while let Some(next) =
            self.next_if(|it| it.span.start == span.end && tree[span].ends_with(['e', 'E', '+', '-']))
        {
            span = span.to(next.span);
        }
        self.flush_comma();
        self.digest.push(tree[span].parse().map(f64::to_bits).map_err(|_| &tree[span]));
        self.end = span.end;
    }

    #[inline(never)]
    fn name(&mut self, name: &Name, token: Token) {
        let (tree, span) = (self.tree, name.span);
        let is_numbered = || names::number(&tree[span]).is_some();
        match name.kind {
            NameKind::Block if name.role == Role::Address => {
                let function = self.body.slots.last().map_or(0, |slot| slot.reference.key);
                self.slot(address_key(function, &tree[span]), ReferenceKind::Named, span);
            }
            NameKind::Value | NameKind::Block => self.local(name, token),
            NameKind::Global => self.slot(key(tree, name), ReferenceKind::Global, span),
            NameKind::Alias => self.slot(key(tree, name), ReferenceKind::Named, span),
            NameKind::Node | NameKind::AttributeGroup => self.slot(key(tree, name), ReferenceKind::Numbered, span),
            NameKind::Type if is_numbered() => self.slot(key(tree, name), ReferenceKind::Numbered, span),
            NameKind::Type | NameKind::Comdat | NameKind::NamedMetadata => {
                self.flush_comma();
                self.digest.push(key(tree, name));
            }
        }
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.flush_comma();
        self.digest.push(text);
    }

    #[inline]
    fn flush_comma(&mut self) {
        if std::mem::take(&mut self.has_comma) {
            self.digest.push(",");
        }
    }

    fn slot(&mut self, key: u64, kind: ReferenceKind, span: Span) {
        let reference = Reference { key, kind, span, after_comma: std::mem::take(&mut self.has_comma) };
        self.body.slots.push(Slot { before: std::mem::replace(&mut self.digest, Digest::EMPTY), reference });
    }
}

/// The `16B` before each line of a machine function that has live intervals.
fn is_slot_index(token: Token, text: &str) -> bool {
    token.kind == TokenKind::Number && text.ends_with('B')
}
