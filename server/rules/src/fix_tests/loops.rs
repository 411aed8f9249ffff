use super::{check, not_offered};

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
