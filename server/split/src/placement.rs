//! Which parts each definition goes to, worked out for all parts in one pass over the graph.

use std::cmp::Reverse;
use std::sync::Arc;

use cyclens_db::DefinitionId;
use cyclens_graph::{Components, Graph, Node, Search};

use crate::sets::{EMPTY, Run, SetId, Sets, TooTangled};
use crate::uses::{Edge, Shape, Uses};

/// The runs that may be merged, besides some for each node and edge: about a second, and a few hundred megabytes.
const SPARE_WORK: usize = 40_000_000;
const WORK_PER_ELEMENT: usize = 16;

/// Sets hold ranks, which order the parts so that those with the same helpers are neighbours.
pub(crate) struct Placement {
    pub shapes: Vec<Shape>,
    /// For each definition, the parts that hold its body or initializer.
    defined: Vec<SetId>,
    /// The same, and for a global also the parts that only declare it.
    listed: Vec<SetId>,
    pub sets: Vec<Arc<[Run]>>,
    set_sizes: Vec<u32>,
    part_of_rank: Vec<u32>,
    /// For each part.
    pub counts: Vec<Counts>,
    /// What some part only declares because no more than a function's header names it there.
    pub left_out: Vec<DefinitionId>,
}

/// What a part holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub functions: usize,
    pub globals: usize,
    /// The functions and globals that another part holds too.
    pub shared: usize,
}

impl Placement {
    pub fn new(uses: Uses) -> Result<Placement, TooTangled> {
        let size = uses.node_count + uses.takes.len() + uses.keeps_if_taken.len();
        let mut sets = Sets::new(SPARE_WORK + WORK_PER_ELEMENT * size);
        let (taken, part_of_rank) = taken(&uses, &mut sets)?;
        let mut defined = kept(&uses, &taken, &mut sets)?;
        defined.truncate(uses.shapes.len());
        for (set, _) in defined.iter_mut().zip(&uses.shapes).filter(|(_, shape)| !shape.has_body()) {
            *set = EMPTY;
        }
        let (mut listed, mut left_out) = (defined.clone(), Vec::new());
        let mut declares = uses.declares;
        declares.sort_unstable_by_key(|&(_, to)| to);
        for users in declares.chunk_by(|a, b| a.1 == b.1) {
            let id = users[0].1 as usize;
            let mut sources = users.iter().map(|&(user, _)| defined[user as usize]).chain([defined[id]]).collect();
            let named = sets.union(&mut sources)?;
            left_out.extend((uses.shapes[id].has_body() && named != defined[id]).then_some(id as DefinitionId));
            if !uses.shapes[id].is_function() {
                listed[id] = named;
            }
        }
        let set_sizes = sets.runs.iter().map(|runs| runs.iter().map(|(start, end)| end - start).sum()).collect();
        let (shapes, sets, counts) = (uses.shapes, sets.runs, Vec::new());
        let mut placement = Placement { shapes, defined, listed, sets, set_sizes, part_of_rank, counts, left_out };
        placement.counts = placement.count();
        Ok(placement)
    }

    /// The parts that list a function or global, in no particular order.
    pub fn parts_listing(&self, id: DefinitionId) -> impl Iterator<Item = usize> {
        self.parts_in(self.listed[id as usize])
    }

    pub fn parts_defining(&self, id: DefinitionId) -> impl Iterator<Item = usize> {
        self.parts_in(self.defined[id as usize])
    }

    pub fn copies(&self, id: DefinitionId) -> usize {
        self.set_sizes[self.listed[id as usize].0 as usize] as usize
    }

    fn parts_in(&self, set: SetId) -> impl Iterator<Item = usize> {
        let ranks = self.sets[set.0 as usize].iter().flat_map(|&(start, end)| start..end);
        ranks.map(|rank| self.part_of_rank[rank as usize] as usize)
    }

    fn count(&self) -> Vec<Counts> {
        let functions = self.tally(|shape, _| shape.is_function());
        let globals = self.tally(|shape, _| shape.is_global());
        let shared = self.tally(|shape, copies| (shape.is_function() || shape.is_global()) && copies > 1);
        let counts = |part: usize| Counts { functions: functions[part], globals: globals[part], shared: shared[part] };
        (0..self.part_of_rank.len()).map(counts).collect()
    }

    /// For each part, how many of its definitions count. Each distinct set is visited once.
    fn tally(&self, counts: impl Fn(Shape, u32) -> bool) -> Vec<usize> {
        let mut weights = vec![0isize; self.sets.len()];
        for (&SetId(set), &shape) in self.listed.iter().zip(&self.shapes) {
            weights[set as usize] += isize::from(counts(shape, self.set_sizes[set as usize]));
        }
        let mut steps = vec![0; self.part_of_rank.len() + 1];
        for (runs, weight) in self.sets.iter().zip(weights).filter(|&(_, weight)| weight > 0) {
            for &(start, end) in runs.iter() {
                steps[start as usize] += weight;
                steps[end as usize] -= weight;
            }
        }
        let (mut totals, mut total) = (vec![0; self.part_of_rank.len()], 0);
        for (&part, step) in self.part_of_rank.iter().zip(steps) {
            total += step;
            totals[part as usize] = total as usize;
        }
        totals
    }
}

/// For each node the parts that take it in, and the part that each rank stands for.
fn taken(uses: &Uses, sets: &mut Sets) -> Result<(Vec<SetId>, Vec<u32>), TooTangled> {
    let graph = Graph::from_edges(uses.node_count, &uses.takes);
    let components = Components::new(&graph);
    let part_of_rank = rank_parts(uses, &graph, &components);
    let mut taken = vec![EMPTY; uses.node_count];
    taken[uses.every_part as usize] = sets.intern(&[(0, part_of_rank.len() as u32)]);
    for (rank, &part) in (0..).zip(&part_of_rank) {
        taken[(uses.parts.start + part) as usize] = sets.intern(&[(rank, rank + 1)]);
    }
    let mut sources = Vec::new();
    for members in (0..components.count() as u32).rev().map(|component| components.members(component)) {
        let users = members.iter().flat_map(|&member| graph.predecessors(member));
        sources.extend(users.chain(&members[..1]).map(|&user| taken[user as usize]));
        let set = sets.union(&mut sources)?;
        members.iter().for_each(|&member| taken[member as usize] = set);
    }
    Ok((taken, part_of_rank))
}

/// The parts in the order of a search backwards along the longest chains first, so that the parts that reach any
/// link of such a chain are one run.
fn rank_parts(uses: &Uses, graph: &Graph, components: &Components) -> Vec<u32> {
    let mut depths = vec![0u32; components.count()];
    for component in (0..components.count() as u32).rev() {
        let users = components.members(component).iter().flat_map(|&member| graph.predecessors(member));
        depths[component as usize] = users.map(|&user| depths[components.of(user) as usize] + 1).max().unwrap_or(0);
    }
    let mut nodes: Vec<Node> = graph.nodes().collect();
    nodes.sort_by_key(|&node| depths[components.of(node) as usize]);
    // The search takes the last edge first.
    let root = uses.node_count as Node;
    let reversed = |&node: &Node| graph.successors(node).iter().chain([&root]).map(move |&used| (used, node));
    let edges: Vec<Edge> = nodes.iter().flat_map(reversed).collect();
    let search = Search::new(&Graph::from_edges(uses.node_count + 1, &edges), root);
    search.preorder().iter().filter(|node| uses.parts.contains(node)).map(|node| node - uses.parts.start).collect()
}

/// For each node, the parts in which it is taken in and then not dropped.
fn kept(uses: &Uses, taken: &[SetId], sets: &mut Sets) -> Result<Vec<SetId>, TooTangled> {
    let graph = Graph::from_edges(uses.node_count, &[&uses.keeps[..], &uses.keeps_if_taken].concat());
    // The members of a component always stay or go together. Those of a cluster depend on each other, but may not.
    let components = Components::new(&Graph::from_edges(uses.node_count, &uses.keeps));
    let clusters = Components::new(&graph);
    let cluster_of = |component: u32| clusters.of(components.members(component)[0]);
    let mut order: Vec<u32> = (0..components.count() as u32).collect();
    order.sort_by_key(|&component| Reverse((cluster_of(component), component)));

    let (mut kept, mut sources) = (vec![EMPTY; uses.node_count], Vec::new());
    let has_body = |node: Node| uses.shapes.get(node as usize).is_some_and(|shape| shape.has_body());
    for cluster in order.chunk_by(|&a, &b| cluster_of(a) == cluster_of(b)) {
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for members in cluster.iter().map(|&component| components.members(component)) {
                let first = members[0];
                let set = if members.iter().any(|&member| has_body(member) && uses.is_anchored[member as usize]) {
                    taken[first as usize]
                } else {
                    let users = members.iter().flat_map(|&member| graph.predecessors(member));
                    sources.extend(users.map(|&user| kept[user as usize]));
                    let named = sets.union(&mut sources)?;
                    if has_body(first) { sets.intersection(named, taken[first as usize])? } else { named }
                };
                is_settled &= cluster.len() == 1 || set == kept[first as usize];
                members.iter().for_each(|&member| kept[member as usize] = set);
            }
        }
    }
    Ok(kept)
}
