//! The one walker of brackets and lists, on which the typed views of every language stand.
//!
//! Nothing is kept: a phrase is a place in a text, and is lexed only as far as it is asked for.

use std::fmt;

use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind, compares};
use crate::text::Span;

/// A run of tokens, such as a type, an operand or a list. Spans are relative to the whole text.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    text: &'a str,
    language: Language,
    pub span: Span,
}

/// One token, or a pair of brackets with all that it holds. A bracket that is never closed holds the rest.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// For a pair of brackets, that of the opening one.
    pub kind: TokenKind,
    pub span: Span,
    /// Whether it is a pair of brackets with both its ends.
    pub is_closed: bool,
    inside: Phrase<'a>,
}

/// The pieces of a phrase. As a cursor, it can look at the next one before taking it.
#[derive(Clone)]
pub struct Pieces<'a> {
    tokens: Tokens<'a>,
    /// The first token of the next piece.
    first: Option<Token>,
}

/// A phrase's tokens at every depth, comments included.
#[derive(Clone)]
struct Tokens<'a> {
    phrase: Phrase<'a>,
    lexer: Lexer<'a>,
}

impl<'a> Phrase<'a> {
    pub fn new(text: &'a str, span: Span, language: Language) -> Phrase<'a> {
        Phrase { text, language, span }
    }

    pub fn whole(text: &'a str, language: Language) -> Phrase<'a> {
        Phrase::new(text, Span::new(0, text.len()), language)
    }

    /// Another part of the same text.
    pub fn at(self, span: Span) -> Phrase<'a> {
        Phrase { span, ..self }
    }

    /// The part up to an offset.
    pub fn before(self, offset: u32) -> Phrase<'a> {
        self.at(Span { end: offset.clamp(self.span.start, self.span.end), ..self.span })
    }

    /// The part from an offset on.
    pub fn after(self, offset: u32) -> Phrase<'a> {
        self.at(Span { start: offset.clamp(self.span.start, self.span.end), ..self.span })
    }

    pub fn as_str(self) -> &'a str {
        &self.text[self.span]
    }

    /// Whether it has no token.
    pub fn is_empty(self) -> bool {
        self.tokens().next().is_none()
    }

    /// From its first token to its last.
    pub fn trimmed(self) -> Phrase<'a> {
        let extent = self.tokens().map(|token| token.span).reduce(Span::to);
        extent.map_or(self.before(0), |span| self.at(span))
    }

    /// Its tokens at every depth, with no comments.
    pub fn tokens(self) -> impl Iterator<Item = Token> + Clone + use<'a> {
        self.tokens_and_comments().filter(|token| token.kind != TokenKind::Comment)
    }

    pub fn tokens_and_comments(self) -> impl Iterator<Item = Token> + Clone + use<'a> {
        Tokens::new(self)
    }

    pub fn comments(self) -> impl Iterator<Item = Span> + use<'a> {
        self.tokens_and_comments().filter(|token| token.kind == TokenKind::Comment).map(|token| token.span)
    }

    /// The text of each of its tokens.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.tokens().map(move |token| &self.text[token.span])
    }

    /// Whether two phrases differ only in their layout and comments.
    pub fn same_tokens(self, other: Phrase) -> bool {
        self.as_str() == other.as_str() || self.words().eq(other.words())
    }

    pub fn pieces(self) -> Pieces<'a> {
        let mut tokens = Tokens::new(self);
        Pieces { first: tokens.next_code(), tokens }
    }

    /// The elements between its outermost commas, trimmed. An empty phrase has none; a missing element is empty.
    pub fn list(self) -> impl Iterator<Item = Phrase<'a>> + Clone + use<'a> {
        let mut pieces = self.pieces();
        let mut goes_on = !pieces.is_done();
        std::iter::from_fn(move || {
            let element = goes_on.then(|| pieces.take_until(|piece| piece.kind == TokenKind::Comma))?;
            goes_on = pieces.next().is_some();
            Some(element)
        })
    }

    /// What stands before and after the first outermost token of a kind, both trimmed.
    pub fn split_once(self, kind: TokenKind) -> Option<(Phrase<'a>, Phrase<'a>)> {
        let mut pieces = self.pieces();
        let before = pieces.take_until(|piece| piece.kind == kind);
        pieces.next().map(|_| (before, pieces.rest().trimmed()))
    }

    /// What the round brackets hold in the first outermost `word(...)`.
    pub fn clause(self, word: &str) -> Option<Phrase<'a>> {
        let mut pieces = self.pieces();
        loop {
            if pieces.next()?.is_word(word)
                && let Some(brackets) = pieces.eat(TokenKind::OpenParen)
            {
                return Some(brackets.inside());
            }
        }
    }
}

impl fmt::Debug for Phrase<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl<'a> Piece<'a> {
    pub fn phrase(self) -> Phrase<'a> {
        self.inside.at(self.span)
    }

    pub fn as_str(self) -> &'a str {
        self.phrase().as_str()
    }

    /// What its brackets hold. Empty for a single token.
    pub fn inside(self) -> Phrase<'a> {
        self.inside
    }

    pub fn is_word(self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.as_str() == word
    }
}

impl<'a> Pieces<'a> {
    pub fn is_done(&self) -> bool {
        self.first.is_none()
    }

    /// The kind of the next piece, or `End`.
    pub fn kind(&self) -> TokenKind {
        self.first.map_or(TokenKind::End, |token| token.kind)
    }

    /// The text of the next piece's first token. Empty at the end.
    pub fn word(&self) -> &'a str {
        self.first.map_or("", |token| &self.tokens.phrase.text[token.span])
    }

    pub fn peek(&self) -> Option<Piece<'a>> {
        self.clone().next()
    }

    /// Takes the next piece if it is of this kind.
    pub fn eat(&mut self, kind: TokenKind) -> Option<Piece<'a>> {
        if self.kind() == kind { self.next() } else { None }
    }

    /// Takes the next piece if it is this word.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.next().is_some()
    }

    /// Takes the pieces before the first that `stops`, or all that are left.
    pub fn take_until(&mut self, mut stops: impl FnMut(Piece<'a>) -> bool) -> Phrase<'a> {
        let mut taken = self.rest().before(0);
        let mut ahead = self.clone();
        while let Some(piece) = ahead.next().filter(|&piece| !stops(piece)) {
            taken.span.end = piece.span.end;
            self.clone_from(&ahead);
        }
        taken
    }

    /// All that is not taken yet.
    pub fn rest(&self) -> Phrase<'a> {
        self.tokens.phrase.after(self.first.map_or(u32::MAX, |token| token.span.start))
    }

    /// Takes the tokens of the brackets that `opener` begins. Inside other brackets MLIR's `<` and `>` may compare,
    /// so they count only directly within a `<`.
    fn close(&mut self, opener: Token) -> Piece<'a> {
        use TokenKind::*;
        let is_angle = opener.kind == Less;
        let (mut angles, mut others) = (u32::from(is_angle), u32::from(!is_angle));
        let mut inside = Span { start: opener.span.end, end: opener.span.end };
        let mut closer = None;
        while let Some(token) = self.first {
            match token.kind {
                OpenParen | OpenSquare | OpenBrace => others += 1,
                CloseParen | CloseSquare | CloseBrace if others == 0 => break,
                CloseParen | CloseSquare | CloseBrace => others -= 1,
                Less if others == 0 && self.tokens.opens(token) => angles += 1,
                Greater if others == 0 => angles -= 1,
                _ => {}
            }
            self.first = self.tokens.next_code();
            if angles + others == 0 {
                closer = Some(token.span);
                break;
            }
            inside = if inside.is_empty() { token.span } else { inside.to(token.span) };
        }
        let (span, inside) = (opener.span.to(closer.unwrap_or(inside)), self.tokens.phrase.at(inside));
        Piece { kind: opener.kind, span, is_closed: closer.is_some(), inside }
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let token = self.first?;
        self.first = self.tokens.next_code();
        if self.tokens.opens(token) {
            return Some(self.close(token));
        }
        let inside = self.tokens.phrase.at(Span { start: token.span.end, ..token.span });
        Some(Piece { kind: token.kind, span: token.span, is_closed: false, inside })
    }
}

impl<'a> Tokens<'a> {
    fn new(phrase: Phrase<'a>) -> Tokens<'a> {
        Tokens { phrase, lexer: Lexer::new(phrase.as_str()) }
    }

    fn next_code(&mut self) -> Option<Token> {
        self.find(|token| token.kind != TokenKind::Comment)
    }

    fn opens(&self, token: Token) -> bool {
        match (token.kind, self.phrase.language) {
            (TokenKind::OpenParen | TokenKind::OpenSquare | TokenKind::OpenBrace, _) => true,
            (TokenKind::Less, Language::Llvm | Language::Mir) => true,
            (TokenKind::Less, Language::Mlir) => !compares(self.phrase.text, token.span),
            _ => false,
        }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let base = self.phrase.span.start;
        // Field by field in each arm, so that the token stays in registers.
        let placed = |Token { kind, span, indent }| (kind, base + span.start, base + span.end, indent);
        let (kind, start, end, indent) = match self.phrase.language {
            Language::Llvm => placed(self.lexer.llvm_token()),
            Language::Mlir => placed(self.lexer.whole_mlir_token()),
            Language::Mir => placed(self.lexer.mir_token()),
        };
        (kind != TokenKind::End).then_some(Token { kind, span: Span { start, end }, indent })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(text: &str, language: Language) -> Vec<&str> {
        Phrase::whole(text, language).list().map(Phrase::as_str).collect()
    }

    #[test]
    fn a_list_splits_at_its_outermost_commas() {
        let llvm = " <{ i8, i8 }> %a, ; one, two\n [2 x i8] c\",)\" ,, ptr";
        assert_eq!(list(llvm, Language::Llvm), ["<{ i8, i8 }> %a", "[2 x i8] c\",)\"", "", "ptr"]);
        let set = "affine_set<(d0, d1) : (d0 >= 0, d1 <= 4)>";
        assert_eq!(list(&format!("{set}, %i < 4, (i1) -> i1"), Language::Mlir), [set, "%i < 4", "(i1) -> i1"]);
        assert_eq!(list(" // nothing", Language::Mlir), [""; 0]);
    }

    #[test]
    fn an_unclosed_bracket_holds_the_rest() {
        let mut pieces = Phrase::whole(") f( a, [b] ) <c) (d, e", Language::Mlir).pieces();
        let shown: Vec<_> = pieces.by_ref().map(|it| (it.as_str(), it.inside().as_str(), it.is_closed)).collect();
        let expected = [
            (")", "", false),
            ("f", "", false),
            ("( a, [b] )", "a, [b]", true),
            ("<c", "c", false),
            (")", "", false),
            ("(d, e", "d, e", false),
        ];
        assert_eq!(shown, expected);
        assert!(pieces.is_done() && pieces.rest().is_empty());
    }

    #[test]
    fn a_clause_is_found_at_the_top_only() {
        let phrase = Phrase::whole("(step(1)) step %a step ( %b ) : i32", Language::Mlir);
        assert_eq!(phrase.clause("step").map(Phrase::as_str), Some("%b"));
        assert_eq!(phrase.split_once(TokenKind::Colon).map(|it| it.1.as_str()), Some("i32"));
        assert!(phrase.after(24).same_tokens(Phrase::whole("%b)//\n:i32", Language::Mlir)));
    }
}
