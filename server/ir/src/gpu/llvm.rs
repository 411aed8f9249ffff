//! The dependences of an LLVM function.

use std::borrow::Cow;

use cyclens_syntax::llvm::{Function, Instruction, Operand, OperandKind, Parameter};
use cyclens_syntax::{NameKind, OpId, Opcode, Origin, Tree, ValueId, names};

use super::builtins::{self, Builtin, Gives, Scope};
use super::dependences::{BlockValue, Dependences, Subject, Verdict};
use crate::values::defining_op;

pub(super) fn dependences(tree: &Tree, function: OpId, verdict: impl Fn(OpId) -> Verdict) -> Dependences {
    let mut results = vec![None; tree.ops.len()];
    for value in tree.value_ids() {
        defining_op(tree, value).into_iter().for_each(|op| results[op.index()] = Some(value));
    }
    let mut all = Dependences::default();
    for op in tree.regions_of(function).flat_map(|region| tree[region].ops.iter()) {
        let block = tree[op].block;
        // LLVM marks a terminator in place of its result.
        let subject = match results[op.index()] {
            _ if tree[op].opcode.is_terminator() => Subject::Branch(op),
            Some(value) => Subject::Value(value),
            None => continue,
        };
        let verdict = verdict(op);
        if let Verdict::Divergent(source) = verdict {
            all.sources.push((subject, source));
        }
        let follow = |operand| all.add(Subject::Value(operand), subject, block);
        match verdict {
            Verdict::Uniform => continue,
            Verdict::LikeArguments(positions) => positions.pick(arguments(tree, op)).flatten().for_each(follow),
            Verdict::Divergent(_) | Verdict::LikeOperands => tree.operands(op).flatten().for_each(follow),
        }
        if let Subject::Value(value) = subject {
            let is_merge = tree[op].opcode == Opcode::Phi && !has_one_input(tree, op, value);
            all.values.push(BlockValue { block, value: subject, is_merge });
        }
    }
    all
}

/// Whether all inputs of a phi are the same, but for itself, `undef` and `poison`.
fn has_one_input(tree: &Tree, op: OpId, result: ValueId) -> bool {
    let inputs = tree.instruction(op).into_iter().flat_map(Instruction::incoming).map(|pair| pair.value);
    let counts = |input: &&Operand| {
        !matches!(input.kind, OperandKind::Undef | OperandKind::Poison) && input.value(tree) != Some(result)
    };
    let mut inputs = inputs.filter(counts);
    let Some(first) = inputs.next() else { return true };
    let bits = |input: &Operand| Some(input.integer(&tree.text)? << 128u32.saturating_sub(input.ty.id.width()?.max(1)));
    inputs.all(|input| match (first.value(tree), bits(first)) {
        (Some(value), _) => input.value(tree) == Some(value),
        (_, Some(number)) => bits(input) == Some(number),
        _ => tree.phrase(first.span).same_tokens(tree.phrase(input.span)),
    })
}

/// In order, the unnamed ones too.
pub(super) fn parameters(tree: &Tree, function: OpId) -> Vec<Option<ValueId>> {
    let is_unnamed = |&value: &ValueId| tree[value].origin == Origin::Parameter(function) && tree[value].name.is_none();
    let mut unnamed: Vec<ValueId> = tree.value_ids().filter(is_unnamed).collect();
    unnamed.sort_by_key(|&value| std::cmp::Reverse(tree[value].number));
    let written = header(tree, function).map(|header| header.parameters).unwrap_or_default();
    let value = |parameter: &Parameter| match parameter.name {
        Some(name) => tree[tree.name_at(name.start)?].value(),
        None => unnamed.pop(),
    };
    written.iter().map(value).collect()
}

/// What a call passes, in order.
pub(super) fn arguments(tree: &Tree, call: OpId) -> impl Iterator<Item = Option<ValueId>> {
    let arguments = tree.instruction(call).and_then(Instruction::call).map_or(&[][..], |call| call.arguments);
    arguments.iter().map(|argument| argument.value(tree))
}

pub(super) fn header(tree: &Tree, function: OpId) -> Option<Function> {
    Function::read(&tree.text, tree[tree.symbol_of(function)?].header).ok()
}

/// The name of the function that an op calls directly.
pub(super) fn callee(tree: &Tree, op: OpId) -> Option<Cow<'_, str>> {
    let name = tree.callee(op).filter(|name| name.kind == NameKind::Global)?;
    Some(names::bare(&tree[name.span], tree.language))
}

/// The builtin that an op calls, or the builtin variable that it reads.
pub(super) fn builtin(tree: &Tree, op: OpId) -> Option<Builtin> {
    match tree[op].opcode {
        Opcode::AtomicRmw | Opcode::CmpXchg => Some(Builtin::giving(Gives::Atomic)),
        opcode if opcode.is_call() => {
            let call = tree.instruction(op).and_then(Instruction::call);
            match call.filter(|call| call.callee.kind == OperandKind::InlineAsm) {
                Some(call) => builtins::of_assembly(call.callee.inline_asm(&tree.text)?.text),
                None => builtins::of_symbol(&callee(tree, op)?, &|at| call?.arguments.get(at)?.integer(&tree.text)),
            }
        }
        _ => {
            let mut globals = tree.names_of(op).iter().filter(|name| name.kind == NameKind::Global);
            let read =
                globals.find_map(|it| builtins::of_symbol(&names::bare(&tree[it.span], tree.language), &|_| None));
            read.filter(|it| it.waits.is_none())
        }
    }
}

/// AMDGPU has no intrinsic for the size of a work-group. It is among the 16-bit fields that a dispatch hands over.
pub(super) fn loaded_size(load: Instruction) -> Option<Builtin> {
    let pointer = load.operands.first().filter(|_| load.written_type().id.width() == Some(16))?;
    let maker = callee(load.tree, underlying_object(load.tree, pointer)?)?;
    matches!(&*maker, "llvm.amdgcn.implicitarg.ptr" | "llvm.amdgcn.dispatch.ptr")
        .then_some(Builtin::giving(Gives::Size(Scope::Group)))
}

pub(super) fn does_work(tree: &Tree, op: OpId) -> bool {
    let is_private = |pointer| underlying_object(tree, pointer).is_some_and(|it| tree[it].opcode == Opcode::Alloca);
    match tree.instruction(op).map(|it| (it.opcode, it.operands)) {
        Some((Opcode::Store, [_, pointer])) => !is_private(pointer),
        Some((Opcode::AtomicRmw | Opcode::CmpXchg, _)) => true,
        _ => callee(tree, op).is_some_and(|name| !name.starts_with("llvm.")) && builtin(tree, op).is_none(),
    }
}

/// The op that makes a pointer, behind a few casts and `getelementptr`s.
fn underlying_object(tree: &Tree, pointer: &Operand) -> Option<OpId> {
    const MOST_STEPS: usize = 8;
    let base = |&op: &OpId| {
        let is_step = matches!(tree[op].opcode, Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast);
        defining_op(tree, tree.instruction(op).filter(|_| is_step)?.operands.first()?.value(tree)?)
    };
    std::iter::successors(defining_op(tree, pointer.value(tree)?), base).take(MOST_STEPS).last()
}
