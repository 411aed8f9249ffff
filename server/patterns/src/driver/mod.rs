//! MLIR's greedy driver, simulated: the highest benefit first, only the root replaced, unused ops erased.

mod descent;
mod graph;
mod matching;

use std::sync::Arc;

use descent::Rewrite;
use graph::{Graph, Type};
use matching::{Attempt, Fit};
use smallvec::SmallVec;

use crate::input::{Input, NearMiss, UNBOUND, sort_and_dedup};
use crate::model::{Children, Head, PatternSet, Rule, TermId};
use crate::ring::{Doubt, Link};

/// How often a pattern must come up in one line of descent. Fewer will do where the verdict is no claim of a hang.
const LAPS: usize = 128;
const LAPS_IN_DOUBT: usize = 16;
/// In nodes looked at. Rewrites that multiply ops may take up any amount without getting further.
const MOST_WORK_PER_GENERATION: usize = 15_000;
/// The driver's own limit on its scans of the function.
const MOST_SCANS: usize = 10;
/// Changes to the input are noted for this many ops of a run, and this many in all.
const OPS_THAT_SUGGEST: usize = 48;
const MOST_SUGGESTIONS: usize = 48;

#[derive(Default)]
pub(crate) struct Run {
    /// The patterns that keep it going, if it does not end.
    pub ring: Option<Vec<Link>>,
    pub first_pattern: Option<usize>,
    pub doubts: Vec<Doubt>,
    /// The constraints that were taken to hold since their patterns are waived.
    pub waived: Vec<Arc<str>>,
    /// Inputs on which another pattern would fire, each with that pattern.
    pub suggestions: Vec<(usize, Input)>,
    pub work: usize,
}

pub(crate) struct Driver<'a> {
    set: &'a PatternSet,
    graph: Graph,
    attempt: Attempt,
    /// The attempt of the pattern that is about to fire.
    chosen: Attempt,
    rewrites: Vec<Rewrite>,
    /// The highest of the rewrites so far.
    generation: usize,
    ops_seen: usize,
    run: Run,
}

impl<'a> Driver<'a> {
    pub fn new(set: &'a PatternSet) -> Driver<'a> {
        let (graph, attempt, chosen, rewrites, generation, ops_seen, run) = Default::default();
        Driver { set, graph, attempt, chosen, rewrites, generation, ops_seen, run }
    }

    pub fn run(&mut self, input: &Input) -> Run {
        (self.graph.work, self.generation, self.ops_seen) = (0, 0, 0);
        self.graph.load(input);
        self.rewrites.clear();
        for _ in 0..MOST_SCANS {
            let before = self.rewrites.len();
            self.graph.queue_all();
            if !self.scan(input) || self.rewrites.len() == before {
                break;
            }
        }
        sort_and_dedup(&mut self.run.waived);
        let first_pattern = self.rewrites.first().map(|rewrite| rewrite.pattern);
        Run { first_pattern, work: self.graph.work, ..std::mem::take(&mut self.run) }
    }

    /// Whether the worklist runs empty.
    fn scan(&mut self, input: &Input) -> bool {
        let mut next_look = LAPS_IN_DOUBT;
        while let Some(op) = self.graph.next_op() {
            if self.graph.work > MOST_WORK_PER_GENERATION * (1 + self.generation) {
                return false;
            }
            let kind = if let Head::Op(kind) = self.graph.nodes[op].head { Some(kind) } else { None };
            if kind.is_some_and(|kind| self.set.ops[kind].is_pure) && self.graph.is_unused(op) {
                self.graph.erase(op);
                continue;
            }
            kind.into_iter().for_each(|kind| self.doubt_folder(op, kind));
            let Some(pattern) = self.choose(input, op, kind) else { continue };
            let generation = self.rewrite(pattern, op);
            self.generation = self.generation.max(generation);
            if generation >= next_look {
                next_look *= 2;
                let is_claim = self.run.doubts.is_empty() && !input.is_forced();
                if descent::laps(&self.rewrites) >= if is_claim { LAPS } else { LAPS_IN_DOUBT } {
                    self.run.ring = Some(descent::ring(&self.rewrites));
                    return false;
                }
            }
        }
        true
    }

    fn doubt(&mut self, doubt: Doubt) {
        const MOST_DOUBTS: usize = 32;
        if self.run.doubts.len() < MOST_DOUBTS && !self.run.doubts.contains(&doubt) {
            self.run.doubts.push(doubt);
        }
    }

    fn doubt_folder(&mut self, node: usize, kind: usize) {
        let is_constant =
            |&child: &usize| matches!(self.graph.nodes[child].head, Head::Op(it) if self.set.ops[it].is_constant);
        let op = &self.set.ops[kind];
        if op.is_obscure {
            self.doubt(Doubt::ObscureOp(op.label.clone()));
        } else if op.has_folder && !op.is_constant
            || op.is_commutative && self.graph.nodes[node].children.iter().any(is_constant)
        {
            self.doubt(Doubt::Folder(op.label.clone()));
        }
    }

    /// The pattern that takes an op. Its match is left in `chosen`.
    fn choose(&mut self, input: &Input, op: usize, kind: Option<usize>) -> Option<usize> {
        let (set, mut chosen) = (self.set, None::<usize>);
        // Whatever an op of the input could match, some other search starts from.
        self.ops_seen += usize::from(self.graph.nodes[op].creator.is_some());
        let suggests = self.graph.nodes[op].creator.is_some() && self.ops_seen <= OPS_THAT_SUGGEST;
        for pattern in set.tried_on(kind) {
            if chosen.is_some_and(|chosen| set.patterns[pattern].benefit < set.patterns[chosen].benefit) {
                break;
            }
            if !self.matches(input, pattern, op, suggests) {
                continue;
            }
            let loser = match chosen {
                Some(earlier) if !input.preferred.contains(&pattern) || input.preferred.contains(&earlier) => {
                    if self.ops_seen <= OPS_THAT_SUGGEST
                        && !input.preferred.contains(&pattern)
                        && self.run.suggestions.len() < MOST_SUGGESTIONS
                    {
                        let preferred = [&input.preferred[..], &[pattern]].concat();
                        self.run.suggestions.push((pattern, Input { preferred, ..input.clone() }));
                    }
                    Some(pattern)
                }
                _ => {
                    std::mem::swap(&mut self.attempt, &mut self.chosen);
                    chosen.replace(pattern)
                }
            };
            loser.into_iter().for_each(|loser| self.doubt(Doubt::Tie(loser)));
        }
        chosen
    }

    fn matches(&mut self, input: &Input, pattern: usize, op: usize, suggests: bool) -> bool {
        let Some(rule) = &self.set.patterns[pattern].rule else {
            self.doubt(Doubt::Rival(pattern));
            return false;
        };
        // A pattern that leaves only what C++ makes can keep nothing going.
        let is_dead_end = self.set.patterns[pattern].creates.is_empty()
            && rule.replacement.is_none_or(|term| rule.terms[term].head == Head::Native);
        for choices in 0..1 << rule.swaps.len() {
            let fit = self.attempt.run(&mut self.graph, input, rule, choices, op);
            if fit == Fit::Matches || fit == Fit::Unproven && input.waived.contains(&pattern) {
                return true;
            }
            if fit == Fit::Unproven || fit == Fit::Opaque && self.attempt.wishes.is_empty() {
                self.doubt(Doubt::Rival(pattern));
            }
            if fit > Fit::Opaque && suggests && !is_dead_end && self.run.suggestions.len() < MOST_SUGGESTIONS {
                let miss = NearMiss { pattern, choices, bound: &self.attempt.bound, wishes: &self.attempt.wishes };
                self.graph.work += 8 * (input.nodes.len() + rule.terms.len());
                self.run.suggestions.extend(input.refined(self.set, &miss).map(|refined| (pattern, refined)));
            }
        }
        false
    }

    /// Gives the generation of the rewrite.
    fn rewrite(&mut self, pattern: usize, op: usize) -> usize {
        let set = self.set;
        let Some(rule) = &set.patterns[pattern].rule else { return 0 };
        let name = |&guard: &usize| rule.guards[guard].constraint.name.clone();
        self.chosen.presumed.clone().iter().for_each(|guard| self.doubt(Doubt::Constraint(name(guard))));
        rule.passes_through.iter().for_each(|call| self.doubt(Doubt::NativeCall(call.clone())));
        self.run.waived.extend(self.chosen.unproven.iter().map(name));

        let mut causes = SmallVec::new();
        for (term, &node) in self.chosen.bound.iter().enumerate().filter(|it| *it.1 != UNBOUND) {
            if rule.terms[term].head.is_op() {
                let node = &self.graph.nodes[node];
                causes.extend(
                    node.creator.into_iter().chain(node.exposer.filter(|_| term != rule.root).map(|it| (it, None))),
                );
            }
        }
        let parent = self.graph.nodes[op].creator.map(|creator| creator.0);
        let generation = parent.map_or(1, |parent| self.rewrites[parent].generation + 1);
        for &term in rule.results.iter().chain(&rule.replacement) {
            self.make(rule, term, op);
        }
        if let Some(new) = rule.replacement.map(|term| self.chosen.bound[term]).filter(|&new| new != op) {
            self.graph.nodes[new].exposer = Some(self.rewrites.len());
            if self.graph.nodes[new].head == self.graph.nodes[op].head && new > op {
                self.graph.nodes[new].role = self.graph.nodes[op].role;
            }
            self.graph.replace(op, new);
        }
        self.graph.erase(op);
        self.rewrites.push(Rewrite { pattern, parent, generation, causes });
        generation
    }

    /// Makes the node of a term, after those of its parts that are not matched or made yet.
    fn make(&mut self, rule: &Rule, term: TermId, root: usize) {
        let mut pending = Children::from_slice(&[term]);
        while let Some(term) = pending.pop() {
            let (bound, wanted) = (&self.chosen.bound, &rule.terms[term]);
            if bound[term] != UNBOUND {
                continue;
            }
            if wanted.children.iter().any(|&child| bound[child] == UNBOUND) {
                pending.push(term);
                pending.extend(wanted.children.iter().rev().copied());
                continue;
            }
            let children: Children = wanted.children.iter().map(|&child| bound[child]).collect();
            let ty = match wanted.head {
                _ if rule.replacement == Some(term) => self.graph.nodes[root].ty,
                Head::Op(kind) => self.inferred_type(kind, &children),
                _ => Type::default(),
            };
            let head = if wanted.head == Head::Any { Head::Native } else { wanted.head };
            self.chosen.bound[term] = self.graph.add(head, children, ty, Some((self.rewrites.len(), Some(term))));
        }
    }

    fn inferred_type(&self, kind: usize, operands: &[usize]) -> Type {
        let op = &self.set.ops[kind];
        let group = op.same_types.iter().find(|group| group.contains(&operands.len()));
        let operand = group.and_then(|group| operands.get(*group.iter().min()?));
        let declared = op.results.first().map(|slot| slot.constraint.types).filter(|it| it.possible.is_power_of_two());
        operand.map_or(Type { sample: declared.and_then(|it| it.first()), source: None }, |&it| self.graph.nodes[it].ty)
    }
}
