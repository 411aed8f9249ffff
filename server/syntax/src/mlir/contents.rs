//! What an op holds: its results and name, and the names and brackets among its tokens.

use super::lines;
use super::parser::{Bracket, OpenOp, Parser};
use crate::builder::{bad_token_message, closer_of, unclosed_message};
use crate::lexer::{TokenKind, compares};
use crate::model::{MAX_NESTING, NameKind, OpId, Origin, Role};
use crate::text::Span;

impl Parser<'_> {
    /// Reads an op's results and name.
    pub fn begin_op(&mut self, may_continue: bool) {
        let mut op = self.open_op();
        self.out.op_mut(op.id).may_continue = may_continue;
        op.has_results = self.token.kind == TokenKind::Percent;
        self.op = Some(op);
        if op.has_results && !self.results(op.id) {
            return;
        }
        let span = self.token.span;
        let name = match self.token.kind {
            TokenKind::Word => span,
            TokenKind::String => Span { start: span.start + 1, end: span.end - 1 },
            TokenKind::Trailer | TokenKind::Invalid | TokenKind::Unterminated => return self.op_token(),
            _ if op.has_results => return self.out.error(op.id, self.previous.span, "An op must follow `=`."),
            _ => {
                self.out.error(op.id, span, "An op or a block's label must begin here.");
                return self.op_token();
            }
        };
        self.name_op(op, name);
        self.advance_in_op();
    }

    /// The current token is the name.
    #[inline(always)]
    pub fn name_op(&mut self, mut op: OpenOp, name: Span) {
        self.out.op_mut(op.id).name = name;
        op.is_generic = self.token.kind == TokenKind::String;
        op.is_at_keywords = !op.is_generic && !op.has_results;
        op.wants_callee = lines::is_call_op(&self.lexer.text[name]);
        self.op = Some(op);
    }

    /// Reads `%a, %b:2 =`, and tells whether the `=` is there.
    fn results(&mut self, op: OpId) -> bool {
        while self.token.kind == TokenKind::Percent {
            let name = self.out.name(self.token.span, op, NameKind::Value, Role::Definition);
            self.out.value(Some(name), Origin::Result(op));
            self.advance();
            if self.token.kind == TokenKind::Colon && self.peek() == TokenKind::Number {
                self.advance();
                self.advance();
            }
            if self.token.kind != TokenKind::Comma {
                break;
            }
            self.advance();
        }
        let has_equals = self.token.kind == TokenKind::Equals;
        if has_equals {
            self.advance();
        } else {
            self.out.error(op, self.previous.span, "`=` and an op must follow the results.");
        }
        has_equals
    }

    /// Takes one more token of the open op.
    #[inline(always)]
    pub fn op_token(&mut self) {
        let Some(op) = &mut self.op else { return self.advance() };
        let (id, span) = (op.id, self.token.span);
        let was_at_keywords = std::mem::take(&mut op.is_at_keywords);
        match self.token.kind {
            TokenKind::Word | TokenKind::String => {
                op.is_at_keywords = was_at_keywords;
                if op.may_define_symbol() {
                    self.keyword();
                }
            }

            TokenKind::Percent if op.opaque_from.is_none() => {
                let in_braces = self.brackets[op.brackets..].last().is_some_and(|bracket| bracket.opener == b'{');
                let name = self.out.name(span, id, NameKind::Value, Role::Use);
                // `%i =` may define an argument of a region that we took for a dictionary.
                self.out.name_mut(name).uncertain = in_braces || self.lexer.next_mlir_byte() == b'=';
            }
            TokenKind::Caret if op.opaque_from.is_none() => {
                self.out.name(span, id, NameKind::Block, Role::Successor);
            }
            TokenKind::At => self.symbol_name(was_at_keywords),
            TokenKind::Hash | TokenKind::Bang => {
                let is_opaque = op.opaque_from.is_some();
                if self.lexer.byte(span.end as usize) == b'<' {
                    op.opaque_from.get_or_insert(op.angles);
                }
                self.alias_use(id, is_opaque);
            }
            TokenKind::Less => op.angles += u32::from(!compares(self.lexer.text, span)),
            TokenKind::Greater => {
                let floor = self.brackets[op.brackets..].last().map_or(0, |bracket| bracket.angles);
                op.angles = op.angles.saturating_sub(1).max(floor);
                op.opaque_from = op.opaque_from.filter(|&from| from < op.angles);
            }
            TokenKind::OpenBrace | TokenKind::OpenParen | TokenKind::OpenSquare => return self.open_bracket(),
            TokenKind::CloseBrace | TokenKind::CloseParen | TokenKind::CloseSquare => self.close_bracket(),
            TokenKind::Trailer => {
                self.token = self.lexer.finish_trailer(self.token);
                if self.token.kind == TokenKind::Invalid {
                    self.out.error(id, span, bad_token_message(self.token.kind, self.text(self.token)));
                }
            }
            TokenKind::Invalid if op.opaque_from.is_some() => {}
            TokenKind::Invalid | TokenKind::Unterminated => {
                self.out.error(id, span, bad_token_message(self.token.kind, self.text(self.token)));
            }
            _ => {}
        }
        self.advance_in_op();
    }

    fn keyword(&mut self) {
        let word = self.text(self.token).trim_matches('"');
        let symbol = (word == "sym_name" && self.lexer.next_mlir_byte() == b'=').then(|| self.ahead().nth(1)).flatten();
        let Some(op) = &mut self.op else { return };
        op.is_kernel |=
            matches!(word, "kernel" | "gpu.kernel" | "nvvm.kernel" | "rocdl.kernel") || word.ends_with("_kernelcc");
        let is_own = self.brackets.len() == op.brackets + 1 && op.symbol.is_none();
        if let Some(symbol) = symbol.filter(|token| token.kind == TokenKind::String && is_own) {
            op.symbol = Some(self.out.name(symbol.span, op.id, NameKind::Global, Role::Use));
        }
    }

    pub fn symbol_name(&mut self, follows_keywords: bool) {
        let Some(op) = &mut self.op else { return };
        let (before, after) = self.lexer.text.split_at(self.token.span.start as usize);
        let is_qualifier = after[self.token.span.range().len()..].starts_with("::");
        let is_callee = !is_qualifier && std::mem::take(&mut op.wants_callee);
        let name =
            self.out.name(self.token.span, op.id, NameKind::Global, if is_callee { Role::Callee } else { Role::Use });
        let follows_name =
            self.out.tree.names.iter().nth_back(1).is_some_and(|name| name.span.end + 2 == self.token.span.start);
        self.out.name_mut(name).qualified = follows_name && before.ends_with("::");
        if follows_keywords && !is_qualifier && !lines::only_refers(&self.lexer.text[self.out.tree[op.id].name]) {
            op.symbol = Some(name);
            op.has_signature = matches!(self.lexer.next_mlir_byte(), b'(' | b'<');
        }
    }

    fn open_bracket(&mut self) {
        let Some(op) = self.op else { return };
        if self.token.kind == TokenKind::OpenBrace && self.at_region(op) {
            self.op = None;
            return self.open_region(op);
        }
        if self.brackets.len() - op.brackets >= MAX_NESTING {
            return self.refuse_depth(op);
        }
        let offset = self.token.span.start;
        self.brackets.push(Bracket { opener: self.lexer.byte(offset as usize), offset, angles: op.angles });
        if self.token.kind == TokenKind::OpenBrace && !op.may_define_symbol() {
            self.lexer.skip_plain_text();
        }
        self.advance_in_op();
    }

    fn close_bracket(&mut self) {
        let Some(op) = &mut self.op else { return };
        let span = self.token.span;
        let closer = self.lexer.byte(span.start as usize) as char;
        let own = &self.brackets[op.brackets..];
        let Some(index) = own.iter().rposition(|bracket| closer_of(bracket.opener) == closer) else {
            if !op.is_tail {
                self.out.error(op.id, span, bad_token_message(self.token.kind, &self.lexer.text[span]));
            }
            return;
        };
        if let Some(&Bracket { opener, offset, .. }) = own.get(index + 1) {
            self.out.error(op.id, Span { start: offset, end: offset + 1 }, unclosed_message(opener));
        }
        op.angles = own[index].angles;
        op.opaque_from = op.opaque_from.filter(|&from| from < op.angles);
        self.brackets.truncate(op.brackets + index);
    }
}
