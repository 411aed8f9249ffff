//! One `Pattern` record as a pattern of the model.

use std::hash::BuildHasher;

use cyclens_tablegen::{Argument, Dag, RecordId, Value, View};
use foldhash::HashMap;
use foldhash::quality::FixedState;
use smallvec::SmallVec;

use super::definitions::{Definitions, label, name_of};
use crate::model::{
    Children, Guard, Head, MOST_TERMS, OpId, Pattern, PatternSet, Rule, Slot, SlotKind, Term, TermId, reached_terms,
};

const MOST_DEPTH: usize = 200;
/// Each doubles the ways to match.
const MOST_EITHERS: usize = 6;

/// None for a value that is no op.
pub(super) type OpNumbers = HashMap<Value, Option<OpId>>;

/// Adds to a set, with each op in it once.
pub(super) struct Builder<'a> {
    definitions: Definitions<'a>,
    pub set: &'a mut PatternSet,
    op_numbers: &'a mut OpNumbers,
    // The rest is of the pattern at hand.
    rule: Rule,
    names: HashMap<&'a str, Name>,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Name {
    term: TermId,
    /// It is bound to an optional or variadic operand.
    is_many: bool,
    /// It is something that C++ found in the term, rather than the term.
    is_derived: bool,
}

impl<'a> Builder<'a> {
    pub fn new(definitions: Definitions<'a>, set: &'a mut PatternSet, op_numbers: &'a mut OpNumbers) -> Builder<'a> {
        let (rule, names, depth) = Default::default();
        Builder { definitions, set, op_numbers, rule, names, depth }
    }

    /// Adds the record, unless MLIR's classes are missing and it does not have the shape of one of its patterns.
    pub fn add(&mut self, id: RecordId, is_by_shape: bool) -> bool {
        let records = self.definitions.records;
        let dag = |field| records.field(id, field).and_then(|it| records.as_dag(it));
        let list = |field| records.field(id, field).and_then(|it| records.as_list(it));
        let (source, results) = (records.field(id, "sourcePattern"), list("resultPatterns"));
        let matched = self.ops_in(source.as_slice());
        let root = dag("sourcePattern").and_then(|it| self.op(it.operator().value));
        if is_by_shape && root.is_none() {
            return false;
        }
        let mut creates = self.ops_in(results.unwrap_or_default());
        let mut is_seen = foldhash::HashSet::default();
        creates.retain(|&op| is_seen.insert(op));
        let added = dag("benefitDelta").and_then(|it| records.as_int(it.arguments().next()?.value));
        let parts = source.zip(results).zip(list("constraints")).filter(|_| added.is_some() && !records.is_partial(id));
        let rule = parts.and_then(|((source, results), constraints)| self.rule(source, results, constraints));
        let name = Some(records.name(id)).filter(|name| !records.is_anonymous(id) && !name.is_empty());
        self.set.patterns.push(Pattern {
            name: name.map(Into::into),
            benefit: added.unwrap_or(0).saturating_add(matched.len() as i64),
            root,
            creates,
            rule,
        });
        true
    }

    fn op(&mut self, value: Value) -> Option<OpId> {
        *self.op_numbers.entry(value).or_insert_with(|| {
            self.set.ops.push(self.definitions.op(value)?);
            Some(self.set.ops.len() - 1)
        })
    }

    /// The ops of some dags, as they are written.
    fn ops_in(&mut self, dags: &[Value]) -> Vec<OpId> {
        let records = self.definitions.records;
        let (mut ops, mut pending) = (Vec::new(), SmallVec::<[Value; 16]>::from_iter(dags.iter().rev().copied()));
        // A dag may hold another many times over.
        for _ in 0..64 * MOST_TERMS {
            let Some(value) = pending.pop() else { break };
            let Some(dag) = records.as_dag(value) else { continue };
            ops.extend(self.op(dag.operator().value));
            pending.extend(
                dag.arguments().rev().take(MOST_TERMS).map(|it| it.value).filter(|&it| records.as_dag(it).is_some()),
            );
        }
        ops
    }

    fn rule(&mut self, source: Value, results: &[Value], constraints: &[Value]) -> Option<Rule> {
        let records = self.definitions.records;
        (self.rule, self.depth) = (Rule::default(), 0);
        self.names.clear();
        self.rule.root = self.matcher(Argument { value: source, name: None }, None)?;
        let Head::Op(root) = self.rule.terms[self.rule.root].head else { return None };
        for &constraint in constraints {
            let dag = records.as_dag(constraint)?;
            let names = dag.operator().name.into_iter().chain(dag.arguments().filter_map(|it| it.name));
            let terms = names.map(|name| Some(self.lookup(name)?.0.term)).collect::<Option<_>>()?;
            self.rule.guards.push(Guard { constraint: self.definitions.constraint(dag.operator().value), terms });
        }
        for &value in results {
            let term = self.maker(Argument { value, name: None })?.0;
            self.rule.results.push(term);
        }
        // The last results replace the root's. Where that takes several, they are not followed.
        let count = |op: OpId| self.set.ops[op].arguments.as_ref().map_or(1, |_| self.set.ops[op].results.len());
        let last = self.rule.results.last().copied();
        let last_count = last.map(|term| if let Head::Op(op) = self.rule.terms[term].head { count(op) } else { 1 });
        self.rule.replacement = match count(root) {
            0 => None,
            count if Some(count) == last_count => last,
            _ => Some(self.rule.add(Head::Native, &[])),
        };
        Some(std::mem::take(&mut self.rule))
    }

    /// A name, and the result that its `__N` picks.
    fn lookup(&self, name: &str) -> Option<(Name, usize)> {
        let indexed =
            || name.rsplit_once("__").and_then(|(name, index)| Some((*self.names.get(name)?, index.parse().ok()?)));
        self.names.get(name).map(|&name| (name, 0)).or_else(indexed)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let read = (self.depth <= MOST_DEPTH && self.rule.terms.len() <= MOST_TERMS).then(|| read(self)).flatten();
        self.depth -= 1;
        read
    }

    fn directive(&self, dag: Dag) -> &'a str {
        name_of(self.definitions.records, dag.operator().value).unwrap_or_default()
    }

    /// The term that a name is bound to, with this shape if that says more than it had.
    fn bind(&mut self, name: Option<&'a str>, head: Head, children: &[TermId], is_many: bool) -> Option<TermId> {
        let name = name.filter(|&name| name != "_");
        let Some(earlier) = name.and_then(|name| self.names.get(name)) else {
            let term = self.rule.add(head, children);
            self.names.extend(name.map(|name| (name, Name { term, is_many, is_derived: false })));
            return Some(term);
        };
        let Name { term, is_derived: false, .. } = *earlier else { return None };
        if head != Head::Any && head != self.rule.terms[term].head {
            // It must not come to hold itself.
            let is_apart = self.rule.terms[term].head == Head::Any && !self.holds(children, term);
            self.rule.terms[term] = is_apart.then(|| Term { head, children: children.into() })?;
        }
        Some(term)
    }

    fn holds(&self, terms: &[TermId], wanted: TermId) -> bool {
        terms.iter().any(|&root| reached_terms(&self.rule, root)[wanted])
    }

    /// The term of an argument of the source pattern.
    fn matcher(&mut self, argument: Argument<'a>, slot: Option<&Slot>) -> Option<TermId> {
        let is_many = slot.is_some_and(|slot| slot.kind == SlotKind::Values);
        let dag = match self.definitions.records.view(argument.value) {
            View::Dag(dag) => dag,
            View::Unset => return self.bind(argument.name, Head::Any, &[], is_many),
            View::Def(_) | View::Unknown(Some(_)) => return self.constrained(argument, slot, is_many),
            _ => return None,
        };
        let name = dag.operator().name.or(argument.name);
        self.nested(|this| match this.op(dag.operator().value) {
            Some(op) => {
                let term = this.op_matcher(op, dag, name)?;
                Some(if is_many { this.rule.add(Head::List, &[term]) } else { term })
            }
            None if this.directive(dag) == "variadic" => {
                let children: Children = dag.arguments().map(|it| this.matcher(it, None)).collect::<Option<_>>()?;
                this.bind(name, Head::List, &children, true)
            }
            None => this.native_matcher(dag, name),
        })
    }

    fn constrained(&mut self, argument: Argument<'a>, slot: Option<&Slot>, is_many: bool) -> Option<TermId> {
        if let Some(head) = self.constant(argument.value) {
            return self.bind(argument.name, head, &[], false);
        }
        let term = self.bind(argument.name, Head::Any, &[], is_many)?;
        let constraint = self.definitions.constraint(argument.value);
        // What the op itself demands always holds.
        let is_implied =
            slot.is_some_and(|it| it.constraint.key == constraint.key && it.kind != SlotKind::OptionalAttribute);
        self.rule.guards.extend((!is_implied).then(|| Guard { constraint, terms: Children::from_slice(&[term]) }));
        Some(term)
    }

    fn constant(&mut self, value: Value) -> Option<Head> {
        let (key, text) = self.definitions.constant(value)?;
        let key = FixedState::default().hash_one((key, &text));
        self.rule.spellings.extend(text.map(|text| (key, text)));
        Some(Head::Constant(key))
    }

    fn op_matcher(&mut self, op: OpId, dag: Dag<'a>, name: Option<&'a str>) -> Option<TermId> {
        let (definition, mut children, mut swaps) = (self.set.ops[op].clone(), Children::new(), Children::new());
        let slot = |place: usize| definition.arguments.as_ref().and_then(|slots| slots.get(place));
        for argument in dag.arguments() {
            match self.definitions.records.as_dag(argument.value).filter(|&it| self.directive(it) == "either") {
                Some(either) if either.arguments().len() == 2 => {
                    swaps.push(children.len());
                    for argument in either.arguments() {
                        children.push(self.matcher(argument, slot(children.len()))?);
                    }
                }
                Some(_) => return None,
                None => children.push(self.matcher(argument, slot(children.len()))?),
            }
        }
        let has_all = definition.arguments.as_ref().is_none_or(|slots| slots.len() == children.len());
        let term = self.bind(name, Head::Op(op), &children, false).filter(|_| has_all)?;
        self.rule.swaps.extend(swaps.into_iter().map(|first| (term, first)));
        let fits = self.rule.swaps.iter().all(|&(term, first)| first + 1 < self.rule.terms[term].children.len());
        (fits && self.rule.swaps.len() <= MOST_EITHERS).then_some(term)
    }

    /// C++ that looks at a value is a constraint on it, and so is each constraint on what it finds there.
    fn native_matcher(&mut self, dag: Dag<'a>, name: Option<&'a str>) -> Option<TermId> {
        let term = self.bind(name, Head::Any, &[], false)?;
        let is_constraint = |it: &Argument| !matches!(self.definitions.records.view(it.value), View::Unset);
        for Argument { value, .. } in [dag.operator()].into_iter().chain(dag.arguments()).filter(is_constraint) {
            let constraint = self.definitions.constraint(value);
            self.rule.guards.push(Guard { constraint, terms: Children::from_slice(&[term]) });
        }
        for found in dag.arguments().filter_map(|it| it.name) {
            self.names.entry(found).or_insert(Name { term, is_many: false, is_derived: true });
        }
        Some(term)
    }

    /// The term of an argument of a result pattern, and whether it stands for many values.
    fn maker(&mut self, argument: Argument<'a>) -> Option<(TermId, bool)> {
        let dag = match self.definitions.records.view(argument.value) {
            View::Dag(dag) => dag,
            View::Unset => {
                return Some(match self.lookup(argument.name?)? {
                    (Name { is_derived: true, .. }, _) => (self.rule.add(Head::Native, &[]), true),
                    (Name { term, is_many, .. }, 0) => (term, is_many),
                    (Name { term, .. }, result) => (self.rule.add(Head::Result(result), &[term]), false),
                });
            }
            _ => {
                let head = self.constant(argument.value).unwrap_or(Head::Native);
                return Some((self.rule.add(head, &[]), true));
            }
        };
        let (term, is_many) = self.nested(|this| this.dag_maker(dag))?;
        let Some(name) = dag.operator().name.or(argument.name) else { return Some((term, is_many)) };
        let (name, result) =
            name.rsplit_once("__").and_then(|(it, index)| Some((it, index.parse().ok()?))).unwrap_or((name, 0));
        self.names.insert(name, Name { term, is_many, is_derived: false });
        Some((if result == 0 { term } else { self.rule.add(Head::Result(result), &[term]) }, is_many))
    }

    fn dag_maker(&mut self, dag: Dag<'a>) -> Option<(TermId, bool)> {
        let (records, first_new) = (self.definitions.records, self.rule.terms.len());
        let mut parts = SmallVec::<[(TermId, bool); 8]>::new();
        for argument in dag.arguments() {
            if !records.as_dag(argument.value).is_some_and(|it| matches!(self.directive(it), "location" | "returnType"))
            {
                parts.push(self.maker(argument)?);
            }
        }
        let mut children: Children = parts.iter().map(|part| part.0).collect();
        let Some(op) = self.op(dag.operator().value) else {
            return Some(match self.directive(dag) {
                "replaceWithValue" => <[_; 1]>::try_from(&parts[..]).ok()?[0],
                "variadic" => (self.rule.add(Head::List, &children), true),
                _ => self.native_maker(dag, &children, first_new),
            });
        };
        if let Some(slots) = &self.set.ops[op].arguments {
            (slots.len() == parts.len()).then_some(())?;
            for (place, _) in slots.iter().enumerate().filter(|it| it.1.kind == SlotKind::Values && !parts[it.0].1) {
                children[place] = self.rule.add(Head::List, &[children[place]]);
            }
        }
        Some((self.rule.add(Head::Op(op), &children), false))
    }

    /// C++ that is given a created op may return it. Anything else that it returns is not known.
    fn native_maker(&mut self, dag: Dag, arguments: &[TermId], first_new: TermId) -> (TermId, bool) {
        let created: Children =
            arguments.iter().copied().filter(|&it| it >= first_new && self.rule.terms[it].head.is_op()).collect();
        let Some((&last, others)) = created.split_last() else { return (self.rule.add(Head::Native, &[]), true) };
        self.rule.results.extend(others);
        self.rule.passes_through = Some(label(self.definitions.records, dag.operator().value).into());
        (last, false)
    }
}
