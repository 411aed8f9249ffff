//! Pass logs, as the real tools print them.

use serde_json::{Value, json};

use crate::support::binary::{codes, cyclens};
use crate::support::lsp::Client;
use crate::support::process::Process;
use crate::support::tools::{llvm, mlir_opt};
use crate::support::{Scratch, example};

/// `examples/reconnect.c` through clang and its code generator, with warnings before and between the snapshots.
fn clang_log(options: &[&str]) -> String {
    let warned = "void idle(int n) {\n  int unused;\n#pragma clang loop vectorize(enable)\n  \
                  for (int i = 0; i < n; i++) sleep_ms(i);\n}\n";
    let clang = llvm("clang").args(["-O2", "-Wall", "--target=x86_64-linux-gnu", "-S", "-o", "-", "-x", "c", "-"]);
    let clang = clang.args(options.iter().flat_map(|option| ["-mllvm", option]));
    clang.stdin(example("reconnect.c") + warned).run().expect_success().stderr
}

fn passes(log: impl AsRef<[u8]>) -> Value {
    cyclens(&["passes", "-", "--format", "json"]).stdin(log).run().expect_success().json()
}

fn check(log: &str) -> Vec<Value> {
    let run = cyclens(&["check", "-", "--format", "json"]).stdin(log).run().expect_success();
    run.json().as_array().unwrap().clone()
}

fn rows(report: &Value) -> &[Value] {
    report["snapshots"].as_array().unwrap()
}

/// Those with blocks, but not the IR that a dump of the module still shows for a machine function.
fn printed_functions(log: &str) -> usize {
    let (mut lowered, mut latest) = (std::collections::HashSet::new(), None);
    let is_print = |line: &&str| {
        if let Some(rest) = line.strip_prefix("# Machine code for function ") {
            latest = rest.split(':').next().map(str::to_owned);
        }
        if line.trim_start_matches(|c: char| c.is_ascii_digit() || "B\t".contains(c)).starts_with("bb.") {
            return latest.take().map(|name| lowered.insert(name)).is_some();
        }
        line.starts_with("define ") && line.split(['@', '(']).all(|word| !lowered.contains(word))
    };
    log.lines().filter(is_print).count()
}

fn line<'a>(log: &'a str, number: &Value) -> &'a str {
    log.lines().nth(number.as_u64().unwrap() as usize - 1).unwrap()
}

#[test]
fn every_way_of_printing_blames_the_same_pass_once() {
    let ways: [(&[&str], &str); 7] = [
        (&["-print-after-all"], "After"),
        (&["-print-before-all"], "Before"),
        (&["-print-before-all", "-print-after-all"], "After"),
        (&["-print-changed"], "After"),
        (&["-print-changed=quiet", "-print-before-changed"], "After"),
        (&["-print-after-all", "-print-module-scope"], "After"),
        (&["-print-before-all", "-print-module-scope"], "Before"),
    ];
    for (options, moment) in ways {
        let log = clang_log(options);
        assert!(log.contains("warning: loop not vectorized") && log.contains("# Machine code"), "{options:?}");
        let report = passes(&log);
        assert_eq!(rows(&report).len(), printed_functions(&log), "{options:?}");
        let [hazard] = &report["hazards"].as_array().unwrap()[..] else { panic!("{options:?}: {report}") };
        assert_eq!(hazard["suspects"], json!(["SimplifyCFGPass"]), "{options:?}");
        assert!(line(&log, &hazard["line"]).ends_with(&format!("{moment} SimplifyCFGPass on reconnect ***")));
        let findings = check(&log);
        assert_eq!(codes(&findings), ["irreducible-cycle"], "{options:?}");
        assert_eq!(findings[0]["related"].as_array().unwrap().last().unwrap()["start"]["line"], hazard["line"]);
    }
}

#[test]
fn the_table_names_the_pass_behind_each_hazard() {
    let run = cyclens(&["passes", "-", "--function", "@reconnect"]).stdin(clang_log(&["-print-changed"])).run();
    let lines: Vec<&str> = run.stdout.lines().map(str::trim).collect();
    assert_eq!(lines[..2], ["@reconnect", "Line  Blocks  Cycles  Irreducible  Pass"]);
    assert!(lines.iter().any(|line| line.ends_with("1            1  SimplifyCFGPass: gains an irreducible cycle")));
    assert!(run.stdout.contains("warning[irreducible-cycle]: brought in by SimplifyCFGPass, line "));
    assert!(!lines.contains(&"@idle"));
}

#[test]
fn a_loop_pass_is_a_suspect_until_it_prints_the_whole_function() {
    let counting = "define void @f() {\ne:\n  br label %l\nl:\n  %i = phi i32 [0, %e], [%n, %l]\n  \
                    call void @g()\n  %n = add i32 %i, 1\n  %c = icmp ult i32 %n, 3\n  \
                    br i1 %c, label %l, label %x\nx:\n  ret void\n}\ndeclare void @g()\n";
    let table = |options: &[&str]| {
        let opt = llvm("opt").args(["-disable-output", "-passes=loop(loop-unroll-full),simplifycfg"]).args(options);
        cyclens(&["passes", "-"]).stdin(opt.stdin(counting).run().expect_success().stderr).run().stdout
    };
    assert!(table(&["-print-changed"]).contains("probably LoopFullUnrollPass (or SimplifyCFGPass): loses a cycle"));
    assert!(table(&["-print-after-all", "-print-module-scope"]).contains("  LoopFullUnrollPass: loses a cycle"));
}

#[test]
fn llc_and_rustc_logs_are_read() {
    let llc = llvm("llc").args(["-mtriple=x86_64", "-print-after-all"]).stdin(example("irreducible.ll"));
    let rust = "#[unsafe(no_mangle)] pub fn spin(go: fn() -> bool) { let unused = 1; while go() {} }";
    let rustc = Process::new("rustc").args(["-", "-O", "--crate-type=lib", "--emit=asm", "-o", "-"]);
    let rustc = rustc.args(["-Ccodegen-units=1", "-Cllvm-args=-print-after-all"]).stdin(rust);
    for (tool, expected) in [(llc, &["irreducible-cycle"][..]), (rustc, &[])] {
        let log = tool.run().expect_success().stderr;
        let report = passes(&log);
        assert_eq!(rows(&report).len(), printed_functions(&log));
        assert!(
            rows(&report).iter().any(|row| row["pass"] == "CodeGen Prepare (codegenprepare)" && row["cycles"] != 0)
        );
        assert_eq!(codes(&check(&log)), expected);
    }
}

#[test]
fn a_crash_adds_no_change_and_no_finding() {
    let opt = llvm("opt").args(["-disable-output", "-passes=verify,function(sroa,trigger-crash-function)"]);
    let opt = opt.args(["-print-after-all", "-print-on-crash"]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let log = opt.stdin(example("irreducible.ll")).run().stderr;
    assert!(log.contains("Stack dump:"));
    let last = rows(&passes(&log)).last().unwrap().clone();
    assert_eq!((&last["pass"], &last["when"]), (&json!("TriggerCrashFunctionPass"), &json!("before")));

    let cut = &log[..log.rfind("  br ").unwrap()];
    let table = cyclens(&["passes", "-"]).stdin(cut).run().expect_success().stdout;
    assert!(table.contains("Cut off or garbled in its last dump") && !table.contains("loses"), "{table}");
    assert_eq!(check(cut), check(&log));
}

const AFFINE: &str = "func.func @sum(%n: index, %m: memref<?xf32>, %v: f32) {\n  affine.for %i = 0 to %n {\n    \
                      affine.store %v, %m[%i] : memref<?xf32>\n  }\n  return\n}\n\
                      func.func @wait() {\n  cf.br ^a\n^a:\n  cf.br ^a\n}\nfunc.func private @outside()\n";

#[test]
fn mlir_logs_of_every_kind_are_read() {
    let ways: [&[&str]; 5] = [
        &["--mlir-print-ir-after-all"],
        &["--mlir-print-ir-before-all"],
        &["--mlir-print-ir-after-all", "--mlir-print-ir-after-change", "--mlir-print-debuginfo"],
        &["--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"],
        &["--mlir-print-ir-after-all", "--mlir-print-op-generic"],
    ];
    let pipeline = "builtin.module(func.func(lower-affine,convert-scf-to-cf),convert-func-to-llvm,symbol-dce)";
    for (version, options) in [19, 22].into_iter().flat_map(|version| ways.map(|options| (version, options))) {
        let run = mlir_opt(version).args(["--pass-pipeline", pipeline]).args(options).stdin(AFFINE).run();
        let run = run.expect_success();
        let log = run.stderr + &run.stdout;
        let table = cyclens(&["passes", "-"]).stdin(&log).run().expect_success().stdout;
        let changes: Vec<&str> = table.lines().filter(|line| line.contains(": gains")).collect();
        assert!(
            matches!(changes[..], [only] if only.ends_with("(convert-scf-to-cf): gains a cycle and loses a loop op"))
        );
        assert_eq!(codes(&check(&log)), ["endless-cycle"], "{version} {options:?}");
    }
}

#[test]
fn what_a_failed_mlir_pass_quotes_is_no_snapshot() {
    let failing = mlir_opt(22).args(["--cse", "--transform-interpreter"]).stdin(AFFINE);
    for (option, dumps) in [("--mlir-print-ir-after-failure", 1), ("--mlir-print-ir-after-all", 2)] {
        let log = failing.clone().arg(option).run().expect_exit(1).stderr;
        assert!(log.contains("see current operation"));
        let report = passes(&log);
        assert_eq!(rows(&report).len(), 2 * dumps);
        assert_eq!(rows(&report).last().unwrap()["pass"], "InterpreterPass (transform-interpreter)");
        assert_eq!(codes(&check(&log)), ["endless-cycle"], "{option}");
    }
}

#[test]
fn encodings_line_breaks_and_extensions_make_no_difference() {
    let log = clang_log(&["-print-changed"]);
    let windows = format!("\u{feff}{}", log.replace('\n', "\r\n"));
    let expected = passes(&log);
    assert_eq!(passes(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()), expected);
    assert_eq!(passes(&windows), expected);
    let scratch = Scratch::new();
    let misnamed = scratch.write("log.mlir", &log);
    assert_eq!(cyclens(&["passes", "--format", "json"]).arg(&misnamed).run().json(), expected);
    assert_eq!(cyclens(&["check", "--format", "json"]).arg(&misnamed).run().json()[0]["code"], "irreducible-cycle");
}

#[test]
fn what_cannot_be_answered_is_said() {
    let refusal = |arguments: &[&str], text: &str| {
        let run = cyclens(&["passes", "--format", "json"]).args(arguments).stdin(text).run().expect_exit(2);
        assert_eq!(run.stdout, "");
        run.stderr
    };
    assert!(refusal(&["-"], &example("irreducible.ll")).contains("no pass log"));
    assert!(refusal(&["no-such.log"], "").contains("cannot read no-such.log"));
    assert!(refusal(&["-", "--function", "nobody"], &clang_log(&["-print-changed"])).contains("no function @nobody"));
    let only_banners = "*** IR Dump After GVNPass on f omitted because no change ***\n";
    assert!(refusal(&["-"], only_banners).contains("prints no function in full"));
    assert!(cyclens(&["check", "-"]).stdin(only_banners).run().expect_exit(2).stderr.contains("no function in full"));
}

#[test]
fn a_log_of_differences_tells_what_one_of_whole_functions_does() {
    let story = |report: &Value| -> Vec<Value> {
        let changes = rows(report).iter().filter(|row| row["suspects"] != json!([]));
        changes.map(|row| json!([row["function"], row["blocks"], row["cycles"], row["irreducible"]])).collect()
    };
    let example = llvm("opt").args(["-disable-output", "-passes=function(lower-switch,fix-irreducible,simplifycfg)"]);
    let log = |form: &str| example.clone().arg(form).stdin(crate::support::example("irreducible.ll")).run().stderr;
    let expected = story(&passes(log("-print-changed")));
    assert!(!expected.is_empty());
    for form in ["diff", "diff-quiet", "cdiff"] {
        assert_eq!(story(&passes(log(&format!("-print-changed={form}")))), expected, "{form}");
    }
    let log = clang_log(&["-print-changed=diff-quiet"]);
    assert_eq!(passes(&log)["hazards"][0]["suspects"], json!(["SimplifyCFGPass"]));
    assert_eq!(codes(&check(&log)), ["irreducible-cycle"]);
}

#[test]
fn an_editor_gets_a_lens_its_difference_and_steps_between_changes() {
    let mut client = Client::start();
    let uri = "file:///buffers/passes.log";
    client.open_uri(uri, "plaintext", &clang_log(&["-print-changed"]));
    assert_eq!(codes(&client.diagnostics(uri)), ["irreducible-cycle"]);
    let title = "SimplifyCFGPass: @reconnect gains an irreducible cycle";
    let lens = client.lenses(uri).into_iter().find(|lens| lens["command"]["title"] == title).unwrap();
    assert_eq!(client.text_in(uri, &lens["range"]), "*** IR Dump After SimplifyCFGPass on reconnect ***");

    let place = json!({"textDocument": {"uri": uri}, "position": lens["range"]["start"], "function": "reconnect"});
    let difference = client.request("cyclens/passDiff", place);
    let calls = |side: &str| difference[side].as_str().unwrap().matches("@sleep_ms").count();
    assert_eq!((calls("before"), calls("after"), &difference["title"]), (2, 1, &json!(title)));

    let banner = &lens["range"]["start"];
    assert_eq!(difference["banners"]["after"], client.text_in(uri, &lens["range"]));
    let changes = client.request("cyclens/changes", json!({"textDocument": {"uri": uri}}));
    let change = changes.as_array().unwrap().iter().find(|change| change["gainsIrreducible"] == true).unwrap();
    assert_eq!((&change["title"], &change["range"]["start"]), (&json!(title), banner));
    let graph =
        client.request("cyclens/graph", json!({"textDocument": {"uri": uri}, "position": banner, "orElse": "idle"}));
    assert_eq!([&graph["name"], &graph["dump"]], ["reconnect", "after SimplifyCFGPass"]);

    let shown = client.request("workspace/executeCommand", lens["command"].clone());
    let unified = crate::support::lsp::read_uri(&shown);
    assert!(unified.starts_with(&format!("{title}\n--- before\n+++ after\n@@")), "{unified}");

    let (first, last) =
        (client.at(uri, "@reconnect("), client.position(uri, client.text(uri).rfind("function reconnect").unwrap()));
    let mut step = |command: &str, from: &Value| {
        client.request("workspace/executeCommand", json!({"command": command, "arguments": [uri, from]}))
    };
    assert_eq!(step("cyclens.nextChange", &first), json!({"uri": uri, "range": lens["range"]}));
    assert_eq!(step("cyclens.nextChange", &last), Value::Null);
    assert_eq!(step("cyclens.previousChange", &first), Value::Null);

    let outline = client.ask("documentSymbol", uri, json!({}));
    let entries = outline.as_array().unwrap();
    let printed = client.text(uri).lines().filter(|line| line.starts_with("*** IR Dump") && !line.contains("omitted"));
    assert_eq!((entries.len(), &entries[0]["name"]), (printed.count(), &json!("At start")));
    assert!(entries.iter().any(|entry| entry["name"] == "SimplifyCFGPass" && entry["detail"] == "on reconnect"));
}

#[test]
fn a_folder_of_dumps_gives_the_rows_of_the_log() {
    let steps = |report: Value| -> Vec<Value> {
        rows(&report).iter().map(|row| json!([row["pass"], row["function"], row["blocks"], row["suspects"]])).collect()
    };
    let llvm_passes = format!("-passes=function({}fix-irreducible)", "sroa,".repeat(10));
    let opt = llvm("opt").args(["-disable-output", "-print-before-all", "-print-after-all", &llvm_passes]);
    let pipeline = "--pass-pipeline=builtin.module(func.func(lower-affine),symbol-dce,func.func(convert-scf-to-cf))";
    let mlir = mlir_opt(22).args([pipeline, "--mlir-print-ir-after-all", "--mlir-disable-threading"]).stdin(AFFINE);
    for (tool, flag) in
        [(opt.stdin(example("irreducible.ll")), "-ir-dump-directory"), (mlir, "--mlir-print-ir-tree-dir")]
    {
        let scratch = Scratch::new();
        let folder = scratch.write("notes.txt", "").with_file_name("dumps");
        tool.clone().arg(format!("{flag}={}", folder.display())).run().expect_success();
        let report = cyclens(&["passes", "--format", "json"]).arg(&folder).run().expect_success().json();
        assert!(rows(&report).iter().all(|row| std::fs::exists(row["path"].as_str().unwrap()).unwrap()));
        assert_eq!(steps(report), steps(passes(tool.run().stderr)), "{flag}");
    }
}

#[test]
fn the_extracted_command_repeats_the_change() {
    let opt = llvm("opt").args(["-disable-output", "-passes=function(instcombine,fix-irreducible)", "-print-changed"]);
    let opt = opt.arg("-print-module-scope").stdin(example("irreducible.ll"));
    let mlir = mlir_opt(22).arg("--pass-pipeline=builtin.module(cse,func.func(lower-affine,convert-scf-to-cf))");
    let mlir = mlir.args(["--mlir-print-ir-after-all", "--mlir-disable-threading"]).stdin(AFFINE);
    for (tool, pass, made) in [(opt, "FixIrreducible", "irr.guard"), (mlir, "to-cf", "cf.cond_br")] {
        let log = tool.run().expect_success().stderr;
        let line = (log.lines().position(|line| line.contains(pass)).unwrap() + 1).to_string();
        let input = cyclens(&["passes", "-", "--extract", &line, "--format", "json"]).stdin(log).run().json();
        let words: Vec<&str> = input["command"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let (alone, text) =
            (if words[0] == "opt" { llvm("opt") } else { mlir_opt(22) }, input["text"].as_str().unwrap());
        assert!(
            !text.contains(made) && alone.args(&words[1..]).stdin(text).run().expect_success().stdout.contains(made)
        );
    }
}

#[test]
fn a_huge_log_keeps_the_lenses_of_its_changes_and_counts_the_rest() {
    let dump = |body: &str| format!("; *** IR Dump After A on f ***\ndefine void @f() {{\n{body}}}\n");
    let log = dump("  br label %l\nl:\n  br label %l\n").repeat(1200) + &dump("  ret void\n");
    let (mut client, uri) = (Client::start(), "file:///buffers/huge.log");
    client.open_uri(uri, "plaintext", &log);
    let lenses = client.lenses(uri);
    assert_eq!(lenses.len(), 1001);
    assert!(lenses[0]["command"]["title"].as_str().unwrap().contains(" more lenses are not shown"));
    assert_eq!(lenses[1000]["command"]["title"], "A or an unprinted pass: @f loses a cycle");
}

#[test]
fn an_extracted_pass_keeps_its_options_or_says_that_they_are_unknown() {
    let extract = |options: &[&str]| {
        let tool = mlir_opt(22).args(["--affine-loop-tile=tile-size=8", "--mlir-print-ir-before-all"]).args(options);
        let log = tool.arg("--mlir-disable-threading").stdin(AFFINE).run().expect_success().stderr;
        let line = (log.lines().position(|line| line.contains("IR Dump")).unwrap() + 1).to_string();
        cyclens(&["passes", "-", "--extract", &line]).stdin(log).run().expect_success().stdout
    };
    let (known, unknown) = (extract(&["--dump-pass-pipeline"]), extract(&[]));
    assert!(known.contains("tile-size=8") && !known.contains("unknown"), "{known}");
    assert!(unknown.contains("// Its options are unknown"), "{unknown}");
}

fn opt_log(passes: &str) -> String {
    let opt =
        llvm("opt").args(["-disable-output", "-print-before-all", "-print-after-all", &format!("-passes={passes}")]);
    opt.stdin(example("irreducible.ll")).run().expect_success().stderr
}

#[test]
fn each_pass_that_changes_a_function_is_listed_and_has_a_diff() {
    let log = opt_log("function(instnamer,fix-irreducible,verify)");
    let all = cyclens(&["passes", "-", "--all", "--format", "json"]).stdin(&log).run().expect_success().json();
    let [change] = &all["changes"].as_array().unwrap()[..] else { panic!("{all}") };
    assert_eq!([&change["pass"], &change["function"]], ["FixIrreduciblePass", "unpack"]);
    for pass in [change["line"].to_string(), "fix-irreducible".into()] {
        let text = cyclens(&["passes", "-", "--diff", &pass]).stdin(&log).run().expect_success().stdout;
        assert!(text.starts_with("FixIrreduciblePass, line ") && text.contains("\n+irr.guard:\n"), "{text}");
    }
    assert!(
        cyclens(&["passes", "-", "--diff", "gvn"])
            .stdin(&log)
            .run()
            .expect_exit(2)
            .stderr
            .contains("no pass called gvn")
    );
}

#[test]
fn two_logs_are_compared_on_the_command_line_and_explored_from_disk() {
    let scratch = Scratch::new();
    let plain = scratch.write("plain.log", opt_log("function(instnamer,verify)"));
    let fixed = scratch.write("fixed.log", opt_log("function(fix-irreducible,instnamer,verify)"));
    cyclens(&["diff", "-"]).arg(&plain).stdin(opt_log("function(no-op-function)")).run().expect_success();
    let first = &cyclens(&["diff", "--format", "json"]).arg(&plain).arg(&fixed).run().expect_exit(1).json()["first"];
    assert_eq!(
        [&first["pass"], &first["function"], &first["lines"][0]],
        [&json!("FixIrreduciblePass"), &json!("unpack"), &Value::Null]
    );

    let mut client = Client::start();
    let [plain_uri, uri] = [&plain, &fixed].map(|path| format!("file://{}", path.display()));
    let at = |version: &Value| json!({"textDocument": {"uri": uri}, "function": 0, "version": version});
    assert_eq!(client.request("cyclens/pipeline", at(&json!(0)))[0]["name"], "unpack");
    let steps = client.request("cyclens/pipelineSteps", at(&json!(0)));
    assert_eq!((steps.as_array().unwrap().len(), &steps[1]["pass"]), (2, &json!("FixIrreduciblePass")));
    let sides = client.request("cyclens/pipelineDiff", at(&steps[1]["version"]));
    assert_eq!(["before", "after"].map(|side| sides[side].as_str().unwrap().contains("irr.guard")), [false, true]);
    let compared = client.request("cyclens/diff", json!({"before": plain_uri, "after": uri}));
    assert_eq!(compared["after"], sides["after"]);
    std::fs::copy(&plain, &fixed).unwrap();
    assert_eq!(client.request("cyclens/pipelineSteps", at(&json!(0))).as_array().unwrap().len(), 1);
}
