//! What is known to differ between the threads of a scope.

use std::cell::OnceCell;

use cyclens_syntax::{BlockId, Language, OpId, Opcode, RegionId, Tree};

use super::context::{Context, Returned};
use super::definitions::{Definition, Definitions};
use super::linear::{self, Threads};
use super::{choices, variables};
use crate::code::Code;
use crate::gpu::builtins::{Gives, Scope};
use crate::gpu::dependences::{Dependences, Positions, Source, Subject, Verdict};
use crate::gpu::divergence::Divergence;
use crate::gpu::{function, llvm, mlir};

pub(super) struct Differences<'a> {
    code: &'a Code,
    function: OpId,
    threads: Threads,
    dependences: Dependences,
    variables: Vec<(BlockId, Subject, Definition<'a>)>,
    /// Most functions need none.
    definitions: OnceCell<Definitions<'a>>,
    pub divergence: Divergence,
}

impl<'a> Differences<'a> {
    pub fn new(code: &'a Code, function: OpId, body: RegionId, context: &Context, scope: Scope) -> Differences<'a> {
        let tree = &code.tree;
        let mut dependences = function::dependences(tree, function, |op| verdict(tree, op, context, scope));
        let variables = variables::link(code, body, &mut dependences);
        for (index, parameter) in (0..).zip(function::parameters(tree, function)).filter(|_| scope == Scope::Group) {
            let parameter = parameter.filter(|_| {
                context.all_parameters_diverge || context.divergent_parameters.binary_search(&index).is_ok()
            });
            dependences.sources.extend(parameter.map(|it| (Subject::Value(it), Source::PassedParameter(index))));
        }
        let most_threads = match tree.language {
            Language::Llvm | Language::Mir => context.most_threads,
            Language::Mlir => mlir::known_threads(tree, function),
        };
        let (threads, divergence) =
            (Threads::new(scope, most_threads), Divergence::new(code, function, &mut dependences));
        Differences { code, function, threads, dependences, variables, definitions: OnceCell::new(), divergence }
    }

    pub fn definitions(&self) -> &Definitions<'a> {
        self.definitions.get_or_init(|| self.read_definitions())
    }

    fn read_definitions(&self) -> Definitions<'a> {
        Definitions::read(&self.code.tree, self.function, &self.variables)
    }

    /// Takes back what diverges only in form, and tells whether there was any. That may uncover more.
    pub fn refine(&mut self) -> bool {
        let is_first = self.definitions.get().is_none();
        let definitions = self.definitions.get_or_init(|| self.read_definitions());
        let is_narrowed = is_first && choices::narrow(self.code, definitions, &mut self.dependences);
        let agreed = linear::agreed(definitions, &self.divergence, self.threads);
        if agreed.is_empty() && !is_narrowed {
            return false;
        }
        self.dependences.edges.retain(|edge| !agreed.contains(&edge.to));
        self.dependences.sources.retain(|(source, _)| !agreed.contains(source));
        self.divergence = Divergence::new(self.code, self.function, &mut self.dependences);
        true
    }
}

fn verdict(tree: &Tree, op: OpId, context: &Context, scope: Scope) -> Verdict {
    if let Some(builtin) = function::builtin(tree, op) {
        return match (builtin.gives, scope) {
            (Gives::ThreadId(_), _) => Verdict::Divergent(Source::ThreadId),
            (Gives::PerLane, _) => Verdict::Divergent(Source::PerLane),
            (Gives::Atomic, _) => Verdict::Divergent(Source::Atomic),
            (Gives::WaveId, Scope::Group) => Verdict::Divergent(Source::WaveId),
            (Gives::ReadLane, Scope::Wave) => Verdict::LikeArguments(Positions::of([1])),
            (Gives::GroupWide | Gives::Size(_), _) | (Gives::WaveId | Gives::WaveWide, Scope::Wave) => Verdict::Uniform,
            (Gives::Computed, _) | (Gives::WaveWide | Gives::ReadLane, Scope::Group) => Verdict::LikeOperands,
        };
    }
    let (calls_function, is_known) = match tree.language {
        Language::Llvm | Language::Mir => (
            llvm::callee(tree, op).is_some_and(|name| !name.starts_with("llvm.")),
            // One value of a bundle says nothing of the others.
            tree.instruction(op).is_some() && tree[op].opcode != Opcode::InsertValue,
        ),
        Language::Mlir if mlir::mixes_values(tree, op) => return Verdict::Uniform,
        Language::Mlir => (tree.callee(op).is_some(), mlir::is_known(tree, op)),
    };
    match context.callee(tree, op).map(|callee| callee.result) {
        // What is known of other functions holds for a work-group.
        _ if calls_function && (context.is_alone || scope == Scope::Wave) => Verdict::Uniform,
        Some(Returned::LikeArguments(positions)) => Verdict::LikeArguments(positions),
        Some(Returned::Divergent) => Verdict::Divergent(Source::DivergentCall),
        None if is_known => Verdict::LikeOperands,
        Some(Returned::Uniform) | None => Verdict::Uniform,
    }
}
