//! What a build leaves behind, made by the real tools: two versions of a module, remarks, and bitcode.

use serde_json::{Value, json};

use crate::support::binary::{CYCLENS, cyclens};
use crate::support::lsp::Client;
use crate::support::process::{Process, Run};
use crate::support::tools::{find, llvm, mlir_opt};
use crate::support::{Scratch, example};

const SOURCE: &str = "\
static float sum(const float *cells, int count) {
  float total = 0;
#pragma nounroll
  for (int i = 0; i < count; i++) total += cells[i];
  return total;
}
float both(const float *a, const float *b, int count) { return sum(a, count) * sum(b, count); }
void scale(float *cells, int count) {
#pragma clang loop vectorize_width(4) interleave_count(1)
  for (int i = 0; i < count; i++) cells[i] *= 3;
}
void stride(long *cells, int count) {
#pragma clang loop vectorize(disable) interleave_count(4)
  for (int i = 0; i < count; i++) cells[i] /= 3;
}
void clear(int *cells, int count) {
  for (int i = 0; i < count; i++) cells[i] = 0;
}
";

/// A folder with `a.ll` and `a.opt.yaml`, and the compiler's messages in `a.log`.
fn compiled() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.c", SOURCE);
    let flags = "--target=x86_64-linux-gnu -O2 -g -S -emit-llvm -fsave-optimization-record -Rpass=. -Rpass-missed=. -Rpass-analysis=.";
    let run = llvm("clang").args(flags.split(' ')).arg("a.c").folder(scratch.path()).run().expect_success();
    scratch.write("a.log", run.stderr);
    scratch
}

fn run_in(scratch: &Scratch, line: &str) -> Run {
    cyclens(&line.split(' ').collect::<Vec<_>>()).folder(scratch.path()).run()
}

fn cycles<'a>(report: &'a Value, name: &str) -> &'a [Value] {
    let function = report["functions"].as_array().unwrap().iter().find(|function| function["name"] == name);
    function.unwrap()["cycles"].as_array().unwrap()
}

#[test]
fn a_diff_shows_what_changed_and_in_which_loop() {
    let scratch = Scratch::new();
    let text = "define i32 @f(i32 %n) {\nentry:\n  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n  \
                %next = add i32 %i, 1\n  %more = icmp ult i32 %next, %n\n  br i1 %more, label %loop, label %done\ndone:\n  ret i32 %i\n}\n";
    scratch.write("a.ll", text);
    let stripped = |text: &str| llvm("opt").args(["-S", "-passes=strip"]).stdin(text).run().expect_success().stdout;
    scratch.write("same.ll", stripped(text));
    scratch.write("b.ll", stripped(&text.replace("add i32", "add nsw i32")));
    assert_eq!(run_in(&scratch, "diff a.ll same.ll").expect_success().stdout, "No difference.\n");
    let expected = "--- a.ll\n+++ b.ll\n\n@f: 1 op added, 1 removed\nloop %2 (line 7): 1 op added, 1 removed\n@@ -6 +9 @@\n\
                    -  %4 = add i32 %3, 1\n+  %4 = add nsw i32 %3, 1\n\n1 function changed.\n";
    assert_eq!(run_in(&scratch, "diff a.ll b.ll -U0").expect_exit(1).stdout, expected);
    let row = &run_in(&scratch, "diff a.ll b.ll --function f --format json").expect_exit(1).json()["functions"][0];
    assert_eq!(json!([row["name"], row["change"], row["added"], row["removed"]]), json!(["f", "changed", 1, 1]));
    scratch.write("a.mlir", example("loops.mlir"));
    assert!(run_in(&scratch, "diff a.ll a.mlir").expect_exit(2).stderr.contains("only one of them is MLIR"));
}

#[test]
fn each_loop_of_the_source_has_one_row_from_a_record_or_a_log() {
    let scratch = compiled();
    for remarks in ["a.opt.yaml", "a.log"] {
        let text = run_in(&scratch, &format!("cycles a.ll --remarks {remarks}")).expect_success().stdout;
        let rows: Vec<&str> = text.rsplit("\n\n").next().unwrap().lines().skip(1).collect();
        let expected = [
            ("a.c:4:3", "not vectorized: cannot prove it is safe to reorder floating-point operations"),
            ("a.c:10:3", " vectorized: vectorization width: 4"),
            ("a.c:14:3", "interleaved: interleaved count: 4"),
            ("a.c:17:3", "replaced: Transformed loop-strided store"),
        ];
        assert_eq!(rows.len(), expected.len(), "{text}");
        assert!(
            rows.iter().zip(expected).all(|(row, (place, fate))| row.starts_with(place) && row.contains(fate)),
            "{text}"
        );
    }
    let report = run_in(&scratch, "cycles a.ll --remarks a.opt.yaml --format json").json();
    let missed = json!({"pass": "loop-vectorize", "name": "MissedDetails", "kind": "missed", "message": "loop not vectorized",
                        "source": {"path": "a.c", "line": 4, "column": 3}, "function": "both"});
    let has_missed: Vec<_> =
        cycles(&report, "both").iter().map(|it| it["remarks"].as_array().unwrap().contains(&missed)).collect();
    assert_eq!(has_missed, [true, true]);
    assert!(run_in(&scratch, "cycles a.ll --remarks a.c").expect_exit(2).stderr.contains("a.c holds no remarks"));
}

#[test]
fn vector_loops_interleaved_loops_and_remainders_are_told_apart() {
    const ROLES: [&str; 3] = ["already vectorized", "interleaved only", "scalar remainder"];
    let scratch = compiled();
    let roles = |name: &str| -> Vec<&str> {
        let text = run_in(&scratch, &format!("cycles a.ll --function {name}")).expect_success().stdout;
        text.lines().flat_map(|line| ROLES.into_iter().filter(|role| line.contains(role)).collect::<Vec<_>>()).collect()
    };
    assert_eq!([roles("scale"), roles("stride")], [[ROLES[0], ROLES[2]], [ROLES[1], ROLES[2]]]);
}

#[test]
fn an_editor_finds_the_record_beside_a_file() {
    let (scratch, mut client) = (compiled(), Client::start());
    let (uri, text) = (format!("file://{}/a.ll", scratch.path().display()), scratch.read("a.ll"));
    client.open_uri(&uri, "llvm", &text);
    let range = json!({"start": client.position(&uri, 0), "end": client.position(&uri, text.len())});
    let labels = |client: &mut Client| client.ask("inlayHint", &uri, json!({"range": range})).to_string();
    let found = labels(&mut client);
    assert!(
        found.contains("\"not vectorized: cannot prove") && found.contains("\"scalar remainder of a loop vectorized\""),
        "{found}"
    );
    std::fs::remove_file(scratch.path().join("a.opt.yaml")).unwrap();
    assert!(!labels(&mut client).contains("vectorized"));
}

#[test]
fn binary_forms_are_read_through_the_users_tools() {
    let scratch = compiled();
    scratch.write("a.mlir", example("loops.mlir"));
    llvm("llvm-as").arg("a.ll").folder(scratch.path()).run().expect_success();
    mlir_opt(22).args(["a.mlir", "--emit-bytecode", "-o", "a.mlirbc"]).folder(scratch.path()).run().expect_success();
    let with = |tool: &str, version, line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        cyclens(&words).arg("--disassembler").arg(find(tool, version)).folder(scratch.path()).run()
    };
    with("llvm-dis", 22, "diff a.ll a.bc").expect_success();
    with("mlir-opt", 22, "diff a.mlir a.mlirbc").expect_success();
    assert!(with("llvm-dis", 19, "cycles a.bc").expect_exit(2).stderr.contains("is too old for it"));

    let without_tools = |path: &str| {
        Process::new("env").args(["PATH=/no/such/folder", CYCLENS, "check", path]).folder(scratch.path()).run()
    };
    assert!(without_tools("a.bc").expect_exit(2).stderr.contains("no `llvm-dis` is on the PATH; install"));
    let warnings = without_tools(".").expect_success().stderr;
    assert!(
        ["a.bc", "a.mlirbc"].iter().all(|name| warnings.contains(&format!("skipped: cannot read ./{name}"))),
        "{warnings}"
    );
}
