//! An input for the driver: a small function, and what is presumed of the C++ that looks at it.

use std::sync::Arc;

use crate::model::{Children, Guard, Head, PatternSet, Rule, SlotKind, TermId};
use crate::samples::{Sample, Types};

pub(crate) const UNBOUND: usize = usize::MAX;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub head: Head,
    pub children: Children,
    /// The types that it may have, if it is a value.
    pub types: Types,
}

/// A constraint that is presumed to hold on these nodes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fact {
    pub key: u64,
    pub nodes: Children,
    pub name: Arc<str>,
}

/// A change to the input that a pattern needs in order to match.
#[derive(Clone, Copy)]
pub(crate) enum Wish {
    /// This leaf is what this term of the pattern asks for.
    Grow(usize, TermId),
    /// This leaf is this constant.
    Become(usize, u64),
    Merge(usize, usize),
    Narrow(usize, Types),
}

/// A pattern that nearly matched.
pub(crate) struct NearMiss<'a> {
    pub pattern: usize,
    pub choices: usize,
    /// The node of each term. Those past the input's were made by a rewrite.
    pub bound: &'a [usize],
    pub wishes: &'a [Wish],
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    /// Each after its children. The last is returned.
    pub nodes: Vec<Node>,
    pub facts: Vec<Fact>,
    /// Patterns whose constraints are taken to hold, though nothing says that they can.
    pub waived: Vec<usize>,
    /// Constraints that held on a leaf before more was asked of it.
    pub strained: Vec<Arc<str>>,
    /// Patterns that are taken to be registered before others of their benefit.
    pub preferred: Vec<usize>,
}

/// An input that is being changed.
struct Draft<'a> {
    input: Input,
    /// The nodes that it had.
    old: &'a [Node],
    /// What each node has been merged into.
    forward: Vec<usize>,
    rule: &'a Rule,
    choices: usize,
    bound: Vec<usize>,
}

impl Input {
    /// The most general input that a pattern matches.
    pub fn matching(set: &PatternSet, pattern: usize) -> Option<Input> {
        let rule = set.patterns[pattern].rule.as_ref()?;
        let leaf = Node { head: Head::Any, children: Children::new(), types: Types::ALL };
        let mut bound = vec![UNBOUND; rule.terms.len()];
        bound[rule.root] = 0;
        let miss = NearMiss { pattern, choices: 0, bound: &bound, wishes: &[Wish::Grow(0, rule.root)] };
        Input { nodes: vec![leaf], ..Input::default() }.refined(set, &miss)
    }

    /// Whether only a constraint that C++ may well deny lets the patterns fire.
    pub fn is_forced(&self) -> bool {
        !self.waived.is_empty() || !self.strained.is_empty()
    }

    pub fn op_count(&self) -> usize {
        self.nodes.iter().filter(|node| node.head.is_op()).count()
    }

    pub fn holds(&self, key: u64, nodes: &[usize]) -> bool {
        self.facts.iter().any(|fact| fact.key == key && *fact.nodes == *nodes)
    }

    /// None if there is no such IR.
    pub fn refined(&self, set: &PatternSet, miss: &NearMiss) -> Option<Input> {
        let (rule, old) = (set.patterns[miss.pattern].rule.as_ref()?, self.nodes.len());
        // A node that a rewrite made has no number in the input.
        let bound = miss.bound.iter().map(|&node| if node < old || node == UNBOUND { node } else { UNBOUND - 1 });
        let forward = (0..old).collect();
        let mut draft = Draft {
            input: self.clone(),
            old: &self.nodes,
            forward,
            rule,
            choices: miss.choices,
            bound: bound.collect(),
        };
        for &wish in miss.wishes {
            draft.grant(wish)?;
        }
        draft.presume(miss.pattern, miss.wishes.is_empty());
        let mut input = draft.finish()?;
        input.constrain_types(set).then_some(input)
    }

    /// Narrows the types to what the ops allow. False if they contradict each other.
    fn constrain_types(&mut self, set: &PatternSet) -> bool {
        let mut groups: Vec<Children> = Vec::new();
        for index in 0..self.nodes.len() {
            let Head::Op(op) = self.nodes[index].head else { continue };
            let (op, children) = (&set.ops[op], self.nodes[index].children.clone());
            let Some(arguments) = &op.arguments else { continue };
            let slots =
                arguments.iter().zip(&children).filter(|it| matches!(it.0.kind, SlotKind::Value | SlotKind::Values));
            for (slot, &child) in slots.chain(op.results.first().zip(Some(&index))) {
                for value in self.values(child) {
                    self.nodes[value].types = self.nodes[value].types.and(slot.constraint.types);
                }
            }
            let values = |&slot: &usize| self.values(children.get(slot).copied().unwrap_or(index));
            groups.extend(op.same_types.iter().map(|group| group.iter().flat_map(values).collect()));
        }
        // Ops follow their operands, so types travel far in one pass each way.
        for group in groups.iter().chain(groups.iter().rev()).chain(&groups) {
            let common = group.iter().fold(Types::ALL, |common, &value| common.and(self.nodes[value].types));
            group.iter().for_each(|&value| self.nodes[value].types = common);
        }
        self.nodes.iter().all(|node| node.types.possible != 0)
    }

    /// The values of an operand, which may be variadic.
    pub fn values(&self, node: usize) -> Children {
        match &self.nodes[node] {
            Node { head: Head::List, children, .. } => children.clone(),
            _ => Children::from_slice(&[node]),
        }
    }

    /// A type for each node, the same one wherever it is allowed.
    pub fn samples(&self) -> Vec<Option<Sample>> {
        let narrow =
            |common: Types, node: &Node| Some(common.and(node.types)).filter(|it| it.sure != 0).unwrap_or(common);
        let common = self.nodes.iter().rev().fold(Types::ALL, narrow);
        self.nodes.iter().map(|node| common.and(node.types).first().or(node.types.first())).collect()
    }
}

impl Draft<'_> {
    fn find(&self, mut node: usize) -> usize {
        while let Some(&next) = self.forward.get(node).filter(|&&next| next != node) {
            node = next;
        }
        node
    }

    fn is_leaf(&self, node: usize) -> bool {
        self.input.nodes[node].head == Head::Any
    }

    fn facts_on(&self, node: usize) -> impl Iterator<Item = &Fact> {
        self.input.facts.iter().filter(move |fact| fact.nodes.contains(&node))
    }

    fn strain(&mut self, node: usize) {
        let names: Vec<_> = self.facts_on(node).map(|fact| fact.name.clone()).collect();
        self.input.strained.extend(names);
    }

    fn grant(&mut self, wish: Wish) -> Option<()> {
        match wish {
            Wish::Grow(leaf, term) if self.is_leaf(self.find(leaf)) => {
                let leaf = self.find(leaf);
                self.strain(leaf);
                self.grow(leaf, term)?;
            }
            Wish::Become(leaf, constant) if self.is_leaf(leaf) => {
                self.strain(leaf);
                self.input.nodes[leaf].head = Head::Constant(constant);
            }
            Wish::Merge(a, b) => {
                let mut pair = [self.find(a), self.find(b)];
                pair.sort_by_key(|&node| (!self.is_leaf(node), self.facts_on(node).count()));
                let [dropped, kept] = pair;
                if dropped != kept {
                    self.strain(dropped);
                    self.input.nodes[kept].types = self.input.nodes[kept].types.and(self.input.nodes[dropped].types);
                    self.forward[dropped] = kept;
                }
            }
            Wish::Narrow(node, types) => self.input.nodes[node].types = self.input.nodes[node].types.and(types),
            // What else is asked of that leaf comes up again in the next run.
            Wish::Grow(..) | Wish::Become(..) => {}
        }
        Some(())
    }

    fn grow(&mut self, leaf: usize, term: TermId) -> Option<()> {
        let mut pending = vec![(leaf, term)];
        while let Some((node, term)) = pending.pop() {
            let mut children = self.rule.children(term, self.choices);
            for child in &mut children {
                if self.bound[*child] == UNBOUND {
                    self.bound[*child] = self.input.nodes.len();
                    pending.push((self.input.nodes.len(), *child));
                    self.input.nodes.push(Node { head: Head::Any, children: Children::new(), types: Types::ALL });
                }
                *child = Some(self.bound[*child]).filter(|&node| node < self.input.nodes.len())?;
            }
            (self.input.nodes[node].head, self.input.nodes[node].children) = (self.rule.terms[term].head, children);
        }
        Some(())
    }

    /// A pattern can fire once, so its constraints can hold together on what it alone has asked for, and on leaves of
    /// which nothing else is asked. Anywhere else they may be just what ends a ring.
    fn presume(&mut self, pattern: usize, is_only_guards: bool) {
        let fact = |guard: &Guard| {
            let nodes = guard.terms.iter().map(|&term| self.find(self.bound[term])).collect();
            Fact { key: guard.constraint.key, nodes, name: guard.constraint.name.clone() }
        };
        let asked: Vec<Fact> = self.rule.guards.iter().map(fact).collect();
        let is_asked = |old: &Fact| asked.iter().any(|it| it.key == old.key && it.nodes == old.nodes);
        let is_free = |&node: &usize| {
            let is_own = self.old.get(node).is_none_or(|old| old.head == Head::Any);
            node < self.input.nodes.len() && is_own && self.facts_on(node).all(is_asked)
        };
        let (mut presumed, mut narrowed, mut is_waived) = (Vec::new(), Vec::new(), false);
        for (guard, fact) in self.rule.guards.iter().zip(&asked) {
            let types = guard.constraint.types;
            match fact.nodes[..] {
                _ if self.input.holds(fact.key, &fact.nodes) => {}
                [node] if self.input.nodes.get(node).is_some_and(|it| it.types.and(types).sure != 0) => {
                    narrowed.push(Wish::Narrow(node, types));
                }
                // The run tells, from the type that the rewrites give it.
                [node] if types.sure != 0 && node >= self.input.nodes.len() && !is_only_guards => {}
                _ if fact.nodes.iter().all(is_free) => presumed.push(fact.clone()),
                _ => is_waived = true,
            }
        }
        narrowed.into_iter().for_each(|wish| _ = self.grant(wish));
        self.input.facts.extend(presumed);
        self.input.waived.extend(is_waived.then_some(pattern));
    }

    /// Puts the nodes in order, so that equal inputs look the same. None if one has come to hold itself.
    fn finish(mut self) -> Option<Input> {
        const OPEN: usize = UNBOUND - 1;
        let (mut numbers, mut nodes) = (vec![UNBOUND; self.input.nodes.len()], Vec::new());
        let mut path = vec![(self.find(self.old.len() - 1), 0)];
        while let Some((node, next)) = path.pop() {
            numbers[node] = OPEN;
            let Some(&child) = self.input.nodes[node].children.get(next) else {
                let children = self.input.nodes[node].children.iter().map(|&it| numbers[self.find(it)]).collect();
                nodes.push(Node { children, ..self.input.nodes[node] });
                numbers[node] = nodes.len() - 1;
                continue;
            };
            path.push((node, next + 1));
            match numbers[self.find(child)] {
                OPEN => return None,
                UNBOUND => path.push((self.find(child), 0)),
                _ => {}
            }
        }
        let mut facts = std::mem::take(&mut self.input.facts);
        facts.iter_mut().flat_map(|fact| &mut fact.nodes).for_each(|node| *node = numbers[self.find(*node)]);
        let mut input = Input { nodes, facts, ..self.input };
        sort_and_dedup(&mut input.facts);
        sort_and_dedup(&mut input.waived);
        sort_and_dedup(&mut input.strained);
        Some(input)
    }
}

pub(crate) fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
