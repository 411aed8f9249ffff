use super::{check, not_offered, titles};

#[test]
fn a_misspelt_name_gets_the_closest_of_its_kind() {
    check(
        "Change %lopo to %loop",
        "
 define void @f(i32 %lope) {
-  br label %lopo
+  br label %loop
 loop:
   ret void
 }",
    );
    let text = "declare void @print()\ndeclare void @prints()\ndefine void @f() {\n  call void @Print()\n  ret void\n}";
    assert_eq!(titles(text), ["Change @Print to @print", "Change @Print to @prints"]);
}

#[test]
fn nothing_far_off_or_out_of_scope_is_suggested() {
    not_offered("undefined-name", "define i32 @f(i32 %count) {\n  ret i32 %total\n}");
    not_offered("undefined-name", "define i32 @f(i32 %0) {\n  ret i32 %10\n}");
    let inner = "scf.execute_region {\n    %value = acme.make : i32\n  }";
    not_offered("undefined-name", &format!("func.func @f() {{\n  {inner}\n  return %valeu : i32\n}}"));
}

#[test]
fn a_number_that_is_too_low_or_taken_is_renumbered() {
    check(
        "Renumber this function's values and blocks",
        "
 define i32 @f(i32 %0) {
-  %1 = add i32 %0, 1
-  ret i32 %1
+  %2 = add i32 %0, 1
+  ret i32 %2
 }",
    );
    check(
        "Renumber this function's values and blocks",
        "
 func.func @f() -> i32 {
   %0 = arith.constant 1 : i32
-  %0 = arith.addi %0, %0 : i32
-  return %0 : i32
+  %1 = arith.addi %0, %0 : i32
+  return %1 : i32
 }",
    );
}

#[test]
fn a_rule_is_silenced_for_the_nearest_block_or_for_the_file() {
    check(
        "Silence endless-cycle for this block",
        "
 module {
   func.func @f() {
     cf.br ^spin
+  // cyclens: allow(endless-cycle)
   ^spin:
     cf.br ^spin
   }
 }",
    );
    check(
        "Silence endless-cycle for this block",
        "
 define void @f() {
   br label %spin
-spin: ; cyclens: allow(self-reference)
+spin: ; cyclens: allow(self-reference, endless-cycle)
   br label %spin
 }",
    );
    check(
        "Silence cyclic-global for this file",
        "
+; cyclens: allow(cyclic-global)
 @g = global ptr @g",
    );
}

#[test]
fn the_first_definition_is_silenced_without_the_rest_of_the_file() {
    check(
        "Silence cyclic-global for this definition",
        "
-@g = global ptr @g
+@g = global ptr @g ; cyclens: allow(cyclic-global)
 @h = global ptr @h",
    );
}
