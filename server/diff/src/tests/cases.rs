//! Ways to write the same thing, and changes that are easy to miss.

use cyclens_syntax::Language;

use super::{diffs, module};
use crate::{Change, Module, Options, diff, diff_modules};

/// The lines that differ, each with its sign.
fn changes(before: &str, after: &str) -> Vec<String> {
    let lines = diffs(before, after).into_iter().flat_map(|diff| diff.lines).filter(|it| it.change != Change::Same);
    lines.map(|it| format!("{}{}", if it.change == Change::Added { '+' } else { '-' }, it.text.trim())).collect()
}

#[track_caller]
fn same(before: &str, after: &str) {
    assert!(diffs(before, after).is_empty(), "{:#?}", changes(before, after));
}

/// What differs once `old` is replaced by `new`.
fn edit(text: &str, old: &str, new: &str) -> Vec<String> {
    assert!(text.contains(old));
    changes(text, &text.replacen(old, new, 1))
}

#[test]
fn llvm_may_leave_names_out_and_write_attributes_in_place() {
    same(
        "define i32 @f(i32, i32) nounwind {\n  call i32 @g(i32 %1)\n  br label %4\n  %5 = phi i32 [ %3, %2 ]\n  ret i32 %5\n}\n\
         declare i32 @g(i32 %x)\n",
        "source_filename = \"a.c\"\r\ndeclare i32 @\"g\"(i32)\r\ndefine i32 @f(i32 %a, i32 %b) #7 {\r\nentry:\r\n\
         %c = call i32 @g(i32 %b) ; note\r\nbr label %end\r\n\r\nend: ; preds = %entry\r\n\
         %r = phi i32 [%c,\r\n%entry]\r\nret i32 %r\r\n}\r\nattributes #7 = { nounwind }\r\n",
    );
}

#[test]
fn mlir_may_group_results_and_write_aliases_in_place() {
    same(
        "#m = affine_map<(d0) -> (d0)>\n!t = i32\nmodule {\n  func.func @f() {\n    %0:2 = a.b {m = #m, id = distinct[3]<>} : !t loc(#loc1)\n\
         \x20   a.use %0#1, %0#0\n  } loc(#loc1)\n} loc(#loc1)\n#loc1 = loc(\"a.c\":1:1)\n",
        "func.func @f() {\n  %x, %y = a.b {m = affine_map<(d0) -> (d0)>, id = distinct[0]<>} : i32\n  a.use %y, %x\n}\n",
    );
    let text = "func.func @f() {\n  %0:2 = a.b\n  a.use %0#1\n}\n";
    assert_eq!(edit(text, "#1", "#0"), ["-a.use %0#1", "+a.use %0#0"]);
}

#[test]
fn a_decimal_counts_by_its_value() {
    let text = "func.func @f() {\n  a.b 0.5, -0.0 : f32\n}\n";
    same(text, &text.replace("0.5", "5.000000e-01"));
    assert_eq!([edit(text, "0.5", "5.0e+01").len(), edit(text, "-0.0", "0.0").len()], [2, 2]);
}

#[test]
fn a_changed_instruction_does_not_spread_and_is_shown_in_the_new_names() {
    let before =
        "define i32 @f(i32 %0) {\n  %2 = xor i32 %0, 7\n  %3 = mul i32 %0, 2\n  %4 = add i32 %3, %2\n  ret i32 %4\n}\n";
    let after = "define i32 @f(i32 %0) {\n  %2 = shl i32 %0, 1\n  %3 = add i32 %2, %0\n  ret i32 %3\n}\n";
    let expected = ["-%2.old = xor i32 %0, 7", "-%2 = mul i32 %0, 2", "-%3 = add i32 %2, %2.old"];
    assert_eq!(changes(before, after), [&expected[..], &["+%2 = shl i32 %0, 1", "+%3 = add i32 %2, %0"]].concat());
}

#[test]
fn a_change_inside_metadata_is_shown_under_its_user() {
    let text =
        "define void @f(ptr %p) {\n  load i8, ptr %p, !a !0\n  ret void\n}\n!0 = !{!1, !2}\n!1 = !{i8 1}\n!2 = !{}\n";
    let old = ["-load i8, ptr %p, !a !0.old", "-; !0.old = !{!1, !2}", "-; !1 = !{i8 1}"];
    let new = ["+load i8, ptr %p, !a !0", "+; !0 = !{!1, !2}", "+; !1 = !{i8 5}"];
    assert_eq!(edit(text, "i8 1", "i8 5"), [old, new].concat());
}

#[test]
fn distinct_nodes_differ_however_alike_they_are() {
    let text = "define void @f(ptr %p) {\n  store i8 0, ptr %p, !alias.scope !0\n  store i8 1, ptr %p, !noalias !4\n  ret void\n}\n\
                !0 = !{!1}\n!1 = distinct !{!1, !3}\n!2 = distinct !{!2, !3}\n!3 = distinct !{!3}\n!4 = !{!1}\n";
    same(text, &text.replace("= !{!1}", "= !{!2}"));
    assert_eq!(diffs(text, &text.replace("!4 = !{!1}", "!4 = !{!2}"))[0].counts().added, 1);
}

#[test]
fn places_in_the_source_count_only_if_asked_for() {
    let text = "define void @f() !dbg !0 {\nl:\n  br label %l, !dbg !1, !llvm.loop !2\n}\n!0 = distinct !DISubprogram(name: \"f\", line: 3)\n\
                !1 = !DILocation(line: 3, scope: !0)\n!2 = distinct !{!2, !1, !3}\n!3 = !{!\"llvm.loop.mustprogress\"}\n";
    same(
        text,
        "define void @f() {\nl:\n  br label %l, !llvm.loop !0\n}\n!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.mustprogress\"}\n",
    );
    let read = |text: &str| Module::read(text.to_owned().into(), Language::Llvm, Options { locations: true });
    assert_eq!(diff_modules(&read(text), &read(&text.replace("line: 3", "line: 4")), |_| true)[0].counts().added, 1);
}

#[test]
fn private_globals_are_known_by_their_contents() {
    let text = |globals: &str, [a, b]: [&str; 2]| {
        format!("{globals}define void @f() {{\n  call void @g(ptr {a}, ptr {b})\n  ret void\n}}\n")
    };
    let before = text("@s1 = private constant i8 1\n@s2 = private constant i8 2\n", ["@s1", "@s2"]);
    let after =
        text("@s1 = private constant i8 0\n@s2 = private constant i8 1\n@s3 = private constant i8 2\n", ["@s2", "@s3"]);
    assert_eq!(changes(&before, &after), ["+@s1 = private constant i8 0"]);
    assert_eq!(edit(&before, "i8 2", "i8 3"), ["-@s2 = private constant i8 2", "+@s2 = private constant i8 3"]);
    assert_eq!(
        edit(&before, "ptr @s2", "ptr @s1"),
        ["-call void @g(ptr @s1, ptr @s2)", "+call void @g(ptr @s1, ptr @s1)"]
    );
}

#[test]
fn a_block_address_follows_its_block() {
    let text = "@t = global ptr blockaddress(@f, %a)\ndefine void @f(ptr %p) {\n  indirectbr ptr %p, [label %a, label %b]\n\
                a:\n  ret void\nb:\n  unreachable\n}\n";
    same(text, &text.replace("%a", "%z").replace("a:", "z:"));
    assert_eq!(diffs(text, &text.replace("@f, %a", "@f, %b"))[0].name, "t");
}

#[test]
fn one_case_of_a_switch_is_one_row() {
    let text = "define void @f(i8 %x) {\n  switch i8 %x, label %a [\n    i8 1, label %a\n    i8 2, label %a\n  ]\na:\n  ret void\n}\n";
    assert_eq!(edit(text, "i8 2", "i8 3"), ["-i8 2, label %a", "+i8 3, label %a"]);
}

#[test]
fn what_stands_outside_functions_is_compared() {
    let text = "module @m attributes {a = 1} {\n  %0 = a.b 1\n  func.func @f() {\n    return\n  }\n}\n{-#\n  blob: \"0x01\"\n#-}\n";
    assert_eq!(edit(text, "a = 1", "a = 2").len(), 2);
    assert_eq!(edit(text, "@m", "@n").len(), 2);
    assert_eq!(edit(text, "a.b 1", "a.b 2"), ["-%0 = a.b 1", "+%0 = a.b 2"]);
    assert_eq!(edit(text, "0x01", "0x02"), ["-blob: \"0x01\"", "+blob: \"0x02\""]);
    assert_eq!(
        edit("target triple = \"a\"\n%T = type { i8 }\n", "\"a\"\n%T = type { i8", "\"b\"\n%T = type { i1").len(),
        4
    );
}

#[test]
fn loops_come_go_and_change() {
    let nest = |inner: &str| {
        format!("func.func @f(%n: index) {{\n  scf.for %i = %n to %n step %n {{\n{inner}\n  }}\n  return\n}}\n")
    };
    let loops = |before: &str, after: &str| -> Vec<_> {
        diffs(before, after)[0].loops.iter().map(|it| (it.change, it.counts.added, it.counts.removed)).collect()
    };
    let (flat, deep) = (nest("a.b %i\na.c %i"), nest("a.b %i\naffine.for %j = 0 to 4 {\na.d %j\n}\na.c %i"));
    assert_eq!(loops(&flat, &deep), [(Change::Added, 2, 0)]);
    assert_eq!(loops(&deep, &flat), [(Change::Removed, 0, 2)]);
    assert_eq!(loops(&deep, &deep.replace("a.d", "a.e")), [(Change::Changed, 1, 1)]);
}

#[test]
fn a_dump_of_one_function_matches_that_of_its_module() {
    let function = |attributes: &str, node: u32| {
        format!("; Function Attrs: {attributes}\ndefine void @f() #{node} {{\n  ret void, !a !{node}\n}}\n")
    };
    let whole = module(&(function("cold", 1) + "attributes #1 = { cold }\n!1 = !{}\n"));
    let [alone, other] =
        ["cold", "hot"].map(|it| module(&format!("; *** IR Dump After A on f ***\n{}", function(it, 5))));
    let [whole, alone, other] = [&whole, &alone, &other].map(|module| module.function("f").unwrap());
    assert!(whole.fingerprint().matches(alone.fingerprint()) && !whole.fingerprint().matches(other.fingerprint()));
    assert_eq!([alone, other].map(|it| diff(Some(whole), Some(it)).change), [Change::Same, Change::Changed]);
}

#[test]
fn machine_code_is_compared_without_its_numbers() {
    let before = "# Machine code for function f: IsSSA\n\nbb.0.entry:\n  successors: %bb.1(0x80000000)\n  %0:gr32 = MOV32ri 1\n\n\
                  bb.1 (%ir-block.3):\n  $eax = COPY %0:gr32\n  RET 0, $eax\n\n# End machine code for function f.\n";
    let after = "# Machine code for function f: NoPHIs\n\n0B\tbb.0.entry:\n\t  successors: %bb.2(0x80000000)\n16B\t  %7:gr32 = MOV32ri 2\n\n\
                 32B\tbb.2 (%ir-block.5):\n48B\t  $eax = COPY %7:gr32\n64B\t  RET 0, $eax\n\n# End machine code for function f.\n";
    assert_eq!(changes(before, after), ["-%7:gr32 = MOV32ri 1", "+%7:gr32 = MOV32ri 2"]);
}
