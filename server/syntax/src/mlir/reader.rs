//! Reads an item's ops and labels in turn.

use super::parser::Parser;
use super::shapes::Start;
use crate::builder::Builder;
use crate::builder::reuse::{Earlier, Reuse};
use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::text::{Span, Text, line_start};
use crate::tree::Tree;

pub(crate) fn read_item(text: &Text, holds_until: usize, earlier: Option<Earlier>) -> Tree {
    read(text, holds_until, earlier, true)
}

pub(super) fn read(text: &Text, holds_until: usize, earlier: Option<Earlier>, takes_short_path: bool) -> Tree {
    let mut out = Builder::new(Language::Mlir, text);
    let lexer = Lexer { holds_until, ..out.start(text) };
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
        reuse: Reuse::new(earlier, Language::Mlir, text, holds_until),
        region,
        op: None,
        outer: Vec::new(),
        brackets: Vec::new(),
        suspect_brace: None,
        operands_until: 0,
        containers: Vec::new(),
        has_function: false,
        takes_short_path,
    };
    parser.advance();
    while parser.token.kind != TokenKind::End {
        parser.step();
    }
    parser.close_unclosed_regions();
    parser.end_op();
    let last = parser.previous.span.end;
    parser.out.close_region(&parser.region, last);
    let mut tree = parser.out.finish(&parser.lexer, last, parser.stop.unwrap_or(parser.token));
    super::resolve::item(&mut tree);
    tree
}

impl Parser<'_> {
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
                if may_continue || self.take_over().is_none() {
                    self.begin_op(may_continue);
                }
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

    /// Skips the ops from here that the item had before an edit.
    fn take_over(&mut self) -> Option<()> {
        let start = Some(self.token).filter(|token| token.starts_line())?.span.start;
        let next = self.reuse.take_over(&mut self.out, &mut self.region, start)?;
        self.lexer.position = line_start(self.lexer.text, next as usize) - 1;
        self.advance();
        Some(())
    }
}
