//! The structural and cycle rules on whole texts: what each says, and the near misses on which it keeps quiet.

use insta::assert_snapshot;

use super::*;
use crate::testing::{check, codes, example, snapshot, snapshot_with};
use crate::{Settings, Severity};

/// A function with the given lines, separated by `|`, as its body.
fn llvm(body: &str) -> String {
    format!("define void @f(i1 %c, i32 %n) {{\n{}\n}}\n", body.replace('|', "\n"))
}

fn mlir(body: &str) -> String {
    format!("func.func @f(%c: i1, %n: i32) {{\n{}\n}}\n", body.replace('|', "\n"))
}

#[track_caller]
fn quiet(rule: &Rule, text: &str) {
    assert_eq!(check(rule, text), "");
}

#[test]
fn the_example_in_each_rules_page_raises_that_rule() {
    for rule in RULES {
        let text = example(rule);
        assert!(codes(&text).iter().any(|(code, _)| *code == rule.code), "{}: {:?}", rule.code, codes(&text));
    }
}

#[test]
fn undefined_names_of_every_kind_are_reported_at_once() {
    let text = "@g = global %T zeroinitializer, comdat($c), !note !9\n".to_owned()
        + &llvm("  %a = add i32 %b, 1|  call void @h() #7|  call void @llvm.trap()|  br label %a");
    assert_snapshot!(check(&undefined_name::RULE, &text), @"
    1 «%T» There is no type %T in this module. Correct the name, or define it.
    1 «$c» There is no comdat $c in this module. Correct the name, or define it.
    1 «!9» There is no metadata node !9 in this module. Correct the name, or define it.
    3 «%b» There is no value %b in this function. Correct the name, or define it.
    4 «@h» There is no function or global @h in this module. Correct the name, or define it.
    6 «%a» There is no block %a in this function. Correct the name, or define it.
    ");
    let text = mlir("  %a = acme.op %b {map = #map} : !ty|  func.call @elsewhere() : () -> ()|  cf.br ^none");
    assert_snapshot!(check(&undefined_name::RULE, &text), @"
    2 «%b» There is no value %b in this region or one round it. Correct the name, or define it.
    2 «#map» There is no alias #map in this file. Correct the name, or define it.
    2 «!ty» There is no alias !ty in this file. Correct the name, or define it.
    4 «^none» There is no block ^none in this region. Correct the name, or define it.
    ");
}

#[test]
fn each_chunk_has_its_own_names() {
    let chunk = "#map = affine_map<(i) -> (i)>\nfunc.func private @f()\n";
    assert_eq!(codes(&format!("{chunk}// -----\n{chunk}")), []);
    assert_eq!(codes(&format!("{chunk}{chunk}")), [("duplicate-name", 3), ("duplicate-name", 4)]);
    assert_eq!(codes(&format!("{chunk}// -----\nfunc.func private @g(memref<4xf32, #map>)")), [("undefined-name", 4)]);
    assert_eq!(codes("module @a {\n  func.func private @f()\n}\nmodule @b {\n  func.func private @f()\n}"), []);
}

#[test]
fn duplicates() {
    let text =
        llvm("a:|  %a = add i32 1, 2|  ret void") + "declare void @\"f\"()\n!0 = !{}\n!0 = !{}\n!n = !{}\n!n = !{}";
    assert_snapshot!(check(&duplicate_name::RULE, &text), @r#"
    3 «%a» %a is already defined. Rename or delete one of the two.
        2 «a» the first definition
    6 «@"f"» @"f" is already defined. Rename or delete one of the two.
        1 «@f» the first definition
    8 «!0» !0 is already defined. Rename or delete one of the two.
        7 «!0» the first definition
    "#);
    quiet(
        &duplicate_name::RULE,
        &mlir("  scf.if %c {|    %a = acme.x|  } else {|    %a = acme.x|  }|  %a = acme.x|  return"),
    );
}

#[test]
fn numbers_may_skip_but_not_fall() {
    assert_snapshot!(check(&misnumbered::RULE, &llvm("  add i32 1, 2|  %1 = add i32 1, 2|  ret void")), @"3 «%1» %1 is numbered too low: the next free number here is %2, counting unnamed parameters, blocks and results. Renumber the function, or use a name.");
    assert_eq!(
        codes(&llvm("  call void @f(i1 %c, i32 0)|  %1 = add i32 1, 2|  %7 = add i32 %1, 2|  br label %8|  ret void")),
        []
    );
    assert_eq!(codes(&llvm("  novel i32 %n|  %1 = add i32 %2, 2|  ret void")), []);
}

#[test]
fn terminators() {
    assert_snapshot!(check(&missing_terminator::RULE, &llvm("a:|  %x = add i32 1, 2|b:|c:|  novel.br label %b")), @"
    3 «%x = add» Block %a does not end in a terminator, and control never falls through. End it with a branch or a return.
        2 «a» the block
    4 «b» Block %b does not end in a terminator, and control never falls through. End it with a branch or a return.
    ");
    assert_eq!(codes(&mlir("  cf.br ^a|^a:|^b:|  return")), [("missing-terminator", 3)]);
    assert_snapshot!(check(&branch_to_entry::RULE, &mlir("^top:|  cf.br ^top")), @"
    3 «^top» ^top is the entry block, which may have no predecessor. Put a new entry block before it.
        2 «^top» the entry block
    ");
}

#[test]
fn phis() {
    let join = |phi: &str| {
        llvm(&format!("a:|  br i1 %c, label %b, label %j|b:|  br i1 %c, label %j, label %j|j:|  {phi}|  ret void"))
    };
    assert_eq!(codes(&join("%p = phi [2 x i32] [ poison, %b ], [ poison, %a ], [ poison, %b ]")), []);
    assert_snapshot!(check(&phi_mismatch::RULE, &join("%p = phi i32 [ 0, %a ], [ 1, %b ], [ 1, %j ]")), @"
    7 «%p = phi» This phi lacks an entry for the edge from %b, and has an entry with no edge from %j. It needs one entry for each edge into %j.
        5 «br» this branch has no entry
    ");
    assert_snapshot!(check(&phi_mismatch::RULE, &join("%p = phi i32 [ 0, %a ], [ %n, %b ], [ %p, %b ]")), @"7 «%p = phi» This phi has different values for the edges from %b. Make them the same.");
    let cases: String = (0..99).map(|case| format!(" i32 {case}, label %j")).collect();
    let wide = llvm(&format!("a:|  switch i32 %n, label %j [{cases} ]|j:|  %p = phi i32 [ 0, %a ]|  ret void"));
    assert_snapshot!(check(&phi_mismatch::RULE, &wide), @"5 «%p = phi» This phi has entries for only 1 of the 100 edges into %j. It needs one for each.");
    assert_snapshot!(check(&phi_mismatch::RULE, &join("fence acquire|  %p = phi i32 [ 0, %a ], [ 1, %b ], [ 1, %b ]")), @"8 «%p = phi» This phi comes after another instruction, but phis must be first in their block. Move it up.");
}

#[test]
fn dominance() {
    let text = llvm(
        "a:|  %early = add i32 %late, %early|  %late = add i32 1, 2|  %r = invoke i32 @llvm.x() to label %b unwind label %j|\
         b:|  %in = add i32 %r, 1|  br label %j|j:|  %p = phi i32 [ %in, %b ], [ %r, %a ]|  %q = add i32 %in, 1|  ret void",
    );
    assert_snapshot!(check(&use_not_dominated::RULE, &text), @"
    3 «%late» %late is used before its definition. Move the definition up.
        4 «%late» the definition
    3 «%early» %early is used by its own definition. Only a phi or a block argument can carry a value round a cycle.
        3 «%early» the definition
    10 «%r» %r is the result of an invoke, and exists only after its normal edge. Use it there.
        5 «%r» the definition
    11 «%in» %in is not defined on every path that reaches this use. Move its definition up, or merge the paths with a phi or a block argument.
        7 «%in» the definition
    ");
    quiet(
        &use_not_dominated::RULE,
        &llvm("  #dbg_value(i32 %x, !{}, !{}, !{})|  %x = add i32 1, 2|  ret void|z:|  %y = add i32 %y, 1|  ret void"),
    );
    let swapped = "  %a = arith.addi %b, %b : i32\n  %b = arith.addi %n, %n : i32\n";
    assert_eq!(codes(&mlir(swapped)), [("use-not-dominated", 2); 2]);
    assert_eq!(codes(&format!("hw.module @m(in %n: i32) {{\n{swapped}}}")), []);
}

#[test]
fn cycles() {
    let two_entries = llvm("s:|  br i1 %c, label %a, label %b|a:|  br label %b|b:|  br label %a");
    assert_snapshot!(check(&irreducible_cycle::RULE, &two_entries), @"
    6 «b» This cycle has 2 entries, %b and %a, so it is irreducible: loop passes do not see it, and structured targets must rewrite it. Route the entries through one block.
        6 «b» entry %b
        3 «%b» %s enters at %b
        4 «a» entry %a
        3 «%a» %s enters at %a
    ");
    assert_snapshot!(check(&endless_cycle::RULE, &two_entries), @"
    6 «b» No edge leaves the cycle of %a and %b, so control never gets past it. Add an exit, unless it is meant to run for ever.
        5 «%b» %a branches back
    ");
    let dead = |target: &str| {
        mlir(&format!(
            "  cf.br ^h|^h:|  cf.br ^t|^t:|  cf.cond_br %c, ^h, ^o|^x:|  cf.br ^y|^y:|  cf.br {target}|^o:|  return"
        ))
    };
    assert_snapshot!(check(&dead_edge_into_cycle::RULE, &dead("^t")), @"
    10 «^t» ^y is unreachable, yet branches to ^t in the middle of the cycle at ^h. A pass that walks the loop's predecessors leaves the loop here. Delete ^y.
        3 «^h» the cycle's header
        9 «^y» the unreachable block
    ");
    assert_snapshot!(check(&unreachable_block::RULE, &dead("^t")), @"7 «^x:…» No path from the entry reaches ^x and ^y, so they never run. Delete them, or branch to them.");
    quiet(&irreducible_cycle::RULE, &dead("^t"));
    quiet(&dead_edge_into_cycle::RULE, &dead("^h"));
}

#[test]
fn flow_rules_keep_quiet_where_a_label_is_unknown() {
    assert_eq!(codes(&llvm("s:|  br label %lopo|loop:|  br label %loop")), [("undefined-name", 3)]);
}

#[test]
fn cyclic_globals_warn_only_for_gpus() {
    let ring = "@a = global ptr @b\n@b = alias i8, ptr @a\n@c = global ptr @f\ndefine ptr @f() {\n  ret ptr @c\n}\n";
    assert_snapshot!(check(&cyclic_global::RULE, ring), @"
    1 «@a» @a refers to itself: @a → @b → @a. `llvm-split -split-by-category` 22 hangs on such a cycle. Set the pointer at run time, or split with `cyclens split`.
        1 «@b» @a names @b
        2 «@a» @b names @a
    ");
    let severity = |start: &str| snapshot(&format!("{start}\n{ring}")).diagnostics()[0].severity;
    assert_eq!(severity("target triple = \"x86_64-linux\""), Severity::Hint);
    assert_eq!(severity("target triple = \"nvptx64-nvidia-cuda\""), Severity::Warning);
    assert_eq!(severity("define cc 91 void @k() { ret void }"), Severity::Warning);
}

#[test]
fn kernel_recursion_follows_calls_alone() {
    let function = |head: &str, body: &str| format!("define {head}() {{\n  {body}\n  ret void\n}}\n");
    let helpers = function("void @in", "call void @a()")
        + &function("void @a", "call void @b()")
        + &function("void @b", "call void @a()");
    assert_snapshot!(check(&kernel_recursion::RULE, &(function("ptx_kernel void @k", "call void @in()") + &helpers)), @"
    1 «@k» Kernel @k reaches the recursion @a → @b → @a. Its stack has no fixed size, and OpenCL, SYCL and Vulkan forbid it. Turn the recursion into a loop.
        2 «@in» @k calls @in
        6 «@a» @in calls @a
        10 «@b» @a calls @b
        14 «@a» @b calls @a
    ");
    quiet(&kernel_recursion::RULE, &(function("ptx_kernel void @k", "store ptr @a, ptr null") + &helpers));
}

#[test]
fn allow_covers_the_next_block_or_function_or_the_file() {
    let spin =
        |name: &str, inside: &str| format!("define void @{name}() {{\n  br label %l\n{inside}\n  br label %l\n}}\n");
    let allow = "; cyclens: allow(unreachable-block, endless-cycle)";
    let (f, g, h) = (spin("f", "l:"), spin("g", "l:"), spin("h", "l:"));
    assert_eq!(codes(&format!("{allow}\n{f}{g}")), []);
    assert_eq!(codes(&format!("{f}{allow}\n{g}{h}")), [("endless-cycle", 3), ("endless-cycle", 14)]);
    assert_eq!(codes(&format!("{}{g}", spin("f", &format!("{allow}\nl:")))), [("endless-cycle", 9)]);
    assert_eq!(codes(&format!("{}{g}", spin("f", &format!("l: {allow}")))), [("endless-cycle", 8)]);
    assert_eq!(
        codes("@a = global ptr @a\n; cyclens: allow(cyclic-global)\n@b = global ptr @b"),
        [("cyclic-global", 1)]
    );
}

#[test]
fn an_announced_error_is_not_reported() {
    let text = mlir(
        "  // expected-error @+1 {{undeclared}}|  acme.use %a|  acme.use %b|  acme.use %d // expected-error {{undeclared}}",
    );
    assert_eq!(codes(&text), [("undefined-name", 4)]);
    assert_eq!(
        codes(
            "func.func private @f()\nfunc.func private @f()\n// expected-error@above {{twice}}\nfunc.func private @g()"
        ),
        []
    );
}

#[test]
fn settings_change_severities_and_turn_rules_off() {
    let text = llvm("  br label %l|l:|  br label %l|z:|  ret void");
    let rules = [("endless-cycle".to_owned(), Some(Severity::Error)), ("unreachable-block".to_owned(), None)].into();
    let shown = snapshot_with(&text, Settings { rules, ..Settings::default() }).diagnostics();
    assert_eq!(
        shown.iter().map(|it| (it.rule.code, it.severity)).collect::<Vec<_>>(),
        [("endless-cycle", Severity::Error)]
    );
}

#[test]
fn a_kernel_by_annotation_is_a_kernel_to_the_rules() {
    let text = "@g = global ptr @g\ndefine void @k() {\n  call void @k()\n  ret void\n}\n\
                !nvvm.annotations = !{!0}\n!0 = !{ptr @k, !\"kernel\", i32 1}\n";
    assert_eq!(codes(text), [("cyclic-global", 1), ("kernel-recursion", 2)]);
    assert_eq!(crate::testing::snapshot(text).diagnostics()[0].severity, crate::Severity::Warning);
}
