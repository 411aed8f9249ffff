//! Long climbs of the cycle forest, in logarithmic time.

use super::forest::{CycleForest, CycleId};
use crate::graph::{Groups, Node};

/// The cycles of each depth, in preorder.
pub struct Levels<'a> {
    pub cycles: &'a CycleForest,
    by_depth: Groups,
}

impl<'a> Levels<'a> {
    pub fn new(cycles: &'a CycleForest) -> Levels<'a> {
        let pairs = cycles.ids().map(|id| (cycles.depth(id), id.0));
        Levels { cycles, by_depth: Groups::new(cycles.len() + 1, pairs) }
    }

    /// How many cycles lie round a node.
    pub fn depth(&self, node: Node) -> u32 {
        self.cycles.innermost(node).map_or(0, |id| self.cycles.depth(id))
    }

    /// The cycle round `id` whose depth is given, which must be from 1 to that of `id`.
    pub fn ancestor(&self, id: CycleId, depth: u32) -> CycleId {
        let level = self.by_depth.get(depth);
        CycleId(level[level.partition_point(|&other| other <= id.0) - 1])
    }

    /// How many cycles lie round both nodes.
    pub fn shared_depth(&self, first: Node, second: Node) -> u32 {
        let Some(innermost) = self.cycles.innermost(first) else { return 0 };
        let (mut shared, mut most) = (0, self.depth(first).min(self.depth(second)));
        // The deepest is tried first, since most pairs are neighbours.
        let mut tried = most;
        while shared < most {
            if self.cycles.contains(self.ancestor(innermost, tried), second) {
                shared = tried;
            } else {
                most = tried - 1;
            }
            tried = (shared + most).div_ceil(2);
        }
        shared
    }

    /// The outermost cycle that holds `inside` but not `outside`.
    pub fn outermost_between(&self, inside: Node, outside: Node) -> Option<CycleId> {
        let innermost = self.cycles.innermost(inside).filter(|&id| !self.cycles.contains(id, outside))?;
        Some(self.ancestor(innermost, self.shared_depth(inside, outside) + 1))
    }
}
