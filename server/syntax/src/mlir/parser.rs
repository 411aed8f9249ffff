//! The parser's state, its token stream, and where an item ends. Nesting lives in vectors, never on the call stack.

use super::lines;
use crate::banner::{end_of_snapshot, is_message};
use crate::boundary::{BoundaryKind, boundary_kind};
use crate::builder::reuse::Reuse;
use crate::builder::{Builder, OpenRegion};
use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind, is_unbalanced};
use crate::model::{NameId, OpId};
use crate::text::{Span, line_head};

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub token: Token,
    pub previous: Token,
    /// The indentation of the current token's line.
    pub line_indent: u32,
    /// The token that ended the item.
    pub stop: Option<Token>,
    pub out: Builder,
    pub reuse: Reuse<'a>,
    pub region: OpenRegion,
    /// The op being read in the innermost region.
    pub op: Option<OpenOp>,
    /// The regions round the innermost one, each with the op that is open in it.
    pub outer: Vec<(OpenRegion, OpenOp)>,
    pub brackets: Vec<Bracket>,
    /// The first `{` whose `}` is indented less than its op: the likely culprit if one turns out to be unclosed.
    pub suspect_brace: Option<(OpId, Span)>,
    /// A list of values that ends here was found to have no `=` after it.
    pub operands_until: u32,
    /// The offsets of the braces that were last found to have a function inside.
    pub containers: Vec<u32>,
    /// A top-level function is complete.
    pub has_function: bool,
    /// False only to test that the path changes nothing.
    pub takes_short_path: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub opener: u8,
    pub offset: u32,
    /// The op's count of open `<` outside it.
    pub angles: u32,
}

/// An op that is being read.
#[derive(Clone, Copy)]
pub(super) struct OpenOp {
    pub id: OpId,
    /// The indentation of its first line.
    pub indent: u32,
    /// How many open brackets belong to the ops round it.
    pub brackets: usize,
    /// Open `<`. They are only a hint, since `<` and `>` also compare.
    pub angles: u32,
    /// The count of `<` at which the body of a dialect's attribute or type began. Anything may stand in one.
    pub opaque_from: Option<u32>,
    pub header_end: Option<u32>,
    pub has_results: bool,
    pub is_generic: bool,
    /// A `(` follows its symbol.
    pub has_signature: bool,
    pub is_module: bool,
    /// What follows a module's `}`: its `(` was in another item.
    pub is_tail: bool,
    /// Only keywords have followed its name.
    pub is_at_keywords: bool,
    pub is_kernel: bool,
    pub wants_callee: bool,
    pub symbol: Option<NameId>,
}

impl OpenOp {
    pub fn may_define_symbol(&self) -> bool {
        self.is_at_keywords || self.symbol.is_some() || self.is_generic && !self.has_results
    }
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.stop.is_some() {
            return;
        }
        self.previous = self.token;
        self.token = self.lexer.mlir_token();
        if self.token.starts_line() || matches!(self.token.kind, TokenKind::Comment | TokenKind::End) {
            self.begin_line();
        }
    }

    fn begin_line(&mut self) {
        while self.token.kind == TokenKind::Comment || self.at_rule_in_region() {
            // In a dialect's `<…>`, MLIR counts the brackets after a `//` too.
            if self.op.is_some_and(|op| op.opaque_from.is_some()) && is_unbalanced(self.text(self.token)) {
                self.lexer.position = self.token.span.start as usize;
                self.token = self.lexer.token(TokenKind::Operator, self.lexer.position + 2, self.token.indent);
                return;
            }
            self.token = self.lexer.mlir_token();
        }
        // In a log, a message may quote any op. Nothing after it belongs to the snapshot.
        let has_banner = self.out.tree.boundary.is_some_and(|boundary| boundary.kind == BoundaryKind::Banner);
        if has_banner && self.token.indent == 0 && is_message(self.head(self.token)) {
            let start = self.token.span.start as usize;
            self.lexer.position = end_of_snapshot(self.lexer.text, start, Language::Mlir);
            self.token = self.lexer.mlir_token();
        }
        self.line_indent = self.token.indent;
        if matches!(self.token.kind, TokenKind::End | TokenKind::Boundary) || self.interrupts_function() {
            self.stop_here();
        }
    }

    /// A `// -----` that is indented within an open region only divides its code for the reader.
    fn at_rule_in_region(&self) -> bool {
        self.token.kind == TokenKind::Boundary
            && self.outer.first().is_some_and(|(_, op)| op.indent < self.token.indent)
            && boundary_kind(self.head(self.token), Language::Mlir) == Some(BoundaryKind::Separator)
    }

    pub fn stop_here(&mut self) {
        self.stop = Some(self.token);
        let end = self.previous.span.end;
        self.token = Token { span: Span { start: end, end }, ..Token::START };
    }

    /// Data after a function begins an item too, so that a keystroke in the function never reads it.
    pub fn begins_next_item(&self) -> bool {
        if !self.token.starts_line() || self.previous.kind == TokenKind::End || self.is_held(self.token) {
            return false;
        }
        let head = self.head(self.token);
        lines::begins_item(head) || self.has_function && lines::begins_data(head)
    }

    fn is_held(&self, token: Token) -> bool {
        (token.span.start as usize) < self.lexer.holds_until
    }

    /// Whether this line must be at top level although something is still open: a function, or an alias, that is
    /// indented no deeper than the function being read.
    fn interrupts_function(&self) -> bool {
        let Some(outermost) = self.outermost() else { return false };
        let is_open = !self.outer.is_empty() || !self.brackets.is_empty();
        if !is_open || self.is_held(self.token) {
            return false;
        }
        // No list or dictionary holds a function or a module, however it is indented.
        if self.outer.is_empty() && self.at_function_or_module() {
            return true;
        }
        if self.token.indent > outermost.indent || self.token.kind == TokenKind::Caret {
            return false;
        }
        let name = |op: &OpenOp| self.op_name(*op);
        let is_function =
            outermost.has_signature || lines::is_function_op(name(outermost)) || lines::is_global_op(name(outermost));
        let in_module = self.outer.last().is_some_and(|(_, op)| lines::is_module_op(name(op)));
        if in_module || !is_function && !self.outer.is_empty() {
            return false;
        }
        let head = self.head(self.token);
        match lines::op_and_symbol(head) {
            Some((op, symbol)) if symbol.is_some() || self.token.kind == TokenKind::String => {
                lines::is_function_op(op) || lines::is_global_op(op) || is_function && op == name(outermost)
            }
            // An op may pair an alias with a value: `#variable = %1`.
            _ => {
                lines::alias(head).is_some()
                    && !head.split_once('=').is_some_and(|(_, rest)| rest.trim_start().starts_with('%'))
            }
        }
    }

    fn outermost(&self) -> Option<&OpenOp> {
        self.outer.first().map(|(_, op)| op).or(self.op.as_ref())
    }

    fn at_function_or_module(&self) -> bool {
        let name = self.text(self.token);
        self.token.kind == TokenKind::Word
            && (lines::is_function_op(name) || lines::is_module_op(name))
            && matches!(self.lexer.next_byte(), b'@' | b'{' | b'a'..=b'z')
    }

    /// The tokens after the current one. They stop before any line that may begin another item, so that an item
    /// reads the same alone as in its file.
    pub fn ahead(&self) -> impl Iterator<Item = Token> + use<'_, 'a> {
        let mut lexer = self.lexer.clone();
        let tokens =
            std::iter::repeat_with(move || lexer.mlir_token()).filter(|token| token.kind != TokenKind::Comment);
        tokens.take_while(|&token| {
            let is_last = matches!(token.kind, TokenKind::End | TokenKind::Boundary | TokenKind::Trailer);
            self.stop.is_none()
                && !is_last
                && !(token.starts_line() && !self.is_held(token) && self.may_begin_item(token))
        })
    }

    fn may_begin_item(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Hash | TokenKind::Bang => lines::alias(self.head(token)).is_some(),
            TokenKind::Word | TokenKind::String => lines::op_and_symbol(self.head(token)).is_some_and(|(name, _)| {
                let is_sibling =
                    |op: &OpenOp| op.has_signature && token.indent <= op.indent && name == self.op_name(*op);
                lines::is_function_op(name)
                    || lines::is_global_op(name)
                    || self.outermost().is_some_and(is_sibling)
                    || lines::begins_item(self.head(token))
            }),
            _ => false,
        }
    }

    pub fn peek(&self) -> TokenKind {
        self.ahead().next().map_or(TokenKind::End, |token| token.kind)
    }

    pub fn op_name(&self, op: OpenOp) -> &'a str {
        &self.lexer.text[self.out.tree[op.id].name]
    }

    fn head(&self, token: Token) -> &'a str {
        line_head(self.lexer.text, token.span.start as usize)
    }

    #[inline(always)]
    pub fn text(&self, token: Token) -> &'a str {
        &self.lexer.text[token.span]
    }
}
