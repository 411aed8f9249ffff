//! `cyclens bisect` and `cyclens probe`, on real tools. A test that forbids a sound change stands in for a wrong result.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::binary::{CYCLENS, cyclens};
use crate::support::lsp::Client;
use crate::support::process::{Process, Run};
use crate::support::{Scratch, tools};

/// InstCombine turns the `mul` into a `shl`.
const SCALE: &str = "define i32 @bystander(i32 %x) {
  %same = add i32 %x, 0
  ret i32 %same
}
define i32 @scale(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %read = load i32, ptr %slot
  %scaled = mul i32 %read, 8
  ret i32 %scaled
}
";
const NO_SHIFT: &str = r#"grep -q define "$1" && ! grep -q shl "$1""#;

const SUMS: &str = "func.func @squares(%x: i32) -> (i32, i32) {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  return %a, %b : i32, i32
}
func.func @sum(%x: i32) -> i32 {
  %c = arith.constant 21 : i32
  %again = arith.constant 21 : i32
  %a = arith.addi %x, %c : i32
  %b = arith.addi %a, %again : i32
  return %b : i32
}
";

fn tool(name: &str, version: u32) -> String {
    tools::find(name, version).display().to_string()
}

fn scratch_with(name: &str, input: &str, test: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(name, input);
    let path = scratch.write("test.sh", format!("#!/bin/sh\n{test}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

/// `command` is a tool's version, its name and its arguments.
fn bisect(scratch: &Scratch, options: &[&str], command: &str) -> Run {
    let words: Vec<&str> = command.split(' ').collect();
    let start = cyclens(&["bisect", "--test", "test.sh", "--format", "json", "-o", "out"]).args(options);
    let process = start.args(["--", &tool(words[1], words[0].parse().unwrap())]).args(&words[2..]);
    process.folder(scratch.path()).wall_seconds(600).run()
}

fn blamed(answer: &Value) -> [&Value; 4] {
    ["verdict", "pass", "function", "pattern"].map(|key| &answer[key])
}

#[test]
fn the_pass_is_found_confirmed_and_given_a_reproducer_of_its_own() {
    let scratch = scratch_with("a.ll", SCALE, NO_SHIFT);
    scratch.write("b.ll", "the user's");
    let answer = bisect(&scratch, &[], "22 opt -passes=sroa,instcombine,dce -S a.ll -o b.ll").expect_exit(1).json();
    assert_eq!(json!(blamed(&answer)), json!(["found", "instcombine", "scale", null]));
    assert_eq!(
        (&answer["step"], &answer["steps"], answer["confirmed"].as_array().unwrap().len()),
        (&json!(5), &json!(6), 3)
    );
    let (before, after) = (scratch.read("out/before.ll"), scratch.read("out/after.ll"));
    assert!(
        before.contains("mul") && !before.contains("alloca") && after.contains("shl") && after.contains("@bystander")
    );
    let command: Vec<String> = serde_json::from_value(answer["reproducer"]["command"].clone()).unwrap();
    let alone = Process::new(&command[0]).args(&command[1..]).folder(scratch.path()).run().expect_success().stdout;
    assert!(alone.contains("shl") && !alone.contains("bystander") && !command.join(" ").contains("sroa"), "{alone}");
    assert!(scratch.read("out/report.md").starts_with("# Wrong result after `instcombine` on `scale`"));
    assert_eq!(scratch.read("b.ll"), "the user's");
}

#[test]
fn steps_that_the_test_cannot_tell_apart_are_all_suspects_unless_they_change_nothing() {
    let scratch =
        scratch_with("a.ll", SCALE, &format!("grep -q mul $1 && ! grep -q alloca $1 && exit 125\n{NO_SHIFT}"));
    let command = "19 opt -passes=sroa,dce,instcombine -S a.ll -o b.ll";
    let answer = bisect(&scratch, &["--no-reduce"], command).expect_exit(1).json();
    assert_eq!(json!(blamed(&answer)), json!(["undecided", null, null, null]));
    let suspects = json!([{"pass": "SROAPass", "function": "scale"}, {"pass": "InstCombinePass", "function": "scale"}]);
    assert_eq!(answer["suspects"], suspects);
}

#[test]
fn a_machine_pass_gets_machine_ir() {
    let input = "target triple = \"x86_64\"\ndefine void @other() {\n  ret void\n}\n\
        define i64 @wait(ptr %p) {\n  %a = load i64, ptr %p\n  %b = add i64 %a, 1\n  ret i64 %b\n}\n\
        define i8 @byte(ptr %p) {\n  %a = load i8, ptr %p\n  ret i8 %a\n}\n";
    let scratch = scratch_with("a.ll", input, r#"grep -q ret "$1" && ! grep -q movzbl "$1""#);
    let answer = bisect(&scratch, &[], "22 llc -O2 a.ll -o a.s").expect_exit(1).json();
    assert_eq!(json!(blamed(&answer)), json!(["found", "x86-fixup-bw-insts", "byte", null]));
    assert!(scratch.read("out/after.mir").contains("MOVZX32rm8"));
    assert!(answer["reproducer"]["command"].as_array().unwrap().contains(&json!("-run-pass=x86-fixup-bw-insts")));
    assert!(!scratch.read("out/reduced.mir").contains("wait"));
}

#[test]
fn in_mlir_the_pattern_is_named() {
    let scratch = scratch_with("a.mlir", SUMS, r#"grep -q func "$1" && ! grep -q 42 "$1""#);
    let answer =
        bisect(&scratch, &["--no-reduce"], "22 mlir-opt --cse --canonicalize a.mlir -o b.mlir").expect_exit(1).json();
    assert_eq!(
        json!(blamed(&answer)),
        json!(["found", "canonicalize", "sum", "(anonymous namespace)::AddIAddConstant"])
    );
    assert!(answer["workaround"]["command"].to_string().contains("disable-patterns"), "{answer}");
}

#[test]
fn the_passes_that_the_test_needs_keep_running_and_one_function_of_several_is_named() {
    let scratch = scratch_with("a.mlir", SUMS, r#"test "$(grep -c llvm.mul "$1")" = 2"#);
    let command = "22 mlir-opt --symbol-dce --cse --convert-arith-to-llvm a.mlir -o b.mlir";
    let answer = bisect(&scratch, &["--no-reduce"], command).expect_exit(1).json();
    assert_eq!(json!(blamed(&answer)), json!(["found", "cse", "squares", null]));
}

#[test]
fn the_programs_own_fault_is_not_laid_on_a_pass() {
    let source = "volatile int top = 0x7fffffff;\nint main(void) {\n  int x = top;\n  return x + 1 > x;\n}\n";
    let scratch = scratch_with("a.c", source, r#""$1" 2>/dev/null"#);
    let answer = bisect(&scratch, &[], "22 clang -O2 -fno-wrapv a.c -o a").expect_exit(1).json();
    assert_eq!(json!(blamed(&answer)), json!(["undefined-behaviour", null, null, null]));
    assert!(answer["evidence"].as_str().unwrap().starts_with("a.c:4: signed integer overflow"), "{answer}");
}

#[test]
fn a_test_that_cannot_guide_a_search_is_told_so() {
    let command = "22 opt -passes=instcombine -S a.ll -o b.ll";
    let verdict = |test: &str, code| bisect(&scratch_with("a.ll", SCALE, test), &[], command).expect_exit(code).json();
    assert_eq!(verdict(r#"grep -q define "$1""#, 0)["verdict"], "good");
    assert_eq!(verdict("exit 1", 1)["verdict"], "always-bad");
    let flaky = "test -e seen && exit 0\ntouch seen\nexit 1";
    for (test, reason) in
        [("exit 0", "passes on an empty file"), ("exit 125", "cannot tell"), (flaky, "different answers")]
    {
        let stderr = bisect(&scratch_with("a.ll", SCALE, test), &[], command).expect_exit(2).stderr;
        assert!(stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn an_editor_gets_both_sides_of_the_step() {
    let (scratch, mut client) = (scratch_with("a.ll", SCALE, NO_SHIFT), Client::start());
    let uri = client.open("a.ll", SCALE);
    let command = format!("'{}' -passes=instcombine -S %s -o %t.ll", tool("opt", 22));
    let test = format!("'{}'", scratch.path().join("test.sh").display());
    let outcome =
        client.request("cyclens/bisect", json!({"textDocument": {"uri": uri}, "command": command, "test": test}));
    let read = |key: &str| fs::read_to_string(&outcome[key].as_str().unwrap()["file://".len()..]).unwrap();
    assert_eq!(outcome["summary"], "Wrong result after instcombine on scale");
    assert!(!read("beforeUri").contains("shl") && read("afterUri").contains("shl"));
}

/// A sum that feeds itself is merged with itself for ever.
const PASSING: &str = "func.func @f(%x: i32) -> i32 {
  %c = arith.constant 3 : i32
  %a = arith.addi %x, %c : i32
  return %a : i32
}
// -----
not valid
";

#[test]
fn a_probe_finds_a_loop_near_a_passing_test_and_keeps_it_when_it_is_interrupted() {
    let scratch = Scratch::new();
    scratch.write("tests/a.mlir", PASSING);
    let probing = format!(
        "'{CYCLENS}' probe tests --budget 500 --timeout 0.5 -j 1 --format json -o out -- \"$0\" --canonicalize"
    );
    let script = format!("{probing} &\nwhile [ ! -e out/1.mlir ] && kill -0 $!; do sleep 0.1; done\nkill $!\nwait");
    let process = Process::new("sh").args(["-c", &script, &tool("mlir-opt", 22)]);
    let answer = process.folder(scratch.path()).wall_seconds(600).run().json();
    let found = &answer["found"][0];
    assert_eq!(
        (&found["verdict"], &found["pass"], &answer["interrupted"]),
        (&json!("hang"), &json!("canonicalize"), &json!(true))
    );
    assert_eq!((&answer["seeds"]["modules"], &answer["seeds"]["rejected"]), (&json!(1), &json!(1)));
    let reproducer = scratch.read("out/1.mlir");
    assert!(reproducer.contains(found["op"].as_str().unwrap()) && reproducer.lines().count() <= 5, "{reproducer}");
    tools::mlir_opt(22).stdin(reproducer).run().expect_success();
}

#[test]
fn a_probe_refuses_what_it_cannot_use_and_says_why() {
    let scratch = Scratch::new();
    scratch.write("good.mlir", SUMS);
    scratch.write("bad.mlir", "my.op");
    scratch.write("other/a.ll", SCALE);
    let (mlir_opt, opt) = (tool("mlir-opt", 22), tool("opt", 22));
    for (words, reason) in [
        (vec!["other", "--", &mlir_opt, "--cse"], "no MLIR file"),
        (vec!["bad.mlir", "--", &mlir_opt, "--cse"], "accepts none of the files; bad.mlir: "),
        (vec!["good.mlir", "--sources", "gone", "--", &mlir_opt, "--cse"], "cannot read the sources gone"),
        (vec!["good.mlir", "--", &mlir_opt, "--no-such-pass"], "--no-such-pass"),
        (vec!["good.mlir", "--", &opt], "does not take the options of mlir-opt"),
    ] {
        let stderr =
            cyclens(&["probe"]).args(words).folder(scratch.path()).wall_seconds(300).run().expect_exit(2).stderr;
        assert!(stderr.contains(reason), "{stderr}");
    }
    assert!(!scratch.path().join("cyclens-probe").exists());
}
