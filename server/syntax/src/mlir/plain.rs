//! A short path through the code of a region as MLIR prints it.
//!
//! Most tokens can begin no op, label or region, and a byte or two show it. They are taken here, with the effects that
//! the rest of the parser would give them. Whatever is not plain is left to that.

use super::parser::{Bracket, OpenOp, Parser};
use super::shapes::{may_name_an_op, names_a_terminator, wants_more};
use crate::builder::closer_of;
use crate::lexer::TokenKind::{self, *};
use crate::lexer::{Lexer, Token, compares};
use crate::model::{NameKind, Origin, Role};
use crate::text::Span;

/// Far below the limit of nesting.
const DEEPEST: usize = 16;

impl Parser<'_> {
    /// Advances from a token of the open op, past all that is plain after it.
    #[inline(always)]
    pub fn advance_in_op(&mut self) {
        if self.takes_short_path && !self.outer.is_empty() && self.stop.is_none() {
            self.plain_code();
        }
        self.advance();
    }

    fn plain_code(&mut self) {
        while let Some(op) = &mut self.op {
            // These end its keywords in any case.
            if op.is_at_keywords && matches!(self.lexer.byte_after_space(self.lexer.position), b'%' | b'^') {
                op.is_at_keywords = false;
            }
            if op.may_define_symbol() {
                return;
            }
            self.plain_tokens();
            if self.plain_start_of_op().is_none() {
                return;
            }
        }
    }

    /// Leaves the last one that it takes as the current token.
    #[inline(always)]
    fn plain_tokens(&mut self) {
        let Some(OpenOp { id, brackets: floor, mut angles, mut opaque_from, .. }) = self.op else { return };
        let (mut lexer, mut last) = (self.lexer.clone(), self.token);
        loop {
            let at = lexer.position + usize::from(lexer.byte(lexer.position) == b' ');
            let own = &self.brackets[floor..];
            let goes_on = !own.is_empty() || wants_more(last.kind);
            let token = |kind: TokenKind, end: usize| Token { kind, span: Span::new(at, end), indent: u32::MAX };
            let next = match lexer.byte(at) {
                b',' => token(Comma, at + 1),
                b':' => token(Colon, at + 1),
                b'=' => token(Equals, at + 1),
                b'|' | b'*' | b'?' => token(Operator, at + 1),
                b'-' if lexer.byte(at + 1) == b'>' => token(Arrow, at + 2),
                b'0'..=b'9' => token(Number, lexer.mlir_word_end(at)),
                b'<' => {
                    angles += u32::from(!compares(lexer.text, Span::new(at, at + 1)));
                    token(Less, at + 1)
                }
                b'>' => {
                    angles = angles.saturating_sub(1).max(own.last().map_or(0, |bracket| bracket.angles));
                    opaque_from = opaque_from.filter(|&from| from < angles);
                    token(Greater, at + 1)
                }
                b'a'..=b'z' => match token(Word, lexer.mlir_word_end(at)) {
                    word if goes_on || angles > 0 || !may_name_an_op(&lexer.text[word.span]) => word,
                    _ => break,
                },
                b'%' if opaque_from.is_none() && own.last().is_none_or(|bracket| bracket.opener != b'{') => {
                    let Some(end) = lexer.mlir_name_end(at).filter(|&end| is_operand(&lexer, end, goes_on)) else {
                        break;
                    };
                    self.out.name(Span::new(at, end), id, NameKind::Value, Role::Use);
                    token(Percent, end)
                }
                b'"' => match lexer.quoted(at, String) {
                    (String, end) if goes_on || lexer.byte_after_space(end) == b'%' => token(String, end),
                    _ => break,
                },
                b'@' if lexer.byte(at + 1).is_ascii_alphabetic() => {
                    self.token = token(At, lexer.mlir_word_end(at));
                    self.symbol_name(false);
                    self.token
                }
                b'^' if goes_on && opaque_from.is_none() => {
                    let Some(end) = lexer.mlir_name_end(at) else { break };
                    self.out.name(Span::new(at, end), id, NameKind::Block, Role::Successor);
                    token(Caret, end)
                }
                sigil @ (b'!' | b'#') => {
                    let Some(end) = lexer.mlir_name_end(at) else { break };
                    let name = token(if sigil == b'!' { Bang } else { Hash }, end);
                    if lexer.byte(end) == b'<' {
                        opaque_from.get_or_insert(angles);
                    } else if !lexer.has_dialect_at(at + 1) {
                        (self.previous, self.token) = (last, name);
                        self.alias_use(id, opaque_from.is_some());
                    }
                    name
                }
                opener @ (b'(' | b'[') if own.len() < DEEPEST => {
                    self.brackets.push(Bracket { opener, offset: at as u32, angles });
                    token(if opener == b'(' { OpenParen } else { OpenSquare }, at + 1)
                }
                b'{' if own.len() < DEEPEST && begins_dictionary(&lexer, at + 1) => {
                    self.brackets.push(Bracket { opener: b'{', offset: at as u32, angles });
                    (last, lexer.position) = (token(OpenBrace, at + 1), at + 1);
                    lexer.skip_plain_text();
                    continue;
                }
                closer @ (b')' | b']' | b'}') => {
                    let Some(open) = own.last().filter(|open| closer_of(open.opener) == closer as char) else { break };
                    angles = open.angles;
                    opaque_from = opaque_from.filter(|&from| from < angles);
                    self.brackets.pop();
                    let kind = match closer {
                        b')' => CloseParen,
                        b']' => CloseSquare,
                        _ => CloseBrace,
                    };
                    token(kind, at + 1)
                }
                _ => break,
            };
            (last, lexer.position) = (next, next.span.end as usize);
        }
        (self.token, self.lexer.position) = (last, lexer.position);
        self.op.iter_mut().for_each(|op| (op.angles, op.opaque_from) = (angles, opaque_from));
    }

    /// Takes `%a = dialect.op`, or `dialect.op` before an operand, from the next line of the function.
    #[inline(always)]
    fn plain_start_of_op(&mut self) -> Option<()> {
        let (lexer, open) = (&self.lexer, self.op.as_ref()?);
        let is_due = lexer.position >= self.reuse.due as usize;
        if lexer.byte(lexer.position) != b'\n'
            || self.brackets.len() > open.brackets
            || open.opaque_from.is_some()
            || is_due
        {
            return None;
        }
        let line = lexer.position + 1;
        let indent = lexer.text.as_bytes()[line..].iter().take_while(|&&byte| byte == b' ').count();
        let (start, indent) = (line + indent, indent as u32);
        let result = if lexer.byte(start) == b'%' { Some(Span::new(start, lexer.mlir_name_end(start)?)) } else { None };
        let name = match result {
            Some(result) => {
                lexer.text.as_bytes()[result.range().end..].starts_with(b" = ").then_some(result.range().end + 3)?
            }
            None => start,
        };
        if indent <= self.outer.first()?.1.indent || !lexer.has_dialect_at(name) {
            return None;
        }
        let end = lexer.mlir_word_end(name);
        if result.is_none() && (indent > open.indent || !matches!(lexer.byte_after_space(end), b'%' | b'^' | b'@')) {
            return None;
        }
        (self.previous, self.line_indent) = (self.token, indent);
        self.end_op();
        let mut op = self.open_op_at(start as u32);
        op.has_results = result.is_some();
        if let Some(result) = result {
            let name = self.out.name(result, op.id, NameKind::Value, Role::Definition);
            self.out.value(Some(name), Origin::Result(op.id));
        }
        let indent = if result.is_some() { u32::MAX } else { indent };
        (self.token, self.lexer.position) = (Token { kind: Word, span: Span::new(name, end), indent }, end);
        self.name_op(op, self.token.span);
        Some(())
    }
}

/// Whether no `=` follows the value that ends at `end`, nor, unless its op `goes_on` in any case, a list that it begins.
#[inline(always)]
fn is_operand(lexer: &Lexer, mut end: usize, goes_on: bool) -> bool {
    loop {
        let at = end + usize::from(lexer.byte(end) == b' ');
        return match (lexer.byte(at), lexer.byte_after_space(at + 1)) {
            (b',' | b':', _) if goes_on => true,
            (b',', b'%') => {
                let Some(next) = lexer.mlir_name_end(at + 1 + usize::from(lexer.byte(at + 1) == b' ')) else {
                    return false;
                };
                end = next;
                continue;
            }
            (b',' | b':', after) => matches!(after, b'a'..=b'z' | b'!' | b'(' | b'^'),
            (byte, _) => matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'a'..=b'z'),
        };
    }
}

/// `key = `, `key,` or `key}`, which begin no op.
#[inline(always)]
fn begins_dictionary(lexer: &Lexer, at: usize) -> bool {
    let end = lexer.mlir_word_end(at);
    lexer.byte(at).is_ascii_lowercase()
        && match lexer.byte_after_space(end) {
            b'}' => !names_a_terminator(&lexer.text[at..end]),
            next => matches!(next, b'=' | b','),
        }
}

#[cfg(test)]
#[test]
fn the_short_path_reads_what_the_long_one_does() {
    let pieces = "%a|%1|%|^bb1|@f|!t|!x.y|#m|#1|#x.y<|x.op|to|return|call|sym_name|7|\"s\"|,|:|=|->|(|)|[|]|{|{key =|{key|{x.yield|}|<|>|?|//|\
        \n|\n  %r = x.op|\n  x.op|\n    x.op|\n    %q =|\n%t = x.op|\n  x.call|\n  \"x.op\"(|\n^bb1:|\r";
    let (pieces, mut random) = (pieces.split('|').collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for _ in 0..20_000 {
        let mut text = "func.func @f() {\n  %0 = x.op".to_owned();
        for _ in 0..random.usize(1..14) {
            let piece = pieces[random.usize(..pieces.len())];
            text.extend([if piece.starts_with('\n') || random.u8(..4) == 0 { "" } else { " " }, piece]);
        }
        let text = (text + "\n}\n").into();
        assert_eq!(super::reader::read(&text, 0, None, true), super::reader::read(&text, 0, None, false));
    }
}
