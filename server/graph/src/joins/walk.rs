//! Spreads a label from each successor of a branch, until one is left.

use super::effects::{Effect, Effects};
use super::frontiers::Frontiers;
use super::labels::{Labels, Meeting};
use super::order::Order;
use super::reach::Reach;
use crate::cycles::crossings::Crossings;
use crate::cycles::forest::{CycleForest, CycleId};
use crate::cycles::levels::Levels;
use crate::dominators::Dominators;
use crate::graph::{Graph, NONE, Node};

/// The steps that all walks may take together: this many, and `STEPS_PER_EDGE` more for each edge.
const STEPS: usize = 1 << 22;
const STEPS_PER_EDGE: usize = 32;
/// With more fresh nodes than this, a walk does not look whether it may stop early.
const MOST_COMPARED: usize = 8;

/// The effects of a graph's divergent branches, which are given one at a time. Node 0 is the entry.
pub struct Joins<'a> {
    graph: &'a Graph,
    cycles: &'a CycleForest,
    order: Order,
    exits: Crossings<'a>,
    frontiers: Frontiers,
    reach: Reach,
    /// The same without the nodes that have one edge in and none out.
    reach_but_dead_ends: Reach,
    /// By cycle: the innermost irreducible one among it and its ancestors.
    irreducible_around: Vec<Option<CycleId>>,
    /// By irreducible cycle: the outermost ancestor with no reducible cycle between.
    irreducible_top: Vec<CycleId>,
    labels: Labels,
    effects: Effects<'a>,
    /// By node: a branch whose walk, from that node on, left no meeting of two edges without its effect.
    covered_by: Vec<Node>,
    /// The meetings of this walk that had no effect, with the one that they could have had.
    idle_meetings: Vec<(Node, Effect)>,
    steps_left: usize,
    /// By node, once the steps are used up: it was taken for a join without a walk.
    is_assumed: Vec<bool>,
}

impl<'a> Joins<'a> {
    pub fn new(graph: &'a Graph, levels: &'a Levels<'a>, dominators: &'a Dominators) -> Joins<'a> {
        let cycles = levels.cycles;
        let (mut irreducible_around, mut irreducible_top) = (Vec::new(), Vec::<CycleId>::new());
        for id in cycles.ids() {
            let parent = cycles.parent(id);
            let inherited = parent.and_then(|parent| irreducible_around[parent.index()]);
            irreducible_around.push(if cycles.is_reducible(id) { inherited } else { Some(id) });
            let parent = parent.filter(|&parent| !cycles.is_reducible(parent));
            irreducible_top.push(parent.map_or(id, |parent| irreducible_top[parent.index()]));
        }
        let order = Order::new(graph, levels);
        let exits = Crossings::new(levels, graph.edges().map(|(from, to)| (from, to, to)));
        let is_tangled = |node| cycles.innermost(node).is_some_and(|id| irreducible_around[id.index()].is_some());
        let is_dead_end = |node| graph.predecessors(node).len() == 1 && graph.successors(node).is_empty();
        Joins {
            reach: Reach::new(graph, cycles, &order, |_| true),
            reach_but_dead_ends: Reach::new(graph, cycles, &order, |node| !is_dead_end(node)),
            frontiers: Frontiers::new(graph, cycles, dominators, &order, &exits, is_tangled),
            labels: Labels::new(graph.node_count()),
            effects: Effects::new(graph.node_count(), levels, dominators),
            covered_by: vec![NONE; graph.node_count()],
            idle_meetings: Vec::new(),
            steps_left: STEPS + STEPS_PER_EDGE * graph.edges().count(),
            is_assumed: vec![false; graph.node_count()],
            graph,
            cycles,
            order,
            exits,
            irreducible_around,
            irreducible_top,
        }
    }

    /// Branches of a higher priority should be given first: their walks spare those of the branches after them.
    pub fn priority(&self, branch: Node) -> u32 {
        self.order.index[branch as usize]
    }

    /// Lets the threads part at a node, and returns the effects that no earlier branch had.
    pub fn diverge(&mut self, branch: Node) -> Vec<Effect> {
        if self.graph.successors(branch).len() > 1 && self.order.index[branch as usize] != NONE {
            if self.steps_left == 0 {
                self.assume_the_worst(branch);
            } else if self.is_tangled(branch) || !self.walk_with_shortcuts(branch) {
                self.walk_every_node(branch);
            }
        }
        std::mem::take(&mut self.effects.new)
    }

    /// False if it comes to an irreducible cycle, where the effects depend on the very order of the steps.
    fn walk_with_shortcuts(&mut self, branch: Node) -> bool {
        self.start(branch);
        while self.labels.fresh().len() > 1 {
            if self.is_finished(branch) {
                return true;
            }
            match self.labels.take_next() {
                Some(node) if !self.is_tangled(node) => self.hand_on(branch, node, true),
                _ => return false,
            }
        }
        // A header's walk does not go round its own cycle, as those of other branches do.
        if self.cycles.headed_by(branch).is_none() {
            let undecided = self.idle_meetings.iter().filter(|&&(_, effect)| !self.effects.has(effect));
            let limit = undecided.map(|&(node, _)| self.order.index[node as usize]).min().unwrap_or(NONE);
            for &node in self.labels.labelled().iter().filter(|&&node| self.order.index[node as usize] <= limit) {
                self.covered_by[node as usize] = branch;
            }
        }
        true
    }

    /// Whether the rest of this walk can have no new effect.
    fn is_finished(&self, branch: Node) -> bool {
        if self.labels.fresh().len() > MOST_COMPARED {
            return false;
        }
        let innermost = self.cycles.innermost(branch);
        let is_spent = |node: Node| {
            let left = innermost.filter(|&id| !self.cycles.contains(id, node));
            (self.graph.predecessors(node).len() == 1 || self.effects.has(Effect::Join(node)))
                && left.is_none_or(|id| self.effects.has(self.effects.of_exit(id, node)))
        };
        let Some(next) = self.labels.fresh().max_by_key(|&node| self.order.index[node as usize]) else { return true };
        let waiting = || self.labels.fresh().filter(move |&node| node != next);
        if self.labels.fresh().any(|node| self.is_tangled(node)) || !waiting().all(is_spent) {
            return false;
        }
        let mut going_on = waiting().filter(|&node| !self.graph.successors(node).is_empty());
        let meets_only_there = match (going_on.next(), going_on.next()) {
            (None, _) => true,
            (Some(last), None) => {
                // All that a dead end can show is that the outermost cycle has a divergent exit.
                let is_shown = innermost.is_none_or(|id| self.effects.has(self.effects.of_exit_to_depth(id, 0)));
                !if is_shown { &self.reach_but_dead_ends } else { &self.reach }.can_pass(&self.order, next, last)
            }
            _ => false,
        };
        let earlier = self.covered_by[next as usize];
        meets_only_there
            || earlier != NONE
                && self.cycles.innermost(earlier) == innermost
                && waiting().all(|node| self.covered_by[node as usize] == earlier)
    }

    fn walk_every_node(&mut self, branch: Node) {
        let (cycles, innermost) = (self.cycles, self.cycles.innermost(branch));
        // In an irreducible cycle even a lone label may come round to a node that has another.
        let circled = innermost.filter(|&id| !cycles.is_reducible(id)).map(|id| self.irreducible_top[id.index()]);
        self.start(branch);
        while let Some(node) = self.labels.take_next() {
            if self.labels.fresh().len() == 0 && !circled.is_some_and(|id| cycles.contains(id, node)) {
                break;
            }
            self.hand_on(branch, node, false);
            if self.steps_left == 0 {
                return self.assume_the_worst(branch);
            }
        }
        let Some(innermost) = innermost else { return };
        let mut around = self.irreducible_around[innermost.index()];
        while let Some(id) = around {
            self.steps_left = self.steps_left.saturating_sub(1 + self.exits.leaving(id).count());
            for exit in self.exits.leaving(id) {
                if self.labels.of(exit) != self.labels.of(cycles.header(id)) {
                    self.effects.add(self.effects.of_exit(innermost, exit));
                }
            }
            if self.steps_left == 0 {
                return self.assume_the_worst(branch);
            }
            around = cycles.parent(id).and_then(|parent| self.irreducible_around[parent.index()]);
        }
    }

    fn start(&mut self, branch: Node) {
        self.labels.clear();
        self.idle_meetings.clear();
        for &next in self.graph.successors(branch) {
            if let Some(left) = self.cycles.innermost(branch).filter(|&id| !self.cycles.contains(id, next)) {
                self.effects.add(self.effects.of_exit(left, next));
            }
            self.give(branch, next, next, Effect::Join(next));
        }
    }

    /// The header of a reducible cycle stands for the whole cycle, and hands its label to the exits.
    fn hand_on(&mut self, branch: Node, node: Node, takes_shortcuts: bool) {
        if node == branch {
            return;
        }
        let headed = self.cycles.headed_by(node).filter(|&id| self.cycles.is_reducible(id));
        let is_round_branch = headed.is_some_and(|id| self.cycles.contains(id, branch));
        let targets = match (self.frontiers.of(node).filter(|_| takes_shortcuts && !is_round_branch), headed) {
            (Some(frontier), _) => frontier.to_vec(),
            (None, Some(id)) => self.exits.leaving(id).collect(),
            (None, None) => self.graph.successors(node).to_vec(),
        };
        let left = self.cycles.innermost(branch).filter(|_| is_round_branch);
        let label = self.labels.of(node);
        for next in targets {
            self.give(branch, next, label, left.map_or(Effect::Join(next), |id| self.effects.of_exit(id, next)));
        }
    }

    /// `effect` follows if the label meets another at the node.
    fn give(&mut self, branch: Node, node: Node, label: Node, effect: Effect) {
        self.steps_left = self.steps_left.saturating_sub(1);
        match self.labels.give(&self.order, node, label) {
            Meeting::Nothing => {}
            Meeting::Itself => self.idle_meetings.push((node, effect)),
            Meeting::Another => {
                self.effects.add(effect);
                if effect == Effect::Join(node) && self.is_tangled(node) {
                    let (cycle, climbed) = self.effects.divergent_cycle(branch, node);
                    self.steps_left = self.steps_left.saturating_sub(climbed);
                    cycle.into_iter().for_each(|id| self.effects.add(Effect::DivergentCycle(id)));
                }
            }
        }
    }

    /// Gives every effect that is possible after a branch, visiting each node once for all branches.
    fn assume_the_worst(&mut self, branch: Node) {
        let mut pending = vec![branch];
        while let Some(node) = pending.pop() {
            for &next in self.graph.successors(node) {
                if std::mem::replace(&mut self.is_assumed[next as usize], true) {
                    continue;
                }
                pending.push(next);
                self.effects.add(Effect::Join(next));
                let Some(id) = self.cycles.headed_by(next) else { continue };
                if self.cycles.has_exit(id) {
                    self.effects.add(Effect::DivergentExit(id));
                }
                if self.is_tangled(next) {
                    self.effects.add(Effect::DivergentCycle(id));
                }
            }
        }
    }

    /// Whether any cycle round a node is irreducible.
    fn is_tangled(&self, node: Node) -> bool {
        self.cycles.innermost(node).is_some_and(|id| self.irreducible_around[id.index()].is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Search;

    /// All effects, sorted, and the steps taken, when the branches diverge in the given order.
    fn run(edges: &[(Node, Node)], branches: &[Node], takes_shortcuts: bool) -> (Vec<Effect>, usize) {
        let size = edges.iter().map(|&(from, to)| from.max(to)).max().unwrap() + 1;
        let graph = Graph::from_edges(size as usize, edges);
        let search = Search::new(&graph, 0);
        let (cycles, dominators) = (CycleForest::new(&graph, &search), Dominators::new(&graph, &search));
        let levels = Levels::new(&cycles);
        let mut joins = Joins::new(&graph, &levels, &dominators);
        let (mut effects, steps) = (Vec::new(), joins.steps_left);
        for &branch in branches.iter().filter(|&&node| search.reaches(node) && graph.successors(node).len() > 1) {
            if takes_shortcuts {
                effects.extend(joins.diverge(branch));
            } else {
                joins.walk_every_node(branch);
                effects.append(&mut joins.effects.new);
            }
        }
        effects.sort_unstable();
        (effects, steps - joins.steps_left)
    }

    #[test]
    fn threads_meet_where_disjoint_paths_end() {
        let edges = [(0, 1), (0, 5), (1, 2), (1, 3), (2, 4), (3, 4), (4, 5), (5, 6)];
        assert_eq!(run(&edges, &[0], true).0, [Effect::Join(5)]);
        assert_eq!(run(&edges, &[1], true).0, [Effect::Join(4)]);
    }

    #[test]
    fn a_uniform_exit_diverges_when_only_some_threads_come_to_it() {
        let edges = [(0, 1), (1, 2), (2, 3), (2, 4), (3, 5), (3, 4), (4, 1)];
        assert!(matches!(run(&edges, &[2], true).0[..], [Effect::Join(4), Effect::DivergentExit(_)]));
    }

    #[test]
    fn shortcuts_change_no_effect() {
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..10_000 {
            let (size, reach, backward) = (random.u32(3..24), random.u32(2..8), random.f32() * 0.3);
            let mut edges = vec![(0, 1), (size - 1, size)];
            for from in 0..size {
                for _ in 0..[0, 1, 1, 2, 2, 2, 2, 3][random.usize(..8)] {
                    let goes_back = from > 0 && random.f32() < backward;
                    let to = if goes_back { random.u32(1..=from) } else { size.min(from + random.u32(1..=reach)) };
                    edges.push((from, to));
                }
            }
            let mut branches: Vec<Node> = (0..size).filter(|_| random.u8(..3) > 0).collect();
            if random.bool() {
                random.shuffle(&mut branches);
            }
            assert_eq!(run(&edges, &branches, true).0, run(&edges, &branches, false).0, "{edges:?} {branches:?}");
        }
    }

    #[test]
    fn ladders_and_nests_take_linear_steps() {
        const RUNGS: Node = 2000;
        const END: Node = 2 * RUNGS + 2;
        type Rung = fn(Node) -> Vec<(Node, Node)>;
        let shapes: [(&str, Rung); 8] = [
            ("early exits", |i| vec![(i, i + 1), (i, END)]),
            ("nested ifs", |i| vec![(i, i + 1), (i, END - i), (END - i - 1, END - i)]),
            ("skips", |i| vec![(i, i + 1), (i, i + 2)]),
            ("two rails", |i| vec![(i, i + 1), (i, RUNGS + 1 + i), (RUNGS + 1 + i, RUNGS + 2 + i)]),
            ("continues", |i| vec![(i, i + 1), (i, 1)]),
            ("loops", |i| vec![(i, i + 1), (END - i - 1, i), (END - i - 1, END - i)]),
            ("loops with returns", |i| vec![(i, i + 1), (i, END + i), (END - i - 1, i), (END - i - 1, END - i)]),
            ("loops with breaks", |i| vec![(i, i + 1), (i, END), (END - i - 1, i), (END - i - 1, END - i)]),
        ];
        for (name, rung) in shapes {
            let edges: Vec<_> = (1..RUNGS)
                .flat_map(rung)
                .chain([(0, 1), (RUNGS, END - RUNGS), (END - 1, END), (END, 2 * END)])
                .collect();
            let (effects, steps) = run(&edges, &(0..END).collect::<Vec<_>>(), true);
            assert!(!effects.is_empty() && steps < 10 * edges.len(), "{name}: {steps} steps");
        }
    }
}
