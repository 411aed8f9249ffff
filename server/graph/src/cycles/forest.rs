//! The forest itself, laid out flat.

use super::nesting::{self, Nesting};
use crate::graph::{Graph, NONE, Node};
use crate::minima::Minima;
use crate::search::Search;

/// A cycle's place in the forest's preorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(pub(super) u32);

impl CycleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Every cycle that a search reached. Its size is linear in the graph's, however deep the nest.
#[derive(Clone, Debug, Default)]
pub struct CycleForest {
    cycles: Vec<Cycle>,
    /// The nodes of all cycles, laid out so that each cycle is one slice.
    blocks: Vec<Node>,
    /// By node; empty if there is no cycle.
    memberships: Vec<Membership>,
    /// [`Nesting::entered_from`] for each of `blocks`; empty if every cycle is reducible.
    entered_from: Minima,
}

#[derive(Clone, Copy, Debug)]
struct Cycle {
    start: u32,
    end: u32,
    parent: u32,
    depth: u32,
    header_rank: u32,
    /// Entries besides the header.
    side_entries: i32,
    has_exit: bool,
}

#[derive(Clone, Copy, Debug)]
struct Membership {
    /// The index in `blocks`.
    index: u32,
    innermost: u32,
}

const OUTSIDE: Membership = Membership { index: NONE, innermost: NONE };

impl CycleForest {
    pub fn new(graph: &Graph, search: &Search) -> CycleForest {
        let mut forest = CycleForest::default();
        if search.has_back_edge() {
            let nodes = nesting::find(graph, search);
            forest.lay_out(search, &nodes);
            forest.list_cycles(search, &nodes);
            forest.find_exits(graph);
            if forest.ids().any(|id| !forest.is_reducible(id)) {
                forest.entered_from = Minima::new(forest.blocks.iter().map(|&node| nodes[node as usize].entered_from));
            }
        }
        forest
    }

    /// Places each header, then its own nodes and its child cycles in the order of their nodes' numbers.
    fn lay_out(&mut self, search: &Search, nodes: &[Nesting]) {
        let mut filled = vec![1; nodes.len()];
        let mut total = 0;
        self.memberships = vec![OUTSIDE; nodes.len()];
        for (membership, node) in self.memberships.iter_mut().zip(nodes) {
            if node.enclosing != NONE || node.size > 0 {
                let offset = filled.get_mut(node.enclosing as usize).unwrap_or(&mut total);
                membership.index = *offset;
                *offset += node.size.max(1);
            }
        }
        // Offsets are relative to the enclosing header, which the preorder has always met before.
        self.blocks = vec![NONE; total as usize];
        for &node in search.preorder() {
            let base = self.memberships.get(nodes[node as usize].enclosing as usize).map_or(0, |header| header.index);
            let membership = &mut self.memberships[node as usize];
            if membership.index != NONE {
                membership.index += base;
                self.blocks[membership.index as usize] = node;
            }
        }
    }

    fn list_cycles(&mut self, search: &Search, nodes: &[Nesting]) {
        let cycles = &mut self.cycles;
        let mut open: Vec<u32> = Vec::new();
        for (index, &node) in (0..).zip(&self.blocks) {
            while open.pop_if(|id| cycles[*id as usize].end <= index).is_some() {}
            let Nesting { size, entered_from, .. } = nodes[node as usize];

            // The node is a side entry of a run of the open cycles: mark both ends, and sum them up below.
            let not_entered = open.partition_point(|&id| cycles[id as usize].header_rank <= entered_from);
            if let Some(&innermost) = open[not_entered..].last() {
                cycles[innermost as usize].side_entries += 1;
                if let Some(&beyond) = open[..not_entered].last() {
                    cycles[beyond as usize].side_entries -= 1;
                }
            }
            if size > 0 {
                let parent = open.last().copied().unwrap_or(NONE);
                open.push(cycles.len() as u32);
                cycles.push(Cycle {
                    start: index,
                    end: index + size,
                    parent,
                    depth: open.len() as u32,
                    header_rank: search.rank(node),
                    side_entries: 0,
                    has_exit: false,
                });
            }
            self.memberships[node as usize].innermost = open[open.len() - 1];
        }
        for id in (0..cycles.len()).rev() {
            let Cycle { parent, side_entries, .. } = cycles[id];
            if let Some(parent) = cycles.get_mut(parent as usize) {
                parent.side_entries += side_entries;
            }
        }
    }

    /// A cycle has an exit if the first or the last of its nodes' successors, in the layout, lies outside its slice.
    fn find_exits(&mut self, graph: &Graph) {
        let mut bounds = vec![(NONE, 0); self.cycles.len()];
        let widen =
            |bound: &mut (u32, u32), (first, last): (u32, u32)| *bound = (bound.0.min(first), bound.1.max(last));
        for &node in &self.blocks {
            let bound = &mut bounds[self.memberships[node as usize].innermost as usize];
            for &successor in graph.successors(node) {
                let index = self.memberships[successor as usize].index;
                widen(bound, (index, index));
            }
        }
        for (id, cycle) in self.cycles.iter_mut().enumerate().rev() {
            let (first, last) = bounds[id];
            cycle.has_exit = first < cycle.start || last >= cycle.end;
            if let Some(bound) = bounds.get_mut(cycle.parent as usize) {
                widen(bound, (first, last));
            }
        }
    }

    fn membership(&self, node: Node) -> Membership {
        self.memberships.get(node as usize).copied().unwrap_or(OUTSIDE)
    }

    pub fn len(&self) -> usize {
        self.cycles.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cycles.is_empty()
    }

    /// Parents before their children, and siblings in the order of their headers' numbers.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = CycleId> + ExactSizeIterator + Clone + use<> {
        (0..self.cycles.len() as u32).map(CycleId)
    }

    pub fn header(&self, id: CycleId) -> Node {
        self.blocks(id)[0]
    }

    /// The header first. Entries are found on demand, because a nest's lists can be quadratic in all.
    pub fn entries(&self, id: CycleId) -> Entries<'_> {
        let cycle = &self.cycles[id.index()];
        Entries { forest: self, cycle, next: cycle.start as usize, remaining: self.entry_count(id) }
    }

    pub fn entry_count(&self, id: CycleId) -> usize {
        1 + self.cycles[id.index()].side_entries as usize
    }

    /// The header first; the nodes of nested cycles are included.
    pub fn blocks(&self, id: CycleId) -> &[Node] {
        let Cycle { start, end, .. } = self.cycles[id.index()];
        &self.blocks[start as usize..end as usize]
    }

    pub fn parent(&self, id: CycleId) -> Option<CycleId> {
        Some(CycleId(self.cycles[id.index()].parent)).filter(|parent| parent.0 != NONE)
    }

    /// 1 for an outermost cycle.
    pub fn depth(&self, id: CycleId) -> u32 {
        self.cycles[id.index()].depth
    }

    pub fn innermost(&self, node: Node) -> Option<CycleId> {
        Some(CycleId(self.membership(node).innermost)).filter(|id| id.0 != NONE)
    }

    /// The cycle whose header a node is.
    pub fn headed_by(&self, node: Node) -> Option<CycleId> {
        self.innermost(node).filter(|&id| self.header(id) == node)
    }

    /// Orders the nodes so that each cycle is one run, its header first.
    pub(super) fn layout_index(&self, node: Node) -> u32 {
        self.membership(node).index
    }

    /// The cycles round a node, innermost first.
    pub fn enclosing(&self, node: Node) -> impl Iterator<Item = CycleId> + Clone {
        std::iter::successors(self.innermost(node), |&id| self.parent(id))
    }

    pub fn contains(&self, id: CycleId, node: Node) -> bool {
        let Cycle { start, end, .. } = self.cycles[id.index()];
        (start..end).contains(&self.membership(node).index)
    }

    pub fn is_reducible(&self, id: CycleId) -> bool {
        self.entry_count(id) == 1
    }

    pub fn is_entry(&self, id: CycleId, node: Node) -> bool {
        node == self.header(id)
            || !self.is_reducible(id)
                && self.contains(id, node)
                && self.entered_from.get(self.membership(node).index as usize) < self.cycles[id.index()].header_rank
    }

    /// Whether any edge leaves the cycle.
    pub fn has_exit(&self, id: CycleId) -> bool {
        self.cycles[id.index()].has_exit
    }
}

/// A cycle's entries; each takes logarithmic time.
#[derive(Clone)]
pub struct Entries<'a> {
    forest: &'a CycleForest,
    cycle: &'a Cycle,
    next: usize,
    remaining: usize,
}

impl Iterator for Entries<'_> {
    type Item = Node;

    fn next(&mut self) -> Option<Node> {
        self.remaining = self.remaining.checked_sub(1)?;
        let index = if self.next == self.cycle.start as usize {
            self.next
        } else {
            self.forest.entered_from.first_below(self.next, self.cycle.header_rank)?
        };
        self.next = index + 1;
        Some(self.forest.blocks[index])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for Entries<'_> {}
