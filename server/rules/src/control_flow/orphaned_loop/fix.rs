//! Folds the branches on constants that lead into a loop, and deletes what that cuts off.

use cyclens_graph::{Graph, Node, Search};
use foldhash::HashMap;

use super::branches::Branch;
use super::delete_blocks::Deletion;
use super::{Fix, Site};
use crate::flow::{Edge, sorted};
use crate::rules::orphaned_loop::orphaned_loops;
use crate::values::branches::sole_successor;

pub(super) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    let (flow, marked) = site.changeable_block()?;
    let orphans = orphaned_loops(&site.code, flow);
    let cycle = orphans.iter().find(|orphan| tree[tree[orphan.branch].block].index == marked)?.cycle;
    let entering = sorted(flow.cycles.entries(cycle).flat_map(|entry| flow.outside_predecessors(cycle, entry)));
    let fold = |from: Node| {
        let op = tree.last_op(flow.block(tree, from))?;
        let taken = sole_successor(tree, op)?;
        Some((from, (Branch::read(tree, op)?, taken, *flow.edges_from(from).get(taken)?)))
    };
    let folds: HashMap<Node, (Branch, usize, Edge)> = entering.into_iter().map(fold).collect::<Option<_>>()?;

    let kept = flow.edges.iter().filter(|&edge| folds.get(&edge.from).is_none_or(|(_, _, taken)| taken == edge));
    let kept: Vec<(Node, Node)> = kept.map(|edge| (edge.from, edge.to)).collect();
    let live = Search::new(&Graph::from_edges(flow.graph.node_count(), &kept), 0);
    let header = Some(flow.cycles.header(cycle)).filter(|&header| !live.reaches(header))?;
    let deletion = Deletion::plan(site, flow, &live, flow.search.preorder())?;
    let title = format!("Fold the branch and delete the loop at {}", site.code.label(flow, header));
    Some(site.patch(title, move |patch| {
        folds.values().for_each(|(branch, taken, _)| branch.fold(patch, *taken));
        deletion.write(patch);
    }))
}
