//! Makes a ring of branches one block that branches to itself. Nothing reads the ring's arguments, so they go too.

use cyclens_edit::arguments::Arguments;
use cyclens_ir::flow::sorted;
use cyclens_syntax::{BlockId, NameId};

use super::rings;
use crate::fix::{Fix, Site};

pub(crate) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    let (flow, first) = site.changeable_block()?;
    let ring = sorted(rings(&site.code, flow).into_iter().find(|ring| ring.blocks[0] == first)?.blocks);
    let blocks: Vec<BlockId> = ring.iter().map(|&node| flow.block(tree, node)).collect();
    let arguments = Arguments::plan(tree, &blocks.iter().flat_map(|&block| tree.arguments(block)).collect())?;
    let edges: Vec<NameId> =
        flow.edges.iter().filter(|it| ring.binary_search(&it.to).is_ok()).map(|it| it.name).collect();
    let title = format!("Collapse the ring into {}", site.code.label(flow, first));
    Some(site.patch(title, move |patch| {
        let kept = patch.tree.block_reference(blocks[0]);
        edges.iter().for_each(|&edge| patch.replace(patch.tree[edge].span, &kept));
        arguments.write(patch);
        blocks[1..].iter().for_each(|&block| patch.delete_block(block));
    }))
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::{check, not_offered};

    #[test]
    fn a_ring_becomes_its_first_block() {
        check(
            "Collapse the ring into ^wait",
            "
 func.func @f(%c: i1, %n: i32) {
-  cf.cond_br %c, ^wait(%n : i32), ^again // either way
-^wait(%i: i32):  // 2 preds: ^bb0, ^last
-  cf.br ^again
-^again:  // 2 preds: ^bb0, ^wait
-  cf.br ^last
-^last:  // pred: ^again
-  cf.br ^wait(%n : i32)
+  cf.cond_br %c, ^wait, ^wait // either way
+^wait:  // 3 preds: ^bb0, ^bb0, ^wait
+  cf.br ^wait
 }",
        );
    }

    #[test]
    fn a_ring_stays_if_an_unknown_op_passes_it_values() {
        let ring = "^a(%i: i32):\n  cf.br ^b\n^b:\n  cf.br ^a(%n : i32)\n}";
        let start = "func.func @f(%c: i1, %n: i32) {\n  cf.cond_br %c, ^b, ^other\n^other:\n  acme.jump ^a(%n)\n";
        not_offered("canonicalize-loop", &format!("{start}{ring}"));
    }
}
