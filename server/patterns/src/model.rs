//! Patterns as rules on terms, whichever language they were written in.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use smallvec::SmallVec;

use crate::samples::Types;

pub(crate) type OpId = usize;
/// A term of one rule.
pub(crate) type TermId = usize;
pub(crate) type Children = SmallVec<[usize; 4]>;

/// A larger pattern is listed, but not run.
pub(crate) const MOST_TERMS: usize = 4096;

/// What a term is, or a node of the IR that terms match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    /// In a rule, anything. In IR, an argument of the function or an attribute of which nothing has been asked.
    Any,
    /// An op, and its first result.
    Op(OpId),
    AnyOp,
    /// Another result of its one child.
    Result(usize),
    /// An attribute or a type, by a hash of its spelling.
    Constant(u64),
    List,
    /// Whatever C++ returns.
    Native,
}

impl Head {
    pub fn is_op(self) -> bool {
        matches!(self, Head::Op(_) | Head::AnyOp)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub head: Head,
    pub children: Children,
}

/// A constraint, and the terms that it is given.
#[derive(Clone)]
pub(crate) struct Guard {
    pub constraint: Constraint,
    pub terms: Children,
}

#[derive(Clone, Hash)]
pub(crate) struct Constraint {
    pub name: Arc<str>,
    /// The same for constraints that test the same.
    pub key: u64,
    /// For a constraint on a value's type. Of any other, nothing is known.
    pub types: Types,
    pub subject: Subject,
}

/// What a constraint looks at, and so what else it holds on if it holds on one value.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Subject {
    Value,
    Type,
    /// A value's uses, or the traits of its op. They pass to an op of the same name that replaces it.
    Role,
}

/// A term that is reached twice from the root must match the same thing both times. The terms that the root does not
/// reach are those that a rewrite makes.
#[derive(Clone, Default)]
pub(crate) struct Rule {
    pub terms: Vec<Term>,
    pub root: TermId,
    /// Each a term, and the first of two children that may match in either order.
    pub swaps: Vec<(TermId, usize)>,
    pub guards: Vec<Guard>,
    /// What the rewrite makes, in order, each after its parts.
    pub results: Vec<TermId>,
    /// With None the root is erased.
    pub replacement: Option<TermId>,
    /// C++ that is given a created op, and is presumed to return it.
    pub passes_through: Option<Arc<str>>,
    /// How MLIR writes its constants, where that is known.
    pub spellings: Vec<(u64, Box<str>)>,
}

impl Rule {
    pub fn add(&mut self, head: Head, children: &[TermId]) -> TermId {
        self.terms.push(Term { head, children: Children::from_slice(children) });
        self.terms.len() - 1
    }

    /// A term's children, in the order that a choice for each of the swaps gives.
    pub fn children(&self, term: TermId, choices: usize) -> Children {
        let mut children = self.terms[term].children.clone();
        let chosen = self.swaps.iter().enumerate().filter(|&(bit, swap)| choices >> bit & 1 == 1 && swap.0 == term);
        chosen.for_each(|(_, &(_, first))| children.swap(first, first + 1));
        children
    }
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum SlotKind {
    Value,
    /// Optional or variadic.
    Values,
    Attribute,
    OptionalAttribute,
}

/// An argument or a result of an op.
#[derive(Clone, Hash)]
pub(crate) struct Slot {
    pub name: Box<str>,
    pub kind: SlotKind,
    pub constraint: Constraint,
    /// An attribute that it allows, as MLIR writes it.
    pub sample: Option<Box<str>>,
}

#[derive(Clone, Default, Hash)]
pub struct Op {
    /// Such as `toy.add`; or if that is not known, the name of its record.
    pub label: Arc<str>,
    pub has_name: bool,
    /// None if its definition is not known.
    pub(crate) arguments: Option<Vec<Slot>>,
    pub(crate) results: Vec<Slot>,
    /// Groups of arguments that have one type. The number past the last argument stands for the result.
    pub(crate) same_types: Vec<Children>,
    /// It is erased when it has no uses.
    pub(crate) is_pure: bool,
    pub(crate) has_folder: bool,
    pub(crate) is_constant: bool,
    pub(crate) is_commutative: bool,
    pub(crate) has_segment_sizes: bool,
    pub(crate) has_regions: bool,
    /// Its definition is missing, or partly so: it may have a folder.
    pub(crate) is_obscure: bool,
    /// A hash of all the above.
    pub(crate) fingerprint: u64,
}

impl Op {
    pub(crate) fn finished(self) -> Arc<Op> {
        Arc::new(Op { fingerprint: FixedState::default().hash_one(&self), ..self })
    }

    pub fn name(&self) -> Option<&str> {
        self.has_name.then_some(&self.label)
    }
}

#[derive(Clone)]
pub struct Pattern {
    pub name: Option<Arc<str>>,
    pub benefit: i64,
    /// None if it matches any op, or one that is not known.
    pub(crate) root: Option<OpId>,
    pub(crate) creates: Vec<OpId>,
    /// None if it is not understood, as when it is half typed.
    pub(crate) rule: Option<Rule>,
}

/// Patterns that one driver applies together.
#[derive(Default)]
pub struct PatternSet {
    pub patterns: Vec<Pattern>,
    pub(crate) ops: Vec<Arc<Op>>,
    /// Its terms are not the arguments of ops, as DRR's are, so its inputs are not written out.
    pub(crate) has_no_examples: bool,
    /// The patterns of each op, and then those of any op, in the order in which the driver tries them.
    pub(crate) by_root: Vec<Vec<usize>>,
    /// Those of all the rules.
    pub(crate) spellings: HashMap<u64, Box<str>>,
}

impl PatternSet {
    /// Call it when all is added. Among equal benefits the driver keeps the order in which they were registered.
    pub(crate) fn index(&mut self, registered: impl Iterator<Item = usize>) {
        self.by_root = vec![Vec::new(); self.ops.len() + 1];
        self.spellings = self.patterns.iter().flat_map(|it| &it.rule).flat_map(|rule| rule.spellings.clone()).collect();
        for index in registered {
            let pattern = &self.patterns[index];
            let list = pattern.root.or(pattern.rule.as_ref().map(|_| self.ops.len()));
            list.into_iter().for_each(|list| self.by_root[list].push(index));
        }
        for list in &mut self.by_root {
            list.sort_by_key(|&index| std::cmp::Reverse(self.patterns[index].benefit));
        }
    }

    /// With None, those that match any op.
    pub(crate) fn rooted_at(&self, op: Option<OpId>) -> &[usize] {
        &self.by_root[op.unwrap_or(self.ops.len())]
    }

    /// The patterns that the driver tries on an op, in order.
    pub(crate) fn tried_on(&self, op: Option<OpId>) -> impl Iterator<Item = usize> {
        let (mut own, mut general) = (op.map_or(&[][..], |_| self.rooted_at(op)), self.rooted_at(None));
        std::iter::from_fn(move || {
            let benefit = |list: &[usize]| list.first().map(|&index| self.patterns[index].benefit);
            if benefit(own) >= benefit(general) { own.split_off_first() } else { general.split_off_first() }.copied()
        })
    }

    pub fn root(&self, pattern: usize) -> Option<&Op> {
        self.patterns[pattern].root.map(|op| &*self.ops[op])
    }

    /// The ops that are named in its results, each once.
    pub fn creates(&self, pattern: usize) -> impl Iterator<Item = &Op> {
        self.patterns[pattern].creates.iter().map(|&op| &*self.ops[op])
    }

    /// The patterns that may match an op that this one creates, as far as the shapes of the two tell.
    pub fn followers(&self, pattern: usize) -> Vec<usize> {
        let Pattern { creates, rule, .. } = &self.patterns[pattern];
        let mut followers: Vec<usize> = creates.iter().flat_map(|&op| self.tried_on(Some(op))).collect();
        followers.sort_unstable();
        followers.dedup();
        let Some(rule) = rule else { return followers };
        let created = created_terms(rule);
        followers.retain(|&next| {
            let Some(next) = &self.patterns[next].rule else { return true };
            let fits = |&term: &TermId| (0..1 << next.swaps.len()).any(|it| may_fit(next, it, rule, term));
            created.iter().any(fits)
        });
        followers
    }
}

/// Whether it leaves fewer ops than it matched.
pub(crate) fn shrinks(rule: &Rule) -> bool {
    let is_matched = reached_terms(rule, rule.root);
    let is_op = |&term: &TermId| rule.terms[term].head.is_op();
    let created = created_terms(rule);
    let used = created.iter().flat_map(|&term| &rule.terms[term].children).chain(&rule.replacement);
    let kept = used.filter(|&&term| is_matched[term] && is_op(&term)).count();
    created.len() + kept < (0..rule.terms.len()).filter(|term| is_matched[*term] && is_op(term)).count()
}

/// Which terms one reaches.
pub(crate) fn reached_terms(rule: &Rule, from: TermId) -> Vec<bool> {
    let (mut is_matched, mut pending) = (vec![false; rule.terms.len()], vec![from]);
    while let Some(term) = pending.pop() {
        if !std::mem::replace(&mut is_matched[term], true) {
            pending.extend(&rule.terms[term].children);
        }
    }
    is_matched
}

fn created_terms(rule: &Rule) -> Vec<TermId> {
    let is_matched = reached_terms(rule, rule.root);
    (0..rule.terms.len()).filter(|&term| !is_matched[term] && rule.terms[term].head.is_op()).collect()
}

fn may_fit(wanted: &Rule, choices: usize, given: &Rule, term: TermId) -> bool {
    let (mut pairs, mut is_seen) = (vec![(wanted.root, term)], vec![false; wanted.terms.len()]);
    while let Some((wanted_term, given_term)) = pairs.pop() {
        let (Term { head, children }, other) = (&wanted.terms[wanted_term], &given.terms[given_term]);
        match (*head, other.head) {
            _ if std::mem::replace(&mut is_seen[wanted_term], true) => {}
            (Head::Any | Head::AnyOp, _) | (_, Head::Any | Head::AnyOp | Head::Native | Head::Result(_)) => {}
            (a, b) if a != b || children.len() != other.children.len() => return false,
            _ => pairs.extend(wanted.children(wanted_term, choices).into_iter().zip(other.children.iter().copied())),
        }
    }
    true
}
