//! Looks ahead to tell, with no dialect's help, where an op or block begins and what a `{` opens.

use super::lines;
use super::parser::{OpenOp, Parser};
use crate::lexer::Token;
use crate::lexer::TokenKind::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// The current op goes on.
    Nothing,
    /// Where it is not sure, this may also be more of the current op.
    Op {
        is_sure: bool,
    },
    Alias,
    Label,
    RegionEnd,
}

/// Keywords that the upstream dialects put on a line of their own, in the middle of an op.
const CLAUSES: [&str; 16] = [
    "else",
    "do",
    "attributes",
    "ins",
    "outs",
    "loc",
    "iter_args",
    "to",
    "step",
    "case",
    "default",
    "cond",
    "reducer",
    "into",
    "in",
    "shared_outs",
];

/// The ops with results that a function's body may write without their `func.`.
const FUNC_OPS: [&str; 3] = ["call", "call_indirect", "constant"];

/// False for a word that surely begins no op in the middle of a line.
pub(super) fn may_name_an_op(word: &str) -> bool {
    word.bytes().any(|byte| byte == b'.') || matches!(word, "return" | "module" | "call")
}

pub(super) fn names_a_terminator(word: &str) -> bool {
    word.ends_with("return") || word.ends_with("yield") || word.ends_with("nreachable")
}

pub(super) fn wants_more(previous: TokenKind) -> bool {
    matches!(previous, Comma | Equals | Colon | Arrow | Less | Operator | OpenParen | OpenSquare)
}

impl Parser<'_> {
    #[inline(always)]
    pub fn start_here(&mut self) -> Start {
        let Some(op) = self.op else { return self.start_in_empty_place() };
        let in_brackets = self.brackets.len() > op.brackets;
        match self.token.kind {
            CloseBrace if !self.brackets[op.brackets..].iter().any(|bracket| bracket.opener == b'{') => {
                Start::RegionEnd
            }
            Percent | Word | String | Caret if in_brackets => {
                if self.token.indent <= op.indent {
                    self.start_after_unclosed_bracket()
                } else {
                    Start::Nothing
                }
            }
            Percent => {
                let may_start = self.token.starts_line() || !wants_more(self.previous.kind);
                if may_start && self.at_results(!self.token.starts_line()) {
                    Start::Op { is_sure: true }
                } else {
                    Start::Nothing
                }
            }
            Word | String if self.token.starts_line() || !wants_more(self.previous.kind) && op.angles == 0 => {
                self.start_at_name(op)
            }
            Trailer if !in_brackets => Start::Op { is_sure: true },
            Caret if self.at_label(op) => Start::Label,
            Hash | Bang if !in_brackets && self.at_alias() => Start::Alias,
            _ => Start::Nothing,
        }
    }

    fn start_in_empty_place(&self) -> Start {
        match self.token.kind {
            CloseBrace => Start::RegionEnd,
            Caret => Start::Label,
            Hash | Bang if self.at_alias() => Start::Alias,
            _ => Start::Op { is_sure: true },
        }
    }

    /// Inside brackets, only what no attribute or operand list could hold.
    fn start_after_unclosed_bracket(&mut self) -> Start {
        let starts_op = match self.token.kind {
            Percent => self.at_results(true),
            Word => self.text(self.token).contains('.') && matches!(self.lexer.next_mlir_byte(), b'%' | b'^' | b'@'),
            Caret if !wants_more(self.previous.kind) && self.label_colon().is_some() => return Start::Label,
            _ => false,
        };
        if starts_op { Start::Op { is_sure: true } } else { Start::Nothing }
    }

    fn at_alias(&self) -> bool {
        // `%i : !dialect.type = %start` defines none.
        let is_type =
            wants_more(self.previous.kind) && !self.token.starts_line() || self.text(self.token).contains('.');
        self.outer.is_empty() && !is_type && self.lexer.next_mlir_byte() == b'='
    }

    fn after_op_name(&self, op: OpenOp) -> bool {
        self.out.tree[op.id].name == self.previous.span
    }

    /// Whether the previous token is a word, such as `to`, and no type.
    fn after_keyword(&self) -> bool {
        let before = self.lexer.text[..self.previous.span.start as usize].trim_ascii_end();
        self.previous.kind == Word && !before.ends_with([':', '>', ','])
    }

    fn start_at_name(&self, op: OpenOp) -> Start {
        let name = self.text(self.token);
        let is_aligned = self.token.indent <= op.indent;
        let goes_on = !is_aligned && (wants_more(self.previous.kind) || op.angles > 0);
        if goes_on
            || self.token.kind == String && self.lexer.next_mlir_byte() != b'('
            || self.lexer.next_mlir_byte() == b'='
        {
            return Start::Nothing;
        }
        // `pdl.operation "dialect.op"(...)` only looks like the start of a generic op.
        if self.token.kind == String && !self.token.starts_line() && self.after_op_name(op) {
            return Start::Nothing;
        }
        let is_op = if name.contains('.') {
            self.token.starts_line() || self.text(self.previous) != "applies" && self.lexer.next_mlir_byte() != b'<'
        } else if matches!(name, "return" | "module") || name == "call" && self.lexer.next_mlir_byte() == b'@' {
            self.token.starts_line() || name != "module" || self.previous.kind == CloseBrace
        } else {
            is_aligned && !wants_more(self.previous.kind) && op.angles == 0 && !CLAUSES.contains(&name)
        };
        if !is_op {
            return Start::Nothing;
        }
        Start::Op { is_sure: self.token.starts_line() && (name.contains('.') || name == "return") }
    }

    /// `%a, %b:2 = name`. With `needs_dialect`, the name must have a dot, as `%i = max #map` has not.
    fn at_results(&mut self, needs_dialect: bool) -> bool {
        if self.token.span.start < self.operands_until {
            return false;
        }
        let mut tokens = self.ahead();
        let name = self.name_after_results(&mut tokens);
        let is_op = name.map(|name| match name {
            Some(name) if matches!(name.kind, Word | String) => {
                let name = self.text(name);
                name.contains('.')
                    || FUNC_OPS.contains(&name)
                    || !needs_dialect && !matches!(name, "max" | "min" | "affine_map")
            }
            // `%x =` with nothing between it and the next op is half typed.
            Some(next) if next.kind == Percent => {
                !needs_dialect && next.starts_line() && self.name_after_results(&mut tokens).is_ok()
            }
            Some(next) => !needs_dialect && matches!(next.kind, Caret | CloseBrace),
            // The op's name may begin a line as an item does.
            None => true,
        });
        drop(tokens);
        match is_op {
            Ok(is_op) => is_op,
            Err(end) => {
                self.operands_until = end;
                false
            }
        }
    }

    /// Given the tokens after a first `%name`: the one after the `=`, or else the offset at which the list ends.
    fn name_after_results(&self, mut tokens: impl Iterator<Item = Token>) -> Result<Option<Token>, u32> {
        let mut previous = Percent;
        while let Some(token) = tokens.next() {
            match (previous, token.kind) {
                (Percent | Number, Equals) => return Ok(tokens.next()),
                (Percent | Number, Comma) | (Comma, Percent) | (Percent, Colon) | (Colon, Number) => {
                    previous = token.kind
                }
                _ => return Err(token.span.start),
            }
        }
        Err(0)
    }

    /// `^bb :` may also be a successor before the op's types.
    fn at_label(&self, op: OpenOp) -> bool {
        let is_operand = wants_more(self.previous.kind) || self.after_op_name(op) || self.after_keyword();
        if op.opaque_from.is_some() || !self.token.starts_line() && wants_more(self.previous.kind) {
            return false;
        }
        if self.token.indent < op.indent && !is_operand {
            return true;
        }
        let Some((colon, after)) = self.label_colon() else { return false };
        let ends_line = after.is_none_or(|next| next.starts_line() && !matches!(next.kind, OpenParen | Bang));
        let before_op = after.is_some_and(|next| match next.kind {
            Percent | String | Caret | CloseBrace => true,
            Word => self.text(next).contains('.') || matches!(self.text(next), "return" | "call"),
            _ => false,
        });
        let is_tight = self.lexer.byte(colon.span.start as usize - 1) != b' ';
        before_op
            || ends_line && (self.token.indent <= op.indent || is_tight || self.token.starts_line() && !is_operand)
    }

    /// The colon after `^name` or `^name(...)`, and the token after it.
    fn label_colon(&self) -> Option<(Token, Option<Token>)> {
        let mut tokens = self.ahead();
        let mut depth = 0u32;
        while let Some(token) = tokens.next() {
            match token.kind {
                OpenParen => depth += 1,
                CloseParen => depth = depth.checked_sub(1)?,
                Colon if depth == 0 => return Some((token, tokens.next())),
                kind if depth == 0 || kind == Caret => return None,
                _ => {}
            }
        }
        None
    }

    /// Whether the current `{` opens a region, rather than a dictionary or a dialect's own list.
    pub fn at_region(&self, op: OpenOp) -> bool {
        let is_in = |opener| self.brackets[op.brackets..].iter().any(|bracket| bracket.opener == opener);
        if is_in(b'{')
            || op.opaque_from.is_some()
            || self.previous.kind == Less
            || self.text(self.previous) == "attributes"
        {
            return false;
        }
        if is_in(b'[') {
            return op.angles == 0 && self.before_code();
        }
        let mut tokens = self.ahead();
        let Some(first) = tokens.next() else { return op.angles == 0 };
        let is_function_body = self.brackets.len() == op.brackets && lines::is_function_op(self.op_name(op));
        match first.kind {
            Caret => true,
            kind if is_function_body && !matches!(kind, Word | String | CloseBrace) => true,
            Percent => self
                .name_after_results(tokens)
                .is_ok_and(|name| name.is_none_or(|name| matches!(name.kind, Word | String) || name.starts_line())),
            String => tokens.next().is_some_and(|next| next.kind == OpenParen),
            CloseBrace => op.angles == 0 && (first.starts_line() || self.may_be_empty_region(op, tokens.next())),
            Word => {
                let name = self.text(first);
                // MLIR prints a dictionary with no space inside its braces.
                let is_spaced = self.token.span.end < first.span.start;
                match tokens.next().map(|next| next.kind) {
                    Some(Equals | Comma) => false,
                    Some(CloseBrace) => {
                        op.angles == 0
                            && (first.starts_line()
                                || is_spaced && name.contains('.') && self.brackets.len() == op.brackets
                                || names_a_terminator(name))
                    }
                    Some(Colon) => name.contains('.'),
                    _ => op.angles == 0,
                }
            }
            _ => false,
        }
    }

    /// Whether what follows can only be a label or an op. A list holds dictionaries far more often than regions.
    fn before_code(&self) -> bool {
        let mut tokens = self.ahead();
        let has_dialect = |token: Token| matches!(token.kind, Word | String) && self.text(token).contains('.');
        tokens.next().is_some_and(|first| match first.kind {
            Caret => self.ahead().nth(1).is_some_and(|next| matches!(next.kind, Colon | OpenParen)),
            Percent => self.name_after_results(tokens).is_ok_and(|name| name.is_some_and(has_dialect)),
            _ => has_dialect(first) && tokens.next().is_some_and(|next| matches!(next.kind, Percent | At | OpenParen)),
        })
    }

    /// `{}` is an empty dictionary if it comes before a type, or among a function's parameters.
    fn may_be_empty_region(&self, op: OpenOp, next: Option<Token>) -> bool {
        let is_generic = matches!(self.previous.kind, OpenParen | Comma) && op.is_generic;
        let is_last = next.is_none_or(|next| !matches!(next.kind, Colon | Arrow));
        is_generic || self.brackets.len() == op.brackets && is_last && !op.is_generic
    }
}
