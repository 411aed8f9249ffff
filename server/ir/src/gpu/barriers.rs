//! Which barriers of a function not all threads of a work-group reach together.
//!
//! A warning must not rest on ignorance, so here a value diverges only if it is known to: by a thread id, an atomic, or
//! what the module's other functions pass and return. And a wave is too small: what differs between waves diverges.

use cyclens_syntax::{Language, Name, OpId, Opcode, RegionId, Span, Tree};
use foldhash::HashMap;

use super::builtins::Builtin;
use super::dependences::{Positions, Source, Subject, Verdict};
use super::divergence::{Cause, Divergence};
use super::guards::Guards;
use super::{function, llvm, mlir, slots, why};
use crate::code::Code;

/// What the rest of the module says of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The functions with a body that it calls, by where it names them, ascending.
    pub callees: Vec<(u32, Callee)>,
    /// Their indices, ascending.
    pub divergent_parameters: Vec<u32>,
    pub all_parameters_diverge: bool,
    /// It is read without its module, so what it calls may have any body.
    pub is_alone: bool,
    /// A thread that returns is still waited for: on any target but NVPTX, and there if it goes on to a barrier.
    pub waits_for_returned: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Callee {
    pub reaches_barrier: bool,
    pub result: Returned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Returned {
    #[default]
    Uniform,
    LikeArguments(Positions),
    Divergent,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub parameter_count: u32,
    pub returns_divergent: bool,
    pub barriers: Vec<DivergentBarrier>,
    /// Those of functions that reach a barrier.
    pub calls: Vec<WaitingCall>,
}

/// A barrier, or a call that reaches one, under a divergent branch.
#[derive(Debug)]
pub struct DivergentBarrier {
    pub span: Span,
    /// The span is the name of a function that reaches a barrier.
    pub is_call: bool,
    pub branch: Span,
    /// `the branch in %entry`.
    pub branch_label: String,
    /// The branch ends a cycle round it, and so decides how often it runs.
    pub is_repeated: bool,
    pub root: Root,
}

#[derive(Debug)]
pub struct WaitingCall {
    pub callee: Span,
    /// By index.
    pub divergent_arguments: Vec<(u32, Root)>,
    pub may_precede_barrier: bool,
}

/// Where some divergence starts in a function.
#[derive(Clone, Debug)]
pub struct Root {
    pub span: Span,
    pub source: Source,
    /// `%lane is a thread id, from ...`.
    pub description: String,
}

pub fn examine(code: &Code, function: OpId, context: &Context) -> Outcome {
    let tree = &code.tree;
    let regions = function::regions(tree, function);
    let is_unsound = |&region: &RegionId| code.flow(region).is_some_and(|flow| !flow.is_sound);
    let callee = |op| context.callee(tree, op);
    let (barriers, calls): (Vec<OpId>, Vec<OpId>) = function::ops(tree, function)
        .filter(|&op| function::is_barrier(tree, op) || callee(op).is_some_and(|it| it.reaches_barrier))
        .partition(|&op| callee(op).is_none());
    let mut outcome = Outcome::default();
    if tree[function].damaged || regions.is_empty() || regions.iter().any(is_unsound) {
        return outcome;
    }
    let divergence = analyse(code, function, regions[0], context);
    let mut waits: Vec<OpId> = barriers.iter().chain(&calls).copied().collect();
    waits.sort_unstable();
    let guards = Guards::new(code, &regions, &divergence, &waits, context.waits_for_returned);
    let mut roots = Roots { tree, divergence: &divergence, known: HashMap::default() };
    for &op in &waits {
        let Some(branch) = guards.of(tree[op].block) else { continue };
        outcome.barriers.extend(roots.of(Subject::Branch(branch)).map(|root| DivergentBarrier {
            span: tree.callee(op).map_or(tree[op].name, |callee| callee.span),
            is_call: callee(op).is_some(),
            branch: tree[branch].name,
            branch_label: why::label(tree, Subject::Branch(branch), &str::to_owned),
            is_repeated: guards.ends_cycle_round(code, branch, op),
            root,
        }));
    }
    for op in calls {
        let arguments = (0..).zip(function::arguments(tree, op));
        let divergent_arguments = arguments.filter_map(|(index, it)| Some((index, roots.of(it?)?))).collect();
        let may_precede_barrier = guards.may_precede_wait(code, op, &waits);
        let call = |callee: &Name| WaitingCall { callee: callee.span, divergent_arguments, may_precede_barrier };
        outcome.calls.extend(tree.callee(op).map(call));
    }
    outcome.parameter_count = function::parameters(tree, function).len() as u32;
    outcome.returns_divergent = returns_divergent(code, regions[0], &divergence);
    outcome
}

impl Context {
    /// A builtin stays one where the module defines it.
    fn callee(&self, tree: &Tree, op: OpId) -> Option<Callee> {
        let start = tree.callee(op)?.span.start;
        let index = self.callees.binary_search_by_key(&start, |&(start, _)| start).ok()?;
        let is_call = function::builtin(tree, op).is_none() && tree.op_name(op) != "gpu.launch_func";
        is_call.then_some(self.callees[index].1)
    }
}

fn analyse(code: &Code, function: OpId, body: RegionId, context: &Context) -> Divergence {
    let tree = &code.tree;
    let calls_function = |op| match tree.language {
        Language::Llvm | Language::Mir => llvm::callee(tree, op).is_some_and(|name| !name.starts_with("llvm.")),
        Language::Mlir => tree.callee(op).is_some(),
    };
    let is_known = |op| match tree.language {
        _ if context.is_alone && calls_function(op) && function::builtin(tree, op).is_none() => false,
        Language::Llvm | Language::Mir => tree.instruction(op).is_some(),
        Language::Mlir => mlir::is_known(tree, op),
    };
    let verdict = |op| match (function::builtin(tree, op), context.callee(tree, op).map(|callee| callee.result)) {
        (Some(Builtin::ThreadId), _) => Verdict::Divergent(Source::ThreadId),
        (Some(Builtin::WaveId), _) => Verdict::Divergent(Source::WaveId),
        (Some(Builtin::Input), _) => Verdict::Divergent(Source::PerLane),
        (Some(Builtin::Atomic), _) => Verdict::Divergent(Source::Atomic),
        (Some(Builtin::GroupWide | Builtin::Collective { .. } | Builtin::Barrier(_)), _) => Verdict::Uniform,
        (_, Some(Returned::Uniform)) => Verdict::Uniform,
        (None, _) if mixes_values(tree, op) => Verdict::Uniform,
        (_, Some(Returned::LikeArguments(positions))) => Verdict::LikeArguments(positions),
        (_, Some(Returned::Divergent)) => Verdict::Divergent(Source::DivergentCall),
        _ if is_known(op) => Verdict::LikeOperands,
        _ => Verdict::Uniform,
    };
    let mut dependences = function::dependences(tree, function, verdict);
    slots::link_loads_to_stores(code, body, &mut dependences);
    for (index, parameter) in (0..).zip(function::parameters(tree, function)) {
        let parameter = parameter
            .filter(|_| context.all_parameters_diverge || context.divergent_parameters.binary_search(&index).is_ok());
        dependences.sources.extend(parameter.map(|it| (Subject::Value(it), Source::PassedParameter(index))));
    }
    Divergence::new(code, function, dependences)
}

/// Whether an op bundles values, or takes one from a bundle, so that one that diverges says nothing of the others.
fn mixes_values(tree: &Tree, op: OpId) -> bool {
    match tree.language {
        Language::Llvm | Language::Mir => tree[op].opcode == Opcode::InsertValue,
        Language::Mlir => mlir::mixes_values(tree, op),
    }
}

fn returns_divergent(code: &Code, body: RegionId, divergence: &Divergence) -> bool {
    let tree = &code.tree;
    let ends = tree.blocks_of(body).iter().filter_map(|&block| tree.last_op(block));
    let mut returns = ends.filter(|&op| tree.op_name(op) == "ret" || tree.op_name(op).ends_with("return"));
    returns.any(|op| {
        divergence.diverges(Subject::Branch(op))
            || tree.operands(op).flatten().any(|value| divergence.diverges(Subject::Value(value)))
    })
}

/// Finds the start of each chain of causes, and walks no part of one twice.
struct Roots<'a> {
    tree: &'a Tree,
    divergence: &'a Divergence,
    known: HashMap<Subject, why::Reason>,
}

impl Roots<'_> {
    fn of(&mut self, mut subject: Subject) -> Option<Root> {
        let mut walked = Vec::new();
        let (first, source) = loop {
            let reason = self.known.get(&subject).copied();
            let reason = reason.or_else(|| Some(why::Reason { subject, cause: self.divergence.cause(subject)? }))?;
            if let Cause::Source(source) = reason.cause {
                break (reason, source);
            }
            walked.push(std::mem::replace(&mut subject, reason.earlier()?));
        };
        self.known.extend(walked.into_iter().map(|subject| (subject, first)));
        let span = why::anchor(self.tree, first.subject);
        Some(Root { span, source, description: first.describe(self.tree, &str::to_owned) })
    }
}
