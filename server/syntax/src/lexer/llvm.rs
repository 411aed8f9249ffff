//! The tokens of LLVM IR.

use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::byte_set::ByteSet;
use super::scanner::Lexer;
use super::token::{Token, TokenKind};
use crate::boundary::boundary_kind;
use crate::language::Language;
use crate::text::{line_end, line_head, next_line};

const NAME: ByteSet = ByteSet::alphanumeric_and(b"-$._");
const METADATA_NAME: ByteSet = ByteSet::alphanumeric_and(b"-$._\\");
const NUMBER: ByteSet = ByteSet::alphanumeric_and(b"-+._");

/// How far a string or block comment may run past its line. The bound keeps an unclosed one cheap.
const LONGEST_MULTILINE: usize = 1 << 16;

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
                (TokenKind::Number, end) => (TokenKind::Number, self.run_end(end, NUMBER)),
                label => label,
            },
            b'!' if self.byte(at + 1).is_ascii_digit() => (TokenKind::Bang, self.run_end(at + 1, ByteSet::DIGITS)),
            b'!' => (TokenKind::Bang, self.run_end(at + 1, METADATA_NAME)),
            b';' | b'*' | b'#' if self.at_boundary(indent, Language::Llvm) => self.rest_of_line(TokenKind::Boundary),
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
    fn sigil(&mut self, kind: TokenKind) -> (TokenKind, usize) {
        let name = self.position + 1;
        match self.byte(name) {
            b'"' => self.string(name, kind),
            b'0'..=b'9' => (kind, self.run_end(name, ByteSet::DIGITS)),
            byte if NAME.contains(byte) => (kind, self.run_end(name, NAME)),
            _ => (TokenKind::Invalid, name),
        }
    }

    fn string(&mut self, quote: usize, kind: TokenKind) -> (TokenKind, usize) {
        let bytes = self.text.as_bytes();
        let stop = memchr3(b'"', b'\n', b'\r', &bytes[quote + 1..]).map_or(bytes.len(), |at| quote + 1 + at);
        if self.byte(stop) == b'"' {
            return (kind, stop + 1);
        }
        self.multiline_string_end(stop).map_or((TokenKind::Unterminated, stop), |end| (kind, end))
    }

    /// A string may span lines, but far more often its quote is not typed yet. It is taken to go on only if it ends
    /// before the next entity does, on a line whose quotes do not pair up among themselves.
    #[cold]
    fn multiline_string_end(&mut self, from: usize) -> Option<usize> {
        let mut line = next_line(self.text, from);
        while line < self.text.len().min(from + LONGEST_MULTILINE) {
            let head = line_head(self.text, line);
            self.searched_to = self.searched_to.max(line + head.len());
            let code = head.trim_start();
            let is_entity = code.starts_with(['@', '!', '%', '$']) && code.contains(" = ");
            if head == "}"
                || is_entity
                || ["define ", "declare ", "attributes "].iter().any(|word| code.starts_with(word))
                || boundary_kind(code, Language::Llvm).is_some()
            {
                return None;
            }
            let bytes = &self.text.as_bytes()[line..line_end(self.text, line)];
            if let Some(quote) = memchr(b'"', bytes) {
                return (memchr_iter(b'"', bytes).count() % 2 == 1).then_some(line + quote + 1);
            }
            line = next_line(self.text, line);
        }
        None
    }

    #[cold]
    fn block_comment(&mut self) -> (TokenKind, usize) {
        let from = self.position + 2;
        let limit = self.text.len().min(from + LONGEST_MULTILINE);
        // A search that failed is not repeated for each later `/*`.
        if self.searched_to <= from || self.searched_to < limit && self.searched_to - from < LONGEST_MULTILINE / 2 {
            if let Some(at) = memmem::find(&self.text.as_bytes()[from..limit], b"*/") {
                return (TokenKind::Comment, from + at + 2);
            }
            self.searched_to = self.searched_to.max(limit);
        }
        (TokenKind::Invalid, from)
    }
}
