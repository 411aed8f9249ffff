//! Tells an op that only holds functions, such as a dialect's executable or device, from one that has code of its own.
//!
//! Its body is top level again, like a module's, so that a keystroke reads one function and not all of them.

use super::lines;
use super::parser::{OpenOp, Parser};
use crate::lexer::{Token, TokenKind};
use crate::model::NameKind;
use crate::text::line_head;

impl Parser<'_> {
    /// Whether the current `{`, of a top-level op that is no known module, has a function inside before any label.
    pub fn opens_container(&mut self, op: OpenOp) -> bool {
        let (tree, name) = (&self.out.tree, self.op_name(op));
        let names_value = || tree.names[tree[op.id].names.start.index()..].iter().any(|it| it.kind == NameKind::Value);
        let is_code = op.has_signature || lines::is_function_op(name) || lines::is_global_op(name);
        if is_code || op.is_tail || tree[op.id].has_regions || name.is_empty() || names_value() {
            return false;
        }
        if self.containers.last().is_none_or(|&last| last < self.token.span.start) {
            self.find_containers();
        }
        self.containers.binary_search(&self.token.span.start).is_ok()
    }

    /// Notes the braces round the first function from here. The item then goes on to that function, so that it reads
    /// the same alone.
    fn find_containers(&mut self) {
        let (text, mut lexer) = (self.lexer.text, self.lexer.clone());
        let mut open = vec![self.token.span.start];
        let mut has_signature = false;
        let token = loop {
            let token = lexer.mlir_token();
            has_signature &= !token.starts_line();
            match token.kind {
                TokenKind::Word | TokenKind::String if holds_symbols_or_code(text, token) => break token,
                TokenKind::At => has_signature |= lexer.byte(lexer.position) == b'(',
                TokenKind::OpenBrace if has_signature && matches!(lexer.next_byte(), b'\n' | b'\r') => break token,
                TokenKind::OpenBrace => open.push(token.span.start),
                TokenKind::CloseBrace => drop(open.pop()),
                TokenKind::Caret if open.len() == 1 => open.clear(),
                TokenKind::End | TokenKind::Boundary | TokenKind::Trailer => open.clear(),
                _ => {}
            }
            if open.is_empty() {
                break token;
            }
        };
        let end = token.span.end as usize;
        self.lexer.searched_to = self.lexer.searched_to.max(end + line_head(text, end).len());
        if !open.is_empty() {
            self.lexer.holds_until = self.lexer.holds_until.max(end);
            self.containers = open;
        }
    }
}

/// Whether a token names a function, a global or a module at the start of a line or of a region.
fn holds_symbols_or_code(text: &str, token: Token) -> bool {
    let name = text[token.span].trim_matches('"');
    let is_known = name.contains('.') && (lines::is_function_op(name) || lines::is_global_op(name));
    let begins_op = || token.starts_line() || text[..token.span.start as usize].trim_ascii_end().ends_with('{');
    let is_key = || text[token.span.end as usize..].trim_start_matches([' ', '\t']).starts_with(['=', ',', '}']);
    (is_known || lines::is_module_op(name)) && begins_op() && !is_key()
}
