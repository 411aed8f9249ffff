//! Metadata is most of a file with debug info, so a node is skimmed for its ids and brackets, with no tokens.

use memchr::memchr3;

use super::parser::Parser;
use crate::lexer::{ByteSet, Token, TokenKind};
use crate::model::{NameKind, Role};
use crate::names;
use crate::text::Span;

const PLAIN: ByteSet = ByteSet::alphanumeric_and(b" ,:|_-");

impl Parser<'_> {
    /// Records the node at `span` as used, if it is one. `depth` counts the brackets round it.
    #[inline]
    pub fn node_use(&mut self, span: Span, depth: usize) -> bool {
        let Some(number) = names::number(&self.lexer.text[span]) else { return false };
        let before = self.lexer.text.as_bytes()[..span.start as usize].trim_ascii_end();
        // Deeper down, a field is that of a node written inline.
        let role = match before.last() {
            Some(b'g') if before.ends_with(b"!dbg") => Role::DebugLocation,
            Some(b':') if depth == 1 && before.ends_with(b"scope:") => Role::Scope,
            Some(b':') if depth == 1 && before.ends_with(b"inlinedAt:") => Role::InlinedAt,
            _ => Role::Use,
        };
        let name = self.out.name(span, self.op, NameKind::Node, role);
        self.out.name_mut(name).target = number;
        true
    }

    /// From a node's `=`, moves past its closing bracket. Does nothing if the node spans lines, has an error, or holds
    /// anything but words, strings and other nodes.
    pub fn skim_node(&mut self) {
        let name_count = self.out.tree.names.len();
        match self.end_of_plain_node() {
            Some((kind, end)) => {
                self.token = Token { kind, span: Span::new(end - 1, end), indent: u32::MAX };
                self.lexer.position = end;
                self.advance();
            }
            None => self.out.tree.names.truncate(name_count),
        }
    }

    fn end_of_plain_node(&mut self) -> Option<(TokenKind, usize)> {
        let bytes = self.lexer.text.as_bytes();
        let mut at = self.lexer.position;
        // One bit for each open bracket, set for a brace.
        let (mut open, mut depth) = (0u64, 0);
        loop {
            at = PLAIN.run_end(bytes, at) + 1;
            match *bytes.get(at - 1)? {
                b'!' if bytes.get(at) != Some(&b' ') => {
                    let end = ByteSet::DIGITS.run_end(bytes, at);
                    self.node_use(Span::new(at - 1, end), depth);
                    at = end;
                }
                b'"' => at += memchr3(b'"', b'\n', b'\r', &bytes[at..]).filter(|&end| bytes[at + end] == b'"')? + 1,
                opener @ (b'(' | b'{') if depth < 64 => {
                    (open, depth) = (open << 1 | u64::from(opener == b'{'), depth + 1)
                }
                closer @ (b')' | b'}') if depth > 0 && open & 1 == u64::from(closer == b'}') => {
                    (open, depth) = (open >> 1, depth - 1);
                    if depth == 0 {
                        return Some((if closer == b'}' { TokenKind::CloseBrace } else { TokenKind::CloseParen }, at));
                    }
                }
                _ => return None,
            }
        }
    }
}
