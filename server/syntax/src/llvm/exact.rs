//! Runs the grammar on an instruction, and records what it finds in the tree.

use std::mem::swap;

use super::grammar::{GrammarCursor, GrammarFault, Head, Missing, Read};
use super::parser::Parser;
use super::resolve::Numbering;
use crate::builder::OpenRegion;
use crate::language::Language;
use crate::lexer::{Token, TokenKind, tokens};
use crate::model::typed::Details;
use crate::model::types::{Type, TypeKind};
use crate::model::{Name, NameId, NameKind, OpId, Opcode, Origin, Role};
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

/// What comes after some code that has been read.
#[derive(Clone, Copy)]
struct Next {
    /// The end of that code.
    read_to: usize,
    start: usize,
    head: Option<Head>,
}

/// The lengths of the tables that the grammar adds to.
#[derive(Clone, Copy)]
struct Lengths([usize; 4]);

impl GrammarCursor<'_> {
    /// Borrows the tree's tables that only the grammar adds to, or gives them back.
    fn swap_tables(&mut self, tree: &mut Tree) {
        swap(&mut self.operands, &mut tree.llvm.operands);
        swap(&mut self.mentions, &mut tree.llvm.mentions);
        swap(&mut self.unknown_words, &mut tree.llvm.unknown_words);
    }

    #[inline(always)]
    fn mark(&self) -> Lengths {
        Lengths([self.names.len(), self.operands.len(), self.mentions.len(), self.unknown_words.len()])
    }

    #[inline(always)]
    fn next(&mut self) -> Next {
        Next { read_to: self.end, start: self.at, head: self.head() }
    }

    fn rewind(&mut self, Lengths([names, operands, mentions, unknown_words]): Lengths) {
        self.names.truncate(names);
        self.operands.truncate(operands);
        self.mentions.truncate(mentions);
        self.unknown_words.truncate(unknown_words);
    }

    fn statement(&mut self, row: &mut Details) -> Read<Exact> {
        let mut result = None;
        if self.byte() == b'%' {
            result = self.name(NameKind::Value, Role::Definition)?;
            self.expect(b'=')?;
        }
        self.statement_after(result, row)
    }

    #[inline(always)]
    fn statement_after(&mut self, result: Option<NameId>, row: &mut Details) -> Read<Exact> {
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
        let first = self.token.span.start as usize;
        self.grammar.restart(first);
        self.grammar.op = Some(function);
        self.grammar.swap_tables(&mut self.out.tree);
        let mut next = self.grammar.next();
        while let Next { start, head: Some(head), .. } = next {
            next = if let Head::Label(span) = head {
                let label =
                    self.out.name(Span { end: span.end - 1, ..span }, function, NameKind::Block, Role::Definition);
                self.out.open_block(region, span, Some(label));
                self.grammar.next()
            } else if start >= self.reuse.due as usize && self.take_over(region, start) {
                self.grammar.next()
            } else {
                let Some(next) = self.exact_instruction(start, head, region, numbering) else { break };
                next
            };
        }
        self.grammar.swap_tables(&mut self.out.tree);
        if next.read_to > first {
            self.resume_after(next.read_to);
        }
    }

    /// Skips the instructions from `start` that the function had before an edit, if there are any.
    fn take_over(&mut self, region: &mut OpenRegion, start: usize) -> bool {
        self.grammar.swap_tables(&mut self.out.tree);
        let next = self.reuse.take_over(&mut self.out, region, start as u32);
        self.grammar.swap_tables(&mut self.out.tree);
        next.map(|next| self.grammar.restart(next as usize)).is_some()
    }

    /// Something else must clearly begin after it.
    #[inline(always)]
    fn exact_instruction(
        &mut self,
        start: usize,
        head: Head,
        region: &mut OpenRegion,
        numbering: &mut Numbering,
    ) -> Option<Next> {
        let (cursor, mut row) = (&mut self.grammar, Details::default());
        let (op, first_name) = (OpId::new(self.out.tree.ops.len()), NameId::new(self.out.tree.names.len()));
        cursor.op = Some(op);
        swap(&mut cursor.names, &mut self.out.tree.names);
        let (mark, mut result) = (cursor.mark(), None);
        if let Head::Result(span) = head {
            cursor.names.push(Name::unresolved(span, op, NameKind::Value, Role::Definition));
            result = Some(first_name);
        }
        let exact = cursor.statement_after(result, &mut row).ok().filter(|it| it.gives_value || it.result.is_none());
        let read = exact.map(|exact| (exact, cursor.next())).filter(|(_, next)| next.head.is_some());
        if read.is_none() {
            cursor.rewind(mark);
        }
        swap(&mut cursor.names, &mut self.out.tree.names);
        let (exact, next) = read?;
        self.op = self.out.open_op(region, start as u32, exact.opcode);
        let op = self.out.op_mut(self.op);
        (op.name, op.names.start) = (exact.name, first_name);
        self.out.close_op(self.op, next.read_to as u32);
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
        Some(next)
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
