//! The parser's state, regions and blocks, recovery, and where an item ends. Nesting lives in vectors, never on the
//! call stack.

use super::lines;
use super::ops::OpenOp;
use super::shapes::Start;
use crate::builder::{Builder, OpenRegion, too_deep_message, unclosed_message};
use crate::lexer::{Lexer, line_head};
use crate::*;

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub token: Token,
    pub previous: Token,
    /// The indentation of the current token's line.
    pub line_indent: u32,
    /// The token that ended the item.
    stop: Option<Token>,
    pub out: Builder,
    pub region: OpenRegion,
    /// The op being read in the innermost region.
    pub op: Option<OpenOp>,
    /// The regions round the innermost one, each with the op that is open in it.
    pub outer: Vec<(OpenRegion, OpenOp)>,
    pub brackets: Vec<Bracket>,
    /// The first `{` whose `}` is indented less than its op: the likely culprit if one turns out to be unclosed.
    suspect_brace: Option<(OpId, Span)>,
    /// A list of values that ends here was found to have no `=` after it.
    pub operands_until: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub opener: u8,
    pub offset: u32,
    /// The op's count of open `<` outside it.
    pub angles: u32,
}

pub(crate) fn read_item(text: &Text) -> Tree {
    let mut out = Builder::new(Language::Mlir);
    let lexer = out.start(text);
    let start = lexer.position;
    let region = out.open_region(None, start as u32);
    let token = Token { span: Span::new(start, start), ..Token::START };
    let mut parser = Parser {
        lexer,
        token,
        previous: token,
        line_indent: 0,
        stop: None,
        out,
        region,
        op: None,
        outer: Vec::new(),
        brackets: Vec::new(),
        suspect_brace: None,
        operands_until: 0,
    };
    parser.advance();
    while parser.token.kind != TokenKind::End {
        parser.step();
    }
    parser.close_unclosed_regions();
    parser.end_op();
    let last = parser.previous.span.end;
    parser.out.close_region(&parser.region, last);
    let mut tree = parser.out.finish(text, &parser.lexer, last, parser.stop.unwrap_or(parser.token));
    super::resolve::item(&mut tree);
    tree
}

impl<'a> Parser<'a> {
    fn step(&mut self) {
        let start = self.start_here();
        if self.outer.is_empty() && start != Start::Nothing && self.begins_next_item() {
            return self.stop_here();
        }
        match start {
            Start::Nothing => self.op_token(),
            Start::Op { is_sure } => {
                let may_continue = !is_sure && self.op.is_some();
                self.end_op();
                self.begin_op(may_continue);
            }
            Start::Alias => {
                self.end_op();
                self.alias();
            }
            Start::Label => {
                self.end_op();
                self.label();
            }
            Start::RegionEnd => {
                self.end_op();
                self.close_region();
            }
        }
    }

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
            self.token = self.lexer.mlir_token();
        }
        // In a log, a message may quote any op. Nothing after it belongs to the snapshot.
        let has_banner = self.out.tree.boundary.is_some_and(|boundary| boundary.kind == BoundaryKind::Banner);
        if has_banner && self.token.indent == 0 && is_message(self.head(self.token)) {
            let start = self.token.span.start as usize;
            self.lexer.position = banner::end_of_snapshot(self.lexer.text, start, Language::Mlir);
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

    fn stop_here(&mut self) {
        self.stop = Some(self.token);
        let end = self.previous.span.end;
        self.token = Token { span: Span { start: end, end }, ..Token::START };
    }

    fn begins_next_item(&self) -> bool {
        self.token.starts_line() && self.previous.kind != TokenKind::End && lines::begins_item(self.head(self.token))
    }

    /// Whether this line must be at top level although something is still open: a function, or an alias, that is
    /// indented no deeper than the function being read.
    fn interrupts_function(&self) -> bool {
        let Some(outermost) = self.outermost() else { return false };
        let is_open = !self.outer.is_empty() || !self.brackets.is_empty();
        if !is_open {
            return false;
        }
        // No list or dictionary holds a function or a module, however it is indented.
        if self.outer.is_empty() && self.at_function_or_module() {
            return true;
        }
        if self.token.indent > outermost.indent {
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
            _ => lines::alias(head).is_some(),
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
            self.stop.is_none() && !is_last && !(token.starts_line() && self.may_begin_item(token))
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

    /// Enters the region whose `{` is the current token.
    pub fn open_region(&mut self, mut op: OpenOp) {
        op.header_end.get_or_insert(self.previous.span.end);
        if self.outer.is_empty() && lines::is_module_op(self.op_name(op)) && !op.has_results {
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
        self.out.tree.module_braces.push(ModuleBrace { span: self.token.span, opens, indent: op.indent });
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

    fn close_region(&mut self) {
        let Some((region, op)) = self.outer.pop() else {
            let span = self.token.span;
            self.out.tree.module_braces.push(ModuleBrace { span, opens: None, indent: self.line_indent });
            self.restart_root(span.start);
            return self.tail();
        };
        if self.token.indent < op.indent && self.suspect_brace.is_none() && !self.outer.is_empty() {
            self.suspect_brace = Some((op.id, self.opening_brace()));
        }
        if self.outer.is_empty() {
            self.suspect_brace = None;
        }
        self.out.close_region(&std::mem::replace(&mut self.region, region), self.token.span.end);
        self.op = Some(op);
        self.advance();
    }

    fn opening_brace(&self) -> Span {
        let start = self.out.tree[self.region.id].span.start;
        Span { start, end: start + 1 }
    }

    fn close_unclosed_regions(&mut self) {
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
    fn label(&mut self) {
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
        let mut depth = 0;
        while self.token.kind == TokenKind::OpenParen || depth > 0 && !self.ends_block_arguments() {
            match self.token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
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

    fn ends_block_arguments(&self) -> bool {
        let after_list =
            !matches!(self.previous.kind, TokenKind::Comma | TokenKind::OpenParen | TokenKind::Colon | TokenKind::Less);
        let begins_code = matches!(self.token.kind, TokenKind::Percent | TokenKind::CloseBrace | TokenKind::String)
            || self.token.kind == TokenKind::Word && self.text(self.token) != "loc";
        matches!(self.token.kind, TokenKind::End | TokenKind::Caret)
            || self.token.starts_line() && after_list && begins_code
    }
}
