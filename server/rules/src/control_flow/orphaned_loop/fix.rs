//! Folds the branches on constants that lead into a loop, and deletes what that cuts off.

use cyclens_graph::{Graph, Node, Search};
use cyclens_ir::flow::{Edge, sorted};
use cyclens_ir::values::branches::sole_successor;
use foldhash::HashMap;

use super::orphaned_loops;
use crate::fix::{Fix, Site};
use crate::rewrite::branches::Branch;
use crate::rewrite::deletion::Deletion;

pub(crate) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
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
    let deletion = Deletion::plan(site.item, tree, flow, &live, flow.search.preorder())?;
    let title = format!("Fold the branch and delete the loop at {}", site.code.label(flow, header));
    Some(site.patch(title, move |patch| {
        folds.values().for_each(|(branch, taken, _)| branch.fold(patch, *taken));
        deletion.write(patch);
    }))
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::check;

    #[test]
    fn an_orphaned_loop_goes_with_what_only_it_reaches() {
        check(
            "Fold the branch and delete the loop at ^test",
            "
 func.func @f(%n: i32, %stop: i1) -> i32 {
   %skip = arith.constant true
   %one = arith.constant 1 : i32
-  cf.cond_br %skip, ^done(%n : i32), ^test(%n : i32) loc(\"a.c\":1:2) // never loops
-^test(%i: i32):
-  cf.cond_br %stop, ^after, ^step
-^step:
-  %next = arith.addi %i, %one : i32
-  cf.br ^test(%next : i32)
-^after:
-  cf.br ^done(%i : i32)
+  cf.br ^done(%n : i32) loc(\"a.c\":1:2) // never loops
 ^done(%result: i32):
   return %result : i32
 }",
        );
    }
}
