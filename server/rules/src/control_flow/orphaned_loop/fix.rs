//! Folds the branches on constants that lead into a loop, and deletes what that cuts off.

use cyclens_edit::Patch;
use cyclens_edit::branches::Branch;
use cyclens_edit::deletion::Deletion;
use cyclens_graph::{CycleId, Graph, Node, Search};
use cyclens_ir::flow::{Edge, Flow, sorted};
use cyclens_ir::values::branches::sole_successor;
use cyclens_syntax::{Language, Tree};
use foldhash::HashMap;

use super::{llvm, mlir};
use crate::fix::{Fix, Site};

/// The edges that are taken, by their blocks.
type Taken = HashMap<Node, Edge>;
type Folding = Box<dyn FnOnce(&mut Patch)>;

pub(crate) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    let (flow, marked) = site.changeable_block()?;
    let (orphans, plan): (_, fn(_, _, _) -> _) = match tree.language {
        Language::Llvm => (llvm::orphaned_loops(&site.code, flow), |tree, flow, _| llvm_folds(tree, flow)),
        Language::Mlir => (mlir::orphaned_loops(&site.code, flow), mlir_folds),
        Language::Mir => return None,
    };
    let cycle = orphans.iter().find(|orphan| tree[tree[tree[orphan.taken].op].block].index == marked)?.cycle;
    let (taken, fold) = plan(tree, flow, cycle)?;
    let live = live_blocks(flow, &taken);
    let header = Some(flow.cycles.header(cycle)).filter(|&header| !live.reaches(header))?;
    let deletion = Deletion::plan(site.item, tree, flow, &live, flow.search.preorder())?;
    let title = format!("Fold the branch and delete the loop at {}", site.code.label(flow, header));
    Some(site.patch(title, move |patch| {
        fold(patch);
        deletion.write(patch);
    }))
}

fn live_blocks(flow: &Flow, taken: &Taken) -> Search {
    let kept = flow.edges.iter().filter(|&edge| taken.get(&edge.from).is_none_or(|taken| taken == edge));
    let kept: Vec<(Node, Node)> = kept.map(|edge| (edge.from, edge.to)).collect();
    Search::new(&Graph::from_edges(flow.graph.node_count(), &kept), 0)
}

/// Every branch into the cycle.
fn mlir_folds(tree: &Tree, flow: &Flow, cycle: CycleId) -> Option<(Taken, Folding)> {
    let (mut taken, mut branches) = (Taken::default(), Vec::new());
    for from in sorted(flow.cycles.entries(cycle).flat_map(|entry| flow.outside_predecessors(cycle, entry))) {
        let op = tree.last_op(flow.block(tree, from))?;
        let place = sole_successor(tree, op)?;
        taken.insert(from, *flow.edges_from(from).get(place)?);
        branches.push((Branch::read(tree, op)?, place));
    }
    Some((taken, Box::new(move |patch| branches.iter().for_each(|(branch, place)| branch.fold(patch, *place)))))
}

/// Every branch on a constant whose other edges all lead to dead blocks, so that no phi that stays loses an entry.
fn llvm_folds(tree: &Tree, flow: &Flow) -> Option<(Taken, Folding)> {
    let mut taken = llvm::constant_branches(tree, flow);
    let live = live_blocks(flow, &taken);
    taken.retain(|&from, taken| {
        live.reaches(from) && flow.edges_from(from).iter().all(|edge| edge == taken || !live.reaches(edge.to))
    });
    let folded = |edge: &Edge| {
        let branch = tree.instruction(tree[edge.name].op)?;
        let kept =
            ["!dbg", "!llvm.loop"].map(|kind| branch.attachment(kind).map(|it| format!(", {kind} {}", &tree[it])));
        let kept: String = kept.into_iter().flatten().collect();
        Some((tree[branch.op].span, format!("br label {}{kept}", tree.spelling(edge.name))))
    };
    let texts: Vec<_> = taken.values().map(folded).collect::<Option<_>>()?;
    Some((taken, Box::new(move |patch| texts.iter().for_each(|(span, text)| patch.replace(*span, text)))))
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

    #[test]
    fn in_llvm_ir_the_branch_keeps_its_location_and_loses_its_weights() {
        check(
            "Fold the branch and delete the loop at %test",
            "
 define i1 @f([2 x i1] %first, i1 %more) {
 start:
-  br i1 true, label %done, label %test, !prof !0, !dbg !0
-test:
-  %flags = phi [2 x i1] [ %first, %start ], [ %next, %step ]
-  br i1 %more, label %step, label %done
-step:
-  %stop = extractvalue [2 x i1] %flags, 1
-  %next = insertvalue [2 x i1] %flags, i1 true, 0
-  br i1 %stop, label %done, label %test
+  br label %done, !dbg !0
 done:
-  %looped = phi i1 [ false, %start ], [ true, %test ], [ true, %step ]
+  %looped = phi i1 [ false, %start ]
   ret i1 %looped
 }
 !0 = !{}",
        );
    }
}
