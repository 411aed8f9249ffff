//! Clears the barriers that only seem to depend on a divergent branch, because branches are not independent.
//!
//! Jump threading turns `if (id == 0 && flag) fill(); if (flag) barrier();` into a divergent branch with an edge straight
//! to the barrier. With `flag` true all threads reach it, and with `flag` false none. So this tries each value of the
//! uniform conditions, and asks again on the edges that are then left.

use std::cell::Cell;
use std::collections::BTreeSet;

use cyclens_graph::{Graph, Node, reverse_postorder};
use cyclens_syntax::llvm::Instruction;
use cyclens_syntax::{OpId, Opcode};
use foldhash::{HashMap, HashSet};

use super::definitions::{Definition, Definitions, Operator, Term};
use super::guards::Guards;
use crate::code::Code;
use crate::flow::Flow;
use crate::gpu::dependences::Subject;
use crate::gpu::divergence::Divergence;
use crate::values::constants::Integer;

/// Past either limit, no barrier is cleared.
const MOST_CASES: usize = 256;
const MOST_STEPS: usize = 1 << 20;
/// How far a condition is followed back.
const DEEPEST: u32 = 8;

pub(super) struct Cases<'a> {
    code: &'a Code,
    flow: &'a Flow,
    definitions: &'a Definitions<'a>,
    divergence: &'a Divergence,
    steps: Cell<usize>,
}

/// The values that some uniform subjects are taken to have.
type Case = Vec<(Subject, i128)>;

/// The edges that a case leaves, of the blocks that have been visited.
#[derive(Default)]
struct Taken {
    visited: HashSet<Node>,
    edges: HashSet<(Node, Node)>,
}

impl<'a> Cases<'a> {
    pub fn new(code: &'a Code, flow: &'a Flow, definitions: &'a Definitions, divergence: &'a Divergence) -> Cases<'a> {
        Cases { code, flow, definitions, divergence, steps: Cell::new(0) }
    }

    /// Those of `suspects` that no case puts under a divergent branch. `guards_in` examines a part of the body's graph.
    pub fn cleared(&self, mut suspects: Vec<OpId>, guards_in: impl Fn(&Graph) -> Guards) -> Vec<OpId> {
        let (tree, graph) = (&self.code.tree, &self.flow.graph);
        let mut values: HashMap<Subject, BTreeSet<i128>> = HashMap::default();
        let tested: Vec<_> = graph.nodes().map(|node| self.tested_by(node, &mut values)).collect();
        let (order, mut pending) = (reverse_postorder(graph), vec![Case::new()]);
        for _ in 0..MOST_CASES {
            let Some(case) = pending.pop().filter(|_| !suspects.is_empty()) else { return suspects };
            let guards = guards_in(&self.graph_in(&case, &order));
            if !self.spend(graph.node_count() + suspects.len()) {
                break;
            }
            // For each divergent branch, a value that it or a block under it tests.
            let mut open: HashMap<OpId, Subject> = HashMap::default();
            for (node, tested) in graph.nodes().zip(&tested) {
                let Some(&free) = tested.iter().find(|&&it| case.iter().all(|&(fixed, _)| fixed != it)) else {
                    continue;
                };
                let block = self.flow.block(tree, node);
                tree.last_op(block)
                    .into_iter()
                    .chain(guards.of(block))
                    .for_each(|it| _ = open.entry(it).or_insert(free));
            }
            let mut next = None;
            suspects.retain(|&wait| {
                let Some(branch) = guards.of(tree[wait].block) else { return true };
                // From one iteration to the next, a condition may change.
                let free = open.get(&branch).filter(|_| !guards.ends_cycle_round(self.code, branch, wait));
                next = next.or(free.copied());
                free.is_some()
            });
            let values = next.into_iter().flat_map(|free| values[&free].iter().map(move |&value| (free, value)));
            pending.extend(values.take(MOST_CASES).map(|fixed| [&case[..], &[fixed]].concat()));
        }
        Vec::new()
    }

    fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get() + steps);
        self.steps.get() < MOST_STEPS
    }

    /// A block's conditional branch, and its condition.
    fn choice(&self, node: Node) -> Option<(Instruction<'a>, Term)> {
        let tree = &self.code.tree;
        let branch = tree.instruction(tree.last_op(self.flow.block(tree, node))?)?;
        Some((branch, Term::of_operand(tree, branch.condition()?)))
    }

    /// The uniform values that a block's branch depends on. Adds the values of each that tell its cases apart.
    fn tested_by(&self, node: Node, values: &mut HashMap<Subject, BTreeSet<i128>>) -> Vec<Subject> {
        let Some((branch, condition)) = self.choice(node) else { return Vec::new() };
        let mut tested = Vec::new();
        let mut test = |term, telling: &[i128]| {
            let subject = self.definitions.original(term).subject().filter(|&it| !self.divergence.diverges(it));
            tested.extend(subject.inspect(|&it| values.entry(it).or_default().extend(telling)));
            subject.is_some()
        };
        let around = |number: i128| [number.saturating_sub(1), number, number.saturating_add(1)];
        let mut pending = vec![(condition, DEEPEST)];
        for number in branch.cases().filter_map(|(value, _)| value.integer(&branch.tree.text)) {
            test(condition, &around(number));
            pending.clear();
        }
        while let Some((term, depth)) = pending.pop().filter(|_| self.spend(1)) {
            match self.definitions.get(term) {
                Some(&Definition::Comparison(_, left, Term::Number(number))) if test(left, &around(number)) => {}
                Some(Definition::Merge(_)) if test(term, &[0, 1]) => {}
                Some(Definition::Comparison(..)) | None => _ = test(term, &[0, 1]),
                Some(definition) if depth > 0 => pending.extend(definition.inputs().map(|input| (input, depth - 1))),
                Some(_) => {}
            }
        }
        tested
    }

    fn graph_in(&self, case: &Case, order: &[Node]) -> Graph {
        let (tree, graph) = (&self.code.tree, &self.flow.graph);
        let (mut taken, mut edges) = (Taken::default(), Vec::new());
        for &node in order {
            let is_reached = node == 0 || graph.predecessors(node).iter().any(|&from| taken.may_have(from, node));
            let chosen = self.choice(node).filter(|_| is_reached).and_then(|(branch, condition)| {
                let value = self.value(condition, case, &taken, DEEPEST)?;
                let matching = branch.cases().find(|(it, _)| it.integer(&tree.text) == Some(value)).map(|(_, to)| to);
                let is_else = branch.opcode == Opcode::Br && value & 1 == 0;
                Some(tree[branch.block(matching.or(branch.targets().nth(is_else.into()))?)?].index)
            });
            for &to in graph.successors(node).iter().filter(|&&to| is_reached && chosen.is_none_or(|it| it == to)) {
                taken.edges.insert((node, to));
                edges.push((node, to));
            }
            taken.visited.insert(node);
        }
        Graph::from_edges(graph.node_count(), &edges)
    }

    /// None if the case leaves it open.
    fn value(&self, term: Term, case: &Case, taken: &Taken, depth: u32) -> Option<i128> {
        let subject = match term {
            Term::Number(number) => return Some(number),
            _ => term.subject().filter(|_| self.spend(1))?,
        };
        if let Some(&(_, value)) = case.iter().find(|&&(fixed, _)| fixed == subject) {
            return Some(value);
        }
        let value = |term| self.value(term, case, taken, depth.checked_sub(1)?);
        match *self.definitions.get(term)? {
            Definition::Copy(copied) => value(copied),
            Definition::Comparison(predicate, left, right) => {
                Some(Integer::wide(value(left)?).compare(predicate, Integer::wide(value(right)?))?.bits() as i128)
            }
            Definition::Binary(operator, left, right) => match (operator, value(left), value(right)) {
                (Operator::And, Some(0), _) | (Operator::And, _, Some(0)) => Some(0),
                (Operator::Or, Some(1), _) | (Operator::Or, _, Some(1)) if self.is_truth(left) => Some(1),
                (Operator::And, left, right) => Some(left? & right?),
                (Operator::Or, left, right) => Some(left? | right?),
                (Operator::Xor, left, right) => Some(left? ^ right?),
                _ => None,
            },
            Definition::Select(condition, yes, no) => match value(condition) {
                Some(condition) => value(if condition == 0 { no } else { yes }),
                None => value(yes).filter(|&yes| value(no) == Some(yes)),
            },
            Definition::Merge(ref inputs) => {
                let tree = &self.code.tree;
                let to = tree[self.definitions.block_of(subject)?].index;
                let arriving =
                    inputs.iter().filter(|&&(_, from)| self.spend(1) && taken.may_have(tree[from].index, to));
                let mut values = arriving.map(|&(input, _)| value(input));
                values.next()?.filter(|&first| values.all(|other| other == Some(first)))
            }
            Definition::Counter { .. } | Definition::Address(..) | Definition::Builtin(_) => None,
        }
    }

    fn is_truth(&self, term: Term) -> bool {
        let Some(Subject::Value(value)) = term.subject() else { return false };
        let tree = &self.code.tree;
        crate::values::defining_op(tree, value).is_none_or(|op| tree.result_type(op).id.width() == Some(1))
    }
}

impl Taken {
    fn may_have(&self, from: Node, to: Node) -> bool {
        !self.visited.contains(&from) || self.edges.contains(&(from, to))
    }
}
