//! The signs of a GPU in an item. They are noted as it is read, so that code for a CPU is never read again for them.

use cyclens_syntax::llvm::{OperandKind, Type};
use cyclens_syntax::{Language, OpId, Opcode, Span, Tree};

pub use super::builtins::Scope;
use super::builtins::{self, Gives};
use super::target::Target;
use super::{llvm, mlir};

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Signs {
    /// That of its `target triple`.
    pub stated: Option<Target>,
    /// That of its calling conventions, intrinsics and ops.
    pub implied: Option<Target>,
    /// For each barrier, the name of its function and its scope. Ascending.
    pub barrier_holders: Vec<(Span, Scope)>,
    /// It makes or uses a convergence token.
    pub has_tokens: bool,
}

impl Signs {
    pub fn of(tree: &Tree) -> Signs {
        let mut signs = Signs::default();
        match tree.language {
            Language::Llvm => {
                tree.ops_with(|it| (it == Opcode::Entity) | it.is_call()).for_each(|op| signs.note_llvm(tree, op))
            }
            Language::Mlir => tree.op_ids().for_each(|op| signs.note_mlir(tree, op)),
            Language::Mir => {}
        }
        signs.barrier_holders.sort_unstable();
        signs
    }

    pub fn barriers_in(&self, function_name: Span, scope: Scope) -> usize {
        let (holders, wanted) = (&self.barrier_holders, (function_name, scope));
        holders.partition_point(|&it| it <= wanted) - holders.partition_point(|&it| it < wanted)
    }

    /// Whether a function has a barrier for a wave, and one for a work-group.
    pub fn scopes_in(&self, function_name: Span) -> [bool; 2] {
        [Scope::Wave, Scope::Group].map(|scope| self.barriers_in(function_name, scope) > 0)
    }

    fn note_barrier(&mut self, tree: &Tree, op: OpId, scope: Option<Scope>) {
        let holder = tree[tree.region_of(op)].function.map(|symbol| tree[tree[symbol].name].span);
        self.barrier_holders.extend(holder.zip(scope));
    }

    fn imply(&mut self, target: Option<Target>) {
        if self.implied.is_none_or(|implied| implied == Target::OtherGpu) {
            self.implied = target.or(self.implied);
        }
    }

    fn note_llvm(&mut self, tree: &Tree, op: OpId) {
        match tree[op].opcode {
            Opcode::Entity if tree[op].has_regions => {
                let header = tree.symbol_of(op).filter(|&it| tree[it].is_kernel).and_then(|_| llvm::header(tree, op));
                self.imply(header.and_then(|header| Target::of_name(header.calling_convention(&tree.text)?)));
            }
            Opcode::Entity if tree.text.as_bytes()[tree[op].name.range()] == *b"target" => {
                let mut words = tree.phrase(tree[op].span).words().skip(1);
                let triple = (words.next() == Some("triple")).then(|| words.nth(1)).flatten();
                let triple = triple.map(|quoted| quoted.trim_matches('"')).filter(|triple| !triple.is_empty());
                self.stated = triple.map(Target::of_triple).or(self.stated);
            }
            opcode if opcode.is_call() => self.note_call(tree, op),
            _ => {}
        }
    }

    fn note_call(&mut self, tree: &Tree, op: OpId) {
        let Some((instruction, call)) = tree.instruction(op).and_then(|it| Some((it, it.call()?))) else { return };
        if instruction.operands.len() > 1 + call.arguments.len() || instruction.result_type().id == Type::TOKEN {
            self.has_tokens |= super::tokens::takes_part(tree, op);
        }
        let callee = tree[call.callee.span].trim_start_matches(['@', '"']);
        let is_assembly = call.callee.kind == OperandKind::InlineAsm;
        if !is_assembly && !callee.starts_with(['_', 'l', 'd']) {
            return;
        }
        let builtin = llvm::builtin(tree, op);
        let waits = builtin.and_then(|it| it.waits);
        self.imply(if is_assembly {
            waits.map(|_| if callee.contains("s_barrier") { Target::Amdgpu } else { Target::Nvptx })
        } else {
            let is_telling = waits.is_some() || builtin.is_some_and(|it| matches!(it.gives, Gives::ThreadId(_)));
            let of_family =
                Target::of_name(callee).filter(|_| callee.starts_with("llvm.") || callee.starts_with("dx.op."));
            of_family.or(is_telling.then_some(Target::OtherGpu))
        });
        self.note_barrier(tree, op, waits);
    }

    fn note_mlir(&mut self, tree: &Tree, op: OpId) {
        let name = tree.op_name(op);
        let is_kernel = tree[op].has_regions && tree.symbol_of(op).is_some_and(|symbol| tree[symbol].is_kernel);
        let is_for_gpu =
            || matches!(name, "gpu.func" | "gpu.launch") || builtins::of_mlir_op(name, &|_| None).is_some();
        if is_kernel || name.starts_with("gpu.") && is_for_gpu() {
            self.imply(Some(Target::OtherGpu));
        } else if builtins::is_in_any(name, &["nvvm", "rocdl", "amdgpu"]) {
            self.imply(Target::of_name(name));
        }
        if self.implied.is_some() {
            self.note_barrier(tree, op, mlir::builtin(tree, op).and_then(|it| it.waits));
        }
    }
}
