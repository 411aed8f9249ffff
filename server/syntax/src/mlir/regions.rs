//! Regions, modules and blocks, and what becomes of those that are left open.

use super::lines;
use super::parser::{OpenOp, Parser};
use crate::builder::{too_deep_message, unclosed_message};
use crate::lexer::TokenKind;
use crate::model::{MAX_NESTING, ModuleBrace, NameKind, Opcode, Origin, Role};
use crate::text::Span;

impl Parser<'_> {
    /// Enters the region whose `{` is the current token.
    pub fn open_region(&mut self, mut op: OpenOp) {
        op.header_end.get_or_insert(self.previous.span.end);
        if self.outer.is_empty()
            && !op.has_results
            && (lines::is_module_op(self.op_name(op)) || self.opens_container(op))
        {
            return self.open_module(op);
        }
        if self.outer.len() > MAX_NESTING {
            return self.refuse_depth(op);
        }
        let region = self.out.open_region(Some(op.id), self.token.span.start);
        self.outer.push((std::mem::replace(&mut self.region, region), op));
        self.advance();
    }

    /// A module's body is top level again, so that each op in it can be an item.
    fn open_module(&mut self, mut op: OpenOp) {
        let opens = Some(self.out.tree[op.id].span.to(self.token.span));
        let is_symbol_table = lines::is_module_op(self.op_name(op));
        self.out.tree.module_braces.push(ModuleBrace {
            span: self.token.span,
            opens,
            indent: op.indent,
            is_symbol_table,
        });
        self.brackets.clear();
        op.is_module = true;
        self.op = Some(op);
        // The op ends before the next token is looked at, which may be a function at the module's own indentation.
        self.previous = self.token;
        self.end_op();
        self.restart_root(self.token.span.end);
        self.advance();
    }

    fn restart_root(&mut self, offset: u32) {
        self.out.close_region(&self.region, offset);
        self.region = self.out.open_region(None, offset);
    }

    pub fn close_region(&mut self) {
        let Some((region, op)) = self.outer.pop() else {
            let span = self.token.span;
            self.out.tree.module_braces.push(ModuleBrace {
                span,
                opens: None,
                indent: self.line_indent,
                is_symbol_table: false,
            });
            self.restart_root(span.start);
            return self.tail();
        };
        if self.token.indent < op.indent && !self.outer.is_empty() {
            self.out.tree.tie(self.token.span.start);
            self.suspect_brace = self.suspect_brace.or(Some((op.id, self.opening_brace())));
        }
        if self.outer.is_empty() {
            self.suspect_brace = None;
            self.has_function |= op.has_signature || lines::is_function_op(self.op_name(op));
        }
        self.out.close_region(&std::mem::replace(&mut self.region, region), self.token.span.end);
        self.op = Some(op);
        self.advance();
    }

    fn opening_brace(&self) -> Span {
        let start = self.out.tree[self.region.id].span.start;
        Span { start, end: start + 1 }
    }

    pub fn close_unclosed_regions(&mut self) {
        if let Some((_, op)) = self.outer.last() {
            let (op, span) = self.suspect_brace.unwrap_or((op.id, self.opening_brace()));
            if self.brackets.is_empty() || self.op.as_ref().is_none_or(|op| op.brackets == self.brackets.len()) {
                self.out.error(op, span, unclosed_message(b'{'));
            }
        }
        self.abandon_regions();
    }

    fn abandon_regions(&mut self) {
        self.end_op();
        while let Some((region, op)) = self.outer.pop() {
            self.out.close_region(&std::mem::replace(&mut self.region, region), self.previous.span.end);
            self.brackets.truncate(op.brackets);
            self.op = Some(op);
            self.end_op();
        }
    }

    /// Skips the rest of the outermost op, counting brackets and keeping nothing.
    #[cold]
    pub fn refuse_depth(&mut self, op: OpenOp) {
        self.out.error(op.id, self.token.span, too_deep_message());
        self.op = Some(op);
        let mut depth = self.outer.len() + self.brackets.len();
        while self.token.kind != TokenKind::End {
            match self.token.kind {
                TokenKind::OpenBrace | TokenKind::OpenParen | TokenKind::OpenSquare => depth += 1,
                TokenKind::CloseBrace | TokenKind::CloseParen | TokenKind::CloseSquare => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                self.abandon_regions();
                return self.tail();
            }
            self.advance();
        }
        self.abandon_regions();
    }

    /// Reads `^name(%a: type, ...):`.
    pub fn label(&mut self) {
        let start = self.token.span;
        let owner = match self.outer.last() {
            Some((_, op)) => op.id,
            // At top level no op holds the label, so an empty one stands in.
            None => {
                let op = self.out.open_op(&mut self.region, start.start, Opcode::Dialect);
                self.out.close_op(op, start.start);
                op
            }
        };
        let label = self.out.name(start, owner, NameKind::Block, Role::Definition);
        let block = self.out.open_block(&mut self.region, start, Some(label));
        self.advance();
        let (mut depth, mut braces) = (0, 0);
        while self.token.kind == TokenKind::OpenParen || depth > 0 && !self.ends_block_arguments(braces > 0) {
            match self.token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                TokenKind::Percent => {
                    let name = self.out.name(self.token.span, owner, NameKind::Value, Role::Definition);
                    self.out.value(Some(name), Origin::Argument(block));
                }
                TokenKind::Hash | TokenKind::Bang => self.alias_use(owner, depth > 1),
                _ => {}
            }
            self.advance();
        }
        if depth == 0 && self.token.kind == TokenKind::Colon {
            self.advance();
        } else {
            let missing = if depth == 0 { "`:`" } else { "`):`" };
            self.out.error(owner, start, format!("This block's label lacks its closing {missing}."));
        }
        self.out.tree.blocks[block.index()].span.end = self.previous.span.end;
    }

    /// Where the `)` is not typed yet. A type may go on over lines, so only what no type holds ends the list.
    fn ends_block_arguments(&self, in_braces: bool) -> bool {
        let after_list =
            !matches!(self.previous.kind, TokenKind::Comma | TokenKind::OpenParen | TokenKind::Colon | TokenKind::Less);
        let begins_code = || match self.token.kind {
            TokenKind::Percent => true,
            _ if in_braces => false,
            TokenKind::CloseBrace => true,
            TokenKind::Word | TokenKind::String => {
                let name = self.text(self.token);
                name == "return"
                    || name.contains('.') && !matches!(self.lexer.next_mlir_byte(), b':' | b',' | b'>' | b')')
            }
            _ => false,
        };
        matches!(self.token.kind, TokenKind::End | TokenKind::Caret)
            || self.token.starts_line() && after_list && begins_code()
    }
}
