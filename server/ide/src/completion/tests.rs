use crate::testing::{MLIR_NAMES, snapshot_and_cursor};

use super::*;

const DIAMOND: &str = "%pair = type { i32, i32 }\n@g = global i32 0\ndeclare void @sink(i32)\n\
    define i32 @f(i32 %n) {\nentry:\n  %top = add i32 %n, 1\n  br i1 true, label %left, label %right\n\
    left:\n  %l = add i32 %n, 2\n  br label %join\nright:\n  %r = add i32 %n, 3\n  br label %join\n\
    join:\n  %own = add i32 %n, 4\n  HERE\n  %later = add i32 %n, 5\n  ret i32 %later\n}\nattributes #4 = { cold }\n";

fn offered(marked: &str) -> String {
    let (snapshot, offset) = snapshot_and_cursor(marked);
    let suggestions = complete(&snapshot, offset).map(|it| it.suggestions).unwrap_or_default();
    suggestions.into_iter().map(|it| it.text).collect::<Vec<_>>().join(" ")
}

fn in_llvm(line: &str) -> String {
    offered(&DIAMOND.replace("HERE", line))
}

fn in_mlir(old: &str, new: &str) -> String {
    offered(&MLIR_NAMES.replacen(old, new, 1))
}

#[test]
fn llvm_values_are_those_that_dominate_the_cursor_nearest_first() {
    assert_eq!(in_llvm("%x = add i32 %‸"), "%own %top %n");
    assert_eq!(in_llvm("%x = add i32 1, %‸"), "%own %top %n");
    assert_eq!(in_llvm("call void @sink(i32 noundef %t‸"), "%top");
    assert_eq!(in_llvm("%x = phi i32 [ %‸"), "%own %r %l %top %n");
    assert_eq!(offered("define void @f(i32) {\n  %2 = add i32 %0, 1\n  store i32 %‸"), "%2 %0");
}

#[test]
fn llvm_values_of_the_expected_type_come_first() {
    let text = |line: &str| format!("define void @f(i32 %n, ptr %p) {{\n  %less = icmp slt i32 %n, 0\n  {line}\n}}");
    assert_eq!(offered(&text("%x = add nsw i32 1, %‸")), "%n %less %p");
    assert_eq!(offered(&text("store i1 %less, ptr %‸")), "%p %less %n");
    assert_eq!(offered(&text("call void @f(i32 noundef %‸)")), "%n %less %p");
    let (snapshot, offset) = snapshot_and_cursor(&text("br i1 %‸"));
    let first = complete(&snapshot, offset).unwrap().suggestions.remove(0);
    assert_eq!(first.detail.as_deref(), Some("i1 · %less = icmp slt i32 %n, 0"));
}

#[test]
fn llvm_labels_types_and_globals_have_their_places() {
    assert_eq!(in_llvm("br label %‸"), "%join %right %left %0");
    assert_eq!(in_llvm("br i1 true, label ‸"), "%join %right %left %0");
    assert_eq!(in_llvm("%x = phi i32 [ 1, %left ],\n [ 2, %‸"), "%right %left %join %entry");
    assert_eq!(in_llvm("store ptr blockaddress(@f, %r‸"), "%right");
    assert_eq!(in_llvm("%x = alloca %‸"), "%pair");
    assert_eq!(in_llvm("call void @‸"), "@sink @f @g");
    assert_eq!(in_llvm("call void @sink(i32 1) #‸"), "#4");
    assert_eq!(in_llvm("%‸"), "");
    assert_eq!(in_llvm("ret i32 0 ; see %‸"), "");
}

#[test]
fn llvm_words_have_their_places() {
    assert_eq!(in_llvm("%x = getel‸"), "getelementptr");
    assert_eq!(in_llvm("swi‸"), "switch catchswitch");
    assert_eq!(in_llvm("%x = icmp sl‸"), "slt sle");
    assert_eq!(offered("@g = global i8 0\ndec‸"), "declare");
}

#[test]
fn mlir_names_come_from_the_regions_round_the_cursor() {
    assert_eq!(in_mlir("%total, %3", "%‸"), "%3 %i %total %r#0 %r#1 %c1 %0 %cells %n %go");
    assert_eq!(in_mlir("^done\n", "^‸\n"), "^done ^bb1");
    assert_eq!(in_mlir("call @generic", "call @‸"), "@generic @twice @sum @outer @inner");
    assert_eq!(in_mlir("call @generic", "call @inner::@‸"), "@twice");
    assert_eq!(in_mlir(": !cell\n", ": !‸\n"), "!cell");
    assert_eq!(offered("func.func @f() {\n  acme.frob\n  %x = acme.‸\n}\n"), "acme.frob");
}

#[test]
fn a_long_list_is_cut_and_marked_incomplete() {
    let globals: String = (0..1000).map(|i| format!("@g{i} = global i8 0\n")).collect();
    let completed = |typed: &str| {
        let (snapshot, offset) = snapshot_and_cursor(&format!("{globals}@p = global ptr {typed}‸"));
        complete(&snapshot, offset).map(|it| (it.suggestions.len(), it.is_incomplete, it.range.len()))
    };
    assert_eq!(completed("@g"), Some((MOST_SUGGESTIONS, true, 2)));
    assert_eq!(completed("@g999"), Some((1, false, 5)));
}
