//! Walking the tokens of one header, call or initializer, for the few facts that a summary does not hold.

use cyclens_syntax::{Language, Span, Token, TokenKind, tokens};

/// Spans are relative to the text given, which is usually an item's.
pub struct Cursor<'a> {
    text: &'a str,
    tokens: Vec<(TokenKind, Span)>,
    next: usize,
    end: u32,
}

/// The tokens of a span of `text`, without comments. They are read only as far as they are asked for.
pub fn tokens_in(text: &str, span: Span) -> impl Iterator<Item = (TokenKind, Span)> {
    let placed = move |Token { kind, span: Span { start, end }, .. }| {
        (kind, Span { start: start + span.start, end: end + span.start })
    };
    tokens(&text[span], Language::Llvm).filter(|token| token.kind != TokenKind::Comment).map(placed)
}

pub fn opens(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::OpenParen | TokenKind::OpenSquare | TokenKind::OpenBrace | TokenKind::Less)
}

pub fn closes(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::CloseParen | TokenKind::CloseSquare | TokenKind::CloseBrace | TokenKind::Greater)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, span: Span) -> Cursor<'a> {
        Cursor { text, tokens: tokens_in(text, span).collect(), next: 0, end: span.end }
    }

    pub fn kind(&self) -> TokenKind {
        self.tokens.get(self.next).map_or(TokenKind::End, |&(kind, _)| kind)
    }

    pub fn span(&self) -> Span {
        self.tokens.get(self.next).map_or(Span { start: self.end, end: self.end }, |&(_, span)| span)
    }

    pub fn text(&self) -> &'a str {
        &self.text[self.span()]
    }

    /// Where the last token taken ends.
    pub fn taken_to(&self) -> u32 {
        self.next.checked_sub(1).map_or(self.span().start, |last| self.tokens[last].1.end)
    }

    /// At the end of the text, or of the brackets that the cursor is in.
    pub fn at_end(&self) -> bool {
        self.kind() == TokenKind::End || closes(self.kind())
    }

    pub fn advance(&mut self) {
        self.next = self.tokens.len().min(self.next + 1);
    }

    /// Takes the next token if it is of this kind.
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    /// Takes one token, or a whole pair of brackets.
    pub fn skip(&mut self) {
        let mut depth = 0;
        loop {
            depth += i32::from(opens(self.kind())) - i32::from(closes(self.kind()));
            self.advance();
            if depth <= 0 || self.kind() == TokenKind::End {
                return;
            }
        }
    }

    /// Moves to the first token at this depth that `stops`, and tells whether there is one.
    pub fn seek(&mut self, stops: impl Fn(&Self) -> bool) -> bool {
        while !self.at_end() && !stops(self) {
            self.skip();
        }
        !self.at_end()
    }

    pub fn seek_kind(&mut self, kind: TokenKind) -> bool {
        self.seek(|cursor| cursor.kind() == kind)
    }
}
