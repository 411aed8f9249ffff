//! AMDGPU's sources of divergence, and what it holds to be always uniform.

use cyclens_syntax::llvm::{Instruction, Operand, Type};
use cyclens_syntax::{Opcode, Tree};

use super::surroundings::Surroundings;
use crate::gpu::builtins::{is_in, is_in_any};
use crate::gpu::dependences::{Source, Verdict};
use crate::gpu::llvm;
use crate::values::defining_op;

const PER_LANE: &[&str] = &[
    "call.whole.wave",
    "dead",
    "ds.load",
    "ds.ordered",
    "ds.read",
    "ds.swizzle",
    "else",
    "global.load.tr",
    "global.load.tr4",
    "global.load.tr6",
    "init.whole.wave",
    "interp.mov",
    "interp.p1",
    "inverse.ballot",
    "lds.direct",
    "lds.param",
    "live.mask",
    "loop",
    "mfma",
    "mov.dpp",
    "mov.dpp8",
    "permlane",
    "permlane16",
    "permlane32",
    "permlanex16",
    "ps.live",
    "smfmac",
    "swmmac",
    "update.dpp",
    "wmma",
    "writelane",
];

const ATOMICS: &[&str] = &[
    "atomic",
    "buffer.atomic",
    "ds.fadd",
    "ds.fmax",
    "ds.fmin",
    "flat.atomic",
    "global.atomic",
    "image.atomic",
    "raw.buffer.atomic",
    "raw.ptr.buffer.atomic",
    "struct.buffer.atomic",
    "struct.ptr.buffer.atomic",
];

const UNIFORM: &[&str] = &[
    "ballot",
    "cluster.workgroup",
    "fcmp",
    "icmp",
    "if.break",
    "readfirstlane",
    "readlane",
    "s.getpc",
    "s.getreg",
    "s.memrealtime",
    "s.memtime",
    "workgroup.id",
];

pub(super) fn verdict(instruction: Instruction, around: &Surroundings) -> Verdict {
    let is_uniform = match (instruction.opcode, instruction.operands) {
        (Opcode::AtomicRmw | Opcode::CmpXchg, _) => return Verdict::Divergent(Source::Atomic),
        (Opcode::Call, _) => return call_verdict(instruction, around),
        (Opcode::Invoke, _) => return Verdict::Divergent(Source::UnknownCall),
        (Opcode::ExtractValue, [aggregate, index]) => is_scalar_part(instruction.tree, aggregate, index),
        (Opcode::LShr | Opcode::AShr | Opcode::And, [left, right]) => drops_the_lane(instruction, left, right, around),
        _ => false,
    };
    if is_uniform { Verdict::Uniform } else { Verdict::LikeOperands }
}

fn call_verdict(call: Instruction, around: &Surroundings) -> Verdict {
    if let Some(constraints) = constraints(call) {
        let is_vector = outputs(constraints).any(is_vector_output) || call.result_type().id == Type::I1;
        return if is_vector { Verdict::Divergent(Source::PerLane) } else { Verdict::Uniform };
    }
    let callee = llvm::callee(call.tree, call.op).unwrap_or_default();
    let Some(intrinsic) = callee.strip_prefix("llvm.") else { return Verdict::Divergent(Source::UnknownCall) };
    match intrinsic.strip_prefix("amdgcn.") {
        Some(name) if is_in_any(name, UNIFORM) => Verdict::Uniform,
        Some(name) if is_in(name, "workitem.id") && is_fixed_in_wave(name, around) => Verdict::LikeOperands,
        Some(name) if is_in_any(name, &["workitem.id", "mbcnt"]) => Verdict::Divergent(Source::ThreadId),
        Some(name) if is_in_any(name, ATOMICS) => Verdict::Divergent(Source::Atomic),
        Some(name) if is_in_any(name, PER_LANE) || is_in_any(name, &["if", "interp.p2"]) && !name.contains("rtz") => {
            Verdict::Divergent(Source::PerLane)
        }
        None if is_in(intrinsic, "r600.read.tidig") => Verdict::Divergent(Source::ThreadId),
        None if is_in(intrinsic, "read_register") && reads_vector_register(call, around) => {
            Verdict::Divergent(Source::PerLane)
        }
        _ => Verdict::LikeOperands,
    }
}

/// Whether a work-group's shape keeps the y or z id the same in each wave.
fn is_fixed_in_wave(id: &str, around: &Surroundings) -> bool {
    let Some([x, y, z]) = around.group_size else { return false };
    let has_whole_rows = x.is_power_of_two() && x >= around.attributes.wave_size() || (y, z) == (1, 1);
    id.ends_with(".y") && (y == 1 || has_whole_rows) || id.ends_with(".z") && (z == 1 || has_whole_rows)
}

/// Whether it shifts or masks away the bits of the x id that tell a wave's lanes apart.
fn drops_the_lane(instruction: Instruction, left: &Operand, right: &Operand, around: &Surroundings) -> bool {
    let tree = instruction.tree;
    let Some([x, y, z]) = around.group_size else { return false };
    let lane_bits = around.attributes.wave_size().ilog2();
    let is_x = |operand| made_by(tree, operand).is_some_and(|it| calls(it, "llvm.amdgcn.workitem.id.x"));
    let masks =
        |id, mask: &Operand| is_x(id) && mask.integer(&tree.text).is_some_and(|it| it.trailing_zeros() >= lane_bits);
    let drops = match instruction.opcode {
        Opcode::And => masks(left, right) || masks(right, left),
        _ => is_x(left) && right.integer(&tree.text).is_some_and(|shift| shift >= lane_bits.into()),
    };
    drops && (x.is_power_of_two() || (y, z) == (1, 1))
}

/// Whether it takes the mask from the result of `if` or `else`, or a scalar register from that of inline assembly.
fn is_scalar_part(tree: &Tree, aggregate: &Operand, index: &Operand) -> bool {
    let Some((maker, index)) = made_by(tree, aggregate).zip(index.integer(&tree.text)) else { return false };
    match constraints(maker) {
        Some(constraints) => outputs(constraints).nth(index as usize).is_some_and(|output| !is_vector_output(output)),
        None => index == 1 && (calls(maker, "llvm.amdgcn.if") || calls(maker, "llvm.amdgcn.else")),
    }
}

fn made_by<'a>(tree: &'a Tree, operand: &Operand) -> Option<Instruction<'a>> {
    tree.instruction(defining_op(tree, operand.value(tree)?)?)
}

fn calls(instruction: Instruction, family: &str) -> bool {
    llvm::callee(instruction.tree, instruction.op).is_some_and(|callee| is_in(&callee, family))
}

fn constraints(instruction: Instruction<'_>) -> Option<&str> {
    Some(instruction.call()?.callee.inline_asm(&instruction.tree.text)?.constraints)
}

fn outputs(constraints: &str) -> impl Iterator<Item = &str> {
    constraints.split(',').filter_map(|constraint| constraint.strip_prefix('='))
}

fn is_vector_output(output: &str) -> bool {
    is_vector_register(output.trim_start_matches(['&', '^', '{']))
}

fn is_vector_register(name: &str) -> bool {
    name.starts_with(['v', 'a', 'V']) && !name.starts_with("vcc")
}

fn reads_vector_register(call: Instruction, around: &Surroundings) -> bool {
    let node = call.tree.names_of(call.op).iter().find_map(|name| name.node_number());
    call.result_type().id == Type::I1
        || around.registers.iter().any(|(number, name)| Some(*number) == node && is_vector_register(name))
}
