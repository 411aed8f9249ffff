use super::RULE;
use crate::testing::fixes;
use crate::testing::fixtures::{check, messages};

const TOP: &str = "%pair = type { i32, [2 x float] }
%word = type i32
@shared = addrspace(3) global i32 0
declare i32 @llvm.abs.i32(i32, i1)
declare i32 @printf(ptr, ...)
define void @f(i1 %c, i32 %n, float %x, ptr %p, <4 x i32> %v, %pair %s) {
entry:
";

fn with(code: &str) -> String {
    format!("{TOP}  {code}\n  ret void\n}}\n")
}

/// Each row is code, the start of its message, and what the only fix makes of the code.
#[track_caller]
fn table(rows: &[(&str, &str, Option<&str>)]) {
    for &(code, message, mended) in rows {
        let (text, said) = (with(code), messages(&RULE, &with(code)));
        assert!(said.starts_with(message), "{code}: {said}");
        let read = crate::testing::snapshot(&text);
        let preferred = fixes::all_fixes(&read).find(|fix| fix.is_preferred && fix.title.starts_with("Change"));
        assert_eq!(
            preferred.map(|fix| crate::testing::apply(&text, &fix.edits().unwrap())),
            mended.map(with),
            "{code}"
        );
    }
}

#[test]
fn a_use_is_checked_against_its_definition() {
    check(
        &RULE,
        "
define ‹i32› @f(i32 ‹%n›, ‹i8›) {
~> its definition
~> its definition
~> the function's result
  ‹%less› = icmp slt i32 %n, 0
~> its definition
  %a = add i64 «%n», 1
~ %n has type `i32`, but is used as `i64`.
  %b = and i8 %0, «%less»
~ %less has type `i1`, but is used as `i8`.
    #dbg_value(i16 «%0», !{}, !DIExpression(), !{})
~ %0 has type `i8`, but is used as `i16`.
  ret «i8» %b
~ What this returns must have type `i32`, not `i8`.
}",
    );
}

#[test]
fn operands_suit_their_instruction() {
    table(&[
        ("%r = add nsw float %x, %x", "`add` works on integers, not on `float`.", Some("%r = fadd float %x, %x")),
        ("%r = fdiv i32 %n, 2", "`fdiv` works on floating-point values", None),
        ("%r = icmp oeq i32 %n, 2", "`oeq` compares floating-point values", Some("%r = icmp eq i32 %n, 2")),
        ("%r = zext i32 %n to i8", "`zext` cannot turn `i32` into `i8`", Some("%r = trunc i32 %n to i8")),
        ("%r = sext <4 x i32> %v to i64", "`sext` cannot", Some("%r = sext <4 x i32> %v to <4 x i64>")),
        ("%r = bitcast i32 %n to ptr", "`bitcast` cannot", Some("%r = inttoptr i32 %n to ptr")),
        ("%r = select i1 %c, i32 %n, i8 1", "The second value", Some("%r = select i1 %c, i32 %n, i32 1")),
        ("%r = select i32 %n, i8 0, i8 1", "The condition must have type `i1`, not `i32`.", None),
        ("%r = select nnan i1 %c, i8 0, i8 1", "`nnan` needs a floating-point result", None),
        ("%r = load i8, i32 %n", "This needs a pointer as its address, not `i32`.", None),
        ("%r = load i8, ptr %p, align 6", "An alignment", Some("%r = load i8, ptr %p, align 4")),
        ("store atomic i1 %c, ptr %p release, align 1", "This needs a pointer, or a number", None),
        ("%r = atomicrmw fadd ptr %p, i32 1 acquire", "This needs floating-point values", None),
        (
            "%r = cmpxchg ptr %p, i32 %n, i8 1 acquire acquire",
            "The new value",
            Some("%r = cmpxchg ptr %p, i32 %n, i32 1 acquire acquire"),
        ),
        ("%r = insertelement <4 x i32> %v, float %x, i8 0", "The inserted element must have type `i32`", None),
        ("%r = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i8> undef", "This needs a vector of `i32`", None),
        (
            "switch i32 %n, label %a [ i8 1, label %a ]\na:",
            "A case",
            Some("switch i32 %n, label %a [ i32 1, label %a ]\na:"),
        ),
        ("br i32 %n, label %a, label %a\na:", "The condition must have type `i1`", None),
        (
            "br label %a\na:\n%r = phi i8 [ %n, %entry ]",
            "%n has type `i32`",
            Some("br label %a\na:\n%r = phi i32 [ %n, %entry ]"),
        ),
    ]);
}

#[test]
fn constants_suit_their_type() {
    table(&[
        ("%r = fadd float %x, 2", "`2` is an integer, but its type is `float`.", Some("%r = fadd float %x, 2.0")),
        ("%r = icmp eq ptr %p, 0", "`0` is an integer", Some("%r = icmp eq ptr %p, null")),
        ("%r = add i32 %n, 1.5", "`1.5` is a floating-point number", None),
        ("%r = add <4 x i32> %v, 1", "`1` is an integer", Some("%r = add <4 x i32> %v, splat (i32 1)")),
        (
            "%r = add <4 x i32> %v, <i32 1, i32 2>",
            "This constant has 2 elements, but its type `<4 x i32>` has 4.",
            None,
        ),
        (r#"store [2 x i8] c"a\0A\00", ptr %p"#, "This constant has 3", Some(r#"store [3 x i8] c"a\0A\00", ptr %p"#)),
        (
            "store %pair { i8 1, [2 x float] undef }, ptr %p",
            "This element",
            Some("store %pair { i32 1, [2 x float] undef }, ptr %p"),
        ),
        (
            "store i8 ptrtoint (ptr @f to i64), ptr %p",
            "This expression",
            Some("store i64 ptrtoint (ptr @f to i64), ptr %p"),
        ),
        (
            "store i8 0, ptr @shared",
            "@shared has type `ptr addrspace(3)`",
            Some("store i8 0, ptr addrspace(3) @shared"),
        ),
    ]);
}

#[test]
fn indices_suit_their_aggregate() {
    table(&[
        ("%r = getelementptr %pair, ptr %p, i64 0, i32 2", "`%pair` has 2 members, so none has the index 2.", None),
        (
            "%r = getelementptr %pair, ptr %p, i8 0, i64 1",
            "An index into `%pair`",
            Some("%r = getelementptr %pair, ptr %p, i8 0, i32 1"),
        ),
        ("%r = getelementptr %pair, ptr %p, i64 0, i32 0, i32 0", "This index goes into `i32`", None),
        ("%r = getelementptr i8, ptr %p, float %x", "This needs integers as indices", None),
        ("%r = extractvalue %pair %s, 1, 2", "`[2 x float]` has 2 members", None),
        ("%r = extractvalue %pair %s, 1, 0\n%t = add i32 %r, 1", "%r has type `float`, but is used as `i32`.", None),
        (
            "%r = insertvalue { i8 } undef, i32 %n, 0",
            "The inserted value",
            Some("%r = insertvalue { i32 } undef, i32 %n, 0"),
        ),
    ]);
}

#[test]
fn a_call_suits_the_type_written_at_it_and_an_intrinsics_declaration() {
    table(&[
        ("call i32 (ptr, ...) @printf()", "A call of type `i32 (ptr, ...)` takes at least 1 argument, not 0.", None),
        (
            "call i32 (ptr, ...) @printf(i32 %n)",
            "This argument must have type `ptr`",
            Some("call i32 (i32, ...) @printf(i32 %n)"),
        ),
        (
            "call i32 @llvm.abs.i32(i32 %n, i8 0)",
            "This argument of @llvm.abs.i32",
            Some("call i32 @llvm.abs.i32(i32 %n, i1 0)"),
        ),
        ("call i32 @llvm.abs.i32(i32 %n)", "@llvm.abs.i32 takes 2 arguments, not 1.", None),
        ("call void @f(ptr align 3 %p)", "An alignment must be", Some("call void @f(ptr align 2 %p)")),
        ("call void %n()", "%n has type `i32`, and only a pointer can be called.", None),
    ]);
}

#[test]
fn what_llvm_accepts_and_what_is_not_certain_passes() {
    let code = "%a = load i8, i8* %p
  %b = add %word %n, 1
  %d = mul i32 %b, u0xFF
  store { %word } { i32 1 }, %pair* %p
  %e = getelementptr %pair, ptr %p, <4 x i32> %v, <4 x i32> splat (i32 1), i64 9
  %f = extractelement <4 x ptr> %e, i1 %c
  %g = cmpxchg ptr %f, i32 %n, i32 %d acquire acquire
  %h = extractvalue { i32, i1 } %g, 1
  call float @printf(i1 %h)
  %i = frobnicate i32 %n
  %j = fadd float %i, 0x3FF0000000000000
  %k = add b8 %a, %a
  store i8 0, ptr addrspace(\"G\") @shared
  %l = getelementptr i8, ptr %p, %lanes %v
  %m = ptrtoint <4 x ptr> %l to <4 x i32>
  %o = va_arg i32 %n, i32
  %q = load target(\"a\"), ptr %p, align u0x10
  call void @printf(ptr align u0x8 %p, target(\"\\61\") %q)";
    let text = format!("%lanes = type <4 x i32>\n{}", with(code));
    check(&RULE, &text);
    check(&crate::validity::syntax_error::RULE, &text);
}

#[test]
fn a_named_type_is_the_related_place() {
    check(
        &RULE,
        "
‹%inner› = type { i8 }
~> the type's definition
~> the type's definition
%outer = type { %inner }
@g = global %outer { %inner «{ i8 1, i8 2 }» }
~ This constant has 2 elements, but its type `%inner` has 1.
define ptr @f(ptr %p) {
  %a = getelementptr %outer, ptr %p, i32 0, i32 0, i32 «1»
~ `%inner` has 1 member, so none has the index 1.
  ret ptr %a
}",
    );
}

#[test]
fn an_mlir_branch_passes_what_its_block_takes() {
    check(
        &RULE,
        r#"
!word = i32
func.func @f(%c: i1, %n: i32, %w: !word, %v: vector<4 x f32>, %m: memref<4xf32, 0>) {
  cf.cond_br %c, «^one», ^two(%c : «i1»)
~ ^one takes 1 argument, but this branch passes 0.
~ ^two takes `i32` here, but this branch passes `i1`.
‹^one(%a: i32)›:
~> the block
  "cf.br"(%w)[^two] : (!word) -> ()
^two(‹%b: i32›):
~> the block's argument
  cf.br ^three(%v, %m : vector<4 x f32>, memref<4xf32, 0>)
^three(%x: vector<4xf32>, %y: memref<4xf32>):
  %t = "any.op"() : () -> tuple<() -> i1>
  cf.br ^four(%t : tuple<() -> (i1)>)
^four(%z: tuple<() -> i1>):
  return
}"#,
    );
}
