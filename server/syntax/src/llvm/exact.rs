//! Runs the grammar on an instruction, and records what it finds in the tree.

use std::mem::swap;

use super::grammar::{GrammarCursor, GrammarFault, Missing, Read};
use super::parser::Parser;
use super::resolve::Numbering;
use crate::builder::OpenRegion;
use crate::language::Language;
use crate::lexer::{Token, TokenKind, tokens};
use crate::model::typed::Details;
use crate::model::types::{Type, TypeKind};
use crate::model::{NameId, NameKind, OpId, Opcode, Origin, Role};
use crate::text::Span;
use crate::tree::Tree;

/// An instruction that follows the grammar to its end.
struct Exact {
    result: Option<NameId>,
    opcode: Opcode,
    name: Span,
    gives_value: bool,
    /// A named type may stand for `void`, or for a function's type.
    has_unclear_result: bool,
}

/// The lengths of the tables that the grammar adds to.
#[derive(Clone, Copy)]
struct Lengths([usize; 4]);

impl GrammarCursor<'_> {
    /// Borrows the tree's tables, or gives them back.
    #[inline(always)]
    fn swap_tables(&mut self, tree: &mut Tree) {
        swap(&mut self.names, &mut tree.names);
        swap(&mut self.operands, &mut tree.llvm.operands);
        swap(&mut self.mentions, &mut tree.llvm.mentions);
        swap(&mut self.unknown_words, &mut tree.llvm.unknown_words);
    }

    #[inline(always)]
    fn mark(&self) -> Lengths {
        Lengths([self.names.len(), self.operands.len(), self.mentions.len(), self.unknown_words.len()])
    }

    fn rewind(&mut self, Lengths([names, operands, mentions, unknown_words]): Lengths) {
        self.names.truncate(names);
        self.operands.truncate(operands);
        self.mentions.truncate(mentions);
        self.unknown_words.truncate(unknown_words);
    }

    #[inline(always)]
    fn statement(&mut self, row: &mut Details) -> Read<Exact> {
        let mut result = None;
        if self.byte() == b'%' {
            result = self.name(NameKind::Value, Role::Definition)?;
            self.expect(b'=')?;
        }
        let (opcode, name) = self.opcode()?;
        self.instruction(opcode, row)?;
        // Before LLVM 3.7, `void (i32)*` was the callee's type.
        let is_unclear = |returned: &str| {
            row.result.id.kind() == TypeKind::Named || returned.ends_with('*') && returned.starts_with("void")
        };
        let gives_value = row.result.id != Type::VOID;
        Ok(Exact {
            result,
            opcode,
            name,
            gives_value,
            has_unclear_result: opcode.is_call() && is_unclear(&self.text[row.result.span]),
        })
    }
}

impl Parser<'_> {
    /// Reads labels and instructions from the current token on, for as long as they follow the grammar.
    pub fn exact_code(&mut self, function: OpId, region: &mut OpenRegion, numbering: &mut Numbering) {
        if matches!(self.token.kind, TokenKind::End | TokenKind::CloseBrace) {
            return;
        }
        self.grammar.restart(self.token.span.start as usize);
        let mut read_to = None;
        loop {
            if let Some(span) = self.grammar.label() {
                let label =
                    self.out.name(Span { end: span.end - 1, ..span }, function, NameKind::Block, Role::Definition);
                self.out.open_block(region, span, Some(label));
            } else if let Some(next) = self.reuse.take_over(&mut self.out, region, self.grammar.at as u32) {
                self.grammar.restart(next as usize);
            } else if self.exact_instruction(region, numbering).is_none() {
                break;
            }
            read_to = Some(self.grammar.end);
        }
        if let Some(end) = read_to {
            self.resume_after(end);
        }
    }

    /// Something else must clearly begin after it.
    #[inline(always)]
    fn exact_instruction(&mut self, region: &mut OpenRegion, numbering: &mut Numbering) -> Option<()> {
        let (cursor, mut row) = (&mut self.grammar, Details::default());
        let (start, first_name) = (cursor.at, NameId::new(self.out.tree.names.len()));
        cursor.op = Some(OpId::new(self.out.tree.ops.len()));
        cursor.swap_tables(&mut self.out.tree);
        let mark = cursor.mark();
        let exact = cursor.statement(&mut row).ok();
        let exact = exact.filter(|it| (it.gives_value || it.result.is_none()) && cursor.at_next_instruction());
        if exact.is_none() {
            cursor.rewind(mark);
        }
        cursor.swap_tables(&mut self.out.tree);
        let (end, exact) = (cursor.end, exact?);
        self.op = self.out.open_op(region, start as u32, exact.opcode);
        let op = self.out.op_mut(self.op);
        (op.name, op.names.start) = (exact.name, first_name);
        self.out.close_op(self.op, end as u32);
        self.keep(row);
        if exact.gives_value {
            self.out.value(exact.result, Origin::Result(self.op));
        }
        if exact.result.is_none() && exact.has_unclear_result {
            *numbering = Numbering::Guessed;
            self.out.tree.tie(start as u32);
        }
        if exact.opcode.is_terminator() {
            region.block = None;
        }
        Some(())
    }

    /// Runs the grammar on an instruction whose end was found by its shape, for its operands or its fault.
    #[cold]
    pub fn reread_instruction(&mut self) {
        let (op, tree) = (self.op, &mut self.out.tree);
        let span = tree[op].span.to(self.previous.span);
        if span.end <= span.start
            || tree[op].damaged
            || !self.brackets.is_empty()
            || tree[op].opcode == Opcode::UseListOrder
        {
            return;
        }
        let (mut cursor, mut row) = (GrammarCursor::new(self.lexer.text, span), Details::default());
        let read = cursor.statement(&mut row);
        let fault = read.err().or_else(|| (!cursor.at_end()).then(|| cursor.leftover(tree[op].opcode)));
        let fault = fault.map(|fault| cursor.settled(fault));
        let first_name = tree[op].names.start.index();
        let name_at = |span: Span| {
            let found = tree.names[first_name..].binary_search_by_key(&span, |name| name.span);
            found.ok().map(|index| NameId::new(first_name + index))
        };
        let lists = cursor.operands.iter_mut().chain(&mut cursor.mentions);
        lists.for_each(|operand| operand.name = name_at(operand.span));
        let is_certain = cursor.unknown_words.is_empty();
        tree.llvm.unknown_words.append(&mut cursor.unknown_words);
        match fault {
            Some(GrammarFault::Missing(missing, at)) if is_certain => self.report_missing(missing, at, span),
            _ if row.is_read => {
                let first = tree.llvm.operands.len() as u32;
                tree.llvm.operands.append(&mut cursor.operands);
                tree.llvm.mentions.append(&mut cursor.mentions);
                self.keep(Details { operands: (first, first + row.operands.1), ..row });
            }
            _ => {}
        }
    }

    #[inline]
    fn keep(&mut self, row: Details) {
        let rows = &mut self.out.tree.llvm.details;
        if rows.len() < self.op.index() {
            rows.resize(self.op.index(), Details::default());
        }
        rows.push(row);
    }

    fn report_missing(&mut self, missing: Missing, at: u32, instruction: Span) {
        let (span, message) = describe(self.lexer.text, missing, at, instruction);
        self.error(span, message);
    }
}

/// Where to point at a fault in `within`, and what to say.
pub(super) fn describe(text: &str, missing: Missing, at: u32, within: Span) -> (Span, String) {
    let placed = |token: Token| Span { start: within.start + token.span.start, end: within.start + token.span.end };
    let code = || tokens(&text[within], Language::Llvm).filter(|token| token.kind != TokenKind::Comment).map(placed);
    let shown = |span: Span| &text[span][..text[span].floor_char_boundary(60)];
    let next = code().find(|token| token.start >= at);
    let what = match missing {
        Missing::Nothing => {
            let stray = next.unwrap_or(within);
            return (stray, format!("`{}` does not belong here.", shown(stray)));
        }
        Missing::Comma => "A `,`",
        Missing::Type => "A type",
        Missing::Value => "A value",
        Missing::Star => "Only `ptr` has an address space of its own, so a `*`",
        Missing::Pointee => "Write `ptr` alone, or `i8*`: another type",
        Missing::Times => "An `x`",
        Missing::GlobalKind => "`global` or `constant`",
        Missing::Opcode => "An opcode",
        Missing::Length => "A length",
        Missing::Number => "A number",
        Missing::To => "`to` and a type",
        Missing::Predicate => "A predicate such as `eq` or `olt`",
    };
    match next.filter(|_| !matches!(missing, Missing::Value | Missing::Number | Missing::To)) {
        Some(next) => (next, format!("{what} must come before `{}`.", shown(next))),
        None => {
            let last = code().take_while(|token| token.end <= at).last().unwrap_or(within);
            (last, format!("{what} must follow `{}`.", shown(last)))
        }
    }
}
