//! Which instructions and parameters diverge of themselves, by target.

use cyclens_syntax::llvm::{self as views, Instruction};
use cyclens_syntax::{Language, Name, OpId, Opcode, Tree, ValueId};

use super::amdgpu;
use super::surroundings::Surroundings;
use crate::code::Code;
use crate::gpu::builtins::Gives;
use crate::gpu::dependences::{Positions, Source, Subject, Verdict};
use crate::gpu::divergence::Divergence;
use crate::gpu::target::Target;
use crate::gpu::{function, llvm};

/// The address space of a shader's inputs.
const SPIRV_INPUT: u32 = 7;

pub fn analyse(code: &Code, function: OpId, around: &Surroundings) -> Divergence {
    let tree = &code.tree;
    let has_one_lane = around.attributes.has_one_lane || around.group_size == Some([1; 3]);
    if around.target == Target::Amdgpu && has_one_lane {
        return Divergence::default();
    }
    let mut dependences = function::dependences(tree, function, |op| match tree.language {
        Language::Llvm | Language::Mir => llvm_verdict(tree, op, around),
        Language::Mlir => portable_verdict(tree, op, around),
    });
    let parameters = divergent_parameters(tree, function, around).into_iter();
    dependences.sources.extend(parameters.map(|value| (Subject::Value(value), Source::UnknownParameter)));
    Divergence::new(code, function, &mut dependences)
}

fn divergent_parameters(tree: &Tree, function: OpId, around: &Surroundings) -> Vec<ValueId> {
    let parameters = function::parameters(tree, function).into_iter();
    let header = match tree.language {
        Language::Llvm | Language::Mir => llvm::header(tree, function).unwrap_or_default(),
        // Any other function may be a host's, or an entry point that only its dialect knows for one.
        Language::Mlir => {
            return parameters
                .flatten()
                .filter(|_| tree.op_name(function) == "gpu.func" && !around.is_kernel)
                .collect();
        }
    };
    let convention = header.calling_convention(&tree.text).unwrap_or_default();
    let is_ptx_kernel = convention == "ptx_kernel" || convention.ends_with("71");
    let is_annotated = around.is_kernel && tree.symbol_of(function).is_some_and(|symbol| !tree[symbol].is_kernel);
    let is_uniform = |parameter: &views::Parameter| {
        let has = |word| views::attributes(&tree.text, parameter.attributes).any(|it| it.name == word);
        match around.target {
            Target::Amdgpu if around.is_kernel && !is_ptx_kernel && !is_annotated => true,
            Target::Amdgpu => has("inreg") || convention.starts_with("amdgpu_") && has("byval"),
            Target::Nvptx => is_ptx_kernel || is_annotated,
            Target::Spirv | Target::Dxil | Target::OtherGpu | Target::Cpu => around.is_kernel,
        }
    };
    parameters.zip(&header.parameters).filter(|(_, written)| !is_uniform(written)).filter_map(|(it, _)| it).collect()
}

fn llvm_verdict(tree: &Tree, op: OpId, around: &Surroundings) -> Verdict {
    let Some(instruction) = tree.instruction(op) else { return Verdict::LikeOperands };
    let is_private = |spaces: &[u32]| {
        let pointer = instruction.operands.first().filter(|_| instruction.opcode == Opcode::Load);
        pointer.and_then(|pointer| pointer.ty.id.address_space()).is_some_and(|space| spaces.contains(&space))
    };
    let verdict = match around.target {
        Target::Amdgpu | Target::Nvptx if is_private(&[0, 5]) => Verdict::Divergent(Source::PrivateLoad),
        Target::Amdgpu => amdgpu::verdict(instruction, around),
        Target::Nvptx => nvptx_verdict(instruction),
        // SPIR's private and generic memory, and what SPIR-V's back end calls `Private`.
        Target::Spirv if is_private(&[0, 4, 10]) && llvm::builtin(tree, op).is_none() => {
            Verdict::Divergent(Source::PrivateLoad)
        }
        Target::Spirv if is_private(&[SPIRV_INPUT]) && !reads_named_builtin(instruction) => {
            Verdict::Divergent(Source::PerLane)
        }
        Target::Dxil if is_private(&[0]) => Verdict::Divergent(Source::PrivateLoad),
        Target::Spirv | Target::Dxil | Target::OtherGpu | Target::Cpu => portable_verdict(tree, op, around),
    };
    match verdict {
        Verdict::Divergent(_) if is_no_source(instruction, around) => Verdict::LikeOperands,
        verdict => verdict,
    }
}

/// Such a variable is known by its name, whatever its address space.
fn reads_named_builtin(load: Instruction) -> bool {
    load.operands.first().is_some_and(|pointer| load.tree[pointer.span].contains("__spirv_BuiltIn"))
}

fn is_no_source(instruction: Instruction, around: &Surroundings) -> bool {
    let Some(call) = instruction.call() else { return false };
    let is_listed = |start: u32| around.no_sources.binary_search(&start).is_ok();
    is_listed(call.callee.span.start)
        || instruction.attributes().any(|it| it.name == "nodivergencesource" || is_listed(it.span.start))
}

/// Every call is a source, even one that reads the block's id.
fn nvptx_verdict(instruction: Instruction) -> Verdict {
    match (llvm::builtin(instruction.tree, instruction.op).map(|it| it.gives), instruction.opcode) {
        (Some(Gives::ThreadId(_)), Opcode::Call) => Verdict::Divergent(Source::ThreadId),
        (Some(Gives::Atomic), Opcode::Call | Opcode::AtomicRmw | Opcode::CmpXchg) => Verdict::Divergent(Source::Atomic),
        (_, Opcode::Call) => Verdict::Divergent(Source::UnknownCall),
        _ => Verdict::LikeOperands,
    }
}

/// Where LLVM has no analysis. A function that is only declared is taken for one of a library, such as `sqrt`.
fn portable_verdict(tree: &Tree, op: OpId, around: &Surroundings) -> Verdict {
    let is_defined = |callee: &Name| around.defined_callees.binary_search(&callee.span.start).is_ok();
    match function::builtin(tree, op).map(|it| it.gives) {
        Some(Gives::ThreadId(_)) => Verdict::Divergent(Source::ThreadId),
        Some(Gives::PerLane) => Verdict::Divergent(Source::PerLane),
        Some(Gives::Atomic) => Verdict::Divergent(Source::Atomic),
        Some(Gives::ReadLane) => Verdict::LikeArguments(Positions::of([1])),
        Some(Gives::WaveId | Gives::WaveWide | Gives::GroupWide | Gives::Size(_)) => Verdict::Uniform,
        Some(Gives::Computed) => Verdict::LikeOperands,
        None if tree.callee(op).is_some_and(is_defined) => Verdict::Divergent(Source::UnknownCall),
        None => Verdict::LikeOperands,
    }
}
