//! The tokens of Machine IR, and of the YAML round it. None is longer than its line.

use super::byte_set::ByteSet;
use super::scanner::Lexer;
use super::token::{Token, TokenKind};
use memchr::{memchr3, memchr3_iter};

const WORD: ByteSet = ByteSet::alphanumeric_and(b"-$._");
/// A dot after a register starts the name of a subregister.
const REGISTER: ByteSet = ByteSet::alphanumeric_and(b"-$_");

/// With a dot after them, these name something that is no register: `%stack.0`, `%ir.cell`.
const PREFIXES: [&str; 8] = ["bb", "stack", "fixed-stack", "const", "jump-table", "subreg", "ir", "ir-block"];

impl Lexer<'_> {
    #[inline(always)]
    pub(crate) fn mir_token(&mut self) -> Token {
        let indent = self.skip_space();
        let at = self.position;
        let Some(&first) = self.text.as_bytes().get(at) else { return self.token(TokenKind::End, at, indent) };
        let (kind, end) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (TokenKind::Word, self.run_end(at, WORD)),
            b'0'..=b'9' | b'-' => (TokenKind::Number, self.run_end(at, WORD)),
            b'$' => (TokenKind::Dollar, self.run_end(at, REGISTER)),
            b'%' => self.register_or_object(),
            b'@' => self.maybe_quoted(TokenKind::At, at + 1),
            b'!' => (TokenKind::Bang, self.run_end(at + 1, WORD)),
            b'"' => self.quoted_on_line(TokenKind::String, at),
            b';' => self.rest_of_line(TokenKind::Comment),
            b'#' if at == 0 || self.byte(at - 1).is_ascii_whitespace() || indent != u32::MAX => {
                self.rest_of_line(TokenKind::Comment)
            }
            b'/' if self.byte(at + 1) == b'*' => self.operand_comment(),
            _ => self.punctuation(b"#&'*+./?\\^`|~"),
        };
        self.token(kind, end, indent)
    }

    #[inline(always)]
    fn register_or_object(&self) -> (TokenKind, usize) {
        let name = self.position + 1;
        let end = self.run_end(name, REGISTER);
        if self.byte(end) == b'.' && PREFIXES.contains(&&self.text[name..end]) {
            return self.maybe_quoted(TokenKind::Percent, end + 1);
        }
        (if end == name { TokenKind::Invalid } else { TokenKind::Percent }, end)
    }

    fn maybe_quoted(&self, kind: TokenKind, name: usize) -> (TokenKind, usize) {
        if self.byte(name) == b'"' { self.quoted_on_line(kind, name) } else { (kind, self.run_end(name, WORD)) }
    }

    fn quoted_on_line(&self, kind: TokenKind, quote: usize) -> (TokenKind, usize) {
        let rest = &self.text.as_bytes()[quote + 1..];
        let stop = quote + 1 + memchr3(b'"', b'\n', b'\r', rest).unwrap_or(rest.len());
        if self.byte(stop) == b'"' { (kind, stop + 1) } else { (TokenKind::Unterminated, stop) }
    }

    /// `14 /* CC::al */`.
    fn operand_comment(&self) -> (TokenKind, usize) {
        let from = self.position + 2;
        let rest = &self.text.as_bytes()[from..];
        let mut stops = memchr3_iter(b'/', b'\n', b'\r', rest);
        let stop = stops.find(|&at| rest[at] != b'/' || rest[..at].ends_with(b"*"));
        (TokenKind::Comment, from + stop.map_or(rest.len(), |at| at + usize::from(rest[at] == b'/')))
    }
}
