//! The dependences of an LLVM function.

use std::borrow::Cow;

use cyclens_syntax::llvm::{Function, Instruction, Operand, OperandKind, Parameter};
use cyclens_syntax::{NameKind, OpId, Opcode, Origin, Tree, ValueId, names};

use super::builtins::{self, Builtin};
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
            all.values.push(BlockValue { block, value, is_merge });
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
    let mut globals = tree.names_of(op).iter().filter(|name| name.kind == NameKind::Global);
    match tree[op].opcode {
        Opcode::AtomicRmw | Opcode::CmpXchg => Some(Builtin::Atomic),
        opcode if opcode.is_call() => {
            let argument = |index: usize| tree.instruction(op)?.call()?.arguments.get(index)?.integer(&tree.text);
            Some(builtins::of_symbol(&callee(tree, op)?)?.with_arguments(argument))
        }
        _ => globals.find_map(|name| builtins::of_symbol(&names::bare(&tree[name.span], tree.language))),
    }
}

pub(super) fn is_barrier(tree: &Tree, op: OpId) -> bool {
    let Some(call) = tree.instruction(op).and_then(Instruction::call) else { return false };
    if call.callee.kind == OperandKind::InlineAsm {
        return call.callee.inline_asm(&tree.text).is_some_and(|assembly| builtins::has_barrier(assembly.text));
    }
    let Some(Builtin::Barrier(waits)) = builtin(tree, op) else { return false };
    waits.holds(&call.arguments.iter().map(|argument| argument.integer(&tree.text)).collect::<Vec<_>>())
}
