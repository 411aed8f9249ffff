//! Whether a pattern matches an op, and if not, what about the input would have to change.

use smallvec::SmallVec;

use super::graph::Graph;
use crate::input::{Input, UNBOUND, Wish};
use crate::model::{Children, Guard, Head, Rule, Subject, TermId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Never,
    /// It depends on what C++ has returned.
    Opaque,
    /// It would match another input: see the wishes.
    Wishful,
    /// Its shape fits, and it has a constraint that is not known to hold.
    Unproven,
    Matches,
}

/// How many pairs of parts two attributes, types or lists are compared by.
const MOST_COMPARED: usize = 256;

/// The state of one attempt. It is kept only for its memory.
#[derive(Default)]
pub(super) struct Attempt {
    /// The node of each term.
    pub bound: Vec<usize>,
    pub wishes: Vec<Wish>,
    /// The guards that hold only since that was presumed, and those of which nothing is known.
    pub presumed: SmallVec<[usize; 4]>,
    pub unproven: SmallVec<[usize; 4]>,
    pairs: Vec<(TermId, usize)>,
}

impl Attempt {
    pub fn run(&mut self, graph: &mut Graph, input: &Input, rule: &Rule, choices: usize, op: usize) -> Fit {
        self.bound.clear();
        self.bound.resize(rule.terms.len(), UNBOUND);
        self.wishes.clear();
        self.presumed.clear();
        self.unproven.clear();
        self.pairs.clear();
        self.pairs.push((rule.root, op));
        graph.work += rule.terms.len() / 16;
        let mut fit = Fit::Matches;
        while let Some((term, node)) = self.pairs.pop().filter(|_| fit > Fit::Never) {
            graph.work += 1;
            fit = fit.min(match self.bound[term] {
                UNBOUND => self.bind(graph, rule, choices, term, node),
                earlier => self.equate(graph, input, earlier, node),
            });
        }
        if fit < Fit::Matches {
            return fit;
        }
        graph.work += rule.guards.len() * (1 + input.facts.len() / 4);
        let fits = rule.guards.iter().enumerate().map(|(index, guard)| self.test(graph, input, index, guard));
        fits.min().unwrap_or(Fit::Matches)
    }

    fn bind(&mut self, graph: &Graph, rule: &Rule, choices: usize, term: TermId, mut id: usize) -> Fit {
        let wanted = &rule.terms[term];
        if wanted.head.is_op() && matches!(graph.nodes[id].head, Head::Result(_)) {
            id = graph.nodes[id].children.first().copied().unwrap_or(id);
        }
        self.bound[term] = id;
        let node = &graph.nodes[id];
        match (wanted.head, node.head) {
            (Head::Any, _) => Fit::Matches,
            (_, Head::Native) => Fit::Opaque,
            (_, Head::Any) => self.wish(Wish::Grow(id, term)),
            (a, b) if (a == b || a == Head::AnyOp && b.is_op()) && wanted.children.len() == node.children.len() => {
                let start = self.pairs.len();
                self.pairs.extend(wanted.children.iter().copied().zip(node.children.iter().copied()));
                if choices != 0 {
                    self.pairs[start..].iter_mut().zip(rule.children(term, choices)).for_each(|(it, term)| it.0 = term);
                }
                self.pairs[start..].reverse();
                Fit::Matches
            }
            _ => Fit::Never,
        }
    }

    fn wish(&mut self, wish: Wish) -> Fit {
        self.wishes.push(wish);
        Fit::Wishful
    }

    /// Two ops are equal only if they are one: the driver merges none that look alike.
    fn equate(&mut self, graph: &mut Graph, input: &Input, a: usize, b: usize) -> Fit {
        let (mut fit, mut pairs) = (Fit::Matches, SmallVec::<[_; 4]>::from_slice(&[(a, b)]));
        for _ in 0..MOST_COMPARED {
            let Some((a, b)) = pairs.pop() else { return fit };
            graph.work += 1;
            let (first, second, are_input) = (&graph.nodes[a], &graph.nodes[b], a.max(b) < input.nodes.len());
            fit = fit.min(match (first.head, second.head) {
                _ if a == b => Fit::Matches,
                (Head::Native, _) | (_, Head::Native) => Fit::Opaque,
                (Head::Any, _) | (_, Head::Any) if are_input => self.wish(Wish::Merge(a, b)),
                (Head::Any, Head::Constant(constant)) => self.wish(Wish::Become(a, constant)),
                (Head::Constant(constant), Head::Any) => self.wish(Wish::Become(b, constant)),
                (x, y) if x != y || first.children.len() != second.children.len() => Fit::Never,
                (Head::Op(_) | Head::AnyOp, _) if are_input => self.wish(Wish::Merge(a, b)),
                (Head::Op(_) | Head::AnyOp, _) => Fit::Never,
                _ => {
                    pairs.extend(first.children.iter().copied().zip(second.children.iter().copied()));
                    Fit::Matches
                }
            });
        }
        fit.min(Fit::Opaque)
    }

    fn test(&mut self, graph: &Graph, input: &Input, index: usize, guard: &Guard) -> Fit {
        let nodes: Children = guard.terms.iter().map(|&term| self.bound[term]).collect();
        let types = guard.constraint.types;
        if let [node] = nodes[..]
            && let Some(ty) = graph.nodes.get(node).map(|node| node.ty)
            && let Some(sample) = ty.sample
        {
            match ty.source.filter(|&source| input.nodes[source].types.and(types).sure != 0) {
                _ if types.sure >> sample & 1 == 1 => return Fit::Matches,
                Some(source) => return self.wish(Wish::Narrow(source, types)),
                None if types.possible >> sample & 1 == 0 => return Fit::Never,
                None => {}
            }
        }
        let stand_in = |&id: &usize| match (graph.nodes.get(id), guard.constraint.subject) {
            (Some(node), Subject::Type) => node.ty.source.unwrap_or(id),
            (Some(node), Subject::Role) => node.role,
            _ => id,
        };
        if input.holds(guard.constraint.key, &nodes.iter().map(stand_in).collect::<Children>()) {
            self.presumed.push(index);
            return Fit::Matches;
        }
        self.unproven.push(index);
        Fit::Unproven
    }
}
