//! Pairs of nodes, such as edges or a definition and its use, found by the cycles that they leave.

use foldhash::HashMap;

use super::forest::CycleId;
use super::levels::Levels;
use crate::graph::{NONE, Node};
use crate::minima::Minima;

/// Its size is linear in the pairs, though lists for each cycle of a nest would be quadratic.
pub struct Crossings<'a> {
    levels: &'a Levels<'a>,
    /// The node that each pair starts from and its payload, in the order of the forest's layout.
    pairs: Vec<(Node, u32)>,
    /// A pair is found for the cycles round its start that are deeper than this.
    depths: Minima,
}

impl<'a> Crossings<'a> {
    /// Each pair is `(from, to, payload)`. A cycle yields each payload once, so equal ones must share their `to`.
    pub fn new(levels: &'a Levels<'a>, pairs: impl Iterator<Item = (Node, Node, u32)>) -> Crossings<'a> {
        let cycles = levels.cycles;
        let leaves = |&(from, to, _): &_| cycles.innermost(from).is_some_and(|id| !cycles.contains(id, to));
        let mut pairs: Vec<_> = pairs.filter(leaves).collect();
        pairs.sort_by_key(|&(from, ..)| cycles.layout_index(from));
        let mut last_start: HashMap<u32, Node> = HashMap::default();
        let depths = Minima::new(pairs.iter().map(|&(from, to, payload)| {
            let found_earlier = last_start.insert(payload, from).map_or(0, |other| levels.shared_depth(from, other));
            levels.shared_depth(from, to).max(found_earlier)
        }));
        Crossings { levels, pairs: pairs.into_iter().map(|(from, _, payload)| (from, payload)).collect(), depths }
    }

    /// The payloads of the pairs that lead from inside a cycle to outside it.
    pub fn leaving(&self, id: CycleId) -> impl Iterator<Item = u32> {
        self.indices(id).map(|index| self.pairs[index].1)
    }

    /// The same, and no cycle yields those pairs again.
    pub fn take_leaving(&mut self, id: CycleId) -> Vec<u32> {
        let indices: Vec<usize> = self.indices(id).collect();
        indices.iter().for_each(|&index| self.depths.set(index, NONE));
        indices.into_iter().map(|index| self.pairs[index].1).collect()
    }

    fn indices(&self, id: CycleId) -> impl Iterator<Item = usize> {
        let cycles = self.levels.cycles;
        let header = cycles.layout_index(cycles.header(id));
        let start = self.pairs.partition_point(|&(from, _)| cycles.layout_index(from) < header);
        let next = move |start: usize| {
            self.depths.first_below(start, cycles.depth(id)).filter(|&index| cycles.contains(id, self.pairs[index].0))
        };
        std::iter::successors(next(start), move |&index| next(index + 1))
    }
}
