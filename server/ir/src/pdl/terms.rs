//! Ops, values, attributes and types with holes in them, and how one fits another.

use std::ops::Range;

use foldhash::HashMap;

pub(super) type TermId = usize;

#[derive(Clone)]
pub(super) enum Term<'a> {
    /// Any one value, attribute or type; perhaps of a given type.
    Hole(Option<TermId>),
    /// Any number of values or types.
    Holes,
    /// An attribute or type, by a hash of its tokens.
    Constant(u64),
    /// A result of an op, by its number.
    Result(TermId, Option<usize>),
    List(Vec<TermId>),
    Op {
        name: Option<&'a str>,
        operands: TermId,
        attributes: Vec<(&'a str, TermId)>,
        types: TermId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Never,
    /// It depends on what fills the holes.
    Maybe,
    Always,
}

/// What each term of a pattern stands for.
pub(super) type Bindings = HashMap<TermId, TermId>;

#[derive(Default)]
pub(super) struct Terms<'a>(Vec<Term<'a>>);

impl<'a> Terms<'a> {
    pub fn add(&mut self, term: Term<'a>) -> TermId {
        self.0.push(term);
        self.0.len() - 1
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub fn name(&self, op: TermId) -> Option<&'a str> {
        match self.0[op] {
            Term::Op { name, .. } => name,
            _ => None,
        }
    }

    /// Whether a pattern's term matches another term.
    pub fn fit(&self, wanted: TermId, given: TermId) -> (Fit, Bindings) {
        let (mut fit, mut bindings) = (Fit::Always, Bindings::default());
        let mut pairs = vec![(wanted, given)];
        while let Some((wanted, given)) = pairs.pop().filter(|_| fit > Fit::Never) {
            fit = fit.min(match bindings.insert(wanted, given) {
                Some(earlier) => self.equal(earlier, given),
                None => self.fit_one(wanted, given, &mut pairs),
            });
        }
        (fit, bindings)
    }

    fn equal(&self, a: TermId, b: TermId) -> Fit {
        match (&self.0[a], &self.0[b]) {
            _ if a == b => Fit::Always,
            (Term::Constant(a), Term::Constant(b)) if a == b => Fit::Always,
            (Term::Hole(_) | Term::Constant(_), Term::Hole(_)) | (Term::Hole(_), Term::Constant(_)) => Fit::Maybe,
            (Term::List(_) | Term::Holes, _) => Fit::Maybe,
            _ => Fit::Never,
        }
    }

    /// Compares the tops of two terms, and leaves their parts in `pairs`.
    fn fit_one(&self, wanted: TermId, given: TermId, pairs: &mut Vec<(TermId, TermId)>) -> Fit {
        match (&self.0[wanted], &self.0[given]) {
            (Term::Hole(None) | Term::Holes, _) => Fit::Always,
            (&Term::Hole(Some(wanted_type)), _) => {
                let given_type = self.type_of(given);
                pairs.extend(given_type.map(|given_type| (wanted_type, given_type)));
                if given_type.is_some() { Fit::Always } else { Fit::Maybe }
            }
            (Term::Constant(_), _) => self.equal(wanted, given),
            (&Term::Result(wanted, a), &Term::Result(given, b)) if a == b => {
                pairs.push((wanted, given));
                Fit::Always
            }
            (Term::List(wanted), Term::List(items)) => {
                let is_range = |&id: &TermId| matches!(self.0[id], Term::Holes | Term::Result(_, None));
                match wanted[..] {
                    [all] if matches!(self.0[all], Term::Holes) => pairs.push((all, given)),
                    _ if wanted.iter().chain(items).any(is_range) => return Fit::Maybe,
                    _ if wanted.len() != items.len() => return Fit::Never,
                    _ => pairs.extend(wanted.iter().copied().zip(items.iter().copied())),
                }
                Fit::Always
            }
            (
                Term::Op { name, operands, attributes, types },
                Term::Op {
                    name: given_name,
                    operands: given_operands,
                    attributes: given_attributes,
                    types: given_types,
                },
            ) => {
                pairs.extend([(*operands, *given_operands), (*types, *given_types)]);
                for (key, attribute) in attributes {
                    let Ok(at) = given_attributes.binary_search_by_key(key, |&(key, _)| key) else { return Fit::Never };
                    pairs.push((*attribute, given_attributes[at].1));
                }
                if name.is_none() || name == given_name { Fit::Always } else { Fit::Never }
            }
            // A hole is never taken for the result of an op: a pattern that needs that each time uses its input up.
            _ => Fit::Never,
        }
    }

    fn type_of(&self, value: TermId) -> Option<TermId> {
        match self.0[value] {
            Term::Hole(of_type) => of_type,
            Term::Result(op, Some(number)) => match self.0[op] {
                Term::Op { types, .. } => self.items(&types).get(number).copied(),
                _ => None,
            },
            _ => None,
        }
    }

    /// A list's items, or the term alone.
    fn items<'s>(&'s self, term: &'s TermId) -> &'s [TermId] {
        match &self.0[*term] {
            Term::List(items) => items,
            _ => std::slice::from_ref(term),
        }
    }

    /// Matches a pattern's root to an op, and makes a copy of the pattern's other terms with the holes filled.
    pub fn rewrite(&mut self, root: TermId, pattern: Range<TermId>, matched: TermId) -> Bindings {
        // A list that holds a range twice doubles with each rewrite.
        const MOST_GROWTH: usize = 64;
        let (_, mut bindings) = self.fit(root, matched);
        for id in pattern {
            if bindings.contains_key(&id) {
                continue;
            }
            let copy = match &self.0[id] {
                Term::Result(op, number) => Term::Result(bindings[op], *number),
                Term::List(items) => {
                    let filled = items.iter().flat_map(|item| self.items(&bindings[item]));
                    Term::List(filled.copied().take(items.len() + MOST_GROWTH).collect())
                }
                Term::Op { name, operands, attributes, types } => Term::Op {
                    name: *name,
                    operands: bindings[operands],
                    attributes: attributes.iter().map(|(key, attribute)| (*key, bindings[attribute])).collect(),
                    types: bindings[types],
                },
                leaf => leaf.clone(),
            };
            bindings.insert(id, self.add(copy));
        }
        bindings
    }
}
