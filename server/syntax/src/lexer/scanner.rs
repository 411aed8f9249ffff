//! The scanning that the languages' lexers share.

use super::byte_set::ByteSet;
use super::token::{Token, TokenKind};
use crate::boundary::boundary_kind;
use crate::language::Language;
use crate::text::{Span, line_end, line_head};

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    pub text: &'a str,
    pub position: usize,
    /// The end of the farthest search for a closing mark that was not there.
    pub searched_to: usize,
    /// Up to here the text is known to be inside the item: a boundary is a comment, and no line ends the item.
    pub holds_until: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        Lexer { text, position: 0, searched_to: 0, holds_until: 0 }
    }

    /// The byte at `offset`, or 0 past the end.
    #[inline(always)]
    pub fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn run_end(&self, offset: usize, set: ByteSet) -> usize {
        set.run_end(self.text.as_bytes(), offset)
    }

    /// The next byte on this line that is not a space.
    #[inline]
    pub fn next_byte(&self) -> u8 {
        self.text.as_bytes()[self.position..].iter().copied().find(|byte| !matches!(byte, b' ' | b'\t')).unwrap_or(0)
    }

    /// Skips white space; the result is the next token's `indent`.
    #[inline(always)]
    pub fn skip_space(&mut self) -> u32 {
        let bytes = self.text.as_bytes();
        // Most tokens follow one space or none, which needs no loop.
        let after_one = self.position + usize::from(self.byte(self.position) == b' ');
        if matches!(self.byte(after_one), b'!'..=0xEE) && self.position != 0 {
            self.position = after_one;
            return u32::MAX;
        }
        let mut at = self.position;
        let mut line = if at == 0 { 0 } else { usize::MAX };
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' => at += 1,
                b'!'..=0xEE => break,
                b'\n' | b'\r' => {
                    at += 1;
                    line = at;
                }
                b'\t' | 0 | 0x0B | 0x0C => at += 1,
                // An editor may leave the byte-order mark in the buffer.
                0xEF if bytes[at..].starts_with("\u{feff}".as_bytes()) => {
                    line = if line == at { at + 3 } else { line };
                    at += 3;
                }
                _ => break,
            }
        }
        self.position = at;
        if line == usize::MAX { u32::MAX } else { (at - line) as u32 }
    }

    #[inline(always)]
    pub fn token(&mut self, kind: TokenKind, end: usize, indent: u32) -> Token {
        let span = Span::new(self.position, end);
        self.position = end;
        Token { kind, span, indent }
    }

    pub fn at_boundary(&self, indent: u32, language: Language) -> bool {
        indent != u32::MAX
            && self.position >= self.holds_until
            && boundary_kind(line_head(self.text, self.position), language).is_some()
    }

    /// The kind and end of a token that runs to the end of the line.
    pub fn rest_of_line(&self, kind: TokenKind) -> (TokenKind, usize) {
        (kind, line_end(self.text, self.position))
    }

    /// The kind and end of the single-character token here.
    #[inline(always)]
    pub fn punctuation(&self, operators: &[u8]) -> (TokenKind, usize) {
        let kind = match self.byte(self.position) {
            b'(' => TokenKind::OpenParen,
            b')' => TokenKind::CloseParen,
            b'[' => TokenKind::OpenSquare,
            b']' => TokenKind::CloseSquare,
            b'{' => TokenKind::OpenBrace,
            b'}' => TokenKind::CloseBrace,
            b'<' => TokenKind::Less,
            b'>' => TokenKind::Greater,
            b',' => TokenKind::Comma,
            b'=' => TokenKind::Equals,
            b':' => TokenKind::Colon,
            byte if operators.contains(&byte) => TokenKind::Operator,
            _ => return (TokenKind::Invalid, self.text.ceil_char_boundary(self.position + 1)),
        };
        (kind, self.position + 1)
    }
}
