//! Deletes a dead cycle of values, and the dead values that use them.

use cyclens_edit::arguments::Arguments;
use cyclens_ir::values::{self, branches};
use cyclens_ir::wording;
use cyclens_syntax::{OpId, Role, Span, ValueId};
use foldhash::HashSet;

use super::DeadValues;
use crate::fix::{Fix, Site};

pub(crate) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    site.changeable_block()?;
    let dead = DeadValues::of(&site.code)?;
    let listed = dead.with_users(&dead.cycles().find(|it| values::anchor(tree, it.values[0]) == site.span)?);
    let going: HashSet<ValueId> = listed.iter().copied().collect();
    let ops: HashSet<OpId> = listed.iter().filter_map(|&value| values::defining_op(tree, value)).collect();
    let mut mentions: Vec<Span> = Vec::new();
    for name in tree.names.iter().filter(|name| name.value().is_some_and(|value| going.contains(&value))) {
        if name.role == Role::Mention {
            mentions.push(name.span);
        } else if !name.is_definition() && !ops.contains(&name.op) {
            // An op whose result has no name is no value's definition, and would be left with a lost operand.
            branches::condition_count(tree, name.op)?;
        }
    }
    let arguments = Arguments::plan(tree, &going)?;
    let noun = if listed.len() == 1 { "value" } else { "values" };
    let title = format!("Delete the dead {noun} {}", wording::list(listed.iter(), |&value| values::label(tree, value)));
    Some(site.patch(title, move |patch| {
        ops.iter().for_each(|&op| patch.delete(patch.tree[op].span));
        arguments.write(patch);
        patch.forget(&mentions);
    }))
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::check;

    #[test]
    fn dead_values_go_with_their_users_and_debug_records_forget_them() {
        check(
            "Delete the dead values %1, %2 and %twice",
            "
 define i32 @f(i1 %c) {
   br label %loop
 loop:
-  %1 = phi i32 [ 0, %0 ], [ %2, %loop ]
-    #dbg_value(i32 %1, !0, !DIExpression(), !0)
-  %2 = add i32 %1, 1
-  %twice = shl i32 %2, 1
-  %3 = zext i1 %c to i32
+    #dbg_value(i32 poison, !0, !DIExpression(), !0)
+  %1 = zext i1 %c to i32
   br i1 %c, label %loop, label %done
 done:
-  ret i32 %3
+  ret i32 %1
 }
 !0 = !{}",
        );
    }

    #[test]
    fn dead_arguments_leave_custom_and_generic_branches() {
        check(
            "Delete the dead values %i and %next",
            r#"
 func.func @f(%c: i1, %n: i32, %x: f32) -> f32 {
-  cf.br ^loop(%n, %x : i32, f32)
-^loop(%i: i32, %y: f32):
-  %next = arith.addi %i, %n : i32
-  "cf.cond_br"(%c, %next, %y)[^loop, ^done] <{operandSegmentSizes = array<i32: 1, 2, 0>}> : (i1, i32, f32) -> ()
+  cf.br ^loop(%x : f32)
+^loop(%y: f32):
+  "cf.cond_br"(%c, %y)[^loop, ^done] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, f32) -> ()
 ^done:
   return %y : f32
 }"#,
        );
    }
}
