//! What the divergent branches so far have done, each thing noted once.

use crate::cycles::forest::CycleId;
use crate::cycles::levels::Levels;
use crate::dominators::Dominators;
use crate::graph::Node;

/// What follows when the threads part at a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// They come to a node by different edges.
    Join(Node),
    /// They leave a cycle in different iterations.
    DivergentExit(CycleId),
    /// They meet in an irreducible cycle where its iterations cannot be matched, so all in it is taken to diverge.
    DivergentCycle(CycleId),
}

pub(super) struct Effects<'a> {
    levels: &'a Levels<'a>,
    dominators: &'a Dominators,
    is_join: Vec<bool>,
    has_divergent_exit: Vec<bool>,
    is_divergent: Vec<bool>,
    pub new: Vec<Effect>,
}

impl<'a> Effects<'a> {
    pub fn new(node_count: usize, levels: &'a Levels<'a>, dominators: &'a Dominators) -> Effects<'a> {
        let by_cycle = vec![false; levels.cycles.len()];
        let (is_join, has_divergent_exit) = (vec![false; node_count], by_cycle.clone());
        Effects { levels, dominators, is_join, has_divergent_exit, is_divergent: by_cycle, new: Vec::new() }
    }

    fn flag(&mut self, effect: Effect) -> &mut bool {
        match effect {
            Effect::Join(node) => &mut self.is_join[node as usize],
            Effect::DivergentExit(id) => &mut self.has_divergent_exit[id.index()],
            Effect::DivergentCycle(id) => &mut self.is_divergent[id.index()],
        }
    }

    pub fn has(&self, effect: Effect) -> bool {
        match effect {
            Effect::Join(node) => self.is_join[node as usize],
            Effect::DivergentExit(id) => self.has_divergent_exit[id.index()],
            Effect::DivergentCycle(id) => self.is_divergent[id.index()],
        }
    }

    pub fn add(&mut self, effect: Effect) {
        if !std::mem::replace(self.flag(effect), true) {
            self.new.push(effect);
        }
    }

    /// The effect of threads that part in `innermost` and come to `exit` in different iterations. As LLVM does, it
    /// goes by the exit's depth, even where the exit lies in another cycle.
    pub fn of_exit(&self, innermost: CycleId, exit: Node) -> Effect {
        self.of_exit_to_depth(innermost, self.levels.depth(exit))
    }

    pub fn of_exit_to_depth(&self, innermost: CycleId, depth: u32) -> Effect {
        let depth = self.levels.cycles.depth(innermost).min(depth + 1);
        Effect::DivergentExit(self.levels.ancestor(innermost, depth))
    }

    /// The irreducible cycle that a join makes divergent, and how many cycles were climbed to find it.
    pub fn divergent_cycle(&self, branch: Node, join: Node) -> (Option<CycleId>, usize) {
        let cycles = self.levels.cycles;
        let is_irreducible = |&id: &CycleId| !cycles.is_reducible(id);
        let dominates_join = |node| node != join && self.dominators.dominates(node, join);
        let is_open = |&id: &CycleId| !dominates_join(cycles.header(id));
        let entered = self.levels.outermost_between(join, branch);
        let shared = entered.map_or(cycles.innermost(join), |id| cycles.parent(id));
        let shared = shared.filter(|id| is_irreducible(id) && is_open(id) && !dominates_join(branch));
        match std::iter::successors(shared, |&id| cycles.parent(id).filter(is_open)).zip(0..).last() {
            Some((outermost, climbed)) => (Some(outermost), climbed),
            None => (entered.filter(is_irreducible), 0),
        }
    }
}
