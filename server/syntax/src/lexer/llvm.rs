//! The tokens of LLVM IR.

use memchr::{memchr, memchr_iter, memchr3};

use super::byte_set::ByteSet;
use super::scanner::Lexer;
use super::token::{Token, TokenKind};
use crate::boundary::boundary_kind;
use crate::language::Language;
use crate::text::{line_end, line_head, next_line};

const NAME: ByteSet = ByteSet::alphanumeric_and(b"-$._");
const METADATA_NAME: ByteSet = ByteSet::alphanumeric_and(b"-$._\\");
const NUMBER: ByteSet = ByteSet::alphanumeric_and(b"-+._");

/// Where a word begins that follows the decimal number at `start` with no space, as in `align 4store`.
#[cold]
pub(crate) fn word_after_number(bytes: &[u8], start: usize) -> Option<usize> {
    let digits_from = |at: usize| {
        let first = at + usize::from(matches!(bytes.get(at), Some(b'-' | b'+')));
        Some(ByteSet::DIGITS.run_end(bytes, first)).filter(|&end| end > first)
    };
    let mut end = digits_from(start)?;
    if bytes.get(end) == Some(&b'.') {
        end = ByteSet::DIGITS.run_end(bytes, end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits_from(end + 1).unwrap_or(end);
    }
    let is_hexadecimal = matches!(bytes[start..], [b'0', b'x', ..] | [b'-' | b'+', b'0', b'x', ..]);
    let is_word = bytes.get(end).is_some_and(u8::is_ascii_alphabetic) && !is_hexadecimal;
    (is_word && bytes.get(NAME.run_end(bytes, start)) != Some(&b':')).then_some(end)
}

impl Lexer<'_> {
    #[inline(always)]
    pub(crate) fn llvm_token(&mut self) -> Token {
        let indent = self.skip_space();
        let at = self.position;
        let Some(&first) = self.text.as_bytes().get(at) else { return self.token(TokenKind::End, at, indent) };
        let (kind, end) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => self.label_or(TokenKind::Word, self.run_end(at, NAME)),
            b'%' => self.sigil(TokenKind::Percent),
            b'@' => self.sigil(TokenKind::At),
            b'0'..=b'9' | b'-' | b'+' => match self.label_or(TokenKind::Number, self.run_end(at, NAME)) {
                (TokenKind::Number, end) => (TokenKind::Number, self.number_end(end)),
                label => label,
            },
            b'!' if self.byte(at + 1).is_ascii_digit() => (TokenKind::Bang, self.run_end(at + 1, ByteSet::DIGITS)),
            b'!' => (TokenKind::Bang, self.spaced_number_end().unwrap_or_else(|| self.run_end(at + 1, METADATA_NAME))),
            b';' | b'*' | b'#' | b'/' if self.at_boundary(indent, Language::Llvm) => {
                self.rest_of_line(TokenKind::Boundary)
            }
            b';' => self.rest_of_line(TokenKind::Comment),
            b'#' => self.sigil(TokenKind::Hash),
            b'^' => self.sigil(TokenKind::Caret),
            b'$' => match self.label_or(TokenKind::Dollar, self.run_end(at, NAME)) {
                (TokenKind::Dollar, _) => self.sigil(TokenKind::Dollar),
                label => label,
            },
            b'"' => match self.string(at, TokenKind::String) {
                (TokenKind::String, end) => self.label_or(TokenKind::String, end),
                unterminated => unterminated,
            },
            b'/' if self.byte(at + 1) == b'*' => self.block_comment(),
            _ => self.punctuation(b"*|"),
        };
        self.token(kind, end, indent)
    }

    #[inline(always)]
    fn label_or(&self, kind: TokenKind, end: usize) -> (TokenKind, usize) {
        if self.byte(end) == b':' { (TokenKind::Label, end + 1) } else { (kind, end) }
    }

    #[inline(always)]
    fn number_end(&self, name_end: usize) -> usize {
        let end = self.run_end(name_end, NUMBER);
        if self.run_end(self.position + 1, ByteSet::DIGITS) == end {
            return end;
        }
        word_after_number(self.text.as_bytes(), self.position).unwrap_or(end)
    }

    #[inline(always)]
    fn sigil(&mut self, kind: TokenKind) -> (TokenKind, usize) {
        let name = self.position + 1;
        match self.byte(name) {
            b'"' => self.string(name, kind),
            b'0'..=b'9' => (kind, self.run_end(name, ByteSet::DIGITS)),
            byte if NAME.contains(byte) => (kind, self.run_end(name, NAME)),
            _ => (TokenKind::Invalid, name),
        }
    }

    /// `! 3` is `!3`.
    fn spaced_number_end(&self) -> Option<usize> {
        let spaces = self.text.as_bytes()[self.position + 1..].iter().take_while(|it| it.is_ascii_whitespace()).count();
        let digits = self.position + 1 + spaces;
        Some(self.run_end(digits, ByteSet::DIGITS)).filter(|&end| end > digits)
    }

    fn string(&mut self, quote: usize, kind: TokenKind) -> (TokenKind, usize) {
        let bytes = self.text.as_bytes();
        let stop = memchr3(b'"', b'\n', b'\r', &bytes[quote + 1..]).map_or(bytes.len(), |at| quote + 1 + at);
        if self.byte(stop) == b'"' {
            return (kind, stop + 1);
        }
        self.multiline_string_end(stop).map_or((TokenKind::Unterminated, stop), |end| (kind, end))
    }

    /// A string may span lines, but far more often its quote is not typed yet. It goes on to the next line with a quote
    /// if that line's quotes do not pair up among themselves, or a `,` follows the first. Past a line that looks like the end of its function or
    /// the next entity, the quote must also be near, and look like a closing one.
    #[cold]
    fn multiline_string_end(&mut self, from: usize) -> Option<usize> {
        const FARTHEST_PAST_ENTITY: usize = 1 << 16;
        let (mut line, mut entity) = (next_line(self.text, from), None);
        while line < self.text.len() && entity.is_none_or(|entity| line < entity + FARTHEST_PAST_ENTITY) {
            let code = line_head(self.text, line).trim_start();
            let end = line_end(self.text, line);
            self.searched_to = self.searched_to.max(end);
            if boundary_kind(code, Language::Llvm).is_some() {
                return None;
            }
            let is_entity = code.starts_with(['@', '!', '%', '$']) && code.contains(" = ")
                || ["}", "define ", "declare ", "attributes "].iter().any(|start| code.starts_with(start));
            entity = entity.or(is_entity.then_some(line));
            let bytes = &self.text.as_bytes()[line..end];
            if let Some(quote) = memchr(b'"', bytes) {
                let looks_closing = !bytes[..quote].contains(&b';')
                    && matches!(bytes.get(quote + 1), None | Some(b' ' | b',' | b')' | b']' | b'}'));
                let is_odd = memchr_iter(b'"', bytes).count() % 2 == 1;
                let closes = match entity {
                    None => is_odd || bytes.get(quote + 1) == Some(&b','),
                    Some(_) => is_odd && looks_closing,
                };
                return closes.then_some(line + quote + 1);
            }
            line = next_line(self.text, line);
        }
        self.searched_to = self.searched_to.max(line);
        None
    }

    #[cold]
    fn block_comment(&mut self) -> (TokenKind, usize) {
        /// Giving up after so many more `/*` keeps a file of unclosed ones linear.
        const MOST_OPENERS: usize = 64;
        let from = self.position + 2;
        let rest = &self.text.as_bytes()[from..];
        let mut openers = 0;
        let last = memchr_iter(b'/', rest).find(|&at| {
            openers += usize::from(rest[at..].starts_with(b"/*"));
            rest[..at].ends_with(b"*") || openers > MOST_OPENERS
        });
        if let Some(at) = last.filter(|&at| rest[..at].ends_with(b"*")) {
            return (TokenKind::Comment, from + at + 1);
        }
        self.searched_to = self.searched_to.max(last.map_or(self.text.len(), |at| from + at + 2));
        (TokenKind::Invalid, from)
    }
}
