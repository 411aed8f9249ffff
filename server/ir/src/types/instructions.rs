//! What each instruction demands of its operands' types, as LLVM's parser and verifier have it.

use cyclens_syntax::llvm::{self, Call, Instruction, Operand, OperandKind, Type, TypeKind, TypeShape};
use cyclens_syntax::{Opcode, Span};

use super::checker::{Checked, Checker, Class, is_scalar};
use super::mismatch::Witness;
use super::parts::SpelledType;
use crate::wording;

/// Each integer instruction, with the one that does its work on floating-point values.
const COUNTERPARTS: [(&str, &str); 7] = [
    ("add", "fadd"),
    ("sub", "fsub"),
    ("mul", "fmul"),
    ("sdiv", "fdiv"),
    ("udiv", "fdiv"),
    ("srem", "frem"),
    ("urem", "frem"),
];

const COMPARABLE: Class =
    Class { description: "integers or pointers", has: |ty| matches!(ty.kind(), TypeKind::Integer | TypeKind::Pointer) };
const STORABLE: Class = Class {
    description: "a type that memory can hold",
    has: |ty| !matches!(ty.kind(), TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function),
};
const ATOMIC: Class = Class {
    description: "a pointer, or a number whose size is a power of two of bytes",
    has: |ty| {
        let has_whole_bytes = |width: u32| ty.lanes().is_some() || width >= 8 && width.is_power_of_two();
        ty.kind() == TypeKind::Pointer || ty.width().is_some_and(has_whole_bytes)
    },
};

impl Checker<'_> {
    pub fn instruction(&self, instruction: Instruction) -> Checked {
        for operand in instruction.operands {
            self.operand(operand)?;
        }
        self.signature(instruction)?;
        instruction.alignment().map_or(Ok(()), |span| self.alignment(span))
    }

    fn signature(&self, instruction: Instruction) -> Checked {
        use Opcode::*;
        let (opcode, written) = (instruction.opcode, instruction.written_type());
        match (opcode, instruction.operands) {
            (Load, [pointer]) => self.access(instruction, pointer, written),
            (Store, [value, pointer]) => self.access(instruction, pointer, value.ty),
            (GetElementPtr, operands) => self.address(written, operands).map(drop),
            (Call | Invoke | CallBr, _) => instruction.call().map_or(Ok(()), |call| self.call(instruction, call)),
            (Br | Switch | IndirectBr, _) => self.branch(instruction),
            (Ret, _) => {
                self.require_same(written, self.part(self.result), "What this returns", "the function's result")
            }
            (Alloca, [count]) => self.require(count.ty, Class::INTEGER, " as its count").map(drop),
            (Phi, _) => self.fast_math(instruction),
            (Select, [condition, first, second]) => {
                self.require_same(second.ty, self.part(first.ty), "The second value", "the first value's type")?;
                let (chosen, is_vector) = (self.resolved(first.ty), condition.ty.id.lanes().is_some());
                if chosen.is_known() || !is_vector && condition.ty.id.kind() != TypeKind::Named {
                    let lanes = chosen.lanes().filter(|_| self.resolved(condition.ty).lanes().is_some());
                    self.require_same(
                        condition.ty,
                        SpelledType::implied(Type::I1.with_lanes(lanes)),
                        "The condition",
                        "",
                    )?;
                }
                self.fast_math(instruction)
            }
            (CmpXchg, [pointer, expected, new]) => {
                self.require_same(new.ty, self.part(expected.ty), "The new value", "the expected value's type")?;
                self.require(expected.ty, COMPARABLE, "")?;
                self.access(instruction, pointer, expected.ty)
            }
            (AtomicRmw, [pointer, value]) => {
                match instruction.predicate().map(|operation| operation.name) {
                    Some("add" | "sub" | "and" | "nand" | "or" | "xor" | "max" | "min" | "umax" | "umin") => {
                        self.require(value.ty, Class::INTEGERS, "")?
                    }
                    Some("fadd" | "fsub" | "fmax" | "fmin") => self.require(value.ty, Class::FLOATS, "")?,
                    _ => Type::UNKNOWN,
                };
                self.access(instruction, pointer, value.ty)
            }
            (ExtractElement | InsertElement | ShuffleVector, _) => self.vector(opcode, instruction.operands),
            (ExtractValue, [aggregate, indices @ ..]) => self.member(aggregate.ty, indices).map(drop),
            (InsertValue, [aggregate, value, indices @ ..]) => {
                let member = self.member(aggregate.ty, indices)?;
                let is_same = self.require_same(value.ty, member, "The inserted value", "the member's type");
                is_same.map_err(|it| self.about(self.part(aggregate.ty), *it).into())
            }
            (_, [from]) if opcode.is_cast() => self.cast(opcode, self.tree[self.op].name, from.ty, written),
            (_, [first, ..]) if opcode.is_binary() || opcode == FNeg => self.arithmetic(instruction, first),
            _ => Ok(()),
        }
    }

    fn arithmetic(&self, instruction: Instruction, first: &Operand) -> Checked {
        use Opcode::*;
        let class = match instruction.opcode {
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp => Class::FLOATS,
            ICmp => COMPARABLE,
            _ => Class::INTEGERS,
        };
        let ty = self.resolved(first.ty);
        if (class.has)(ty) || !ty.is_known() {
            return if matches!(instruction.opcode, ICmp | FCmp) { self.predicate(instruction) } else { Ok(()) };
        }
        let (keyword, word) = (self.tree[self.op].name, self.tree.op_name(self.op));
        let message = format!("`{word}` works on {}, not on {}.", class.description, self.part(first.ty).shown());
        let others = COUNTERPARTS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).filter(|&(own, _)| own == word);
        // The flags of the one do not suit the other.
        let head = if instruction.flags_span().is_empty() { keyword } else { keyword.to(instruction.flags_span()) };
        Err(others.fold(self.mismatch(keyword, message), |it, (_, other)| it.or_write(head, other)).into())
    }

    /// Refuses a predicate of the other comparison.
    fn predicate(&self, instruction: Instruction) -> Checked {
        let flags = &self.tree[instruction.flags_span()];
        let last = &flags[flags.bytes().rposition(|byte| !byte.is_ascii_alphanumeric()).map_or(0, |at| at + 1)..];
        let is_integer = instruction.opcode == Opcode::ICmp;
        let other = if is_integer { Opcode::FCmp } else { Opcode::ICmp };
        if llvm::is_predicate(instruction.opcode, last) || !llvm::is_predicate(other, last) {
            return Ok(());
        }
        let Some(predicate) = instruction.predicate() else { return Ok(()) };
        let (compared, prefix) = if is_integer { ("floating-point values", "s") } else { ("integers", "o") };
        let shown = self.part(instruction.operands[0].ty).shown();
        let mismatch = self.mismatch(predicate.span, format!("`{last}` compares {compared}, not {shown}."));
        let relation = &last[last.len() - 2..];
        let fitting = [relation.to_owned(), format!("{prefix}{relation}")].into_iter();
        let fitting = fitting.filter(|word| llvm::is_predicate(instruction.opcode, word));
        Err(fitting.fold(mismatch, |it, word| it.or_write(predicate.span, word)).into())
    }

    #[inline]
    fn fast_math(&self, instruction: Instruction) -> Checked {
        let result = instruction.result_type();
        let is_other = matches!(result.id.kind(), TypeKind::Integer | TypeKind::Pointer | TypeKind::Void);
        // Such flags come first.
        let flags = instruction.flags_span();
        let length = self.tree[flags].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let flag = Span { end: flags.start + length as u32, ..flags };
        if !is_other || flag.is_empty() || !llvm::is_fast_math_flag(&self.tree[flag]) {
            return Ok(());
        }
        let message =
            format!("`{}` needs a floating-point result, not {}.", &self.tree[flag], self.part(result).shown());
        Err(self.mismatch(flag, message).into())
    }

    fn access(&self, instruction: Instruction, pointer: &Operand, value: llvm::WrittenType) -> Checked {
        self.require(pointer.ty, Class::POINTER, " as its address")?;
        let is_plain = matches!(instruction.opcode, Opcode::Load | Opcode::Store)
            && (instruction.flags_span().is_empty() || !instruction.has_flag("atomic"));
        match is_plain {
            true if value.id.kind() == TypeKind::Named => Ok(()),
            true => self.require(value, STORABLE, "").map(drop),
            false => self.require(value, ATOMIC, "").map(drop),
        }
    }

    fn branch(&self, instruction: Instruction) -> Checked {
        let Some((first, rest)) = instruction.operands.split_first().filter(|(_, rest)| !rest.is_empty()) else {
            return Ok(());
        };
        match instruction.opcode {
            Opcode::Br => self.require_same(first.ty, SpelledType::implied(Type::I1), "The condition", "")?,
            Opcode::Switch => self.require(first.ty, Class::INTEGER, "").map(drop)?,
            _ => self.require(first.ty, Class::POINTER, "").map(drop)?,
        }
        for (index, operand) in rest.iter().enumerate() {
            if instruction.opcode != Opcode::Switch || index % 2 == 0 {
                self.require_same(operand.ty, SpelledType::implied(Type::LABEL), "A destination", "")?;
                continue;
            }
            self.require_same(operand.ty, self.part(first.ty), "A case", "the type that is switched on")?;
            if operand.kind == OperandKind::Local {
                return Err(self.mismatch(operand.span, "A case must be an integer constant.".to_owned()).into());
            }
        }
        Ok(())
    }

    fn vector(&self, opcode: Opcode, operands: &[Operand]) -> Checked {
        const MASK: Class =
            Class { description: "a vector of `i32`", has: |ty| ty.lanes().is_some() && ty.scalar() == Type::I32 };
        let [first, second, ..] = operands else { return Ok(()) };
        let (vector, last) = (self.require(first.ty, Class::VECTOR, "")?, &operands[operands.len() - 1]);
        if opcode == Opcode::ShuffleVector {
            self.require_same(second.ty, self.part(first.ty), "The second vector", "the first vector's type")?;
            return self.require(last.ty, MASK, " as its mask").map(drop);
        }
        if opcode == Opcode::InsertElement {
            self.require_same(second.ty, SpelledType::implied(vector.scalar()), "The inserted element", "")?;
        }
        self.require(last.ty, Class::INTEGER, " as its index").map(drop)
    }

    fn call(&self, instruction: Instruction, call: Call) -> Checked {
        self.fast_math(instruction)?;
        let written = instruction.written_type();
        if written.id.kind() == TypeKind::Function {
            self.arguments(call, self.part(written))?;
        }
        let may_be_aligned = |it: &&Operand| {
            let attributes = &self.tree[Span { start: it.ty.span.end, end: it.span.start }];
            attributes.as_bytes().array_windows().any(|word| word == b"align")
        };
        for attribute in call.arguments.iter().filter(may_be_aligned).flat_map(|it| it.attributes(&self.tree.text)) {
            if let ("align", Some(value)) = (attribute.name, attribute.value_span) {
                self.alignment(value)?;
            }
        }
        let callee = call.callee;
        if let Some(value) = callee.value(self.tree).filter(|_| callee.name.is_some_and(|it| !self.tree[it].uncertain))
        {
            let ty = self.body(self.value_type(value));
            if ty.id.is_known() && ty.id.kind() != TypeKind::Function && !is_scalar(ty.id, TypeKind::Pointer) {
                let message =
                    format!("{} has type {}, and only a pointer can be called.", self.quoted(callee.span), ty.shown());
                return Err(self.mismatch(callee.span, message).into());
            }
        }
        if self.tree[callee.span].starts_with("@llvm.") { self.intrinsic(instruction, call) } else { Ok(()) }
    }

    /// Against the function type that is written at the call.
    fn arguments(&self, call: Call, written: SpelledType) -> Checked {
        let shape = written.shape();
        let Some(TypeShape::Function { parameters, is_variadic, list, .. }) = shape.as_deref() else { return Ok(()) };
        for (argument, &parameter) in call.arguments.iter().zip(parameters) {
            self.require_same(argument.ty, self.part(parameter), "This argument", "the parameter's type")?;
        }
        let (given, wanted) = (call.arguments.len(), parameters.len());
        if given == wanted || given > wanted && *is_variadic {
            return Ok(());
        }
        let bound = if *is_variadic { "at least " } else { "" };
        let message = format!(
            "A call of type {} takes {bound}{}, not {given}.",
            written.shown(),
            wording::count(wanted, "argument")
        );
        Err(self.mismatch(call.callee.span, message).witness(Witness::InItem(*list), "the parameters").into())
    }

    /// Any other function may be called with another type than it has.
    fn intrinsic(&self, instruction: Instruction, call: Call) -> Checked {
        let called = call.function_type();
        let contradiction =
            (called.is_known() && !called.has_names()).then(|| self.contradiction(call.callee.span, called));
        let Some((key, declared)) = contradiction.flatten().filter(|(_, it)| !it.id.has_names() && !it.is_huge())
        else {
            return Ok(());
        };
        let Ok(function) = llvm::Function::read(declared.text, declared.span) else { return Ok(()) };
        let name = self.quoted(call.callee.span);
        let parameters =
            call.arguments.iter().zip(&function.parameters).map(|(it, wanted)| (it.ty, wanted.ty, "This argument"));
        let mut pairs = parameters.chain([(instruction.result_type(), function.result, "The result")]);
        let mismatch = match pairs.find(|(given, wanted, _)| given.id != wanted.id) {
            Some((given, wanted, subject)) => {
                self.different(given, declared.sibling(wanted), &format!("{subject} of {name}"), "")
            }
            None if function.is_variadic => {
                self.mismatch(call.callee.span, format!("{name} is variadic, so a call must spell out its type."))
            }
            None if call.arguments.len() == function.parameters.len() => {
                self.mismatch(call.callee.span, format!("{name} is not variadic."))
            }
            None => {
                let (wanted, given) = (wording::count(function.parameters.len(), "argument"), call.arguments.len());
                self.mismatch(call.callee.span, format!("{name} takes {wanted}, not {given}."))
            }
        };
        Err(mismatch.witness(Witness::Definition(key), "its declaration").into())
    }
}
