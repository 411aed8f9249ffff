//! `cyclens reduce` beside `llvm-reduce` and `mlir-reduce`, with the same test and two jobs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::inputs::{folder, large_files, peer};
use crate::measure::{header, process, seconds, time};
use crate::support::binary::CYCLENS;
use crate::support::tools::look_for;

/// What must stay, the tool that shows it, and the rest of the test.
type Test = (&'static str, &'static str, &'static str);

const LLVM_TESTS: [Test; 3] = [
    ("A `cmov`", "llc", "-O2 \"$1\" -o - | grep -c cmov"),
    (
        "A load that GVN removes",
        "opt",
        "-passes=gvn -pass-remarks=gvn -disable-output \"$1\" 2>&1 | grep -c 'load of type'",
    ),
    ("A nested loop", "opt", "-passes='print<loops>' -disable-output \"$1\" 2>&1 | grep -c 'depth 2'"),
];
const SELECT: Test = ("A select after `--canonicalize`", "mlir-opt", "--canonicalize \"$1\" | grep -c llvm.select");
const FUSED: Test = ("A `math.fma` that a pass makes", "mlir-opt", "--math-uplift-to-fma \"$1\" | grep -c math.fma");

/// A peer is stopped after so many seconds.
const PATIENCE: &str = "600";

pub fn run() {
    if ["llvm-reduce", "mlir-reduce", "clang"].iter().any(|tool| peer(tool).is_none()) {
        return println!("This needs clang, llvm-reduce and mlir-reduce 22.");
    }
    let (files, mut first) = (large_files(), None);
    header(&["What must stay", "Lines", "Cyclens: lines, runs, time", "Peer: lines, runs, time", "Faster"]);
    for module in files.iter().filter(|input| !input.is_mlir()) {
        let bitcode = folder().join("whole.bc");
        process(peer("llvm-as").unwrap().arg(&module.path).arg("-o").arg(&bitcode));
        let names = middling_functions(&module.text());
        for test in LLVM_TESTS {
            let input = folder().join("function.ll");
            let shows_it = |name: &&String| {
                process(peer("llvm-extract").unwrap().args(["-S", "--func", name, "-o"]).args([&input, &bitcode]));
                passes(test, &input)
            };
            names.iter().find(shows_it).expect("some function passes the test");
            first.get_or_insert_with(|| fs::read_to_string(&input).unwrap());
            race(test, &input);
        }
    }
    let (function, input) = (folder().join("function.ll"), folder().join("function.mlir"));
    fs::write(&function, first.unwrap()).unwrap();
    process(peer("mlir-translate").unwrap().args(["--import-llvm", "-o"]).args([&input, &function]));
    race(SELECT, &input);
    fs::write(&input, loops(30)).unwrap();
    race(FUSED, &input);
}

/// Those of 300 to 900 lines, without their debug records.
fn middling_functions(module: &str) -> Vec<String> {
    let name = |function: &str| {
        let body = function.split("\n}\n").next()?;
        let lines = body.lines().filter(|line| !line.contains("#dbg_")).count();
        Some(body.split_once('@')?.1.split_once('(')?.0.to_owned()).filter(|_| (300..900).contains(&lines))
    };
    module.split("\ndefine ").skip(1).filter_map(name).collect()
}

/// Functions in `scf`, `memref` and `arith`. The one in the middle may fuse its operations.
fn loops(count: usize) -> String {
    let function = |index: usize| {
        let flags = if index == count / 2 { "fastmath<contract>" } else { "" };
        format!(
            "func.func @f{index}(%m: memref<?xf32>, %n: index, %k: f32) -> f32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %k) -> f32 {{
    %x = memref.load %m[%i] : memref<?xf32>
    %p = arith.mulf %x, %k {flags} : f32
    %t = arith.addf %p, %s {flags} : f32
    memref.store %t, %m[%i] : memref<?xf32>
    scf.yield %t : f32
  }}
  return %sum : f32
}}
"
        )
    };
    (0..count).map(function).collect()
}

/// A script that counts its runs. `mlir-reduce` wants the opposite exit status.
fn script((_, tool, rest): Test, is_negated: bool) -> PathBuf {
    let (path, tool) = (folder().join("test.sh"), look_for(tool, 22).unwrap());
    let not = if is_negated { "! " } else { "" };
    fs::write(&path, format!("#!/bin/bash\nset -o pipefail\necho >>\"$0.runs\"\n{not}{} {rest}\n", tool.display()))
        .unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(folder().join("test.sh.runs"), "").unwrap();
    path
}

fn passes(test: Test, input: &Path) -> bool {
    Command::new(script(test, false)).arg(input).output().unwrap().status.success()
}

/// Those that say something: no comment, blank line, lone brace, label, or setting of the module.
fn lines(path: &Path) -> usize {
    let is_code = |line: &&str| {
        let skipped = ["}", ";", "//", "^", "target ", "source_filename", "module"];
        !line.is_empty()
            && !skipped.iter().any(|it| line.starts_with(it))
            && !line.split(' ').next().unwrap().ends_with(':')
    };
    fs::read_to_string(path).unwrap().lines().map(str::trim).filter(is_code).count()
}

fn race(test: Test, input: &Path) {
    let (results, is_mlir) = (tempfile::tempdir().unwrap(), input.extension().unwrap() == "mlir");
    let mut ours = Command::new(CYCLENS);
    ours.args(["reduce", "--format=json", "--jobs=2", "--test"])
        .arg(script(test, false))
        .arg(input)
        .arg("-o")
        .arg(results.path());
    let mut answer = Value::Null;
    let our_time = seconds(|| answer = serde_json::from_slice(&ours.output().unwrap().stdout).unwrap());
    let our_result = Path::new(answer["reproducer"]["path"].as_str().unwrap());
    assert!(passes(test, our_result));

    let (their_result, their_test) = (results.path().join("theirs"), script(test, is_mlir).display().to_string());
    let mut theirs = Command::new("timeout");
    match is_mlir {
        true => theirs
            .arg(PATIENCE)
            .arg(look_for("mlir-reduce", 22).unwrap())
            .arg(format!("--reduction-tree=test={their_test}")),
        false => theirs.arg(PATIENCE).arg(look_for("llvm-reduce", 22).unwrap()).args(["-j=2", "--test", &their_test]),
    };
    theirs.arg(input).arg("-o").arg(&their_result).stdout(Stdio::null()).stderr(Stdio::null());
    let mut status = None;
    let their_time = seconds(|| status = theirs.status().ok().filter(|status| !status.success()));
    let their_runs = fs::read(folder().join("test.sh.runs")).unwrap().len();
    let (their_lines, faster) = match status {
        None => (lines(&their_result).to_string(), format!("{:.1}×", their_time / our_time)),
        Some(status) => (format!("no result ({status})"), String::new()),
    };
    let ours = format!("{}, {}, {}", lines(our_result), answer["runs"], time(our_time));
    println!(
        "| {} | {} | {ours} | {their_lines}, {their_runs}, {} | {faster} |",
        test.0,
        lines(input),
        time(their_time)
    );
}
