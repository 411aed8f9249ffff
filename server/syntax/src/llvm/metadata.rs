//! Metadata is most of a file with debug info, so a node is skimmed for its ids and brackets, with no tokens.

use memchr::memchr3;

use super::parser::Parser;
use crate::builder::{OpenRegion, is_landmark};
use crate::lexer::{ByteSet, Token, TokenKind, leading_number};
use crate::model::{Name, NameId, NameKind, OpId, Opcode, Role, SymbolKind};
use crate::names;
use crate::text::Span;

const PLAIN: ByteSet = ByteSet::alphanumeric_and(b" ,:|_-");

impl Parser<'_> {
    /// Records the node at `span` as used, if it is one. `depth` counts the brackets round it.
    #[inline]
    pub fn node_use(&mut self, span: Span, depth: usize) -> bool {
        let Some(number) = names::number(&self.lexer.text[span]) else { return false };
        let role = role_after(&self.lexer.text.as_bytes()[..span.start as usize], depth);
        self.out.tree.names.push(node(span, self.op, role, number));
        true
    }

    /// Reads nodes from the current token on, for as long as each can be skimmed and the next line defines another.
    pub fn plain_nodes(&mut self, root: &mut OpenRegion) {
        // After a function, a node ends the item.
        if self.token.kind != TokenKind::Bang || self.out.tree.regions.len() > 1 {
            return;
        }
        const LIKELY_NODES: usize = 256;
        self.out.tree.symbols.reserve(LIKELY_NODES);
        let text = self.lexer.text;
        let (mut head, mut read_to) = (node_head(text.as_bytes(), self.token.span.start as usize), None);
        while let Some((span, number)) = head {
            let (op, names) = (OpId::new(self.out.tree.ops.len()), &mut self.out.tree.names);
            let name = NameId::new(names.len());
            names.push(node(span, op, Role::Definition, number));
            let end = skim(text.as_bytes(), span.end as usize + " =".len(), op, names);
            head = end.and_then(|end| node_head(text.as_bytes(), after_line_break(text.as_bytes(), end)?));
            let (Some(end), Some((next, _))) = (end, head) else {
                names.truncate(name.index());
                break;
            };
            self.out.open_op(root, span.start, Opcode::Entity);
            let opened = self.out.op_mut(op);
            (opened.name, opened.names.start) = (span, name);
            self.out.close_op(op, end as u32);
            self.out.symbol(name, SymbolKind::Declaration, Span::new(span.start as usize, end));
            read_to = Some(end);
            if is_landmark(&text[next]) {
                break;
            }
        }
        if let Some(end) = read_to {
            self.resume_after(end);
        }
    }

    /// From a node's `=`, moves past its closing bracket if it can be skimmed.
    pub fn skim_node(&mut self) {
        let (bytes, name_count) = (self.lexer.text.as_bytes(), self.out.tree.names.len());
        match skim(bytes, self.lexer.position, self.op, &mut self.out.tree.names) {
            Some(end) => {
                let kind = if bytes[end - 1] == b'}' { TokenKind::CloseBrace } else { TokenKind::CloseParen };
                self.token = Token { kind, span: Span::new(end - 1, end), indent: u32::MAX };
                self.lexer.position = end;
                self.advance();
            }
            None => self.out.tree.names.truncate(name_count),
        }
    }
}

#[inline(always)]
fn node(span: Span, op: OpId, role: Role, number: u32) -> Name {
    Name { target: number, ..Name::unresolved(span, op, NameKind::Node, role) }
}

/// The name and the number of `!7 =`.
#[inline(always)]
fn node_head(bytes: &[u8], start: usize) -> Option<(Span, u32)> {
    let (number, end) = leading_number(bytes, start + 1);
    let is_head = bytes.get(start) == Some(&b'!') && end > start + 1 && bytes[end..].starts_with(b" =");
    Some((Span::new(start, end), u32::try_from(number).ok().filter(|_| is_head)?))
}

#[inline(always)]
fn after_line_break(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'\n', ..] => Some(at + 1),
        [b'\r', b'\n', ..] => Some(at + 2),
        _ => None,
    }
}

/// That of a node which is used after some text.
#[inline(always)]
fn role_after(before: &[u8], depth: usize) -> Role {
    let before = before.trim_ascii_end();
    // Deeper down, a field is that of a node written inline.
    match before.last() {
        Some(b'g') if before.ends_with(b"!dbg") => Role::DebugLocation,
        Some(b':') if depth == 1 && before.ends_with(b"scope:") => Role::Scope,
        Some(b':') if depth == 1 && before.ends_with(b"inlinedAt:") => Role::InlinedAt,
        _ => Role::Use,
    }
}

/// Adds the nodes that a node uses to `names`, and gives the end of its closing bracket. None if it spans lines, has an
/// error, or holds anything but words, strings and other nodes.
#[inline(always)]
fn skim(bytes: &[u8], start: usize, op: OpId, names: &mut Vec<Name>) -> Option<usize> {
    let (mut window, mut marks) = (start, PLAIN.others_at(bytes, start));
    // One bit for each open bracket, set for a brace.
    let (mut open, mut depth) = (0u64, 0);
    loop {
        while marks == 0 {
            window += 64;
            marks = PLAIN.others_at(bytes, window);
        }
        let at = window + marks.trailing_zeros() as usize;
        marks &= marks - 1;
        match *bytes.get(at)? {
            b'!' if bytes.get(at + 1) != Some(&b' ') => {
                let (number, end) = leading_number(bytes, at + 1);
                if let Some(number) = u32::try_from(number).ok().filter(|_| end > at + 1) {
                    names.push(node(Span::new(at, end), op, role_after(&bytes[..at], depth), number));
                }
            }
            b'"' => {
                let rest = &bytes[at + 1..];
                window = at + 2 + memchr3(b'"', b'\n', b'\r', rest).filter(|&end| rest[end] == b'"')?;
                marks = PLAIN.others_at(bytes, window);
            }
            opener @ (b'(' | b'{') if depth < 64 => (open, depth) = (open << 1 | u64::from(opener == b'{'), depth + 1),
            closer @ (b')' | b'}') if depth > 0 && open & 1 == u64::from(closer == b'}') => {
                (open, depth) = (open >> 1, depth - 1);
                if depth == 0 {
                    return Some(at + 1);
                }
            }
            _ => return None,
        }
    }
}
