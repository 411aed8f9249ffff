//! Shortcuts over the nodes that a node dominates, all of which would only hand its label on.

use std::ops::Range;

use super::order::Order;
use crate::cycles::crossings::Crossings;
use crate::cycles::forest::CycleForest;
use crate::dominators::Dominators;
use crate::graph::{Graph, NONE, Node};

/// Wider frontiers are not kept, since those of a ladder are quadratic in all.
const WIDEST: usize = 8;

/// For a node, the first nodes after it that it does not dominate, or that lie outside the cycle round it.
pub(super) struct Frontiers {
    ranges: Vec<Option<Range<u32>>>,
    nodes: Vec<Node>,
}

impl Frontiers {
    /// `is_tangled` tells the nodes that lie in an irreducible cycle. They get no frontier.
    pub fn new(
        graph: &Graph,
        cycles: &CycleForest,
        dominators: &Dominators,
        order: &Order,
        exits: &Crossings,
        is_tangled: impl Fn(Node) -> bool,
    ) -> Frontiers {
        let mut frontiers = Frontiers { ranges: vec![None; graph.node_count()], nodes: Vec::new() };
        let mut seen_from = vec![NONE; graph.node_count()];
        let mut pending = Vec::new();
        for &node in order.nodes.iter().filter(|&&node| !is_tangled(node)) {
            let mut around = cycles.innermost(node);
            pending.clear();
            match cycles.headed_by(node) {
                Some(id) => {
                    around = cycles.parent(id);
                    pending.extend(exits.leaving(id).take(WIDEST + 1));
                    if pending.len() > WIDEST {
                        continue;
                    }
                }
                None => pending.extend(graph.successors(node)),
            }
            let start = frontiers.nodes.len();
            while let Some(next) = pending.pop() {
                if std::mem::replace(&mut seen_from[next as usize], node) == node {
                    continue;
                }
                let is_inside = dominators.dominates(node, next) && around.is_none_or(|id| cycles.contains(id, next));
                match frontiers.of(next).filter(|_| is_inside) {
                    Some(beyond) => pending.extend(beyond),
                    None => frontiers.nodes.push(next),
                }
            }
            if frontiers.nodes.len() - start > WIDEST {
                frontiers.nodes.truncate(start);
            } else {
                frontiers.ranges[node as usize] = Some(start as u32..frontiers.nodes.len() as u32);
            }
        }
        frontiers
    }

    pub fn of(&self, node: Node) -> Option<&[Node]> {
        self.ranges[node as usize].as_ref().map(|range| &self.nodes[range.start as usize..range.end as usize])
    }
}
