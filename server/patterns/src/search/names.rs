//! What the names of ops alone tell: which patterns might be on a ring, and which a search from one can ever meet.

use std::hash::{BuildHasher, Hash, Hasher};

use cyclens_graph::{Components, Graph, Node};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::model::{Head, Pattern, PatternSet};

/// Both graphs have the patterns as their first nodes, then the ops, and last a node for any op.
pub(super) struct Names<'a> {
    set: &'a PatternSet,
    /// A pattern leads to the ops that it creates, and an op to its patterns.
    creation: Graph,
    cycles: Components,
    /// A pattern also leads to the ops that it matches.
    reach: Components,
    /// Of each component of `reach` that is on a cycle, leads to one or is within reach of these.
    reach_fingerprints: Vec<u64>,
    fingerprints: Vec<usize>,
    by_fingerprint: HashMap<usize, usize>,
}

impl<'a> Names<'a> {
    pub fn new(set: &'a PatternSet) -> Names<'a> {
        let (first_op, any_op) = (set.patterns.len() as Node, (set.patterns.len() + set.ops.len()) as Node);
        let mut edges = Vec::new();
        for (op, node) in (0..set.ops.len()).map(Some).chain([None]).zip(first_op..) {
            edges.extend(set.rooted_at(op).iter().map(|&pattern| (node, pattern as Node)));
            edges.extend(op.map(|_| (node, any_op)));
        }
        let rules = || set.patterns.iter().zip(0..).filter_map(|(it, node)| Some((it, it.rule.as_ref()?, node)));
        for (pattern, _, node) in rules() {
            edges.extend(pattern.creates.iter().map(|&op| (node, first_op + op as Node)));
        }
        let creation = Graph::from_edges(any_op as usize + 1, &edges);
        for (_, rule, node) in rules() {
            edges.extend(rule.terms.iter().filter_map(|term| match term.head {
                Head::Op(op) => Some((node, first_op + op as Node)),
                head => (head == Head::AnyOp).then_some((node, any_op)),
            }));
        }
        let reach_graph = Graph::from_edges(any_op as usize + 1, &edges);
        let (cycles, reach) = (Components::new(&creation), Components::new(&reach_graph));
        let (reach_fingerprints, fingerprints, by_fingerprint) = Default::default();
        let mut names = Names { set, creation, cycles, reach, reach_fingerprints, fingerprints, by_fingerprint };
        if names.cycles.cyclic().next().is_some() {
            names.take_fingerprints(&reach_graph);
        }
        names
    }

    fn take_fingerprints(&mut self, reach: &Graph) {
        let state = FixedState::default();
        let ops: Vec<u64> = self.set.ops.iter().map(|op| op.fingerprint).collect();
        for (index, pattern) in self.set.patterns.iter().enumerate() {
            let mut fingerprint = fingerprint(pattern, &ops) as usize;
            while self.by_fingerprint.contains_key(&fingerprint) {
                fingerprint = state.hash_one((fingerprint, self.by_fingerprint.len())) as usize;
            }
            self.by_fingerprint.insert(fingerprint, index);
            self.fingerprints.push(fingerprint);
        }
        let own = |node: Node| match self.fingerprints.get(node as usize) {
            Some(&pattern) => (pattern as u64, self.cycles.is_cyclic(node)),
            None => (ops.get(node as usize - self.fingerprints.len()).copied().unwrap_or(0), false),
        };
        // Successors are numbered first. The sum keeps the order of a component's members out of it.
        let mut all: Vec<u64> = Vec::new();
        for component in 0..self.reach.count() as u32 {
            let member = |&node: &Node| {
                let mut hasher = state.build_hasher();
                own(node).hash(&mut hasher);
                for &next in reach.successors(node) {
                    (own(next), all.get(self.reach.of(next) as usize)).hash(&mut hasher);
                }
                hasher.finish()
            };
            all.push(self.reach.members(component).iter().map(member).fold(0, u64::wrapping_add));
        }
        self.reach_fingerprints = all;
    }

    pub fn is_on_cycle(&self, pattern: usize) -> bool {
        self.cycles.is_cyclic(pattern as Node)
    }

    pub fn creators_of_root(&self, pattern: usize) -> impl Iterator<Item = usize> {
        let root = self.set.patterns[pattern].root.map(|op| (self.set.patterns.len() + op) as Node);
        root.into_iter().flat_map(|root| self.creation.predecessors(root)).map(|&creator| creator as usize)
    }

    /// It stays the same while the pattern does, wherever that moves to.
    pub fn fingerprint(&self, pattern: usize) -> usize {
        self.fingerprints[pattern]
    }

    pub fn pattern(&self, fingerprint: usize) -> usize {
        self.by_fingerprint[&fingerprint]
    }

    /// It stays the same while all that a search from the pattern can meet does.
    pub fn reach_fingerprint(&self, pattern: usize) -> u64 {
        let reach = self.reach_fingerprints[self.reach.of(pattern as Node) as usize];
        FixedState::default().hash_one((self.fingerprints[pattern], reach))
    }
}

/// Its name is left out, so that renaming it starts no search.
fn fingerprint(pattern: &Pattern, ops: &[u64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (pattern.benefit, pattern.root.map(|op| ops[op])).hash(&mut hasher);
    if let Some(rule) = &pattern.rule {
        for term in &rule.terms {
            let head = if let Head::Op(op) = term.head { (ops[op], Head::Op(0)) } else { (0, term.head) };
            (head, &term.children).hash(&mut hasher);
        }
        rule.guards.iter().for_each(|guard| (&guard.constraint, &guard.terms).hash(&mut hasher));
        (rule.root, &rule.swaps, &rule.results, rule.replacement, &rule.passes_through).hash(&mut hasher);
    }
    hasher.finish()
}
