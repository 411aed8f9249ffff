//! The tokens of MLIR.

use memchr::memchr3;

use super::byte_set::ByteSet;
use super::scanner::Lexer;
use super::token::{Token, TokenKind};
use crate::language::Language;
use crate::text::{Span, line_end, line_start};

const WORD: ByteSet = ByteSet::alphanumeric_and(b"$._");
const SUFFIX: ByteSet = ByteSet::alphanumeric_and(b"$._-");

/// Whether the `<` at `span` compares, as in `a < b` or `a <= b`, and so opens nothing.
pub(crate) fn compares(text: &str, span: Span) -> bool {
    let bytes = text.as_bytes();
    matches!(bytes.get(span.end as usize), Some(b' ' | b'='))
        && bytes[..span.start as usize].last().is_some_and(u8::is_ascii_whitespace)
}

/// Whether a text closes a bracket that it did not open, or leaves one open.
pub(crate) fn is_unbalanced(text: &str) -> bool {
    let depth = text.bytes().enumerate().try_fold(0u32, |depth, (at, byte)| match byte {
        b'(' | b'[' | b'{' | b'<' => Some(depth + 1),
        b'>' if text[..at].ends_with('-') => Some(depth),
        b')' | b']' | b'}' | b'>' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth != Some(0)
}

/// Whether a line ends inside the `<…>` of a dialect's type or attribute.
fn ends_in_dialect_body(line: &str) -> bool {
    let (mut closed, mut in_string) = (0u32, false);
    for (at, mark) in line.rmatch_indices(['<', '>', '"']) {
        let before = &line[..at];
        match mark {
            "\"" => in_string ^= !before.ends_with('\\'),
            _ if in_string => {}
            ">" => closed += u32::from(!before.ends_with('-')),
            _ if closed > 0 => closed -= 1,
            _ if before.trim_end_matches(|c| u8::try_from(c).is_ok_and(|c| WORD.contains(c))).ends_with(['!', '#']) => {
                return true;
            }
            _ => {}
        }
    }
    false
}

impl Lexer<'_> {
    /// The next token, with all of a trailer.
    pub(crate) fn whole_mlir_token(&mut self) -> Token {
        let token = self.mlir_token();
        if token.kind == TokenKind::Trailer { self.finish_trailer(token) } else { token }
    }

    /// Of a trailer this takes only the `{-#`: the rest may be gigabytes of weights, and belong to the next item.
    #[inline(always)]
    pub(crate) fn mlir_token(&mut self) -> Token {
        let indent = self.skip_space();
        let at = self.position;
        let Some(&first) = self.text.as_bytes().get(at) else { return self.token(TokenKind::End, at, indent) };
        let (kind, end) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (TokenKind::Word, self.mlir_word_end(at)),
            b'0'..=b'9' => (TokenKind::Number, self.mlir_word_end(at)),
            b'%' => self.suffix(TokenKind::Percent),
            b'^' => self.suffix(TokenKind::Caret),
            b'#' | b';' if self.byte(at + 1) == b'-' && self.at_boundary(indent, Language::Mlir) => {
                self.rest_of_line(TokenKind::Boundary)
            }
            b'#' => self.suffix(TokenKind::Hash),
            b'!' => self.suffix(TokenKind::Bang),
            b'@' => match self.byte(at + 1) {
                b'"' => self.quoted(at + 1, TokenKind::At),
                byte if WORD.contains(byte) => (TokenKind::At, self.mlir_word_end(at)),
                _ => (TokenKind::Invalid, at + 1),
            },
            b'"' => self.quoted(at, TokenKind::String),
            b'-' if self.byte(at + 1) == b'>' => (TokenKind::Arrow, at + 2),
            b'/' if self.byte(at + 1) == b'/' && (indent != u32::MAX || !self.slashes_are_text()) => {
                let is_boundary = self.at_boundary(indent, Language::Mlir);
                self.rest_of_line(if is_boundary { TokenKind::Boundary } else { TokenKind::Comment })
            }
            b'{' if self.byte(at + 1) == b'-' && self.byte(at + 2) == b'#' => (TokenKind::Trailer, at + 3),
            _ => self.punctuation(b"*|+-?./"),
        };
        self.token(kind, end, indent)
    }

    /// MLIR finds the end of a dialect's `<…>` by its brackets alone, so a `//` in it hides none of them. This looks
    /// along the line, which serves a view. The parser also knows of a `<` on an earlier line.
    #[inline(never)]
    fn slashes_are_text(&self) -> bool {
        const REACH: usize = 1024;
        let (text, at) = (self.text, self.position);
        if self.byte(self.run_end(at, ByteSet::all_but(b"\n\r>"))) != b'>' {
            return false;
        }
        let rest = &text[at..text.floor_char_boundary(at + REACH)];
        let (rest, before) = (&rest[..line_end(rest, 0)], &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at]);
        rest.contains('>') && is_unbalanced(rest) && ends_in_dialect_body(&before[line_start(before, before.len())..])
    }

    /// The first byte of the next token, past line breaks and comments.
    #[inline]
    pub(crate) fn next_mlir_byte(&self) -> u8 {
        let byte = self.next_byte();
        if !matches!(byte, b'\n' | b'\r' | b'/') {
            return byte;
        }
        let mut lexer = self.clone();
        loop {
            let indent = lexer.skip_space();
            if !lexer.text[lexer.position..].starts_with("//") || lexer.at_boundary(indent, Language::Mlir) {
                return lexer.byte(lexer.position);
            }
            lexer.position = line_end(lexer.text, lexer.position);
        }
    }

    #[inline(always)]
    pub(crate) fn byte_after_space(&self, offset: usize) -> u8 {
        self.byte(offset + usize::from(self.byte(offset) == b' '))
    }

    /// Whether `dialect.` stands there.
    #[inline(always)]
    pub(crate) fn has_dialect_at(&self, offset: usize) -> bool {
        self.byte(offset).is_ascii_lowercase()
            && self.byte(self.run_end(offset, ByteSet::alphanumeric_and(b"_"))) == b'.'
    }

    /// Of a word or a number.
    #[inline(always)]
    pub(crate) fn mlir_word_end(&self, start: usize) -> usize {
        self.run_end(start + 1, WORD)
    }

    /// Of the name after a `%`, `^`, `#` or `!`, if there is one.
    #[inline(always)]
    pub(crate) fn mlir_name_end(&self, sigil: usize) -> Option<usize> {
        let name = sigil + 1;
        let end = if self.byte(name).is_ascii_digit() {
            self.run_end(name, ByteSet::DIGITS)
        } else {
            self.run_end(name, SUFFIX)
        };
        (end > name).then_some(end)
    }

    /// Skips the keys, numbers and punctuation of a dictionary, which name nothing.
    #[inline]
    pub(crate) fn skip_plain_text(&mut self) {
        self.position = self.run_end(self.position, ByteSet::alphanumeric_and(b" ,:=_."));
    }

    #[inline(always)]
    fn suffix(&self, kind: TokenKind) -> (TokenKind, usize) {
        self.mlir_name_end(self.position).map_or((TokenKind::Invalid, self.position + 1), |end| (kind, end))
    }

    pub(crate) fn quoted(&self, quote: usize, kind: TokenKind) -> (TokenKind, usize) {
        let bytes = self.text.as_bytes();
        let mut from = quote + 1;
        loop {
            let stop = memchr3(b'"', b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at);
            if self.byte(stop) != b'"' {
                return (TokenKind::Unterminated, stop);
            }
            if bytes[from..stop].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                return (kind, stop + 1);
            }
            from = stop + 1;
        }
    }

    /// Takes the rest of the trailer whose `{-#` was the last token.
    #[cold]
    pub(crate) fn finish_trailer(&mut self, opener: Token) -> Token {
        self.position = opener.span.start as usize;
        let (kind, end) = self.trailer();
        self.token(kind, end, opener.indent)
    }

    fn trailer(&mut self) -> (TokenKind, usize) {
        let (bytes, from) = (self.text.as_bytes(), self.position + 3);
        let mut next = from;
        let searched_to = loop {
            let Some(at) = memchr3(b'#', b'"', b'/', &bytes[next..]).map(|at| next + at) else { break bytes.len() };
            next = match &bytes[at..] {
                [b'#', b'-', b'}', ..] => return (TokenKind::Trailer, at + 3),
                // Stopping at the next opener keeps a run of unclosed ones linear.
                [b'#', ..] if bytes[from..at].ends_with(b"{-") => break at + 3,
                [b'"', ..] => self.quoted(at, TokenKind::String).1,
                [b'/', b'/', ..] => line_end(self.text, at),
                _ => at + 1,
            };
        };
        self.searched_to = self.searched_to.max(searched_to);
        (TokenKind::Invalid, from)
    }
}
