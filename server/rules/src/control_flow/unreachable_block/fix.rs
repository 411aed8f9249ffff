//! Deletes unreachable blocks, with their entries in phis.

use cyclens_edit::deletion::Deletion;
use cyclens_graph::Node;
use cyclens_ir::wording;

use crate::fix::{Fix, Site};

/// The marked blocks and, where that is more, all that are unreachable in their region.
pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let tree = &site.code.tree;
    let Some((flow, first)) = site.changeable_block() else { return Vec::new() };
    let is_marked = |&node: &Node| node == first || tree[flow.block(tree, node)].span.start < site.span.end;
    let marked = (first..flow.graph.nodes().end).take_while(is_marked);
    let plan = |seeds: Vec<Node>| Deletion::plan(site.item, tree, flow, &flow.search, &seeds);
    let Some(some) = plan(marked.collect()) else { return Vec::new() };
    let all = plan(flow.graph.nodes().collect()).filter(|all| all.blocks.len() > some.blocks.len());
    let noun = if some.blocks.len() == 1 { "block" } else { "blocks" };
    let title = format!("Delete the unreachable {noun} {}", site.code.labels(flow, some.blocks.iter().copied()));
    let all = all.map(|all| {
        let title = format!("Delete all {}", wording::count(all.blocks.len(), "unreachable block"));
        Fix { is_preferred: false, ..site.patch(title, move |patch| all.write(patch)) }
    });
    std::iter::once(site.patch(title, move |patch| some.write(patch))).chain(all).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::{check, not_offered, titles};

    #[test]
    fn a_deleted_block_leaves_its_phis_and_frees_its_numbers() {
        check(
            "Delete the unreachable block %2",
            "
-@resume = global ptr blockaddress(@f, %4)
+@resume = global ptr blockaddress(@f, %2)
 define i32 @f(i32 %0) {
-  br label %4
-
-2:                                                ; No predecessors!
-  %3 = add i32 %0, 1
-  br label %4
+  br label %2

-4:                                                ; preds = %2, %1
-  %5 = phi i32 [ %3, %2 ], [ %0, %1 ] ; joined
-  ret i32 %5
+2:                                                ; preds = %1
+  %3 = phi i32 [ %0, %1 ] ; joined
+  ret i32 %3
 }",
        );
    }

    #[test]
    fn a_block_whose_address_is_taken_keeps_its_label() {
        check(
            "Delete the unreachable block %kept",
            "
 @resume = global ptr blockaddress(@f, %kept)
 define void @f() {
   br label %end
 kept:
-  fence acquire
-  br label %end
+  unreachable
 end:
   ret void
 }",
        );
    }

    #[test]
    fn a_dead_edge_goes_with_the_dead_blocks_that_lead_to_it() {
        check(
            "Delete the unreachable blocks ^stale and ^older",
            "
 func.func @f() {
   cf.br ^test
-^stale:
-  acme.use %late : i32
-  cf.br ^step
 ^test:
   acme.work
   cf.br ^step
 ^step:
   cf.br ^test
-^older:
-  %late = arith.constant 1 : i32
-  cf.br ^stale
 }",
        );
    }

    #[test]
    fn unrelated_dead_blocks_can_go_at_once() {
        let text = "define void @f() {\n  br label %b\na:\n  ret void\nb:\n  ret void\nc:\n  ret void\n}";
        assert_eq!(titles(text)[..2], ["Delete the unreachable block %a", "Delete all 2 unreachable blocks"]);
    }

    #[test]
    fn blocks_stay_where_deleting_them_could_break_the_function() {
        let dead = "dead:\n  ret void\n";
        not_offered("unreachable-block", &format!("define void @f() {{\n  %a = add i32 %b, 1\n  ret void\n{dead}}}"));
        not_offered(
            "unreachable-block",
            &format!("define void @f(i32 %n) {{\n  ret void\n{dead}  uselistorder i32 %n, {{ 1, 0 }}\n}}"),
        );
        let calls = "define void @f() {\n  call void @f()\n  ret void\ndead:\n  call void @f()\n  ret void\n}";
        not_offered("unreachable-block", &format!("{calls}\nuselistorder ptr @f, {{ 1, 0 }}"));
        let selection = "spirv.mlir.selection {\n    spirv.Return\n  ^merge:\n    spirv.mlir.merge\n  }";
        not_offered("unreachable-block", &format!("spirv.func @f() \"None\" {{\n  {selection}\n  spirv.Return\n}}"));
    }
}
