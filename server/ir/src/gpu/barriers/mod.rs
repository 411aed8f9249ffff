//! Which barriers of a function not all threads of a work-group reach together.
//!
//! A warning must not rest on ignorance, so here a value diverges only if it is known to: by a thread id, an atomic, or
//! what the module's other functions pass and return. And a wave is too small: what differs between waves diverges.

mod cases;
mod choices;
mod context;
mod definitions;
mod differences;
mod forms;
mod guards;
mod linear;
mod offsets;
mod roots;
mod variables;

use cyclens_syntax::{OpId, RegionId, Span};

pub use context::{Callee, Context, Returned};
pub use guards::Sequel;
pub use roots::Root;

use super::builtins::Scope;
use super::dependences::Subject;
use super::divergence::Divergence;
use super::target::Target;
use super::{function, why};
use crate::code::Code;
use cases::Cases;
use differences::Differences;
use guards::Waits;
use roots::Roots;

/// Each finds what diverges only in form after the branches that the last one cleared.
const MOST_REFINEMENTS: usize = 4;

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
    pub scope: Scope,
    /// False where the threads that pass it by end, and the hardware then stops waiting for them.
    pub may_hang: bool,
    pub root: Root,
}

#[derive(Debug)]
pub struct WaitingCall {
    pub callee: Span,
    /// By index.
    pub divergent_arguments: Vec<(u32, Root)>,
    pub sequel: Sequel,
}

pub fn examine(code: &Code, function: OpId, context: &Context) -> Outcome {
    let tree = &code.tree;
    let regions = function::regions(tree, function);
    let is_unsound = |&region: &RegionId| code.flow(region).is_some_and(|flow| !flow.is_sound);
    if tree[function].damaged || regions.is_empty() || regions.iter().any(is_unsound) {
        return Outcome::default();
    }
    let is_waiting_call = |&op: &OpId| context.callee(tree, op).is_some_and(|it| it.reaches_barrier);
    let scope_of = |op| function::builtin(tree, op).map_or(is_waiting_call(&op).then_some(Scope::Group), |it| it.waits);
    let all: Vec<(OpId, Scope)> = function::ops(tree, function).filter_map(|op| Some((op, scope_of(op)?))).collect();
    let [in_group, in_wave] = [Scope::Group, Scope::Wave].map(|scope| {
        let ops = all.iter().filter(|it| it.1 == scope).map(|it| it.0).collect();
        Examination { waits: Waits { code, regions: &regions, ops }, function, context, scope }
    });
    let calls: Vec<OpId> = in_group.waits.ops.iter().copied().filter(is_waiting_call).collect();
    let arguments = |&call: &OpId| function::arguments(tree, call);
    let handed_on: Vec<Subject> =
        calls.iter().flat_map(arguments).flatten().chain(returned(code, regions[0])).collect();

    let (divergence, mut barriers) = in_group.run(&handed_on);
    if !in_wave.waits.ops.is_empty() {
        barriers.extend(in_wave.run(&[]).1);
    }
    let mut roots = Roots::new(tree, &divergence);
    let call = |(op, sequel): (&OpId, Sequel)| {
        let divergent_arguments = (0..).zip(arguments(op)).filter_map(|(index, it)| Some((index, roots.of(it?)?)));
        Some(WaitingCall { callee: tree.callee(*op)?.span, divergent_arguments: divergent_arguments.collect(), sequel })
    };
    Outcome {
        parameter_count: function::parameters(tree, function).len() as u32,
        returns_divergent: returned(code, regions[0]).any(|it| divergence.diverges(it)),
        calls: calls.iter().zip(in_group.waits.sequels(&calls)).filter_map(call).collect(),
        barriers,
    }
}

/// The returns of a body, and their operands.
fn returned(code: &Code, body: RegionId) -> impl Iterator<Item = Subject> {
    let tree = &code.tree;
    let ends = tree.blocks_of(body).iter().filter_map(|&block| tree.last_op(block));
    let returns = ends.filter(|&op| tree.op_name(op) == "ret" || tree.op_name(op).ends_with("return"));
    returns.flat_map(|op| tree.operands(op).flatten().map(Subject::Value).chain([Subject::Branch(op)]))
}

/// That of a function's barriers of one scope.
struct Examination<'a> {
    waits: Waits<'a>,
    function: OpId,
    context: &'a Context,
    scope: Scope,
}

impl Examination<'_> {
    /// The costlier steps are taken only while a barrier is in doubt, or something that is `handed_on` diverges.
    fn run(&self, handed_on: &[Subject]) -> (Divergence, Vec<DivergentBarrier>) {
        let Examination { waits, context, scope, .. } = self;
        let (code, tree, body) = (waits.code, &waits.code.tree, waits.regions[0]);
        // CUDA code commonly lets spare threads return early, and PTX says that they are then not waited for.
        let may_return = context.target == Some(Target::Nvptx) && context.sequel == Sequel::End;
        let missed = if may_return { Sequel::Work } else { Sequel::End };
        let mut differences = Differences::new(code, self.function, body, context, *scope);
        let mut guards = waits.guards(&differences.divergence, missed, None);
        for _ in 0..MOST_REFINEMENTS {
            let is_clear = waits.ops.iter().all(|&op| guards.of(tree[op].block).is_none())
                && !handed_on.iter().any(|&it| differences.divergence.diverges(it));
            if is_clear || !differences.refine() {
                break;
            }
            guards = waits.guards(&differences.divergence, missed, None);
        }
        let divergence = &differences.divergence;
        let mut suspects: Vec<OpId> =
            waits.ops.iter().copied().filter(|&op| guards.of(tree[op].block).is_some()).collect();
        if suspects.is_empty() {
            return (differences.divergence, Vec::new());
        }
        if let Some(flow) = code.flow(body) {
            let cases = Cases::new(code, flow, differences.definitions(), divergence);
            let cleared = cases.cleared(suspects.clone(), |graph| waits.guards(divergence, missed, Some(graph)));
            suspects.retain(|op| cleared.binary_search(op).is_err());
        }
        let awaits_ended = !matches!(context.target, Some(Target::Amdgpu | Target::Nvptx));
        let hanging = waits.guards(divergence, Sequel::Barrier, None);
        let mut roots = Roots::new(tree, divergence);
        let barrier = |op: OpId| {
            let branch = guards.of(tree[op].block)?;
            Some(DivergentBarrier {
                span: tree.callee(op).map_or(tree[op].name, |callee| callee.span),
                is_call: context.callee(tree, op).is_some(),
                branch: tree[branch].name,
                branch_label: why::label(tree, Subject::Branch(branch), &str::to_owned),
                is_repeated: guards.ends_cycle_round(code, branch, op),
                scope: *scope,
                may_hang: awaits_ended || context.sequel == Sequel::Barrier || hanging.of(tree[op].block).is_some(),
                root: roots.of(Subject::Branch(branch))?,
            })
        };
        let barriers = suspects.into_iter().filter_map(barrier).collect();
        (differences.divergence, barriers)
    }
}
