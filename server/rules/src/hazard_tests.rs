//! The rules on hazards and cycles of values: what each says, and the near misses on which it keeps quiet.
//! `tests/hazards.rs` sets them against the tools themselves.

use std::sync::Arc;

use insta::assert_snapshot;

use super::*;
use crate::hover::hover;
use crate::testing::{check, example, snapshot_and_cursor, snapshot_with};
use crate::{Control, Document, Settings, Snapshot};

/// The example with some of its text replaced.
#[track_caller]
fn variant(rule: &Rule, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(example(rule), |text, (old, new)| {
        assert!(text.contains(old), "the example has no {old}");
        text.replace(old, new)
    })
}

#[track_caller]
fn says(rule: &Rule, changes: &[(&str, &str)], phrase: &str) {
    let said = check(rule, &variant(rule, changes));
    assert!(said.contains(phrase), "{said}");
}

#[track_caller]
fn quiet(rule: &Rule, changes: &[(&str, &str)]) {
    let text = variant(rule, changes);
    let codes = crate::testing::codes(&text);
    assert!(codes.iter().all(|(code, _)| find(code).unwrap().severity != crate::Severity::Error), "{codes:?}");
    assert_eq!(check(rule, &text), "");
}

fn is_shown_for(rule: &Rule, text: &str, version: u32) -> bool {
    let snapshot: Snapshot = snapshot_with(text, Settings { llvm_version: Some(version), ..Settings::default() });
    snapshot.diagnostics().iter().any(|diagnostic| diagnostic.rule == rule)
}

#[test]
fn what_each_says_of_its_example() {
    let rules = [
        &canonicalize_loop::RULE,
        &orphaned_loop::RULE,
        &self_reference::RULE,
        &rewrite_loop::RULE,
        &tangled_recursion::RULE,
        &debug_scope_cycle::RULE,
        &nonuniform_index::RULE,
        &resource_index_cycle::RULE,
        &dead_value_cycle::RULE,
    ];
    assert_snapshot!(rules.map(|rule| format!("{}\n{}", rule.code, check(rule, &example(rule)))).join("\n"));
}

#[test]
fn rings() {
    let rule = &canonicalize_loop::RULE;
    quiet(rule, &[("cf.br ^wait", "cf.br ^again")]);
    quiet(rule, &[("cf.br ^wait", "llvm.br ^wait")]);
    quiet(rule, &[("cf.br ^wait", "acme.tick\n  cf.br ^wait")]);
    quiet(rule, &[("cf.cond_br", "llvm.cond_br")]);
    let late = ("return", "cf.cond_br %ready, ^wait, ^again");
    says(rule, &[("cf.cond_br %ready, ^done, ^wait", "cf.br ^done"), late], "only the order of the blocks");
    let with_argument = [("^wait\n", "^wait(%ready : i1)\n"), ("^wait:", "^wait(%flag: i1):")];
    says(rule, &with_argument, "never returns");
    quiet(rule, &[with_argument[0], with_argument[1], ("br ^wait(%ready", "br ^wait(%flag")]);
    assert!(is_shown_for(rule, &example(rule), 19) && !is_shown_for(rule, &example(rule), 22));
}

#[test]
fn orphans_by_any_constant() {
    let rule = &orphaned_loop::RULE;
    let comparison =
        |predicate| format!("%m = arith.constant -1 : i32\n%skip = arith.cmpi {predicate}, %m, %one : i32\ncf.cond");
    let not_constant = ("%skip = arith.constant true", "");
    says(rule, &[not_constant, ("cf.cond_br %skip", &(comparison("slt") + "_br %skip"))], "hang");
    quiet(rule, &[not_constant, ("cf.cond_br %skip", &(comparison("ult") + "_br %skip"))]);
    quiet(rule, &[("true", "false")]);
    let branch = "cf.cond_br %skip, ^done, ^test(%start : i32)";
    says(rule, &[(branch, "cf.switch %one : i32, [default: ^test(%start : i32), -1: ^done, 1: ^done]")], "to ^done");
    quiet(rule, &[(branch, "cf.switch %one : i32, [default: ^test(%start : i32), -1: ^done]")]);
}

#[test]
fn orphans_by_what_the_latch_passes() {
    let rule = &orphaned_loop::RULE;
    quiet(rule, &[("addi %i, %one", "addi %i, %start")]);
    quiet(rule, &[("cf.br ^test", "cf.cond_br %stop, ^done, ^test")]);
    quiet(rule, &[("^done, ^test(%start : i32)", "^done, ^before\n^before:\ncf.br ^test(%start : i32)")]);
    let latch = "^step:\n  %next = arith.addi %i, %one : i32\n  cf.br ^test(%next : i32)\n";
    let latch_first = "^step:\ncf.br ^test(%next : i32)\n^test(%i: i32):\n%next = arith.ori %i, %i : i32";
    says(rule, &[(latch, ""), ("^test(%i: i32):", latch_first)], "hang");
    let unchanged = ("^test(%next", "^test(%i");
    says(rule, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %i")], "crash");
    quiet(rule, &[unchanged, ("%next = arith.addi %i, %one", "acme.print %one")]);
}

#[test]
fn feedback_in_a_graph_region() {
    let rule = &self_reference::RULE;
    let add = "arith.addi %offset, %step : i32";
    quiet(rule, &[("arith.addi", "comb.add")]);
    quiet(rule, &[("arith.addi", "arith.muli")]);
    quiet(rule, &[(add, "arith.addi %held, %step : i32\n%held = seq.reg %offset : i32")]);
    quiet(rule, &[(add, "arith.addi %other, %step : i32\n%other = arith.xori %offset, %step : i32")]);
    says(rule, &[(add, "arith.addi %other, %step : i32\n%other = arith.subi %offset, %step : i32")], "each other");
    says(rule, &[(add, "builtin.unrealized_conversion_cast %offset : i32 to i32")], "erase the cast");
    let negated = "arith.addi %other, %step : i32\n%other = arith.muli %offset, %step : i32";
    says(rule, &[(add, negated), ("constant 4", "constant -1")], "for ever");
    says(rule, &[("4 : i32", "dense<4> : vector<2xi32>")], "for ever");
}

#[test]
fn any_cycle_in_unreachable_code_unless_through_a_phi() {
    let dead = |ops| format!("define void @f() {{\n  ret void\ndead:\n{ops}\n  br label %dead\n}}");
    let rule = &self_reference::RULE;
    assert!(check(rule, &dead("%a = add i32 %b, 1\n%b = call i32 @llvm.x(i32 %a)")).contains("%a → %b → %a"));
    assert_eq!(check(rule, &dead("%a = phi i32 [ %b, %dead ]\n%b = add i32 %a, 1")), "");
}

#[test]
fn patterns() {
    let rule = &rewrite_loop::RULE;
    let created = "%swapped = operation \"toy.add\"";
    let renamed = (created, "%swapped = operation \"toy.sum\"");
    quiet(rule, &[renamed]);
    quiet(rule, &[("  rewrite", "  apply_native_constraint \"unsorted\"(%sum : !pdl.operation)\n  rewrite")]);
    quiet(rule, &[("(%b, %a : !pdl.value, ", "(%b : ")]);
    let inner =
        "%inner = operation \"toy.neg\"(%a : !pdl.value) -> (%type : !pdl.type)\n%b = result 0 of %inner\n%sum =";
    quiet(rule, &[("%b = operand", ""), ("%sum =", inner)]);

    let back = variant(rule, &[("@swap", "@back"), ("%sum = operation \"toy.add", "%sum = operation \"toy.sum")]);
    let both = variant(rule, &[renamed]) + &back;
    assert!(check(rule, &both).contains("@swap on \"toy.add\" → @back on \"toy.sum\" → @swap on \"toy.add\""));
    assert_eq!(check(rule, &format!("module {{\n{}}}\nmodule {{\n{back}}}", variant(rule, &[renamed]))), "");
    let forestalls = variant(rule, &[("@swap : benefit(1)", "@first : benefit(2)"), renamed]);
    assert_eq!(check(rule, &(example(rule) + &forestalls)), "");
}

#[test]
fn tangles() {
    let rule = &tangled_recursion::RULE;
    quiet(rule, &[("call @table() : () -> ()", "")]);
    quiet(rule, &[("call @table()", "call @value()")]);
    quiet(rule, &[("call @", "llvm.call @")]);
    let twice = ("call @table()", "call @list()");
    quiet(rule, &[twice]);
    let twice_back = ("@list() {", "@list() {\n  call @value() : () -> ()");
    says(rule, &[twice, twice_back], "Repeated calls make several cycles of @value → @list → @value");
    assert!(is_shown_for(rule, &example(rule), 19) && !is_shown_for(rule, &example(rule), 22));
}

#[test]
fn scopes() {
    let rule = &debug_scope_cycle::RULE;
    quiet(rule, &[("scope: !4, line", "scope: !2, line")]);
    let unused = ("line: 4, scope: !4", "line: 4, scope: !2");
    quiet(rule, &[unused]);
    quiet(rule, &[unused, ("unit: !1,", "unit: !1, retainedNodes: !{!DILocalVariable(scope: !2)},")]);
    says(rule, &[("line: 4, scope: !4", "line: 4, scope: !2, inlinedAt: !3")], "!3 → !3");
    says(rule, &[unused, ("!dbg !3", "!dbg !DILocation(scope: !4)")], "!4 → !4");
}

#[test]
fn a_scope_cycle_is_found_once_an_edit_leads_to_it() {
    let rule = &debug_scope_cycle::RULE;
    let text = variant(rule, &[("ret void, !dbg !3", "#dbg_label(!2, !2)\n  ret void")]);
    let mut document = Document::new(&text, None, Arc::default());
    let count = |document: &Document| document.revision().snapshot(&Control::default()).unwrap().diagnostics().len();
    assert_eq!(count(&document), 0);
    let digit = text.find("2)").unwrap();
    document.edit(digit..digit + 1, "3");
    assert_eq!(count(&document), 1);
}

#[test]
fn markers() {
    let rule = &nonuniform_index::RULE;
    quiet(rule, &[("i32 16", "i32 1")]);
    quiet(rule, &[("[ %mine,", "[ %lane,")]);
    quiet(rule, &[("i32 16, i32 %slot", "i32 16, i32 3")]);
    let through_memory = "store i32 %mine, ptr null\n  %read = load i32, ptr null\n  br i1";
    quiet(rule, &[("br i1", through_memory), ("[ %mine,", "[ %read,")]);
    says(rule, &[("handlefrombinding", "handlefromimplicitbinding.tdx"), (".dx.", ".spv.")], "%mine → %slot");
    let steps: String = (0..40).map(|n| format!("%s{} = add i32 %s{n}, 1\n", n + 1)).collect();
    let far = [("%mine =", "%s0 ="), ("br i1", &(steps + "br i1")[..]), ("[ %mine", "[ %s40")];
    says(rule, &far, "%s0 → … → %s30 →");
}

#[test]
fn a_handles_hover_shows_the_path() {
    let at_handle = |changes: &[(&str, &str)]| {
        let (snapshot, cursor) =
            snapshot_and_cursor(&variant(&nonuniform_index::RULE, changes).replace("%texture", "%tex‸ture"));
        hover(&snapshot, cursor).unwrap().markdown
    };
    assert!(at_handle(&[]).contains("**Non-uniform index:** `%mine` (the marker) → `%slot` (phi)"));
    assert!(at_handle(&[("[ %mine,", "[ %lane,")]).contains("**No non-uniform marker** reaches the index `%slot`"));
}

#[test]
fn cycles_after_a_spirv_marker() {
    let rule = &resource_index_cycle::RULE;
    quiet(rule, &[("[ %first,", "[ %lane,")]);
    quiet(rule, &[("[ %following,", "[ %slot,")]);
    let in_memory = [
        ("br label %next", "%cell = alloca i32\n  store i32 %first, ptr %cell\n  br label %next"),
        ("phi i32 [ %first, %start ], [ %following, %next ]", "load i32, ptr %cell"),
        ("br i1", "store i32 %following, ptr %cell\n  br i1"),
    ];
    says(rule, &in_memory, "%cell → %slot → %following → %cell");
    quiet(rule, &[in_memory[0], in_memory[1], in_memory[2], ("label %next, label", "label %done, label")]);
}

#[test]
fn cycles_before_a_directx_handle() {
    let rule = &resource_index_cycle::RULE;
    let handle =
        |arguments| format!("call ptr @llvm.dx.resource.handlefrombinding(i32 0, i32 0, {arguments})\n  ret void");
    let (no_marker, several) = (("[ %first,", "[ %lane,"), handle("i32 4, i32 %following, ptr null"));
    says(rule, &[no_marker, ("ret void", &several)], "%slot → %following → %slot");
    quiet(rule, &[no_marker, ("ret void", &handle("i32 1, i32 %following, ptr null"))]);
    quiet(rule, &[no_marker, ("ret void", &handle("i32 4, i32 %lane, ptr null"))]);
    quiet(rule, &[no_marker, ("ret void", &handle("i32 4, i32 %following, i1 false"))]);
    assert!(!is_shown_for(rule, &variant(rule, &[no_marker, ("ret void", &several)]), 23));
}

#[test]
fn dead_values() {
    let rule = &dead_value_cycle::RULE;
    quiet(rule, &[("ret void", "store i32 %more, ptr null\n  ret void")]);
    quiet(rule, &[("br i1 %busy", "%go = icmp ult i32 %more, 9\n  br i1 %go")]);
    quiet(rule, &[("add i32 %tries, 1", "call i32 @llvm.acme(i32 %tries)")]);
    says(
        rule,
        &[("ret void", "#dbg_value(i32 %more, !{}, !{}, !{})\n  %twice = shl i32 %more, 1\n  ret void")],
        "%tries and %more",
    );
    let mlir = |exit: &str| {
        let text = format!(
            "func.func @f(%c: i1, %n: i32) {{\ncf.br ^loop(%n : i32)\n^loop(%i: i32):\n%j = arith.addi %i, %n : i32\n\
             cf.cond_br %c, ^loop(%j : i32), ^exit(%i : i32)\n^exit(%last: i32):\n{exit}\nreturn\n}}"
        );
        check(rule, &text)
    };
    assert!(mlir("").contains("%i and %j feed each other"));
    assert_eq!(mlir("acme.print %last"), "");
    assert_eq!(mlir("acme.run {\nacme.yield\n} with %last"), "");
}

#[test]
fn terminators_that_crash_fix_irreducible() {
    let rule = &irreducible_cycle::RULE;
    let branch = "br i1 %odd, label %ping, label %pong";
    says(rule, &[(branch, "switch i1 %odd, label %ping [ i1 0, label %pong ]")], "run `lower-switch` first");
    says(rule, &[(branch, "indirectbr ptr null, [label %ping, label %pong]")], "`indirectbr` from %start to %pong.");
    says(rule, &[("br label %pong", "switch i1 %odd, label %pong []")], "`switch` from %ping to %pong");
    let inner = variant(rule, &[("br label %ping", "switch i1 %odd, label %ping []")]);
    assert!(check(rule, &inner).contains("irreducible") && !check(rule, &inner).contains("crash"));
}
