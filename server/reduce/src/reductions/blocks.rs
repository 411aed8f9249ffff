//! Blocks go, and the edges into them are led on to those that stay.
//!
//! Every new edge stands for a path of the old graph, so definitions still dominate their uses, and loops among the
//! blocks that stay are still loops. A block that is needed to reach two others stays, with only its terminator.

use std::collections::VecDeque;

use cyclens_edit::{Patch, phis};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{BlockId, OpId, Tree};
use foldhash::{HashMap, HashSet};

use super::branches::delete_cases;
use crate::code::flow::{Edge, edges, inner_blocks, jump, successors};
use crate::code::is_llvm;
use crate::code::ops::{self, is_pad};
use crate::module::{Item, Module};
use crate::parts::Parts;

pub fn blocks(module: &Module) -> Parts<'_> {
    let list = |Item { tree, .. }: &Item| {
        let mut blocks: Vec<_> =
            inner_blocks(tree).rev().filter(|&it| tree.blocks_of(tree[it].region).len() > 1).collect();
        blocks.sort_by_key(|&block| tree[block].region);
        blocks
    };
    Parts::of_items(module, list, |chunk, patch| {
        let tree = patch.tree;
        chunk.chunk_by(|&a, &b| tree[a].region == tree[b].region).for_each(|own| Detours::plan(tree, own).write(patch));
    })
}

/// Where a path through the blocks that go ends. Blocks are given by their place in the region.
#[derive(Clone, Copy)]
enum End {
    /// At a block that stays, by an edge of `last`.
    Block { last: usize, edge: usize },
    /// At a terminator that leaves the region.
    Exit(usize),
}

struct Detours<'a> {
    tree: &'a Tree,
    blocks: &'a [BlockId],
    /// None for a terminator that cannot be changed.
    edges: Vec<Option<Vec<Edge>>>,
    successors: Vec<Vec<usize>>,
    is_chosen: Vec<bool>,
    /// None for a block that stays.
    ends: Vec<Option<End>>,
}

impl<'a> Detours<'a> {
    fn plan(tree: &'a Tree, chosen: &[BlockId]) -> Detours<'a> {
        let (blocks, place) = (tree.blocks_of(tree[chosen[0]].region), |block: BlockId| tree[block].index as usize);
        let mut is_chosen = vec![false; blocks.len()];
        chosen.iter().for_each(|&block| is_chosen[place(block)] = true);
        let edges = blocks.iter().map(|&block| edges(tree, block)).collect();
        let successors = blocks.iter().map(|&block| successors(tree, block).map(place).collect()).collect();
        let mut detours = Detours { tree, blocks, edges, successors, is_chosen, ends: vec![None; blocks.len()] };
        detours.find_ends();
        detours
    }

    fn find_ends(&mut self) {
        let count = self.blocks.len();
        let mut stays: Vec<bool> = (0..count).map(|block| block == 0 || !self.is_chosen[block]).collect();
        let (order, parents) = self.spanning_tree(&stays);
        for &block in order.iter().filter(|&&block| self.edges[block].is_none()) {
            self.successors[block].iter().chain([&block]).for_each(|&pinned| stays[pinned] = true);
        }
        // From the leaves up: a block goes on to its one child that leads to something that stays.
        let (mut next, mut leads_on) = (vec![None; count], stays.clone());
        for &block in order.iter().rev() {
            if let Some(parent) = parents[block].filter(|_| leads_on[block]) {
                stays[parent] |= next[parent].replace(block).is_some();
                leads_on[parent] = true;
            }
        }
        let mut predecessors = vec![Vec::new(); count];
        (0..count).for_each(|from| self.successors[from].iter().for_each(|&to| predecessors[to].push(from)));
        for &block in order.iter().rev().filter(|&&block| !stays[block]) {
            self.ends[block] = next[block].map(|next| self.end_through(block, next));
        }
        // Any other block takes its shortest way to one of those, or else out.
        self.spread((0..count).filter(|&block| leads_on[block]).collect(), &predecessors, &leads_on);
        let exits: VecDeque<usize> = (0..count).filter(|&it| !leads_on[it] && self.successors[it].is_empty()).collect();
        exits.iter().for_each(|&exit| self.ends[exit] = Some(End::Exit(exit)));
        self.spread(exits, &predecessors, &leads_on);
    }

    /// Breadth first from the entry, and then from each unreachable block that stays: the order, and the parents.
    fn spanning_tree(&self, stays: &[bool]) -> (Vec<usize>, Vec<Option<usize>>) {
        let (mut order, mut parents, mut seen) = (Vec::new(), vec![None; stays.len()], vec![false; stays.len()]);
        let mut done = 0;
        for root in (0..stays.len()).filter(|&block| stays[block]) {
            order.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
            while let Some(&block) = order.get(done) {
                for &to in self.successors[block].iter().filter(|&&to| !std::mem::replace(&mut seen[to], true)) {
                    parents[to] = Some(block);
                    order.push(to);
                }
                done += 1;
            }
        }
        (order, parents)
    }

    fn spread(&mut self, mut pending: VecDeque<usize>, predecessors: &[Vec<usize>], is_settled: &[bool]) {
        while let Some(to) = pending.pop_front() {
            for &from in &predecessors[to] {
                if !is_settled[from] && self.ends[from].is_none() && self.edges[from].is_some() {
                    self.ends[from] = Some(self.end_through(from, to));
                    pending.push_back(from);
                }
            }
        }
    }

    fn end_through(&self, from: usize, to: usize) -> End {
        let edge = || self.successors[from].iter().position(|&it| it == to).unwrap_or(0);
        self.ends[to].unwrap_or_else(|| End::Block { last: from, edge: edge() })
    }

    fn write(&self, patch: &mut Patch) {
        let tree = self.tree;
        // For each block, its new predecessors with the old ones that they stand for.
        let mut arrivals: HashMap<BlockId, Vec<(usize, usize)>> = HashMap::default();
        for (place, &block) in self.blocks.iter().enumerate() {
            if self.ends[place].is_some() {
                patch.delete(tree[block].span);
                continue;
            }
            let Some(terminator) = tree.last_op(block) else { continue };
            if self.is_chosen[place] {
                let body = tree.ops_of(block).filter(|&op| op != terminator && !is_pad(tree, op));
                body.for_each(|op| ops::delete(patch, op));
            }
            let mut seen: HashSet<usize> = self.successors[place].iter().copied().collect();
            for &to in &self.successors[place] {
                if let Some(End::Block { last, edge }) = self.ends[to]
                    && seen.insert(self.successors[last][edge])
                {
                    arrivals.entry(self.blocks[self.successors[last][edge]]).or_default().push((place, last));
                }
            }
            if self.successors[place].iter().any(|&to| self.ends[to].is_some()) {
                self.retarget(patch, place, terminator);
            }
        }
        for (&block, _) in self.blocks.iter().zip(&self.is_chosen).filter(|(_, is_chosen)| !**is_chosen) {
            self.update_phis(patch, block, arrivals.get(&block).map_or(&[], Vec::as_slice));
        }
    }

    fn retarget(&self, patch: &mut Patch, place: usize, terminator: OpId) {
        let (tree, Some(old)) = (self.tree, &self.edges[place]) else { return };
        let ends = self.successors[place].iter().map(|&to| self.ends[to]);
        let new = |(own, end): (&'_ Edge, Option<End>)| match end {
            None => Some(own.clone()),
            Some(End::Block { last, edge }) => self.edges[last].as_ref().map(|edges| edges[edge].clone()),
            Some(End::Exit(_)) => None,
        };
        let new: Vec<Option<Edge>> = old.iter().zip(ends.clone()).map(new).collect();
        let Some(first) = new.iter().flatten().next() else {
            let exit = ends.flatten().find_map(|end| if let End::Exit(exit) = end { Some(exit) } else { None });
            let exit = exit.and_then(|exit| tree.last_op(self.blocks[exit]));
            return exit.into_iter().for_each(|exit| patch.replace(tree[terminator].span, &tree[tree[exit].span]));
        };
        let operation = Operation::new(tree, terminator);
        // A generic op has what its edges pass among its operands.
        let passes_values = old.iter().chain(new.iter().flatten()).any(|edge| edge.text.ends_with(')'));
        let is_tangled = !is_llvm(tree) && operation.is_generic() && passes_values;
        let has_choice = new.iter().flatten().any(|edge| edge.text != first.text);
        match (&new[..], is_tangled.then(|| operation.operands().first().map(|it| &tree[it.span])).flatten()) {
            ([Some(yes), Some(no)], Some(condition)) if has_choice && operation.name().ends_with(".cond_br") => {
                patch.replace(
                    tree[terminator].span,
                    &format!("{} {condition}, {}, {}", operation.name(), yes.text, no.text),
                );
            }
            _ if is_tangled || !has_choice => patch.replace(tree[terminator].span, &jump(tree, terminator, first)),
            _ => {
                old.iter()
                    .zip(&new)
                    .for_each(|(old, new)| patch.replace(old.span, &new.as_ref().unwrap_or(first).text));
                delete_cases(patch, terminator, |case| new.get(case + 1).is_some_and(Option::is_none));
            }
        }
    }

    /// Mending then sees to it that each edge has one entry.
    fn update_phis(&self, patch: &mut Patch, block: BlockId, arrivals: &[(usize, usize)]) {
        let tree = self.tree;
        for phi in phis::of_block(tree, block).into_iter().flatten() {
            let values: HashMap<usize, _> = phi.entries.iter().map(|it| (it.from as usize, &tree[it.value])).collect();
            let entry = |(new, old): &(usize, usize)| {
                Some(format!("[ {}, {} ]", values.get(old)?, tree.block_reference(self.blocks[*new])))
            };
            let kept = phi.entries.iter().filter(|it| self.ends[it.from as usize].is_none());
            let all: Vec<String> =
                kept.map(|it| tree[it.span].to_owned()).chain(arrivals.iter().filter_map(entry)).collect();
            match phi.entry_spans().into_iter().reduce(|first, last| first.to(last)) {
                _ if arrivals.is_empty() && all.len() == phi.entries.len() => {}
                Some(list) if !all.is_empty() => patch.replace(list, &all.join(", ")),
                _ => patch.delete(tree[phi.op].span),
            }
        }
    }
}
