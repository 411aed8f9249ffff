use cyclens_db::Control;
use cyclens_edit::renumber::renumber;
use insta::assert_snapshot;

use super::*;
use crate::testing::{LLVM_NAMES, MLIR_NAMES, apply, snapshot, snapshot_at};

/// The lines that edits change or add, or the refusal.
fn changes(text: &str, edits: Result<Vec<TextEdit>, Refusal>) -> String {
    let after = match edits {
        Ok(edits) => apply(text, &edits),
        Err(refusal) => return refusal.0,
    };
    let changed = after.lines().filter(|&line| text.lines().all(|old| old != line));
    changed.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("\n")
}

fn renamed(text: &str, marked: &str, name: &str) -> String {
    let (snapshot, offset) = snapshot_at(text, marked);
    changes(text, rename(&snapshot, offset, name, &Control::default()))
}

fn renumbered(text: &str) -> String {
    renumber(&snapshot(text), 0, &[]).map_or_else(|refusal| refusal.0, |edits| apply(text, &edits))
}

#[test]
fn naming_the_entry_block_writes_its_label_and_closes_the_gap() {
    assert_snapshot!(renamed(LLVM_NAMES, "[ 0, %‸1 ]", "entry"), @r#"
    @early = constant ptr blockaddress(@jump, %2)
    entry:
    %1 = select i1 true, ptr %0, ptr blockaddress(@jump, %last)
    indirectbr ptr %1, [label %2, label %last]
    2: ; preds = %2, %entry
    %3 = phi i32 [ 0, %entry ], [ %5, %2 ]
    call i32 @"odd name"(i32 %3, %"pair of words" zeroinitializer)
    %5 = add i32 %4, %count
    %6 = icmp eq i32 %5, 9
    br i1 %6, label %last, label %2, !llvm.loop !1
    last: ; preds = %2, %entry
    %"the result" = phi i32 [ %5, %2 ], [ 1, %entry ]
    "#);
}

#[test]
fn unnamed_parameters_and_results_get_their_names_written() {
    let text = "define i32 @f(ptr byval({i8, i8}), i32 noundef) {\n  add i32 %1, 1\n  ret i32 %3\n}\n";
    assert_eq!(
        renamed(text, "%‸1", "n"),
        "define i32 @f(ptr byval({i8, i8}), i32 noundef %n) {\nadd i32 %n, 1\nret i32 %2"
    );
    assert_eq!(renamed(text, "%‸3", "%sum"), "%sum = add i32 %1, 1\nret i32 %sum");
}

#[test]
fn a_global_with_an_empty_name_is_refused() {
    let said = renamed("@\"\" = global i8 0\n@1 = global ptr @0\n", "@‸\"\"", "g");
    assert!(said.starts_with("LLVM numbers a global with an empty name"), "{said}");
}

#[test]
fn numbers_follow_a_rename_across_gaps_and_in_a_broken_function() {
    let text = "define i32 @f() {\n  %5 = add i32 1, 1\n  add i32 %5, 1\n  %9 = add i32 %6, (\n  ret i32 %9\n";
    assert_eq!(renamed(text, "%‸5", "a"), "%a = add i32 1, 1\nadd i32 %a, 1\n%8 = add i32 %1, (\nret i32 %8");
}

#[test]
fn globals_keep_their_numbers_and_comdats_valid() {
    assert_snapshot!(renamed(LLVM_NAMES, "@‸0", "seven"), @"
    @seven = private constant i32 7
    @0 = private constant ptr @seven
    %5 = load i32, ptr @1
    ");
    assert_snapshot!(renamed(LLVM_NAMES, "@‸shared", "a \"b\""), @r#"
    $"a \22b\22" = comdat any
    @"a \22b\22" = linkonce_odr global %1 zeroinitializer, comdat
    @member = linkonce_odr global i8 0, comdat($"a \22b\22")
    @other.name = alias %1, ptr @"a \22b\22"
    %4 = getelementptr %1, ptr @"a \22b\22", i32 0, i32 1
    "#);
    assert_snapshot!(renamed(LLVM_NAMES, "$‸owner", "group"), @r#"
    $group = comdat any
    define linkonce_odr i32 @"odd name"(i32 %0, %"pair of words" %1) comdat($group) {
    define linkonce_odr void @owner() comdat($group) {
    "#);
}

#[test]
fn mlir_symbols_are_renamed_in_their_own_scope() {
    assert_eq!(
        renamed(MLIR_NAMES, "::@‸twice", "two-fold"),
        "module @outer attributes {acme.main = @inner::@\"two-fold\"} {\nfunc.func @\"two-fold\"(%x: i32) -> (i32, i32) {"
    );
    assert_eq!(
        renamed(MLIR_NAMES, "@‸generic", "plain"),
        "\"func.func\"() <{function_type = () -> (), sym_name = \"plain\"}> ({\ncall @plain() : () -> ()"
    );
    assert_eq!(prepare_rename(&snapshot(MLIR_NAMES), MLIR_NAMES.find("generic").unwrap()).unwrap().1, "generic");
}

#[test]
fn an_mlir_value_may_take_a_name_from_a_sibling_region() {
    assert_eq!(renamed(MLIR_NAMES, "%‸3 = arith", "total"), "%total = arith.addi %1, %r#1 : i32");
    assert!(renamed(MLIR_NAMES, "%‸1 = scf", "total").starts_with("%total = scf.for"));
    assert!(renamed(MLIR_NAMES, "%‸r:2", "pair").ends_with("%3 = arith.addi %1, %pair#1 : i32"));
}

#[test]
fn refusals_say_why() {
    let refusals = [
        renamed(LLVM_NAMES, "%‸count", "last"),
        renamed(LLVM_NAMES, "%‸count", "\"the\\20result\""),
        renamed(LLVM_NAMES, "%‸count", "12"),
        renamed(LLVM_NAMES, "%‸count", " "),
        renamed(LLVM_NAMES, "@‸jump", "late"),
        renamed(LLVM_NAMES, "@‸jump", "llvm.jump"),
        renamed(LLVM_NAMES, "!‸0", "1"),
        renamed(LLVM_NAMES, "#‸0", "cold"),
        renamed(LLVM_NAMES, "ali‸as", "x"),
        renamed("@a = global ptr @b", "@‸b", "x"),
        renamed(MLIR_NAMES, "%‸total", "n"),
        renamed(MLIR_NAMES, "%‸total", "a b"),
        renamed(MLIR_NAMES, "@‸sum", "generic"),
        renamed(MLIR_NAMES, "#‸shift", "loc1"),
        renamed(MLIR_NAMES, "#‸shift", "a.b"),
    ];
    assert_snapshot!(refusals.join("\n"), @r#"
    %last is taken, by `last: ; preds = %3, %1`. Choose another name.
    %"the\20result" is taken, by `%"the result" = phi i32 [ %6, %3 ], [ 1, %1 ]`. Choose another name.
    LLVM gives numbers by position. Choose a name, or write "12" with its quotes.
    The new name is empty.
    @late is taken, by `@late = constant ptr blockaddress(@jump, %last)`. Choose another name.
    Names that begin with `llvm.` are LLVM's own. Choose another.
    !1 is taken, by `!1 = distinct !{!1}`. Choose another name.
    Metadata nodes and attribute groups have numbers, not names. Choose a number that is free.
    There is no name here to rename.
    @b is not defined here, so it cannot be renamed.
    %n is taken, by `func.func @sum(%cells: !cell, %n: index, %go: i1) -> i32 {`. Choose another name.
    MLIR cannot quote this name. It is a number, or letters, digits and `-$._` with no digit first.
    @generic is taken, by `"func.func"() <{function_type = () -> (), sym_name = "generic"}> ({`. Choose another name.
    #loc1 is taken, by `#loc1 = loc("sum.c":3:9)`. Choose another name.
    An alias is letters, digits and `-$_` with no digit first. A dot would make it a dialect's name.
    "#);
}

#[test]
fn renumbering_gives_each_use_the_definition_that_dominates_it() {
    let text = "define i32 @f(i32 %0) {\n  %1 = add i32 %0, 1\n  %1 = mul i32 %1, 2\n  br i1 true, label %4, label %9\n\
                4:\n  %1 = sub i32 %1, 3\n  br label %9\n9: ; preds = %4\n  ret i32 %1\n}\n";
    assert_snapshot!(renumbered(text), @"
    define i32 @f(i32 %0) {
      %2 = add i32 %0, 1
      %3 = mul i32 %2, 2
      br i1 true, label %4, label %6
    4:
      %5 = sub i32 %3, 3
      br label %6
    6: ; preds = %4
      ret i32 %3
    }
    ");
}

#[test]
fn renumbering_follows_mlirs_printer() {
    let text = "func.func @f(%c: i1) {\n  %7 = a.b\n  scf.if %c {\n    %8 = a.b %7\n  }\n  %7 = a.b %7\n  cf.br ^bb4\n\
                ^bb4:\n  a.b %7\n}\n";
    assert_snapshot!(renumbered(text), @"
    func.func @f(%c: i1) {
      %0 = a.b
      scf.if %c {
        %2 = a.b %0
      }
      %1 = a.b %0
      cf.br ^bb1
    ^bb1:
      a.b %1
    }
    ");
}

#[test]
fn printed_functions_need_no_renumbering() {
    for (text, marked) in [(LLVM_NAMES, "indirect‸br"), (MLIR_NAMES, "scf.‸for")] {
        let (snapshot, offset) = snapshot_at(text, marked);
        assert_eq!(renumber(&snapshot, offset, &[]), Ok(Vec::new()));
    }
}

#[test]
fn renumbering_never_gives_a_lost_number_a_new_meaning() {
    let text = "define i32 @f() {\n  %2 = add i32 %1, 1\n  ret i32 %2\n}\n";
    assert_eq!(renumbered(text), "%1 has no definition. Mend that first.");
}

#[test]
fn a_group_does_not_take_the_number_of_one_that_is_only_used() {
    let text = "declare void @f() #0\ndeclare void @g() #1\nattributes #0 = { noinline }\n";
    assert_eq!(renamed(text, "#‸0", "1"), "#1 is taken, by `declare void @g() #1`. Choose another name.");
}

#[test]
fn a_function_is_renamed_in_a_thinlto_summary() {
    let text =
        "declare void @leaf()\n^1 = gv: (name: \"leaf\")\n^2 = typeid: (name: \"leaf\")\n^3 = gv: (name: \"far\")";
    assert_eq!(renamed(text, "@‸leaf", "twig"), "declare void @twig()\n^1 = gv: (name: \"twig\")");
}

#[test]
fn a_numbered_alias_is_not_the_number_of_a_result() {
    let text = "#0 = affine_map<(d0) -> (d0)>\n%r:2 = a.b\n%s = affine.apply #0(%r#0)";
    assert_eq!(renamed(text, "#‸0 =", "same"), "#same = affine_map<(d0) -> (d0)>\n%s = affine.apply #same(%r#0)");
}

#[test]
fn a_type_after_a_flag_is_not_the_value_of_its_name() {
    let text = "%frame = type { i8 }\ndefine void @f() {\n  %frame = alloca inalloca %frame\n  ret void\n}";
    assert_eq!(renamed(text, "%‸frame = type", "t"), "%t = type { i8 }\n%frame = alloca inalloca %t");
    assert_eq!(renamed(text, "%‸frame = alloca", "v"), "%v = alloca inalloca %frame");
}
