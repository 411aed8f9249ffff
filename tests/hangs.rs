//! `cyclens hang`, on real tools.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::binary::{CYCLENS, cyclens};
use crate::support::process::{Outcome, Process, Run, is_running};
use crate::support::tools;

/// `correlated-propagation` follows `%pair` to its source for ever.
const SELF_INSERT: &str = "define i32 @sound(i32 %x) {
  ret i32 %x
}
define i1 @stuck(i32 %x) {
start:
  %noise = call i32 @sound(i32 %x)
  br label %join
dead:
  %pair = insertvalue { i32, i32 } %pair, i32 0, 1
  %first = extractvalue { i32, i32 } %pair, 0
  br label %join
join:
  %either = phi i32 [ %x, %start ], [ %first, %dead ]
  %small = icmp ult i32 %either, 9
  ret i1 %small
}
";

/// MLIR 19's canonicalizer passes the first branch along the ring for ever.
const RING: &str = "func.func @sound(%x: i32) -> i32 {
  return %x : i32
}
func.func @stuck(%x: i32) {
  %noise = call @sound(%x) : (i32) -> i32
  cf.br ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}
";

/// Each op feeds itself, so a pattern that merges two of its kind never runs out of them.
const FEEDBACK: &str = "%turned = vector.transpose %turned, [1, 2, 0] : vector<2x2x2xi8> to vector<2x2x2xi8>
%bounded = tosa.clamp %bounded {min_val = 0 : i8, max_val = 9 : i8} : (tensor<2xi8>) -> tensor<2xi8>
\"keep\"(%turned, %bounded) : (vector<2x2x2xi8>, tensor<2xi8>) -> ()
";

fn tool(name: &str, version: u32) -> String {
    tools::find(name, version).display().to_string()
}

fn hang(scratch: &Scratch, command: &[&str]) -> Run {
    let options = ["hang", "--timeout", "0.5", "--format", "json", "-o", "out", "--"];
    cyclens(&options).args(command).folder(scratch.path()).wall_seconds(600).run()
}

fn script(scratch: &Scratch, name: &str, body: &str) {
    let path = scratch.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn rerun(scratch: &Scratch, report: &Value) -> Outcome {
    let words: Vec<String> = serde_json::from_value(report["reproducer"]["command"].clone()).unwrap();
    Process::new(&words[0]).args(&words[1..]).folder(scratch.path()).cpu_hundredths(50).run().outcome
}

fn files_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path().join(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn culprit(report: &Value) -> Value {
    json!([report["verdict"], report["pass"], report["function"]])
}

#[test]
fn one_pass_of_a_wrapped_pipeline_is_found_and_run_alone() {
    let scratch = Scratch::new();
    scratch.write("a.ll", SELF_INSERT.replace('\n', "\r\n"));
    scratch.write("a.bc", "the user's own");
    script(&scratch, "my-opt", &format!("{} \"$@\"\nexit $?", tool("opt", 22)));
    let passes = "-passes=cgscc(function(dce,correlated-propagation,sroa))";
    let report = hang(&scratch, &["./my-opt", passes, "a.ll", "-o", "a.bc"]).expect_exit(1).json();
    assert_eq!(culprit(&report), json!(["hang", "correlated-propagation", "stuck"]));
    assert_eq!(report["rule"], "self-reference");
    let lines = report["lines"].as_array().unwrap();
    assert!(lines.contains(&json!(9)) && !lines.contains(&json!(2)) && !lines.contains(&json!(6)), "{report}");
    assert_eq!(report["reproducer"]["command"][1], "-passes=correlated-propagation");
    assert_eq!(files_in(&scratch, "out"), ["reduced.ll", "report.md"]);
    // The wrapper passes on the SIGKILL of the CPU limit.
    assert_eq!(rerun(&scratch, &report), Outcome::Exited(128 + 9));
    assert_eq!(scratch.read("a.bc"), "the user's own");
    assert!(scratch.read("out/report.md").starts_with("# `correlated-propagation` hangs on `stuck`\n"));
}

#[test]
fn a_turn_of_mlirs_loop_has_its_pattern_its_line_and_its_ir() {
    let scratch = Scratch::new();
    scratch.write("a.mlir", RING);
    let pipeline = "--pass-pipeline=builtin.module(symbol-dce,func.func(cse,canonicalize))";
    let report = hang(&scratch, &[&tool("mlir-opt", 19), pipeline, "a.mlir"]).expect_exit(1).json();
    assert_eq!(culprit(&report), json!(["hang", "canonicalize", "stuck"]));
    assert_eq!((&report["behaviour"], &report["rule"]), (&json!("repeats"), &json!("canonicalize-loop")));
    assert_eq!(report["lines"], json!([4, 6, 7, 8, 9, 10]));
    let rewrite = &report["rewrites"][0];
    assert_eq!((&rewrite["op"], &rewrite["line"]), (&json!("cf.br"), &json!(6)), "{report}");
    assert_eq!(rerun(&scratch, &report), Outcome::Hung);
}

#[test]
fn patterns_that_undo_each_other_are_not_reduced_to_ones_that_grow() {
    let pattern = |from, to| {
        format!(
            "pdl.pattern : benefit(1) {{\n%a = operation {from:?}\nrewrite %a {{\noperation {to:?}\nerase %a\n}}\n}}\n"
        )
    };
    let patterns = pattern("lamp.on", "lamp.off") + &pattern("lamp.off", "lamp.on");
    let scratch = Scratch::new();
    scratch
        .write("a.mlir", format!("module @patterns {{\n{patterns}}}\nmodule @ir {{\n\"lamp.on\"() : () -> ()\n}}\n"));
    let command = [&tool("mlir-opt", 22), "--allow-unregistered-dialect", "--test-pdl-bytecode-pass", "a.mlir"];
    let report = hang(&scratch, &command).expect_exit(1).json();
    let step = |from: &str, to: &str| {
        let [before, after] = [from, to].map(|op| [format!("{op:?}() : () -> ()")]);
        json!({"pattern": null, "op": from, "line": 18, "before": before, "after": after})
    };
    assert_eq!(report["behaviour"], "repeats");
    assert_eq!(report["rewrites"], json!([step("lamp.on", "lamp.off"), step("lamp.off", "lamp.on")]));
}

#[test]
fn a_tool_with_no_hooks_still_gets_frames_and_a_reduced_input() {
    let scratch = Scratch::new();
    scratch.write("a.mlir", RING);
    let body = format!("[ $# = 1 ] || exit 2\nexec {} --canonicalize \"$1\"", tool("mlir-opt", 19));
    script(&scratch, "compile", &body);
    let report = hang(&scratch, &["./compile", "a.mlir"]).expect_exit(1).json();
    assert_eq!(culprit(&report), json!(["hang", null, "stuck"]));
    assert!(report["frames"].to_string().contains("mlir::"), "{report}");
    assert!(!scratch.read("out/reduced.mlir").contains("sound"));
    assert_eq!(rerun(&scratch, &report), Outcome::Hung);
}

#[test]
fn a_crash_of_clangs_back_end_is_reduced_as_ir_and_traced_to_its_source_line() {
    let scratch = Scratch::new();
    let source = "int lane(void) __asm__(\"llvm.amdgcn.workitem.id.x\");\nint sound(int x) { return x; }\n\
        int broken(int *p) {\n  p[1] = sound(2);\n  return lane();\n}\n";
    scratch.write("a.c", source);
    let report = hang(&scratch, &[&tool("clang", 22), "--target=x86_64", "-c", "a.c"]).expect_exit(1).json();
    assert_eq!(culprit(&report), json!(["crashed", "X86 DAG->DAG Instruction Selection", "broken"]));
    assert_eq!(report["lines"], json!([3, 5]));
    assert!(!scratch.read("out/reduced.ll").contains("sound"));
    assert!(report["frames"].to_string().contains("SelectionDAGISel"), "{report}");
    assert_eq!(files_in(&scratch, ""), ["a.c", "out"]);

    let front_end = [&tool("clang", 22), "-cc1", "-triple", "x86_64", "-emit-obj", "a.c"];
    assert_eq!(culprit(&hang(&scratch, &front_end).expect_exit(1).json()), culprit(&report));
}

#[test]
fn work_that_ends_or_advances_is_no_hang() {
    let scratch = Scratch::new();
    let llc = tool("llc", 22);
    scratch.write("a.ll", "define void @f() {\n  ret void\n}\n");
    assert_eq!(hang(&scratch, &[&llc, "a.ll"]).expect_success().json()["verdict"], "finished");

    scratch.write("b.ll", "nonsense");
    let failed = hang(&scratch, &[&llc, "b.ll"]).expect_success().json();
    assert!(failed["evidence"].as_str().unwrap().contains(" b.ll:1:1: error"), "{failed}");

    let function = |n| format!("define i32 @f{n}(i32 %x) {{\n  %y = udiv i32 %x, {n}\n  ret i32 %y\n}}\n");
    scratch.write("c.ll", (1..20_000).map(function).collect::<String>());
    let slow = hang(&scratch, &[&llc, "c.ll"]).expect_success().json();
    assert_eq!(culprit(&slow), json!(["slow", null, null]));
    assert!(slow["times"][0]["seconds"].as_f64() > Some(0.0));
    assert_eq!(files_in(&scratch, ""), ["a.ll", "b.ll", "c.ll"]);
}

#[test]
fn a_tool_that_only_takes_long_is_slow_and_not_hung() {
    let scratch = Scratch::new();
    let ops: String = (0..2000).map(|n| format!("  call void @use(i32 {n})\n")).collect();
    scratch.write("a.ll", format!("declare void @use(i32)\ndefine void @f() {{\n{ops}  ret void\n}}\n"));
    // Its time grows with the square of the lines, and on the whole input outlasts any limit.
    let work = "n=$(wc -l < \"$1\"); [ $n -gt 1000 ] && n=100000; awk \"BEGIN { while (i++ < $n * $n * 10); }\"";
    script(&scratch, "compile", &format!("[ $# = 1 ] || exit 2\n{work}"));
    let options =
        ["hang", "--timeout", "0.5", "--budget", "2", "--format", "json", "-o", "out", "--", "./compile", "a.ll"];
    let report = cyclens(&options).folder(scratch.path()).wall_seconds(600).run().expect_success().json();
    assert_eq!((culprit(&report), &report["behaviour"]), (json!(["slow", null, null]), &json!("unknown")));
}

#[test]
fn a_second_hang_is_told_of_and_a_workaround_gets_round_both() {
    let scratch = Scratch::new();
    let second = SELF_INSERT.split_once("}\n").unwrap().1.replace("@stuck", "@again");
    scratch.write("a.ll", format!("{SELF_INSERT}{second}"));
    let command = [&*tool("opt", 22), "-passes=correlated-propagation", "-disable-output", "a.ll"];
    let report = hang(&scratch, &command).expect_exit(1).json();
    assert_eq!(culprit(&report), json!(["hang", "correlated-propagation", "stuck"]));
    assert_eq!(report["others"], json!([{"pass": "correlated-propagation", "function": "again", "patterns": []}]));
    assert_eq!(report["workaround"]["command"][4], "-opt-disable=correlated-propagation");
}

#[test]
fn looping_patterns_get_their_sources_and_a_workaround_for_every_loop() {
    let scratch = Scratch::new();
    scratch.write("a.mlir", FEEDBACK);
    scratch.write("lib/a.cpp", "namespace {\n// Not the real one.\nstruct TransposeFolder : RewritePattern {};\n}\n");
    let options = ["hang", "--timeout", "0.5", "--sources", "lib", "--format", "json", "-o", "out", "--"];
    let command = [&*tool("mlir-opt", 22), "--allow-unregistered-dialect", "--canonicalize", "a.mlir"];
    let report = cyclens(&options).args(command).folder(scratch.path()).wall_seconds(600).run().expect_exit(1).json();
    let later = report["others"][0]["patterns"].as_array().unwrap();
    let mut patterns: Vec<&Value> = report["patterns"].as_array().unwrap().iter().chain(later).collect();
    patterns.sort_by_key(|pattern| pattern["name"].as_str());
    let names = ["(anonymous namespace)::TransposeFolder", "ClampClampOptimization"];
    assert_eq!(patterns.iter().map(|pattern| pattern["name"].clone()).collect::<Vec<_>>(), names, "{report}");
    assert_eq!(patterns[0]["source"], json!({"path": "lib/a.cpp", "line": 3}));
    assert_eq!(patterns[1]["source"], Value::Null);
    let words: Vec<String> = serde_json::from_value(report["workaround"]["command"].clone()).unwrap();
    assert_eq!(words[2].matches("disable-patterns").count(), 2, "{words:?}");
    Process::new(&words[0]).args(&words[1..]).folder(scratch.path()).run().expect_success();
}

#[test]
fn a_driver_that_gives_up_is_told_of_and_one_that_converges_is_not() {
    let scratch = Scratch::new();
    let unconverged = |rewrite: &str| {
        let pattern =
            format!("pdl.pattern : benefit(1) {{\n%a = operation \"lamp.on\"\nrewrite %a {{\n{rewrite}\n}}\n}}");
        scratch.write(
            "a.mlir",
            format!("module @patterns {{\n{pattern}\n}}\nmodule @ir {{\n\"lamp.on\"() : () -> ()\n}}\n"),
        );
        let command = [&tool("mlir-opt", 22), "--allow-unregistered-dialect", "--test-pdl-bytecode-pass", "a.mlir"];
        hang(&scratch, &command).expect_success().json()["unconverged"].take()
    };
    let row = json!({"pass": "test-pdl-bytecode-pass", "function": null, "scans": 10, "patterns": []});
    assert_eq!(unconverged("%spark = operation \"lamp.spark\"\nerase %spark"), json!([row]));
    assert_eq!(unconverged("erase %a"), json!([]));
}

#[test]
fn a_build_systems_command_gets_its_own_verdict_and_changes_no_file() {
    let scratch = Scratch::new();
    let files = [
        ("a.c", "#pragma clang __debug crash\n"),
        ("b.c", "int b;\n"),
        ("flags", "-MD -MJ b.json"),
        ("b.o", "mine"),
        ("b.d", "mine"),
    ];
    files.iter().for_each(|(name, text)| _ = scratch.write(&format!("project/{name}"), text));
    let verdict = |inputs: &[&str]| {
        let command = ["hang", "--format", "json", "-o", "../out", "--", &tool("clang", 22), "@flags", "-c", "--"];
        cyclens(&command).args(inputs).folder(&scratch.path().join("project")).wall_seconds(600).run().json()["verdict"]
            .take()
    };
    assert_eq!([verdict(&["b.c"]), verdict(&["b.c", "a.c"])], ["finished", "crashed"]);
    assert_eq!(files_in(&scratch, "project").len(), files.len());
    files.iter().for_each(|(name, text)| assert_eq!(scratch.read(&format!("project/{name}")), *text));
}

#[test]
fn rustc_gets_its_pass_and_function() {
    let scratch = Scratch::new();
    let source = "#![feature(link_llvm_intrinsics)]\nextern \"C\" {\n#[link_name = \"llvm.amdgcn.workitem.id.x\"]\n\
        fn lane() -> i32;\n}\n#[no_mangle]\npub fn broken() -> i32 {\n    unsafe { lane() }\n}\n";
    scratch.write("a.rs", source);
    let report =
        hang(&scratch, &["env", "RUSTC_BOOTSTRAP=1", "rustc", "--crate-type=lib", "a.rs"]).expect_exit(1).json();
    assert_eq!((&report["verdict"], &report["function"]), (&json!("crashed"), &json!("broken")));
    assert!(report["pass"].as_str().unwrap().ends_with("Instruction Selection"), "{report}");
    assert!(report["reproducer"].is_object(), "{report}");
}

#[test]
fn bad_input_gets_an_error_that_names_the_cause() {
    let scratch = Scratch::new();
    let opt = tool("opt", 22);
    let error = |command: &[&str]| hang(&scratch, command).expect_exit(2).stderr;
    scratch.write("a.ll", "");
    assert_eq!(error(&["no-such-opt", "a.ll"]), "error: cannot run no-such-opt: there is no such program\n");
    assert!(error(&[&opt, "-O2"]).starts_with("error: the command names no input file"));
    assert!(error(&[&opt, "-O2", "-"]).starts_with("error: the command reads stdin"));
    assert!(error(&[&opt, "b.ll"]).starts_with("error: cannot read the input b.ll: "));
    let sources = cyclens(&["hang", "--sources", "gone", "--", &opt, "a.ll"]).folder(scratch.path()).run();
    assert!(sources.expect_exit(2).stderr.starts_with("error: cannot read the sources gone: "));
    scratch.write("out", "a file");
    assert!(error(&[&opt, "a.ll"]).starts_with("error: cannot write to the folder out: "));
}

#[test]
fn a_signal_leaves_the_best_reproducer_so_far_and_no_process() {
    for (name, number) in [("-INT", 2), ("-TERM", 15)] {
        let scratch = Scratch::new();
        scratch.write("a.ll", SELF_INSERT);
        script(&scratch, "my-opt", &format!("{} \"$@\" &\nwait $!", tool("opt", 22)));
        let mut child = Command::new(CYCLENS)
            .args(["hang", "--timeout", "0.5", "-o", "out", "--", "./my-opt", "-passes=correlated-propagation", "a.ll"])
            .current_dir(scratch.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let is_reduced =
            || fs::read_to_string(scratch.path().join("out/reduced.ll")).is_ok_and(|it| !it.contains("ret i32"));
        while !is_reduced() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        Process::new("sh").args(["-c", &format!("kill {name} {}", child.id())]).run().expect_success();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert!(!is_running(&scratch.name()));
        assert_eq!(files_in(&scratch, "out"), ["reduced.ll", "report.md"]);
        assert!(is_reduced() && scratch.read("out/report.md").contains("interrupted"));
    }
}
