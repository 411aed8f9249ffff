//! `cyclens reduce`, with a test and with a command.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::binary::cyclens;
use crate::support::lsp::{Client, read_uri};
use crate::support::process::Run;
use crate::support::{Scratch, tools};

const MODULE: &str = "\
define i32 @innocent(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}
define i32 @f(ptr %p, i32 %n) {
  %a = load i32, ptr %p
  %b = add i32 %a, %n
  %c = udiv i32 %b, 8
  store i32 %c, ptr %p
  ret i32 %c
}
";

/// Two ops that the verifier refuses, each for its own reason.
const TWO_ERRORS: &str = "\
func.func @f(%a: i32, %x: f32) -> i32 {
  %b = arith.muli %a, %a : i32
  %c = arith.extsi %b : i32 to i8
  %d = arith.truncf %x : f32 to f64
  return %b : i32
}
";

fn with_test(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.ll", MODULE);
    let test = scratch.write("test.sh", format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(test, fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

fn reduce(scratch: &Scratch, arguments: &[&str]) -> Run {
    cyclens(&["reduce", "--format", "json"]).args(arguments).folder(scratch.path()).run()
}

fn result(scratch: &Scratch, answer: &Value) -> String {
    scratch.read(answer["reproducer"]["path"].as_str().unwrap())
}

fn tool(name: &str) -> String {
    tools::find(name, 22).display().to_string()
}

#[test]
fn a_script_for_llvm_reduce_gives_the_same_result_with_any_jobs_and_leaves_no_file() {
    let scratch = with_test("cp \"$2\" copy.ll && grep -q \"$1\" copy.ll");
    for jobs in ["1", "4"] {
        let answer =
            reduce(&scratch, &["a.ll", "--test", "test.sh", "--test-arg", "udiv", "-j", jobs]).expect_success().json();
        assert_eq!(result(&scratch, &answer), "define void @f(i32 %b) {\n  %c = udiv i32 %b, 8\n  ret void\n}\n");
        assert_eq!(answer["lines"], json!([5, 8, 10]));
    }
    assert!(!scratch.path().join("copy.ll").exists() && scratch.read("a.ll") == MODULE);
    assert!(scratch.read("cyclens-reduce/report-2.md").contains("```llvm\ndefine void @f"));
}

#[test]
fn a_test_that_cannot_guide_the_search_is_refused_with_the_cause() {
    let refusal = |scratch: &Scratch| {
        let refusal = reduce(scratch, &["a.ll", "--test", "./test.sh"]).expect_exit(2).stderr;
        assert!(!scratch.path().join("cyclens-reduce").exists());
        refusal
    };
    let cases = [
        ("echo no llc >&2; exit 3", "fails on a.ll itself"),
        ("echo no llc >&2; false", "no llc"),
        ("true", "empty file"),
    ];
    for (body, cause) in cases {
        assert!(refusal(&with_test(body)).contains(cause), "{body}");
    }
    let scratch = with_test("true");
    fs::set_permissions(scratch.path().join("test.sh"), fs::Permissions::from_mode(0o644)).unwrap();
    assert!(refusal(&scratch).contains("not executable"));
}

#[test]
fn a_command_keeps_its_first_error_and_does_not_slip_to_the_second() {
    let scratch = Scratch::new();
    scratch.write("a.mlir", TWO_ERRORS);
    let answer = reduce(&scratch, &["--", &tool("mlir-opt"), "--cse", "a.mlir"]).expect_success().json();
    assert_eq!(result(&scratch, &answer), "func.func @f(%b: i32) {\n  %c = arith.extsi %b : i32 to i8\n  return\n}\n");
    assert_eq!(answer["reproducer"]["command"], json!([tool("mlir-opt"), "cyclens-reduce/reduced.mlir"]));
    assert_eq!(answer["kept"], "error");
}

#[test]
fn a_line_of_output_is_kept_with_the_fewest_passes() {
    let (scratch, opt) = (with_test(""), tool("opt"));
    let command = ["--", &opt, "-S", "-passes=sroa,function(dce,instcombine),gvn", "a.ll"];
    let answer = reduce(&scratch, &[&["--match", r"lshr i32"], &command[..]].concat()).expect_success().json();
    assert_eq!(result(&scratch, &answer), "define i32 @f(i32 %b) {\n  %c = udiv i32 %b, 8\n  ret i32 %c\n}\n");
    let passes = answer["reproducer"]["command"][2].as_str().unwrap();
    assert!(passes.contains("instcombine") && !passes.contains(','), "{passes}");
    assert!(reduce(&scratch, &command).expect_exit(2).stderr.contains("succeeds"));
}

#[test]
fn a_run_lines_lens_opens_the_result_and_marks_its_lines() {
    let mut client = Client::start();
    let uri =
        client.open("a.mlir", &format!("// RUN: not '{}' %s 2>&1 | FileCheck %s\n{TWO_ERRORS}", tool("mlir-opt")));
    let lens = client.lenses(&uri).into_iter().find(|lens| lens["command"]["title"] == "Reduce").unwrap();
    client.request("workspace/executeCommand", lens["command"].clone());
    let shown = read_uri(&client.wait_for_method("window/showDocument")["uri"]);
    assert!(shown.contains("arith.extsi") && !shown.contains("arith.truncf"), "{shown}");
    client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "reduce");
    let marks: Vec<Value> = client.diagnostics(&uri).into_iter().filter(|mark| mark["code"] == "reduce").collect();
    assert_eq!(client.text_in(&uri, &marks[1]["range"]), "%c = arith.extsi %b : i32 to i8");
}
