//! Reads an item's entities in turn.

use super::grammar::GrammarCursor;
use super::parser::Parser;
use crate::builder::Builder;
use crate::builder::reuse::{Earlier, Reuse};
use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::model::OpId;
use crate::text::{Span, Text};
use crate::tree::Tree;

pub(crate) fn read_item(text: &Text, holds_until: usize, earlier: Option<Earlier>) -> Tree {
    let mut out = Builder::new(Language::Llvm, text);
    let lexer = Lexer { holds_until, ..out.start(text) };
    let start = lexer.position;
    let mut root = out.open_region(None, start as u32);
    let token = Token { span: Span::new(start, start), ..Token::START };
    let (brackets, op) = (Vec::new(), OpId::new(0));
    let grammar = GrammarCursor::new(text, Span::new(text.len(), text.len()));
    let mut parser = Parser {
        lexer,
        grammar,
        token,
        previous: token,
        stop: None,
        out,
        reuse: Reuse::new(earlier, Language::Llvm, text, holds_until),
        op,
        brackets,
        has_type: false,
        in_metadata: false,
    };
    parser.advance();
    while parser.token.kind != TokenKind::End {
        parser.plain_nodes(&mut root);
        if parser.token.kind != TokenKind::End {
            parser.entity(&mut root);
        }
    }
    let last = parser.previous.span.end;
    parser.out.close_region(&root, last);
    parser.out.finish(&parser.lexer, last, parser.stop.unwrap_or(parser.token))
}
