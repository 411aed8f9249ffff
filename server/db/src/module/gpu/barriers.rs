//! Divergent barriers across calls: which functions reach a barrier, and what they return and are passed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cyclens_graph::{Components, Graph, Node, Search};
use cyclens_ir::code::Code;
use cyclens_ir::gpu::barriers::{self, Callee, Context, Outcome, Returned, Root};
use cyclens_ir::gpu::dependences::Positions;
use cyclens_ir::gpu::signs::Scope;
use cyclens_ir::gpu::target::Target;
use cyclens_syntax::names::Key;
use cyclens_syntax::{Role, Span};
use foldhash::HashMap;

use super::facts::{self, AttributesOf, ModuleTarget};
use crate::module::calls::{CallComponents, CallGraph};
use crate::module::clusters::Clusters;
use crate::module::{Defined, Module, ModuleQuery};
use crate::names::table::DefinitionId;
use crate::summary::Signature;

/// The functions that reach a barrier and all that they call, in sets with no call between them. Callees come first.
pub fn clusters(module: Module) -> Arc<Clusters> {
    module.query(BarrierPlan).clusters.clone()
}

#[derive(Default)]
struct Plan {
    clusters: Arc<Clusters>,
    /// Of the call graph backwards, from the functions that hold a barrier for a work-group.
    waiting: Search,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct BarrierPlan;

impl ModuleQuery for BarrierPlan {
    type Output = Plan;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Plan {
        let items = module.items().filter(|item| !item.summary.signs.barrier_holders.is_empty());
        let functions: Vec<Defined> = items.flat_map(|item| module.definitions_in(item)).collect();
        let holders = |scope| functions.iter().filter(move |it| holds_barrier(it, scope)).map(|it| it.id);
        // Only some dumps of a log hold the triple and the other functions, so none is read with them: a finding that
        // came and went with the kind of dump would be laid to an innocent pass.
        let is_dump = module.banner().is_some();
        if functions.is_empty() || !is_dump && *module.query(ModuleTarget) == Some(Target::Cpu) {
            return Plan::default();
        }
        let has_body = |id| module.definition(id).definition.has_blocks;
        let calls = module.query(CallGraph);
        let calls: Vec<_> = calls.edges().filter(|&(from, to)| !is_dump && has_body(from) && has_body(to)).collect();
        let count = module.definition_count();
        let backwards = || calls.iter().map(|&(from, to)| (to, from));
        let waiting = Search::from_all(count, backwards(), holders(Scope::Group));
        let examined = (0..count as Node).filter(|&id| waiting.reaches(id)).chain(holders(Scope::Wave));
        let read = Search::from_all(count, calls.iter().copied(), examined);
        let both_ways =
            calls.iter().filter(|call| read.reaches(call.0)).flat_map(|&(from, to)| [(from, to), (to, from)]);
        let linked = Components::new(&Graph::from_edges(count, &both_ways.collect::<Vec<_>>()));
        let order = module.query(CallComponents);
        let cluster = |component| {
            let mut members = linked.members(component).to_vec();
            members.sort_by_key(|&id| order.of(id));
            read.reaches(members[0]).then_some(members)
        };
        let members = (0..linked.count() as u32).filter_map(cluster).collect();
        Plan { clusters: Arc::new(Clusters::new(module, members)), waiting }
    }
}

fn holds_barrier(function: &Defined, scope: Scope) -> bool {
    function.item.summary.signs.barriers_in(function.definition.name, scope) > 0
}

/// A call that passes a divergent value.
pub struct Passing<'a> {
    pub caller: Defined<'a>,
    /// Where it names the callee.
    pub call: Span,
    pub root: Root,
}

#[derive(Default)]
pub struct Examined<'a> {
    /// Those of the functions that reach a barrier.
    pub outcomes: BTreeMap<DefinitionId, Arc<Outcome>>,
    /// By function and parameter, the first call that was found to make it divergent.
    pub passings: HashMap<(DefinitionId, u32), Passing<'a>>,
}

/// Finds what each function returns, callees first, and then what each is passed, callers first.
pub fn examine<'a>(module: Module<'a>, cluster: &[DefinitionId]) -> Examined<'a> {
    let plan = module.query(BarrierPlan);
    let places: HashMap<DefinitionId, usize> = cluster.iter().copied().zip(0..).collect();
    let mut examiner = Examiner { last_read: None };
    let mut callees: Vec<Callee> =
        cluster.iter().map(|&id| Callee { reaches_barrier: plan.waiting.reaches(id), ..Callee::default() }).collect();
    let calls_in = |function| {
        let calls =
            facts::uses_in(module, function).filter(|(it, _)| it.role == Role::Callee && module.banner().is_none());
        calls.filter_map(|(it, id)| Some((it.span.start, *places.get(&id)?))).collect::<Vec<_>>()
    };
    let functions: Vec<Defined> = cluster.iter().map(|&id| module.definition(id)).collect();
    let calls: Vec<_> = functions.iter().copied().map(calls_in).collect();
    let called: BTreeSet<usize> = calls.iter().flatten().map(|&(_, place)| place).collect();
    let mut contexts = Vec::new();
    for (place, &function) in functions.iter().enumerate() {
        let own = function.item.summary.signs.implied;
        let target = if module.banner().is_some() { own } else { facts::target(module, function.item) };
        let has_attributes = module.banner().is_none() && !function.item.language.has_dialects();
        let context = Context {
            callees: calls[place].iter().map(|&(start, callee)| (start, callees[callee])).collect(),
            target,
            most_threads: has_attributes.then(|| module.query(AttributesOf(function.id)).most_threads).flatten(),
            is_alone: module.banner().is_some(),
            ..Context::default()
        };
        if called.contains(&place) {
            callees[place].result = examiner.result(function, &context);
        }
        contexts.push(context);
    }

    let mut examined = Examined::default();
    let waits = |&place: &usize| callees[place].reaches_barrier || holds_barrier(&functions[place], Scope::Wave);
    let mut stale: BTreeSet<usize> = (0..cluster.len()).filter(waits).collect();
    while let Some(place) = stale.pop_last() {
        let (caller, outcome) = (functions[place], examiner.outcome(functions[place], &contexts[place]));
        for call in &outcome.calls {
            let Ok(index) = calls[place].binary_search_by_key(&call.callee.start, |it| it.0) else { continue };
            let callee = calls[place][index].1;
            let sequel = call.sequel.max(contexts[place].sequel);
            let context = &mut contexts[callee];
            if sequel > context.sequel {
                context.sequel = sequel;
                stale.insert(callee);
            }
            for (parameter, root) in &call.divergent_arguments {
                if let Err(at) = context.divergent_parameters.binary_search(parameter) {
                    context.divergent_parameters.insert(at, *parameter);
                    let passing = Passing { caller, call: call.callee, root: root.clone() };
                    examined.passings.insert((cluster[callee], *parameter), passing);
                    stale.insert(callee);
                }
            }
        }
        examined.outcomes.insert(caller.id, outcome);
    }
    examined
}

/// Examines a function of a pass log, of whose callees it is known only which `waits` at a barrier.
pub fn examine_alone(function: Defined, waits: impl Fn(Key) -> bool) -> Arc<Outcome> {
    let (summary, span) = (&function.item.summary, function.definition.span);
    let calls = summary.references.iter().filter(|it| it.role == Role::Callee && span.covers(it.span) && waits(it.key));
    let context = Context {
        callees: calls.map(|it| (it.span.start, Callee { reaches_barrier: true, ..Callee::default() })).collect(),
        target: summary.signs.implied,
        is_alone: true,
        ..Context::default()
    };
    Examiner { last_read: None }.outcome(function, &context)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct OutcomeIn(Span, Context);

struct Examiner {
    /// With the index of its item.
    last_read: Option<(usize, Arc<Code>)>,
}

impl Examiner {
    fn outcome(&mut self, function: Defined, context: &Context) -> Arc<Outcome> {
        let item = function.item;
        item.cache.get_by_key(&OutcomeIn(function.definition.name, context.clone()), || {
            self.last_read.take_if(|(index, _)| *index != item.index);
            let (_, code) = self.last_read.get_or_insert_with(|| (item.index, item.code_in_passing()));
            facts::op_of(&code.tree, function).map(|op| barriers::examine(code, op, context)).unwrap_or_default()
        })
    }

    fn result(&mut self, function: Defined, context: &Context) -> Returned {
        if self.outcome(function, context).returns_divergent {
            return Returned::Divergent;
        }
        let worst = self.outcome(function, &Context { all_parameters_diverge: true, ..context.clone() });
        if !worst.returns_divergent {
            return Returned::Uniform;
        }
        let reaches_result = |&index: &u32| {
            self.outcome(function, &Context { divergent_parameters: vec![index], ..context.clone() }).returns_divergent
        };
        Returned::LikeArguments(Positions::of((0..worst.parameter_count.min(Positions::MOST)).filter(reaches_result)))
    }
}
