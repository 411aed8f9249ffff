//! The parser's state, its token stream, and where an item ends.

use super::grammar::GrammarCursor;
use super::words::{Word, classify};
use crate::builder::reuse::Reuse;
use crate::builder::{Builder, is_landmark};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::model::{NameId, NameKind, OpId, Role};
use crate::text::{Span, line_head};

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub grammar: GrammarCursor<'a>,
    pub token: Token,
    pub previous: Token,
    /// The token that ended the item, after which the stream gives only `End`.
    pub stop: Option<Token>,
    pub out: Builder,
    pub reuse: Reuse<'a>,
    /// The op that names and errors belong to.
    pub op: OpId,
    pub brackets: Vec<Bracket>,
    /// The operand being read has its type, so a `%name` is now a value.
    pub has_type: bool,
    /// The operand being read is wrapped in metadata.
    pub in_metadata: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub opener: u8,
    pub offset: u32,
    /// The state of the operand round it.
    pub had_type: bool,
    pub in_metadata: bool,
}

impl Bracket {
    pub fn follows_type(self) -> bool {
        self.had_type
    }
}

/// Whether a line, from its first token on, begins an item: every `define`, and landmarks among the other entities.
pub(crate) fn begins_item(head: &str) -> bool {
    let after = |keyword| head.strip_prefix(keyword).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
    match head.as_bytes().first() {
        Some(b'd') if after("define").is_some() => true,
        Some(b'd') => after("declare").is_some_and(is_landmark),
        Some(b'a') => after("attributes").is_some_and(is_landmark),
        Some(b'@' | b'!' | b'$' | b'%' | b'^') => {
            head.split_once('=').is_some_and(|(name, rest)| is_definition(name, rest) && is_landmark(name.trim_end()))
        }
        _ => false,
    }
}

fn is_definition(name: &str, after_equals: &str) -> bool {
    (!name.starts_with('%') || after_equals.starts_with(" type ")) && !name.trim_end().contains([' ', '"'])
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.stop.is_some() {
            return;
        }
        self.previous = self.token;
        self.token = self.lexer.llvm_token();
        if self.token.starts_line() || matches!(self.token.kind, TokenKind::Comment | TokenKind::End) {
            self.skip_comments_and_check_end();
        }
    }

    /// Goes on with tokens, after text that was read without them.
    pub fn resume_after(&mut self, end: usize) {
        self.token = Token { kind: TokenKind::Word, span: Span::new(end, end), indent: u32::MAX };
        self.lexer.position = end;
        self.advance();
    }

    fn skip_comments_and_check_end(&mut self) {
        while self.token.kind == TokenKind::Comment {
            self.token = self.lexer.llvm_token();
        }
        let has_code = self.previous.kind != TokenKind::End;
        if self.token.kind == TokenKind::End
            || self.token.kind == TokenKind::Boundary
            || has_code && self.ends_item(self.token)
        {
            self.stop = Some(self.token);
            let end = self.previous.span.end;
            self.token = Token { span: Span { start: end, end }, ..Token::START };
        }
    }

    fn ends_item(&self, token: Token) -> bool {
        let may_begin = match token.kind {
            TokenKind::Word => matches!(self.text(token), "define" | "declare" | "attributes"),
            TokenKind::Percent => self.lexer.text[token.span.end as usize..].starts_with(" = type"),
            TokenKind::At | TokenKind::Bang if self.follows_function(token) => return true,
            TokenKind::At | TokenKind::Bang | TokenKind::Dollar | TokenKind::Caret => is_landmark(self.text(token)),
            _ => false,
        };
        may_begin && token.starts_line() && begins_item(line_head(self.lexer.text, token.span.start as usize))
    }

    /// Data after a function begins an item, so that a keystroke in the function never reads it.
    fn follows_function(&self, token: Token) -> bool {
        let has_body = self.out.tree.regions.len() > 1;
        has_body && token.starts_line() && self.lexer.text[token.span.end as usize..].starts_with(" = ")
    }

    /// The tokens after the current one, up to the end of the item.
    pub fn ahead(&self) -> impl Iterator<Item = Token> + use<'_, 'a> {
        let mut lexer = self.lexer.clone();
        let tokens =
            std::iter::repeat_with(move || lexer.llvm_token()).filter(|token| token.kind != TokenKind::Comment);
        tokens.take_while(|&token| {
            self.stop.is_none() && !matches!(token.kind, TokenKind::End | TokenKind::Boundary) && !self.ends_item(token)
        })
    }

    pub fn peek(&self) -> TokenKind {
        self.ahead().next().map_or(TokenKind::End, |token| token.kind)
    }

    #[inline]
    pub fn before_equals(&self) -> bool {
        match self.lexer.next_byte() {
            b'=' => true,
            b'\n' | b'\r' | b';' | b'/' => self.next_line_may_start_with_equals() && self.peek() == TokenKind::Equals,
            _ => false,
        }
    }

    /// Spares the lookahead after each name that ends its line.
    fn next_line_may_start_with_equals(&self) -> bool {
        let mut lexer = self.lexer.clone();
        lexer.skip_space();
        matches!(lexer.byte(lexer.position), b'=' | b';' | b'/')
    }

    #[inline(always)]
    pub fn text(&self, token: Token) -> &'a str {
        &self.lexer.text[token.span]
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.token.kind == TokenKind::Word && self.text(self.token) == word
    }

    /// Whether the current token can only begin an entity.
    pub fn at_entity(&self) -> bool {
        match self.token.kind {
            TokenKind::Word => match self.text(self.token) {
                "target" | "module" => self.peek() == TokenKind::Word,
                "deplibs" | "uselistorder_bb" => true,
                word => classify(word) == Word::Entity,
            },
            TokenKind::At | TokenKind::Bang | TokenKind::Dollar | TokenKind::Caret => self.before_equals(),
            TokenKind::Percent => {
                self.before_equals() && self.ahead().nth(1).is_some_and(|next| self.text(next) == "type")
            }
            TokenKind::End => true,
            _ => false,
        }
    }

    /// Records the current token as a name.
    #[inline]
    pub fn name(&mut self, kind: NameKind, role: Role) -> NameId {
        self.out.name(self.token.span, self.op, kind, role)
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.out.error(self.op, span, message);
    }
}
