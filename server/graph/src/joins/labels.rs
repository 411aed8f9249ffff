//! The labels of one walk. A node's label names the last node that all paths from the branch to it share.

use std::collections::BinaryHeap;

use super::order::Order;
use crate::graph::{NONE, Node};

pub(super) struct Labels {
    of_node: Vec<Node>,
    labelled: Vec<Node>,
    /// The nodes that have yet to hand their label on, each after its index in the order.
    fresh: BinaryHeap<(u32, Node)>,
    is_fresh: Vec<bool>,
}

/// What a label meets at a node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meeting {
    Nothing,
    Itself,
    Another,
}

impl Labels {
    pub fn new(node_count: usize) -> Labels {
        let (of_node, is_fresh) = (vec![NONE; node_count], vec![false; node_count]);
        Labels { of_node, labelled: Vec::new(), fresh: BinaryHeap::new(), is_fresh }
    }

    pub fn clear(&mut self) {
        self.fresh.clear();
        for node in self.labelled.drain(..) {
            self.of_node[node as usize] = NONE;
            self.is_fresh[node as usize] = false;
        }
    }

    pub fn of(&self, node: Node) -> Node {
        self.of_node[node as usize]
    }

    pub fn labelled(&self) -> &[Node] {
        &self.labelled
    }

    /// Where two labels meet, the node becomes its own label.
    pub fn give(&mut self, order: &Order, node: Node, label: Node) -> Meeting {
        let old = self.of(node);
        if old == label {
            return Meeting::Itself;
        }
        if old != node && !std::mem::replace(&mut self.is_fresh[node as usize], true) {
            self.fresh.push((order.index[node as usize], node));
        }
        if old == NONE {
            self.labelled.push(node);
            self.of_node[node as usize] = label;
            Meeting::Nothing
        } else {
            self.of_node[node as usize] = node;
            Meeting::Another
        }
    }

    pub fn fresh(&self) -> impl ExactSizeIterator<Item = Node> {
        self.fresh.iter().map(|&(_, node)| node)
    }

    /// The fresh node that is last in the order.
    pub fn take_next(&mut self) -> Option<Node> {
        let (_, node) = self.fresh.pop()?;
        self.is_fresh[node as usize] = false;
        Some(node)
    }
}
