//! The judge here is no compiler: it wants a text that Cyclens finds no error in, and that still has some words.

use std::sync::Arc;

use cyclens_db::{Control, Settings, Severity, Snapshot};
use cyclens_rules::{CHECKS, Report};
use cyclens_syntax::Text;

use super::*;

struct Wants<'a> {
    words: &'a [&'a str],
    form: Form,
}

impl Oracle for Wants<'_> {
    fn test(&self, text: &str, _: &Trial) -> Result<bool, Stop> {
        let is_sound = |ir: Ir| {
            let settings = Arc::new(Settings::default());
            let read =
                Snapshot::read(Text::from(text.to_owned()), ir.language(), settings, &CHECKS, &Control::default());
            Report::new(&read.unwrap()).diagnostics().iter().all(|found| found.severity != Severity::Error)
        };
        let has_words = self.words.iter().all(|word| text.contains(word));
        let accepts = has_words && if let Form::Ir(ir) = self.form { is_sound(ir) } else { true };
        Ok(accepts)
    }
}

fn reduced(text: &str, form: Form, words: &[&str]) -> (String, Vec<u32>) {
    let best = reduce(text, form, &Hints::default(), 2, &Wants { words, form }).best;
    (best.text.clone(), best.needed_lines())
}

#[test]
fn llvm_loses_functions_blocks_metadata_and_operands() {
    let text = r#"target triple = "x86_64"
%pair = type { i32, i32 }
@table = internal global [1 x ptr] [ptr @helper]
define internal i32 @helper(%pair %p) #0 {
  ret i32 1
}
define internal i32 @f(i1 %c, i32 noundef %n) #0 {
entry: ; the start
  switch i32 %n, label %left [ i32 0, label %join
                               i32 1, label %join ]
left:
  %a = load i32, ptr @table, !tag !0
  br i1 %c, label %join, label %left
join:
  %m = phi i32 [ 0, %entry ], [ 0, %entry ], [ %a, %left ]
  %q = udiv i32 %m, 7, !tag !0
  store i32 %q, ptr @table
  ret i32 %q
}
attributes #0 = { nounwind }
!0 = !{!1}
!1 = !{}
"#;
    let expected = r#"target triple = "x86_64"
@table = external global [1 x ptr]
define i32 @f(i32 %m) {
entry:
  %q = udiv i32 %m, 7
  store i32 %q, ptr @table
  ret i32 %q
}
"#;
    let words = ["udiv i32 %m", "store i32 %q", "ret i32 %q"];
    assert_eq!(reduced(text, Form::LLVM, &words), (expected.into(), vec![3, 7, 8, 16, 17, 18]));
}

#[test]
fn mlir_is_reduced_in_a_dialect_that_nobody_knows() {
    let text = r#"#map = affine_map<(d) -> (d)>
#loc1 = loc("a.py":1:2)
module @outer {
  my.global @unused {map = #map}
  func.func @f(%c: i1 loc(#loc1), %n: i32) {
    %a = my.make %n : i32 to f32 loc(#loc1)
    cf.cond_br %c, ^one, ^two
  ^one:
    my.repeat {
      %b = my.noise %a : f32
      my.yield
    }
    cf.br ^two
  ^two:
    %d = my.culprit %a : f32
    return
  } loc(#loc1)
}
"#;
    let (text, lines) = reduced(text, Form::MLIR, &["my.culprit", "return"]);
    assert_eq!(lines, [5, 15, 16], "{text}");
}

#[test]
fn other_text_loses_groups_of_lines() {
    let text = "int a() {\n  return 1;\n}\nint b()\n{\n  if (x) {\n    noise();\n  }\n  culprit();\n}\n";
    assert_eq!(reduced(text, Form::Lines, &["culprit"]), ("int b()\n{\n  culprit();\n}\n".into(), vec![4, 9]));
}
