//! An instruction.

use super::attributes::{Attachment, Attribute, attributes};
use crate::llvm::grammar::GrammarCursor;
use crate::model::typed::{Details, Operand, WrittenType};
use crate::model::types::{Type, TypeKind};
use crate::model::{BlockId, OpId, Opcode};
use crate::text::Span;
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub tree: &'a Tree,
    pub op: OpId,
    pub opcode: Opcode,
    /// In the order of the text, blocks included (with the type `label`). A call's start with its callee. The indices
    /// of `extractvalue` and `insertvalue` are here too.
    pub operands: &'a [Operand],
    row: &'a Details,
}

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Its type is not written, and so unknown.
    pub callee: &'a Operand,
    pub arguments: &'a [Operand],
    instruction: Instruction<'a>,
}

/// `"convergencectrl"(token %t)`.
#[derive(Clone, Copy, Debug)]
pub struct Bundle<'a> {
    /// Without quotes.
    pub tag: &'a str,
    pub span: Span,
    pub operands: &'a [Operand],
}

/// One `[ value, block ]` of a phi.
#[derive(Clone, Copy, Debug)]
pub struct PhiEntry<'a> {
    pub value: &'a Operand,
    pub label: &'a Operand,
    /// None if the label has no definition.
    pub block: Option<BlockId>,
}

impl Tree {
    /// As [`Instruction::result_type`], and unknown where there is no view.
    #[inline]
    pub fn result_type(&self, op: OpId) -> WrittenType {
        self.llvm.details.get(op.index()).map(|row| row.result).unwrap_or_default()
    }

    /// The type of the value that is to follow the start of an instruction, which ends before that value.
    pub fn expected_type(&self, start: Span) -> Option<Type> {
        let mut cursor = GrammarCursor::new(&self.text, start);
        if cursor.byte() == b'%' {
            cursor.take_to(cursor.sigil_end().ok()?);
            cursor.expect(b'=').ok()?;
        }
        let (opcode, _) = cursor.opcode().ok()?;
        cursor.instruction(opcode, &mut Details::default()).err()?;
        Some(cursor.wanted).filter(|wanted| wanted.is_known() && cursor.at_end())
    }

    /// None for an op that is no LLVM instruction, an unknown one, and one that is half typed.
    #[inline]
    pub fn instruction(&self, op: OpId) -> Option<Instruction<'_>> {
        let row = self.llvm.details.get(op.index()).filter(|row| row.is_read)?;
        let operands = &self.llvm.operands[row.operands.0 as usize..row.operands.1 as usize];
        Some(Instruction { tree: self, op, opcode: self[op].opcode, operands, row })
    }
}

impl<'a> Instruction<'a> {
    /// The type that is no operand's own: what `load` and `va_arg` give, `alloca` holds, `getelementptr` indexes and a
    /// cast goes to; that of a `phi`, `landingpad` or `ret`; a call's, which is its result's or its callee's.
    #[inline]
    pub fn written_type(self) -> WrittenType {
        self.row.written
    }

    /// `void` if it gives no value. Unknown for `extractvalue`, since that may need a named type's definition.
    #[inline]
    pub fn result_type(self) -> WrittenType {
        self.row.result
    }

    /// All between the opcode and the first type: flags, the predicate, the operation of `atomicrmw`, a call's
    /// convention and the attributes of its result.
    pub fn flags(self) -> impl Iterator<Item = Attribute<'a>> {
        attributes(&self.tree.text, self.row.flags)
    }

    pub fn flags_span(self) -> Span {
        self.row.flags
    }

    pub fn has_flag(self, flag: &str) -> bool {
        self.flags().any(|it| it.name == flag)
    }

    /// That of `icmp` or `fcmp`, or the operation of `atomicrmw`.
    pub fn predicate(self) -> Option<Attribute<'a>> {
        matches!(self.opcode, Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw).then(|| self.flags().last())?
    }

    /// The attributes after a call's arguments, or the scope and orderings after an atomic's operands.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        attributes(&self.tree.text, self.row.suffix)
    }

    /// The N of `, align N`.
    #[inline]
    pub fn alignment(self) -> Option<Span> {
        Some(self.row.alignment).filter(|span| !span.is_empty())
    }

    pub fn attachments(self) -> impl Iterator<Item = Attachment> + use<'a> {
        let end = self.tree[self.op].span.end;
        let start = if self.row.attachments == 0 { end } else { self.row.attachments };
        let mut cursor = GrammarCursor::new(&self.tree.text, Span { start, end });
        std::iter::from_fn(move || {
            let (kind, node) = (cursor.byte() == b'!').then(|| cursor.attachment())?.ok()?;
            cursor.eat(b',');
            Some(Attachment { kind, node })
        })
    }

    /// The node of a kind such as `!dbg`.
    pub fn attachment(self, kind: &str) -> Option<Span> {
        self.attachments().find(|it| &self.tree[it.kind] == kind).map(|it| it.node)
    }

    #[inline]
    pub fn call(self) -> Option<Call<'a>> {
        let (callee, rest) = self.operands.split_first().filter(|_| self.opcode.is_call())?;
        Some(Call { callee, arguments: &rest[..self.row.arguments as usize], instruction: self })
    }

    /// A phi's pairs.
    pub fn incoming(self) -> impl Iterator<Item = PhiEntry<'a>> {
        let pairs = if self.opcode == Opcode::Phi { self.operands } else { &[] }.as_chunks().0;
        pairs.iter().map(move |[value, label]| PhiEntry { value, label, block: self.block(label) })
    }

    /// What a conditional `br`, a `switch` or an `indirectbr` chooses by.
    pub fn condition(self) -> Option<&'a Operand> {
        let chooses = matches!(self.opcode, Opcode::Br | Opcode::Switch | Opcode::IndirectBr);
        self.operands.first().filter(|first| chooses && first.ty.id != Type::LABEL)
    }

    /// A terminator's destinations. A `switch`'s default comes first.
    pub fn targets(self) -> impl Iterator<Item = &'a Operand> {
        let after_arguments =
            if self.opcode.is_terminator() { &self.operands[self.row.arguments as usize..] } else { &[] };
        after_arguments.iter().filter(|operand| operand.ty.id == Type::LABEL)
    }

    /// Each value of a `switch`, with its destination.
    pub fn cases(self) -> impl Iterator<Item = (&'a Operand, &'a Operand)> {
        let pairs = if self.opcode == Opcode::Switch { &self.operands[2..] } else { &[] }.as_chunks().0;
        pairs.iter().map(|[value, label]| (value, label))
    }

    /// The block that an operand names.
    pub fn block(self, label: &Operand) -> Option<BlockId> {
        self.tree[label.name?].block()
    }

    /// From the `[` to the `]` of each of a phi's pairs.
    pub fn incoming_spans(self) -> impl Iterator<Item = Span> + use<'a> {
        let (text, end) = (&*self.tree.text, self.tree[self.op].span.end);
        let mut cursor =
            GrammarCursor::new(text, Span { start: self.row.written.span.end.max(self.row.flags.end), end });
        self.incoming().map(move |pair| {
            let start = cursor.at;
            cursor.take_to(pair.label.span.end as usize);
            cursor.eat(b']');
            let span = cursor.since(start);
            cursor.eat(b',');
            span
        })
    }
}

impl<'a> Call<'a> {
    /// The callee's type as the call has it: written in full, or made of the result's and the arguments'.
    pub fn function_type(self) -> Type {
        match self.instruction.written_type().id {
            written if written.kind() == TypeKind::Function => written,
            result => Type::function(result, self.arguments.iter().map(|argument| argument.ty.id), false),
        }
    }

    pub fn bundles(self) -> impl Iterator<Item = Bundle<'a>> {
        let Instruction { tree, row, operands, .. } = self.instruction;
        let start = self.instruction.attributes().last().map_or(row.suffix.start, |last| last.span.end);
        let mut cursor = GrammarCursor::new(&tree.text, Span { start, ..row.suffix });
        let mut rest = &operands[1 + self.arguments.len()..];
        std::iter::from_fn(move || {
            let tag = (cursor.eat(b'[') || cursor.eat(b',')).then(|| cursor.string())?.ok()?;
            let mut count = 0;
            cursor.expect(b'(').and_then(|()| cursor.list(b')', |it| it.typed_value().map(|_| count += 1))).ok()?;
            let (span, operands) = (cursor.since(tag.start as usize), rest.split_off(..count)?);
            Some(Bundle { tag: &tree[Span { start: tag.start + 1, end: tag.end - 1 }], span, operands })
        })
    }
}
