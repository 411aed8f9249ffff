//! The IR that the simulated driver rewrites, and its worklist. The order of both is that of MLIR's
//! `GreedyPatternRewriteDriver`, since a set of patterns may end in one order and not in another.

use smallvec::SmallVec;

use crate::input::Input;
use crate::model::{Children, Head, TermId};
use crate::samples::Sample;

/// A rewrite, by its number, and the term of its pattern that it made.
pub(super) type Origin = (usize, Option<TermId>);

#[derive(Clone, Copy, Default)]
pub(super) struct Type {
    pub sample: Option<Sample>,
    /// The node of the input that has the same type.
    pub source: Option<usize>,
}

pub(super) struct Node {
    pub head: Head,
    pub children: Children,
    pub ty: Type,
    /// The node of the input whose uses it has, if that is an op of the same name. Otherwise itself.
    pub role: usize,
    pub creator: Option<Origin>,
    /// The last rewrite that put it in place of another node.
    pub exposer: Option<usize>,
    /// One for each use, the latest last. Nodes without children have none noted, unless they are ops.
    users: SmallVec<[usize; 2]>,
    is_erased: bool,
    is_queued: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    /// The input's come first, under the same numbers.
    pub nodes: Vec<Node>,
    worklist: Vec<usize>,
    /// Counts nodes that were looked at.
    pub work: usize,
}

impl Graph {
    pub fn load(&mut self, input: &Input) {
        self.nodes.clear();
        self.worklist.clear();
        for (index, (node, sample)) in input.nodes.iter().zip(input.samples()).enumerate() {
            self.add(node.head, node.children.clone(), Type { sample, source: Some(index) }, None);
        }
        // The function's `return`.
        self.add(Head::List, Children::from_slice(&[input.nodes.len() - 1]), Type::default(), None);
    }

    fn has_users(&self, node: usize) -> bool {
        self.nodes[node].head.is_op() || !self.nodes[node].children.is_empty()
    }

    pub fn add(&mut self, head: Head, children: Children, ty: Type, creator: Option<Origin>) -> usize {
        let id = self.nodes.len();
        self.work += 1 + children.len();
        for &child in &children {
            if self.has_users(child) {
                self.nodes[child].users.push(id);
            }
        }
        let users = SmallVec::new();
        self.nodes.push(Node {
            head,
            children,
            ty,
            role: id,
            creator,
            exposer: None,
            users,
            is_erased: false,
            is_queued: false,
        });
        if creator.is_some() && head.is_op() {
            self.queue(id);
        }
        id
    }

    pub fn is_unused(&self, node: usize) -> bool {
        self.nodes[node].users.is_empty()
    }

    fn queue(&mut self, op: usize) {
        if !std::mem::replace(&mut self.nodes[op].is_queued, true) {
            self.worklist.push(op);
        }
    }

    /// Queues every op, so that each is taken after its operands, as `canonicalize` takes them.
    pub fn queue_all(&mut self) {
        let (mut order, mut is_seen, mut path) = (Vec::new(), vec![false; self.nodes.len()], Vec::new());
        for start in (0..self.nodes.len()).filter(|&node| !self.nodes[node].is_erased) {
            path.extend((!std::mem::replace(&mut is_seen[start], true)).then_some((start, 0)));
            while let Some((node, next)) = path.pop() {
                match self.nodes[node].children.get(next) {
                    Some(&child) => {
                        path.push((node, next + 1));
                        path.extend((!std::mem::replace(&mut is_seen[child], true)).then_some((child, 0)));
                    }
                    None => order.extend(self.nodes[node].head.is_op().then_some(node)),
                }
            }
        }
        self.work += self.nodes.len();
        order.into_iter().rev().for_each(|op| self.queue(op));
    }

    pub fn next_op(&mut self) -> Option<usize> {
        let op = std::iter::from_fn(|| self.worklist.pop()).find(|&op| !self.nodes[op].is_erased)?;
        self.nodes[op].is_queued = false;
        Some(op)
    }

    /// Gives the uses of an op to another node, and queues the ops that have changed.
    pub fn replace(&mut self, old: usize, new: usize) {
        let mut changed = std::mem::take(&mut self.nodes[old].users);
        for &user in changed.iter().rev() {
            self.nodes[user].children.iter_mut().filter(|child| **child == old).for_each(|child| *child = new);
            if self.has_users(new) {
                self.nodes[new].users.push(user);
            }
        }
        // A list or a result is only part of the ops that use it. It may even have come to hold itself.
        let mut parts = Children::new();
        while let Some(user) = changed.pop() {
            self.work += 1 + parts.len();
            if self.nodes[user].head.is_op() {
                self.queue(user);
            } else if !parts.contains(&user) {
                parts.push(user);
                changed.extend_from_slice(&self.nodes[user].users);
            }
        }
    }

    /// Queues the ops that it used, unless they have two other users.
    pub fn erase(&mut self, op: usize) {
        let mut dying = Children::from_slice(&[op]);
        while let Some(node) = dying.pop() {
            self.nodes[node].is_erased = true;
            for child in std::mem::take(&mut self.nodes[node].children) {
                let users = &mut self.nodes[child].users;
                self.work += users.len() / 8;
                users.retain(|user| *user != node);
                let has_few = users.iter().all(|&user| user == users[0]);
                if self.nodes[child].head.is_op() && has_few {
                    self.queue(child);
                } else if self.has_users(child) && self.is_unused(child) {
                    dying.push(child);
                }
            }
        }
    }
}
