//! `pdl.pattern`s as rewrite rules on terms, so that they can be run on each other's output.

mod pattern;
mod read;
mod terms;

use std::cmp::Reverse;
use std::collections::VecDeque;

use cyclens_graph::{Components, Graph, Node};
use cyclens_syntax::{OpId, Tree};
use foldhash::{HashMap, HashSet};
pub use pattern::Pattern;
use terms::{Fit, TermId, Terms};

/// A pattern, and the op of its rewrite that the next pattern of a loop matches.
#[derive(Clone, Copy)]
pub struct Link {
    pub pattern: usize,
    pub creates: OpId,
}

/// Patterns that are applied together.
pub struct PatternSet<'a> {
    pub patterns: Vec<Pattern<'a>>,
    terms: Terms<'a>,
    /// By the name of their root, None for any op; the highest benefit first.
    by_root: HashMap<Option<&'a str>, Vec<usize>>,
    /// How many more terms may be compared or made. It keeps the search linear in the text.
    fuel: usize,
}

/// One rewrite on a path of them.
struct Visit {
    link: Link,
    before: Option<usize>,
    laps: u8,
}

impl<'a> PatternSet<'a> {
    /// Leaves out the patterns whose effect native code decides.
    pub fn new(tree: &'a Tree, ops: impl Iterator<Item = OpId>) -> PatternSet<'a> {
        let mut terms = Terms::default();
        let patterns: Vec<Pattern> = ops.filter_map(|op| read::pattern(tree, op, &mut terms)).collect();
        let mut by_root: HashMap<_, Vec<usize>> = HashMap::default();
        for (index, pattern) in patterns.iter().enumerate() {
            by_root.entry(pattern.root_name).or_default().push(index);
        }
        by_root.values_mut().for_each(|list| list.sort_by_key(|&index| Reverse(patterns[index].benefit)));
        PatternSet { fuel: 200 * terms.len(), patterns, terms, by_root }
    }

    /// Loops of rewrites, such that every pattern that is on some loop is on one of these.
    pub fn loops(&mut self) -> Vec<Vec<Link>> {
        let (mut loops, mut looping) = (Vec::new(), HashSet::default());
        let own_terms = self.terms.len();
        let by_name = self.components_by_name();
        for start in (0..self.patterns.len()).filter(|&start| by_name.is_cyclic(start as Node)) {
            if let Some(links) = (!looping.contains(&start)).then(|| self.loop_from(start)).flatten() {
                looping.extend(links.iter().map(|link| link.pattern));
                loops.push(links);
            }
            self.terms.truncate(own_terms);
        }
        loops
    }

    /// The components that the names of ops alone allow. The patterns are the first nodes, and names follow.
    fn components_by_name(&self) -> Components {
        let names: HashMap<_, Node> = self.by_root.keys().copied().zip(self.patterns.len() as Node..).collect();
        let mut edges = Vec::new();
        for (pattern, node) in self.patterns.iter().zip(0..) {
            edges.push((names[&pattern.root_name], node));
            let created = pattern.creates.iter().flat_map(|&(op, _)| [self.terms.name(op), None]);
            edges.extend(created.filter_map(|name| Some((node, *names.get(&name)?))));
        }
        Components::new(&Graph::from_edges(self.patterns.len() + names.len(), &edges))
    }

    /// Rewrites the most general op that a pattern matches, and what comes of that, until the pattern has matched
    /// twice more. The first lap may rest on guesses about that op; the second runs on what the patterns made.
    fn loop_from(&mut self, start: usize) -> Option<Vec<Link>> {
        let mut visits: Vec<Visit> = Vec::new();
        let mut queue = VecDeque::from([(start, self.patterns[start].root, None, 0)]);
        let mut seen = HashSet::default();
        while let Some((index, matched, before, laps)) = queue.pop_front() {
            let pattern = &self.patterns[index];
            self.fuel = self.fuel.checked_sub(pattern.terms.len())?;
            let made = self.terms.rewrite(pattern.root, pattern.terms.clone(), matched);
            for (created, creates) in pattern.creates.clone() {
                let op = made[&created];
                visits.push(Visit { link: Link { pattern: index, creates }, before, laps });
                for next in self.applicable(op)? {
                    let laps = laps + u8::from(next == start);
                    if laps == 2 {
                        return Some(last_lap(&visits));
                    }
                    if seen.insert((next, laps)) {
                        queue.push_back((next, op, Some(visits.len() - 1), laps));
                    }
                }
            }
        }
        None
    }

    /// The patterns that may match an op, less those that one of a higher benefit is sure to forestall.
    fn applicable(&mut self, op: TermId) -> Option<Vec<usize>> {
        let (mut found, mut lowest_benefit) = (Vec::new(), 0);
        for name in [self.terms.name(op), None] {
            for &index in self.by_root.get(&name).into_iter().flatten() {
                let pattern = &self.patterns[index];
                if pattern.benefit < lowest_benefit {
                    break;
                }
                self.fuel = self.fuel.checked_sub(pattern.terms.len())?;
                let (fit, _) = self.terms.fit(pattern.root, op);
                found.extend((fit > Fit::Never).then_some(index));
                if fit == Fit::Always {
                    lowest_benefit = pattern.benefit;
                }
            }
        }
        found.retain(|&index| self.patterns[index].benefit >= lowest_benefit);
        Some(found)
    }
}

fn last_lap(visits: &[Visit]) -> Vec<Link> {
    let path = std::iter::successors(visits.last(), |visit| Some(&visits[visit.before?]));
    let mut links: Vec<Link> = path.take_while(|visit| visit.laps == 1).map(|visit| visit.link).collect();
    links.reverse();
    links
}
