//! An edit of a large function reads little of it, and gives what a fresh reading does.

mod edits;
mod functions;
mod session;

use cyclens_syntax::Language;
use fastrand::Rng;
use session::Session;

/// `CYCLENS_EDITED_FUNCTIONS=1000` makes it a longer search.
fn edited_functions_equal_fresh_ones(language: Language) {
    let count = std::env::var("CYCLENS_EDITED_FUNCTIONS").map_or(5, |count| count.parse().unwrap());
    let (mut excerpts, mut readings) = (0, 0);
    for mut random in (0..count).map(Rng::with_seed) {
        let mut session = Session::new(functions::function(language, 50, &mut random), language);
        session.edit_at_random(30, &mut random);
        excerpts += session.bytes_read.iter().filter(|&&bytes| bytes < session.text.len() * 3 / 4).count();
        readings += session.bytes_read.len();
    }
    assert!(3 * excerpts > readings, "only {excerpts} of {readings} readings were of an excerpt");
}

#[test]
fn edited_llvm_functions_equal_fresh_ones() {
    edited_functions_equal_fresh_ones(Language::Llvm);
}

#[test]
fn edited_mlir_functions_equal_fresh_ones() {
    edited_functions_equal_fresh_ones(Language::Mlir);
}

#[test]
fn edited_machine_functions_equal_fresh_ones() {
    edited_functions_equal_fresh_ones(Language::Mir);
}

/// Makes each edit alone, at the first place that has its old text, and then takes it back.
#[track_caller]
fn reads_little(text: String, language: Language, edits: &[(&str, &str, &[&str])]) {
    let mut session = Session::new(text, language);
    for &(old, new, codes) in edits {
        let start = session.text.find(old).unwrap();
        session.edit(start..start + old.len(), new);
        let mut found = session.compare();
        found.dedup();
        assert_eq!(found, codes, "{new}");
        let bytes = session.bytes_read[session.bytes_read.len() - 1];
        assert!(bytes < session.text.len() / 10, "{new} read {bytes} bytes");
        session.undo(1);
    }
}

#[test]
fn an_edit_of_llvm_ir_reads_only_what_it_bears_on() {
    let run =
        |from: usize| (from..from + 300).map(|i| format!("  %{i} = add i32 %{}, %n\n", i - 1)).collect::<String>();
    let text = format!(
        "define i32 @f(i32 %0, i32 %n) {{\nentry:\n{}  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %j, %loop ]\n{}  \
         %j = add i32 %i, 1\n  %c = icmp eq i32 %j, 9\n  br i1 %c, label %loop, label %mid\nmid:\n  br label %side\n\
         side:\n  %m = add i32 1, 1\n  br label %end\nend:\n{}  ret i32 %900\n}}\n",
        run(1),
        run(301),
        run(601)
    );
    let edits: &[(&str, &str, &[&str])] = &[
        ("%449, %n", "%449, 7", &[]),
        ("%449, %n", "%4499, %n", &["undefined-name"]),
        ("%449, %n", "%800, %n", &["use-not-dominated"]),
        ("%449, %n", "%449,", &["syntax-error"]),
        ("add i32 %449, %n", "zext i32 %449 to i64", &["type-mismatch"]),
        ("%450 =", "%45 =", &["duplicate-name", "undefined-name"]),
        ("%450 =", "%453 =", &["misnumbered", "undefined-name", "misnumbered", "duplicate-name"]),
        ("  %450 = add i32 %449, %n\n", "", &["undefined-name"]),
        ("label %mid", "label %mix", &["undefined-name"]),
        ("label %side", "label %end", &["unreachable-block"]),
    ];
    reads_little(text, Language::Llvm, edits);
}

#[test]
fn an_edit_of_mlir_reads_only_what_it_bears_on() {
    let op = |i: usize| match i % 10 {
        5 => format!("  %{i} = a.map %{} {{\n  ^bb0(%in: f32):\n    %out = a.neg %in\n    a.yield %out\n  }}\n", i - 1),
        _ => format!("  %{i} = arith.addf %{}, %{} : f32\n", i - 1, i / 2),
    };
    let text = format!("func.func @f(%0: f32) {{\n{}  return\n}}\n", (1..900).map(op).collect::<String>());
    let edits: &[(&str, &str, &[&str])] = &[
        ("%449, %225", "%449, %2259", &["undefined-name"]),
        ("%449, %225", "%449, %800", &["use-not-dominated"]),
        ("%449, %225", "(%449, %225", &["syntax-error"]),
        ("%300 =", "%new =", &["undefined-name"]),
        ("%out = a.neg", "%put = a.neg", &["undefined-name"]),
        ("  %300 =", "  scf.if %7 {\n    a.b %8\n  }\n  %300 =", &[]),
    ];
    reads_little(text, Language::Mlir, edits);
}

#[test]
fn an_edit_of_machine_ir_reads_only_the_blocks_near_it() {
    let block = |i: usize| format!("  bb.{i}:\n    %{i}:gr32 = MOV32ri {i}\n    JMP_1 %bb.{}\n", i + 1);
    let registers: String = (0..400).map(|i| format!("  - {{ id: {i}, class: gr32 }}\n")).collect();
    let body: String = (0..400).map(block).collect();
    let text = format!("---\nname: f\nregisters:\n{registers}body: |\n{body}  bb.400:\n    RET64\n...\n");
    let edits: &[(&str, &str, &[&str])] = &[
        ("MOV32ri 200", "MOV32ri 7", &[]),
        ("%bb.200", "%bb.2000", &["undefined-name"]),
        ("  bb.200:", "  bb.20:", &["undefined-name", "duplicate-name"]),
    ];
    reads_little(text, Language::Mir, edits);
}
