use super::{check, not_offered, titles};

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
