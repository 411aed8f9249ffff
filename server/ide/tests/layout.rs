//! Layout and comments may guide recovery, but never cause an error or change what is read.

mod support;

use cyclens_syntax::Language::{self, Llvm, Mlir};
use support::{errors, functions, shape};

fn error_lines(text: &str, language: Language) -> Vec<usize> {
    errors(text, language).iter().map(|it| it.0).collect()
}

fn assert_layout_is_free(text: &str, language: Language, expected: &str) {
    let comment = format!(" {} note\n  ", language.comment_marker());
    let gaps = [" ", "\n", "\n      ", &comment];
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..300 {
        let mut gap = || gaps.get(round).unwrap_or(&gaps[rng.usize(..gaps.len())]).to_string();
        let laid: String = text.split_whitespace().map(|word| word.to_owned() + &gap()).collect();
        assert_eq!((errors(&laid, language), functions(&laid, language)), (vec![], expected.to_owned()), "{laid}");
    }
}

#[test]
fn llvm_reads_alike_in_any_layout() {
    let text = r#"
%pair = type { i32, i32 }
@table = internal constant [2 x i32] [i32 1, i32 2], align 4
define i32 @sum(i32 %n) #0 {
  br label %"a-loop"
"a-loop":
  %i = phi i32 [ 0, %0 ], [ %next, %"a-loop" ]
  %next = add nuw nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %"a-loop", label %done, !tag !3
done:
  ret i32 %next
}
attributes #0 = { nounwind }
!3 = !{}
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = gv: (name: "sum")"#;
    assert_layout_is_free(text, Llvm, "sum:3/1");
}

#[test]
fn mlir_reads_alike_in_any_layout() {
    let text = r#"
#rows = affine_map<(d0) -> (d0 floordiv 4)>
func.func private @may_throw() -> i32
!tile = memref<4xf32>
func.func @walk(%n: index, %t: !tile) {
  %grid = acme.grid @mesh : index
  %r = call @may_throw() : () -> i32
  affine.for %i = 0 to #rows(%grid) { }
  scf.for %j = %n to %n step %n { }
  scf.parallel (%k) = (%n) to (%n) step (%n) { scf.reduce }
  %s = llvm.invoke @may_throw() to ^ok unwind ^bad : () -> i32
^ok:
  cf.br ^last(%s : i32)
^bad:
  return
^last(%x: i32):
  return
^typed(%f: () -> i32, %a: !llvm.array<4 x i8> , %e: tensor<4 x f32, {acme.tag = "a.b" }> loc( "a.c" :1:2)):
  return
}"#;
    assert_layout_is_free(text, Mlir, "walk:6/3");
}

#[test]
fn an_alias_that_an_op_pairs_with_a_value_defines_nothing() {
    let text = "#v = 1\n  llvm.func @f(%p: i8) {\n  llvm.intr.dbg.value\n  #v = %p : i8\n  llvm.return\n}\n";
    assert_eq!(shape(text, Mlir), "f:1/0");
}

#[test]
fn rare_llvm_spellings_are_read() {
    let function = "define void @f() {\n  ret void\n}\n";
    let long_comment = format!("/* {} */", "define void @old() {\n".repeat(5000));
    for entities in [
        "@\"\" = global i8 0\n@\"\" = global ptr @0",
        "@s = constant [9 x i8] c\"a\n}\n@t = \", align 1",
        "define void @g() {\n  call void asm \"a\nb\", \"\"() call void asm \"c\nd\", \"\"()\n  ret void\n}",
        "!tags = !{! 3, !4}\n! 3 = !{! 4}\n!4 = !{!3}",
        &long_comment,
    ] {
        assert!(shape(&format!("{entities}\n{function}"), Llvm).ends_with("f:1/0"));
    }
}

#[test]
fn a_word_may_follow_a_number_with_no_space() {
    let text = "@g = global [4x i8] zeroinitializer, align 4define i8 @f(ptr align 4noundef %p) {\n\
                %a = load i8, ptr %p, align 4store i8 1, ptr %p\n%b = trunc i64 10to i8store i8 %b, ptr %p\n\
                %c = fadd float 1.0, 2.0e+0br label %\"4x\"\n4x:\n%d = add i8 1, -2ret i8 %d\n}";
    assert_eq!(shape(text, Llvm), "f:2/0");
}

#[test]
fn slashes_hide_no_bracket_in_the_body_of_a_dialects_type() {
    for ty in ["!x.y<a // b>", "!x.y<(http://a)>", "!x.y<a // <b>\n>", "!x.y<\"a\", b<c> // d>"] {
        let text = format!(
            "func.func @f(%a: {ty}) {{\n  cf.br ^b(%a, %a : {ty}, {ty})\n^b(%b: {ty}, %c: {ty}):\n  return\n}}"
        );
        assert_eq!(shape(&text, Mlir), "f:2/0");
    }
    assert_eq!(shape("func.func @f(%a: !x.y<a\n  // b>) {\n  return\n}", Mlir), "f:1/0");
    assert_eq!(shape("func.func @f() {\n  x.op {a = \"!x.y<\"} // %b > 1)\n  return\n}", Mlir), "f:1/0");
}

#[test]
fn a_string_or_a_comment_ends_no_trailer() {
    let text =
        "{-#\n  // #-} \"\n  external_resources: {a: {b: \"#-} \\\" {-# )\"}}\n#-}\nfunc.func @f() {\n  return\n}";
    assert_eq!(shape(text, Mlir), "f:1/0");
}

#[test]
fn leading_zeros_make_no_other_type() {
    let text = "func.func @f(%a: tensor<0x4xf32>) {\n  cf.br ^b(%a : tensor<00x04xf32>)\n^b(%b: tensor<0x4xf32>):\n  return\n}";
    assert_eq!(shape(text, Mlir), "f:2/0");
    assert_eq!(error_lines(&text.replace("00x04", "00x40"), Mlir), [2]);
}

#[test]
fn a_banner_in_a_function_that_goes_on_is_a_comment() {
    let banner = "; *** IR Dump After APass on f ***";
    let text = format!("define void @f() {{\n  br label %l\nl:\n{banner}\n  br label %l\n{banner}\n}}\n");
    assert_eq!(shape(&text, Llvm), "f:2/1");
    assert_eq!(error_lines(&format!("{text}@g = global ptr @none"), Llvm), [8]);
    let banner = "// -----// IR Dump After A (a) //----- //";
    let text = format!("module {{\n{banner}\nfunc.func @f() {{\n{banner}\n  cf.br ^none\n}}\n}}");
    assert_eq!(error_lines(&text, Mlir), [5]);
}

#[test]
fn a_separator_between_paired_braces_is_a_comment() {
    let text = "module {\n  func.func private @f()\n// ----- more\n  func.func @g() {\n    cf.br ^a\n// -----\n  \
                ^a:\n    cf.br ^a\n  }\n  func.func private @f()\n}\n// -----\nfunc.func private @f()";
    assert_eq!((error_lines(text, Mlir), functions(text, Mlir)), (vec![10], "g:2/1".to_owned()));
}

#[test]
fn a_separator_ends_what_is_never_closed() {
    let chunk = "module {\n  func.func @f() {\n    return\n  }\n}\n";
    for (open, line) in [("module {\n  func.func private @f()\n", 1), ("func.func @f() {\n  return\n", 1)] {
        assert_eq!(error_lines(&format!("{open}// -----\n{chunk}// -----\n{chunk}"), Mlir), [line]);
    }
}

#[test]
fn a_nested_function_needs_no_indentation() {
    let text = "func.func @outer() {\n\"acme.scope\"() ({\nfunc.func @inner() {\nreturn\n}\n}) : () -> ()\nreturn\n}\n";
    assert_eq!(shape(text, Mlir), "outer:2/0 inner:1/0");
}

#[test]
fn each_part_of_a_split_file_test_is_a_file_of_its_own() {
    let function = "define void @f() {\n  ret void\n}\n";
    let parts =
        format!(";--- a.ll\n{function};--- my b.c\nint f() {{ /* it's\n#--- gen\ncc b.c\n//--- c d.ll\n{function}");
    assert_eq!(shape(&format!("; RUN: split-file %s %t\n{parts}"), Llvm), "f:1/0 f:1/0");
    let function = "func.func @f() {\n  return\n}\n";
    let parts = format!("//--- a.mlir\n{function}//--- b.ll\n; it's (\n//--- c.mlir\n{function}");
    assert_eq!(shape(&parts, Mlir), "f:1/0 f:1/0");
}

#[test]
fn a_heading_is_no_part_where_nothing_runs_split_file() {
    assert_eq!(shape("@a = global ptr @b\n;--- helpers\n;--- from b.ll\n@b = global i8 0\n", Llvm), "");
}

#[test]
fn an_unknown_op_that_holds_functions_is_a_scope_that_may_repeat_a_name() {
    let function = "    func.func @f() {\n      return\n    }\n";
    let text = format!("acme.program @p {{\n  acme.target \"x\" {{\n{function}{function}  }}\n}}\n{function}");
    assert_eq!(shape(&text, Mlir), "f:1/0 f:1/0 f:1/0");
    assert_eq!(error_lines(&text.replacen("  }\n}\n", "  }\n", 1), Mlir), [1]);
}
