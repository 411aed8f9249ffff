//! The oracle here is no compiler: it wants a text that still has some words.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use insta::assert_snapshot;

use super::*;
use crate::parts::Draft;
use crate::reductions::REDUCTIONS;
use crate::validity::broken_rules;

const LLVM: &str = r#"target triple = "x86_64"
%pair = type { i32, [40 x i32] }
@table = internal global [1 x ptr] [ptr @helper], align 8
define internal i32 @helper(ptr %p) #0 {
  %field = getelementptr inbounds %pair, ptr %p, i64 0, i32 1
  %x = load i32, ptr %field, align 4
  ret i32 %x
}
define internal i32 @f(i1 %0, i32 noundef %1) #0 personality ptr null {
  switch i32 %1, label %3 [ i32 0, label %8 ; twice
                            i32 1, label %8 ]
3:
  %4 = phi i32 [ 1, %2 ], [ %6, %7 ]
  %5 = load i32, ptr @table, !tag !0
  %6 = invoke i32 @helper(ptr null) to label %7 unwind label %pad
7:
  br i1 %0, label %8, label %3
8:
  %m = phi i32 [ 0, %2 ], [ 0, %2 ], [ %5, %7 ]
  %q = udiv exact i32 %m, 7, !tag !0
  %wide = zext i32 %q to i64
  store i64 %wide, ptr @table
  ret i32 %q
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
attributes #0 = { nounwind "key"="value" }
!0 = !{!1, !"note"}
!1 = !{}
"#;

const MLIR: &str = r#"#map = affine_map<(d) -> (d)>
#loc1 = loc("a.py":1:2)
module @outer attributes {my.flag} {
  my.global @unused {map = #map}
  func.func private @f(%c: i1 loc(#loc1), %n: i32, %t: tensor<64x32xf32, #map>) -> f32 {
    %a = my.make %n : i32 to f32 loc(#loc1)
    cf.cond_br %c, ^one(%a : f32), ^two(%a : f32)
  ^one(%x: f32):
    %r:2 = my.repeat %i = %n iter_args(%p = %x, %q = %a) -> (f32, f32) {
      %0 = my.noise %p {my.hint = 1, depth = 2} : f32
      %1 = my.inner %0, %q : f32
      my.yield %0, %1 : f32, f32
    }
    cf.br ^two(%r#1 : f32)
  ^two(%y: f32):
    %u = my.splat %y, %t : tensor<64x32xf32, #map>
    %d = my.culprit %y : f32
    return %d : f32
  } loc(#loc1)
}
"#;

const GENERIC: &str = r#""builtin.module"() ({
  "func.func"() <{function_type = (i1, i32) -> i32, sym_name = "f"}> ({
  ^bb0(%c: i1, %n: i32):
    %0 = "my.make"(%n) : (i32) -> f32
    "cf.cond_br"(%c, %0, %n)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, f32, i32) -> ()
  ^bb1(%1: f32):
    %2 = "my.many"(%1, %0, %n, %c) <{mode = 1}> : (f32, f32, i32, i1) -> i32
    "cf.br"(%2)[^bb2] : (i32) -> ()
  ^bb2(%3: i32):
    "func.return"(%3) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
"#;

fn with_words(text: &str, form: Form, words: &[&str], hints: &Hints, jobs: usize) -> Reduced {
    reduce(text, form, hints, jobs, &|text: &str, _: &Trial| Ok(words.iter().all(|word| text.contains(word))))
}

/// Each line with its origin. The result is the same with more jobs, and from a file as Windows saves it.
fn reduced(text: &str, form: Form, words: &[&str]) -> String {
    let best = with_words(text, form, words, &Hints::default(), 1).best;
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(with_words(&saved, form, words, &Hints::default(), 5).best, best);
    best.text.lines().zip(best.lines).map(|(line, origin)| format!("{origin:02} {line}\n")).collect()
}

#[test]
fn llvm_loses_functions_blocks_metadata_and_operands() {
    assert_snapshot!(reduced(LLVM, Form::LLVM, &["udiv", "store i64 %wide", "zext"]), @r#"
    01 target triple = "x86_64"
    09 define void @f(i32 %m, ptr %global0) {
    20   %q = udiv i32 %m, 7
    21   %wide = zext i32 %q to i64
    22   store i64 %wide, ptr %global0
    23   ret void
    27 }
    "#);
}

#[test]
fn what_the_fault_needs_of_attributes_and_metadata_stays() {
    assert_snapshot!(reduced(LLVM, Form::LLVM, &["\"key\"", "!\"note\"", "!tag", "udiv exact", ") #0"]), @r#"
    01 target triple = "x86_64"
    09 define void @f(i32 %m) #0 {
    20   %q = udiv exact i32 %m, 7, !tag !0
    23   ret void
    27 }
    28 attributes #0 = { "key"="value" }
    29 !0 = !{!"note"}
    "#);
}

#[test]
fn a_type_becomes_simpler() {
    assert_snapshot!(reduced(LLVM, Form::LLVM, &["getelementptr"]), @r#"
    01 target triple = "x86_64"
    04 define void @helper(ptr %p) {
    05   %field = getelementptr i8, ptr %p, i32 1
    07   ret void
    08 }
    "#);
    assert_snapshot!(reduced(MLIR, Form::MLIR, &["my.splat", "tensor<"]), @r"
    05 func.func @f(%t: tensor<2x2xf32>, %v1_1: f32) {
    16   %u = my.splat %v1_1, %t : tensor<2x2xf32>
    18   return
    19 }
    ");
}

#[test]
fn a_loop_stays_a_loop_when_its_blocks_go() {
    let text = "define void @f(i1 %c) {\nentry:\n  br label %head\nhead:\n  br i1 %c, label %body, label %exit\n\
                body:\n  fence acquire\n  br label %latch\nlatch:\n  br label %head\nexit:\n  ret void\n}\n";
    let module = Module::read(text, Ir::Llvm);
    let all: Vec<String> = REDUCTIONS.iter().flat_map(|it| candidates(&module, it)).collect();
    assert!(all.contains(&text.replace("  br label %latch\nlatch:\n", "")), "{all:#?}");
    let without_body = text.replace("body:\n  fence acquire\n  br label %latch\n", "").replace("%body", "%latch");
    assert!(all.contains(&without_body) && !all.iter().any(|it| it.contains("fence\n")), "{all:#?}");
}

#[test]
fn mlir_is_reduced_in_a_dialect_that_nobody_knows() {
    assert_snapshot!(reduced(MLIR, Form::MLIR, &["my.culprit", "return"]), @r"
    05 func.func @f(%v1_1: f32) {
    17   %d = my.culprit %v1_1 : f32
    18   return
    19 }
    ");
    assert_snapshot!(reduced(MLIR, Form::MLIR, &["my.inner", "return"]), @r"
    05 func.func @f(%a: f32, %0: f32) {
    11   %1 = my.inner %0, %a : f32
    18   return
    19 }
    ");
    assert_snapshot!(reduced(MLIR, Form::MLIR, &["my.repeat", "my.noise", "depth", "my.yield %0", "return"]), @r"
    05 func.func @f(%n: i32, %a: f32) {
    09   %v1_0 = my.repeat %i = %n iter_args(%p = %a) -> (f32) {
    10     %0 = my.noise %p {depth = 2} : f32
    12     my.yield %0 : f32
    13   }
    18   return
    19 }
    ");
}

#[test]
fn generic_form_loses_operands_with_their_types() {
    assert_snapshot!(reduced(GENERIC, Form::MLIR, &["\"my.many\"(%1", "return"]), @r#"
    02 "func.func"() <{function_type = (i1, f32) -> (), sym_name = "f"}> ({
    03 ^bb0(%c: i1, %0: f32):
    05   cf.br ^bb1(%0 : f32)
    06 ^bb1(%1: f32):
    07   %2 = "my.many"(%1, %c) : (f32, i1) -> i32
    08   "func.return"() : () -> ()
    11 }) : () -> ()
    "#);
}

#[test]
fn where_a_function_cannot_take_a_parameter_a_cast_stands_in() {
    let text = "my.circuit @top(in %a : i8) {\n  %b = my.not %a : i8\n  %c = my.and %a, %b : i8\n  \
                %d = my.culprit %c : i8\n  my.output\n}\n";
    assert_snapshot!(reduced(text, Form::MLIR, &["my.culprit %c"]), @r"
    01 my.circuit @top(in %a : i8) {
    04   %c = builtin.unrealized_conversion_cast to i8
    04   %d = my.culprit %c : i8
    05   my.output
    06 }
    ");
}

#[test]
fn other_text_loses_groups_of_lines() {
    let text = "int a() {\n  return 1;\n}\nint b()\n{\n  if (x) {\n    noise();\n  }\n  culprit();\n}\n";
    assert_snapshot!(reduced(text, Form::Lines, &["culprit"]), @r"
    04 int b()
    05 {
    09   culprit();
    10 }
    ");
}

/// Those of all chunks, valid or not.
fn candidates(module: &Module, reduction: &reductions::Reduction) -> Vec<String> {
    let parts = (reduction.parts)(module);
    let candidate = |chunk: chunks::Chunk| {
        let mut draft = Draft::new(module);
        parts.take_away(chunk.range(parts.count), &mut draft);
        Some(reduction.mending.finish(draft)?.text)
    };
    let all = chunks::Chunk::ALL.onward(parts.count).filter(|_| reduction.forms.contains(&module.form));
    all.filter(|chunk| chunk.size == 1 || !parts.are_alternatives).filter_map(candidate).collect()
}

#[test]
fn nearly_all_candidates_are_valid_before_they_are_checked() {
    for (text, form) in [(LLVM, Form::LLVM), (MLIR, Form::MLIR), (GENERIC, Form::MLIR)] {
        let bare = candidates(&Module::of(Candidate::original(text), form), &REDUCTIONS[1]).pop();
        let module = Module::of(Candidate::original(&bare.unwrap_or(text.to_owned())), form);
        let all: Vec<String> = REDUCTIONS.iter().flat_map(|it| candidates(&module, it)).collect();
        let is_invalid =
            |text: &&String| !broken_rules(&Module::of(Candidate::original(text), form)).unwrap().is_empty();
        let invalid: Vec<&str> = all.iter().filter(is_invalid).map(String::as_str).collect();
        assert!(invalid.len() * 20 <= all.len(), "{} of {}:\n{}", invalid.len(), all.len(), invalid.join("\n"));
    }
}

#[test]
fn text_that_is_cut_short_anywhere_is_still_reduced() {
    for (text, form) in [(LLVM, Form::LLVM), (MLIR, Form::MLIR), (GENERIC, Form::MLIR)] {
        for end in (0..text.len()).step_by(211) {
            let module = Module::of(Candidate::original(&text[..end]), form);
            let all = REDUCTIONS.iter().flat_map(|it| candidates(&module, it));
            assert!(end == 0 || all.filter(|it| it.len() < end).count() > 0, "{}", &text[..end]);
        }
    }
}

#[test]
fn a_right_hint_takes_all_else_away_in_the_first_trials() {
    let accepted = Mutex::new(Vec::new());
    let oracle = |text: &str, _: &Trial| {
        accepted.lock().unwrap().push(text.contains("udiv").then(|| text.lines().count()));
        Ok(text.contains("udiv"))
    };
    reduce(LLVM, Form::LLVM, &Hints { function: None, lines: vec![20] }, 1, &oracle);
    let first: Vec<_> = accepted.into_inner().unwrap().into_iter().take(2).collect();
    assert!(first.iter().all(|lines| lines.is_some_and(|it| it < LLVM.lines().count())), "{first:?}");
}

#[test]
fn the_search_can_be_stopped_between_any_two_candidates() {
    struct Impatient(AtomicUsize);

    impl Oracle for Impatient {
        fn test(&self, _: &str, _: &Trial) -> Result<bool, Stop> {
            Ok(false)
        }

        fn should_stop(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) >= 60
        }
    }

    let [values, types] = ["%a", "i32"].map(|word| vec![word; 500].join(", "));
    let text = format!("func.func @f() {{\n  %a = my.a : i32\n  \"my.op\"({values}) : ({types}) -> ()\n  return\n}}\n");
    let found = reduce(&text, Form::MLIR, &Hints::default(), 1, &Impatient(0.into()));
    assert_eq!((found.is_complete, found.best.text), (false, text));
}

#[test]
fn a_body_goes_and_the_other_lines_keep_their_places() {
    let text = without_body(LLVM, Form::LLVM, "helper").unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!((lines[3], lines[4], lines[8]), ("declare i32 @helper(ptr %p) #0", "", LLVM.lines().nth(8).unwrap()));
    assert_eq!(without_body(LLVM, Form::LLVM, "nobody"), None);
}
