//! Instructions, from the opcode on.

use super::cursor::{GrammarCursor, GrammarFault, Missing, Read};
use crate::lexer::ByteSet;
use crate::model::typed::{Details, Operand, OperandKind, WordPlace, WrittenType};
use crate::model::types::{Type, TypeKind};
use crate::model::{Opcode, Role};
use crate::text::Span;

fn implied(id: Type) -> WrittenType {
    WrittenType { id, span: Span::default() }
}

#[inline]
fn is_call_prefix(word: &str) -> bool {
    matches!(word, "tail" | "musttail" | "notail")
}

/// How something in a function's body begins.
#[derive(Clone, Copy)]
pub(in crate::llvm) enum Head {
    /// Not a quoted one. The span has its colon.
    Label(Span),
    /// The name before an `=`.
    Result(Span),
    /// An instruction with no name, a quoted label or the end of the body. Nothing of it is taken.
    Other,
}

impl GrammarCursor<'_> {
    /// Takes the opcode, and `tail` or the like before it.
    #[inline(always)]
    pub fn opcode(&mut self) -> Read<(Opcode, Span)> {
        let (opcode, span) = match self.opcode_before_space() {
            Some(found) => found,
            None => self.other_opcode()?,
        };
        self.take_to(span.end as usize);
        Ok((opcode, span))
    }

    #[inline(always)]
    fn opcode_before_space(&self) -> Option<(Opcode, Span)> {
        let end = ByteSet::LETTERS.run_end(self.text.as_bytes(), self.at);
        let word = self.text.as_bytes().get(self.at..end).filter(|_| self.byte_at(end) == b' ')?;
        Some((Opcode::from_bytes(word)?, Span::new(self.at, end)))
    }

    /// Takes only what comes before it.
    fn other_opcode(&mut self) -> Read<(Opcode, Span)> {
        if self.text.as_bytes()[self.at..].starts_with(b"#dbg_") {
            return Ok((Opcode::DebugRecord, Span::new(self.at, self.name_end(self.at + 1))));
        }
        let mut word = self.word();
        if is_call_prefix(word) {
            self.take_to(self.at + word.len());
            word = self.word();
        }
        let Some(opcode) = Opcode::from_word(word) else { return Err(self.unclear(WordPlace::Opcode)) };
        Ok((opcode, Span::new(self.at, self.at + word.len())))
    }

    /// Reads all after the opcode into `row`, which keeps its operands if a fault comes after them.
    #[inline(always)]
    pub fn instruction(&mut self, opcode: Opcode, row: &mut Details) -> Read<()> {
        let first = self.operands.len();
        row.flags = self.modifiers(WordPlace::Flag(opcode))?;
        row.result = self.operands_of(opcode, row)?;
        let rest = self.properties(opcode, row);
        (row.is_read, row.operands) = (true, (first as u32, self.operands.len() as u32));
        rest
    }

    /// None unless the next token can only begin something new. The cursor is then not to be read on.
    #[inline(always)]
    pub fn head(&mut self) -> Option<Head> {
        let start = self.at;
        let is_head = match self.byte() {
            b'%' => {
                let end = self.sigil_end().ok()?;
                self.take_to(end);
                return self.eat(b'=').then_some(Head::Result(Span::new(start, end)));
            }
            b'}' => true,
            b'#' => self.text[start..].starts_with("#dbg_"),
            b'"' => self.string_end(start).is_ok_and(|end| self.byte_at(end) == b':'),
            first => {
                let end = self.name_end(start);
                let is_label = end > start && self.byte_at(end) == b':';
                if is_label && first.is_ascii_alphanumeric() {
                    self.take_to(end + 1);
                    return Some(Head::Label(Span::new(start, end + 1)));
                }
                let word = &self.text[start..end];
                is_label || Opcode::from_word(word).is_some() || is_call_prefix(word)
            }
        };
        is_head.then_some(Head::Other)
    }

    /// Gives the type of the result.
    #[inline(always)]
    fn operands_of(&mut self, opcode: Opcode, row: &mut Details) -> Read<WrittenType> {
        use Opcode::*;
        let void = implied(Type::VOID);
        Ok(match opcode {
            Load => {
                row.written = self.ty()?;
                self.comma_after_pointee(row.written)?;
                self.operand()?;
                row.suffix = self.modifiers(WordPlace::Ordering)?;
                row.written
            }
            Store | AtomicRmw | CmpXchg => {
                self.operand()?;
                let stored = self.next_operand()?;
                if opcode == CmpXchg {
                    self.next_operand()?;
                }
                row.suffix = self.modifiers(WordPlace::Ordering)?;
                match opcode {
                    Store => void,
                    AtomicRmw => stored,
                    _ => implied(Type::structure(false, [stored.id, Type::I1])),
                }
            }
            GetElementPtr => {
                row.written = self.ty()?;
                self.comma_after_pointee(row.written)?;
                let mut result = self.operand()?.id;
                while self.eat_comma_before_operand() {
                    let index = self.operand()?.id;
                    result = match index.kind() {
                        // It may stand for a vector.
                        TypeKind::Named | TypeKind::Unknown => Type::UNKNOWN,
                        _ => result.with_lanes(result.lanes().or(index.lanes())),
                    };
                }
                implied(if result.kind() == TypeKind::Pointer { result } else { Type::UNKNOWN })
            }
            Call | Invoke | CallBr => self.call(opcode, row)?,
            Alloca => {
                row.written = self.ty()?;
                implied(Type::PTR)
            }
            Phi => {
                row.written = self.ty()?;
                let mut has_pair = self.byte() == b'[';
                while has_pair {
                    self.phi_pair(row.written)?;
                    has_pair = self.eat_comma_before_operand();
                }
                row.written
            }
            FNeg | Freeze => self.operand()?,
            Select => {
                self.operand()?;
                let chosen = self.next_operand()?;
                self.next_operand().map(|_| chosen)?
            }
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => {
                self.element_access(opcode)?
            }
            VaArg => {
                self.operand()?;
                self.comma()?;
                row.written = self.ty()?;
                row.written
            }
            DebugRecord => {
                self.expect(b'(')?;
                self.list(b')', Self::metadata).map(|()| void)?
            }
            Ret => {
                row.written = self.ty()?;
                if row.written.id != Type::VOID {
                    self.operand_of(row.written, Role::Use)?;
                }
                void
            }
            Br | Switch | IndirectBr => self.branch(opcode).map(|()| void)?,
            Resume => self.operand().map(|_| void)?,
            Unreachable | Fence => void,
            LandingPad | CatchPad | CleanupPad | CatchSwitch | CatchRet | CleanupRet => self.exception(opcode, row)?,
            _ if opcode.is_cast() => {
                self.operand()?;
                row.written = self.destination_type()?;
                row.written
            }
            _ if opcode.is_binary() => self.binary(opcode, row)?,
            _ => return Err(GrammarFault::Unclear),
        })
    }

    /// Gives its type.
    #[inline(never)]
    fn operand(&mut self) -> Read<WrittenType> {
        let ty = self.ty()?;
        self.operand_of(ty, Role::Use).map(|()| ty)
    }

    fn next_operand(&mut self) -> Read<WrittenType> {
        self.comma()?;
        self.operand()
    }

    #[inline(always)]
    fn operand_of(&mut self, ty: WrittenType, role: Role) -> Read<()> {
        let start = self.at;
        if self.byte() != b'%' || ty.id == Type::METADATA {
            return self.other_operand_of(ty.id, ty.span, role);
        }
        let name = self.local(ty, role)?;
        self.operands.push(Operand { ty, span: Span::new(start, self.end), kind: OperandKind::Local, name });
        Ok(())
    }

    #[inline(never)]
    fn other_operand_of(&mut self, id: Type, span: Span, role: Role) -> Read<()> {
        let operand = self.value(WrittenType { id, span }, role)?;
        self.operands.push(operand);
        Ok(())
    }

    /// Takes a comma unless metadata follows it.
    #[inline(always)]
    fn eat_comma_before_operand(&mut self) -> bool {
        let (at, end) = (self.at, self.end);
        let found = self.eat(b',') && self.byte() != b'!';
        if !found {
            self.move_to(end, at);
        }
        found
    }

    /// `label %name`, or any other typed value, which the checker will refuse.
    fn destination(&mut self) -> Read<WrittenType> {
        let start = self.at;
        let ty =
            if self.eat_word("label") { WrittenType { id: Type::LABEL, span: self.since(start) } } else { self.ty()? };
        self.operand_of(ty, if ty.id == Type::LABEL { Role::Successor } else { Role::Use }).map(|()| ty)
    }

    fn destinations(&mut self) -> Read<()> {
        self.expect(b'[')?;
        self.list(b']', |cursor| cursor.destination().map(drop))
    }

    fn binary(&mut self, opcode: Opcode, row: &Details) -> Read<WrittenType> {
        let compares = matches!(opcode, Opcode::ICmp | Opcode::FCmp);
        if compares && row.flags.is_empty() {
            return Err(self.missing_before_operand(Missing::Predicate));
        }
        let ty = self.operand()?;
        self.comma()?;
        self.operand_of(ty, Role::Use)?;
        Ok(match ty.id.kind() {
            _ if !compares => ty,
            TypeKind::Unknown | TypeKind::Named => implied(Type::UNKNOWN),
            _ => implied(Type::I1.with_lanes(ty.id.lanes())),
        })
    }

    fn branch(&mut self, opcode: Opcode) -> Read<()> {
        if self.destination()?.id == Type::LABEL {
            return if opcode == Opcode::Br { Ok(()) } else { Err(GrammarFault::Unclear) };
        }
        self.comma()?;
        if opcode == Opcode::IndirectBr {
            return self.destinations();
        }
        self.destination()?;
        if opcode == Opcode::Br {
            return self.comma().and_then(|()| self.destination().map(drop));
        }
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.operand()?;
            self.comma()?;
            self.destination()?;
        }
        Ok(())
    }

    fn phi_pair(&mut self, ty: WrittenType) -> Read<()> {
        self.expect(b'[')?;
        self.operand_of(ty, Role::Use)?;
        self.comma()?;
        self.operand_of(implied(Type::LABEL), Role::Incoming)?;
        self.expect(b']')
    }

    fn element_access(&mut self, opcode: Opcode) -> Read<WrittenType> {
        let whole = self.operand()?;
        if opcode != Opcode::ExtractValue {
            self.next_operand()?;
        }
        let element = if whole.id.lanes().is_some() { whole.id.scalar() } else { Type::UNKNOWN };
        Ok(match opcode {
            Opcode::ExtractElement => implied(element),
            Opcode::InsertElement => self.next_operand().map(|_| whole)?,
            Opcode::ShuffleVector => {
                let lanes = self.next_operand()?.id.lanes();
                implied(if lanes.is_some() { element.with_lanes(lanes) } else { Type::UNKNOWN })
            }
            _ => {
                self.comma()?;
                loop {
                    let index = self.bare_index()?;
                    self.operands.push(index);
                    if !self.eat_comma_before_operand() {
                        break if opcode == Opcode::InsertValue { whole } else { implied(Type::UNKNOWN) };
                    }
                }
            }
        })
    }

    fn call(&mut self, opcode: Opcode, row: &mut Details) -> Read<WrittenType> {
        let (written, result) = self.type_and_result()?;
        row.written = written;
        self.operand_of(implied(Type::UNKNOWN), Role::Callee)?;
        let first = self.operands.len();
        self.expect(b'(')?;
        self.list(b')', Self::argument)?;
        row.arguments = (self.operands.len() - first) as u32;
        let start = self.at;
        self.modifiers(WordPlace::FunctionAttribute)?;
        if self.eat(b'[') {
            self.list(b']', |cursor| {
                cursor.string()?;
                cursor.expect(b'(')?;
                cursor.list(b')', |cursor| cursor.operand().map(drop))
            })?;
        }
        row.suffix = self.since(start);
        if opcode != Opcode::Call {
            self.expect_word("to")?;
            self.destination()?;
        }
        match opcode {
            Opcode::Invoke => self.expect_word("unwind").and_then(|()| self.destination().map(drop))?,
            Opcode::CallBr => self.destinations()?,
            _ => {}
        }
        Ok(result)
    }

    fn argument(&mut self) -> Read<()> {
        if !self.eat_word("...") {
            let ty = self.ty()?;
            if ty.id != Type::METADATA {
                self.modifiers(WordPlace::ParameterAttribute)?;
            }
            self.operand_of(ty, Role::Use)?;
        }
        Ok(())
    }

    fn exception(&mut self, opcode: Opcode, row: &mut Details) -> Read<WrittenType> {
        use Opcode::*;
        if opcode == LandingPad {
            row.written = self.ty()?;
            self.eat_word("cleanup");
            while self.eat_word("catch") || self.eat_word("filter") {
                self.operand()?;
            }
            return Ok(row.written);
        }
        let returns = matches!(opcode, CatchRet | CleanupRet);
        self.expect_word(if returns { "from" } else { "within" })?;
        self.operand_of(implied(Type::TOKEN), Role::Use)?;
        match opcode {
            CatchPad | CleanupPad => self.expect(b'[').and_then(|()| self.list(b']', |it| it.operand().map(drop)))?,
            CatchRet => self.expect_word("to").and_then(|()| self.destination().map(drop))?,
            _ => {
                if opcode == CatchSwitch {
                    self.destinations()?;
                }
                self.expect_word("unwind")?;
                if self.eat_word("to") { self.expect_word("caller")? } else { self.destination().map(drop)? }
            }
        }
        Ok(implied(if returns { Type::VOID } else { Type::TOKEN }))
    }

    /// What commas add after the operands: an alignment, metadata, and an `alloca`'s count and address space.
    #[inline]
    fn properties(&mut self, opcode: Opcode, row: &mut Details) -> Read<()> {
        while self.eat(b',') {
            if self.byte() == b'!' {
                if row.attachments == 0 {
                    row.attachments = self.at as u32;
                }
                self.attachment()?;
            } else if self.eat_word("align") {
                let start = self.at;
                self.unsigned().map_err(|_| self.missing(Missing::Value))?;
                row.alignment = self.since(start);
            } else if opcode == Opcode::Alloca && self.eat_word("addrspace") {
                row.result.id = self.address_space()?;
            } else if opcode == Opcode::Alloca && self.at_type() {
                self.operand()?;
            } else if self.at_type() || self.at_value() {
                return Err(self.missing(Missing::Nothing));
            } else {
                row.result.id = if opcode == Opcode::Alloca { Type::UNKNOWN } else { row.result.id };
                return Err(self.unclear(WordPlace::Keyword("align addrspace")));
            }
        }
        Ok(())
    }

    /// `!kind !node`: the span of each.
    #[inline]
    pub fn attachment(&mut self) -> Read<(Span, Span)> {
        let start = self.at;
        if self.byte_at(start + 1).is_ascii_digit() {
            return Err(GrammarFault::Unclear);
        }
        let role =
            if self.eat_word("!dbg") { Role::DebugLocation } else { self.node_name(Role::Use).map(|()| Role::Use)? };
        let (kind, node) = (self.since(start), self.at);
        match (self.byte(), self.byte_at(node + 1)) {
            (b'!', b'0'..=b'9') => self.node_name(role)?,
            (b'!', _) => self.metadata()?,
            _ => return Err(GrammarFault::Unclear),
        }
        Ok((kind, self.since(node)))
    }

    /// The fault in text that is left over after an instruction.
    #[cold]
    pub fn leftover(&mut self, opcode: Opcode) -> GrammarFault {
        let is_attachment = self.byte() == b'!' && self.byte_at(self.at + 1).is_ascii_alphabetic();
        match opcode {
            Opcode::LandingPad => self.unclear(WordPlace::Keyword("cleanup catch filter")),
            _ if is_attachment || self.at_word("align") || self.at_word("addrspace") => self.missing(Missing::Comma),
            Opcode::GetElementPtr | Opcode::Phi | Opcode::Alloca | Opcode::ExtractValue | Opcode::InsertValue => {
                self.missing_before_operand(Missing::Comma)
            }
            _ if self.at_type() => self.missing(if self.starts_line() { Missing::Opcode } else { Missing::Comma }),
            _ if self.at_value() => self.missing(Missing::Nothing),
            _ => self.unclear(WordPlace::Keyword("align")),
        }
    }
}
