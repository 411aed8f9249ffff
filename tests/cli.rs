//! The command line: `check`, `cycles`, `explain` and `completions`, and what they refuse.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::binary::{CYCLENS, codes, cyclens};
use crate::support::process::Run;
use crate::support::{Scratch, example, project_root};

const IRREDUCIBLE: &str = "\
define void @f(i1 %c) {
start:
  br i1 %c, label %ping, label %pong
ping:
  br label %pong
pong:
  br i1 %c, label %ping, label %done
done:
  ret void
}
";
const BROKEN: &str = "define void @f() {\n  br label %nowhere\n}\n";

fn run_in(scratch: &Scratch, arguments: &[&str]) -> Run {
    cyclens(arguments).folder(scratch.path()).run()
}

fn check(text: &str, options: &[&str]) -> Run {
    cyclens(&["check", "-"]).args(options).stdin(text).run()
}

fn paths(run: &Run) -> Vec<String> {
    run.json()
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["path"].as_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/"))
        .collect()
}

/// Functions that each have one undefined label, on lines of their own or all on one.
fn many_errors(count: usize, separator: &str) -> String {
    (0..count).map(|n| format!("define void @f{n}() {{ br label %nowhere }}{separator}")).collect()
}

#[test]
fn json_columns_count_utf_16_on_request() {
    let column = |unit| {
        let run = check("@\"😀\" = global ptr @absent\n", &["--format=json", "--columns", unit]);
        run.json()[0]["start"]["column"].clone()
    };
    assert_eq!([column("characters"), column("utf-16")], [19, 20]);
}

#[test]
fn check_shows_the_lines_of_a_finding() {
    let run = check(IRREDUCIBLE, &[]).expect_success();
    let (title, snippet) = run.stdout.split_once('\n').unwrap();
    assert!(title.starts_with("warning[irreducible-cycle]: "), "{title}");
    insta::assert_snapshot!(snippet);
    assert_eq!(run.stderr, "Checked 1 file: 1 warning.\n");
}

#[test]
fn the_examples_have_findings_and_no_error() {
    let run = cyclens(&["check", "examples", "--format", "json"]).run().expect_success();
    let findings = run.json();
    for code in ["irreducible-cycle", "cyclic-global", "kernel-recursion", "canonicalize-loop"] {
        assert!(codes(findings.as_array().unwrap()).contains(&code), "{code}");
    }
}

#[test]
fn json_places_a_finding_and_what_is_related() {
    let mut findings = check(IRREDUCIBLE, &["--format", "json"]).json();
    let finding = findings[0].as_object_mut().unwrap();
    assert!(finding.remove("message").unwrap().as_str().unwrap().contains("%ping"));
    let related = finding.remove("related").unwrap();
    let expected = json!({
        "path": "-", "code": "irreducible-cycle", "severity": "warning",
        "start": {"line": 6, "column": 1}, "end": {"line": 6, "column": 5},
    });
    assert_eq!(findings, json!([expected]));
    assert_eq!(related[2]["start"], json!({"line": 4, "column": 1}));
    assert_eq!(check("", &["--format", "json"]).stdout, "[]\n");
}

#[test]
fn empty_input_is_pointed_out() {
    assert_eq!(check("", &[]).expect_success().stderr, "warning: <stdin> is empty\nChecked 1 file: no findings.\n");
}

#[test]
fn the_exit_status_follows_fail_on_and_rule() {
    for (text, options, status) in [
        (BROKEN, &[][..], 1),
        (BROKEN, &["--rule", "undefined-name=off"], 0),
        (IRREDUCIBLE, &[], 0),
        (IRREDUCIBLE, &["--fail-on", "warning"], 1),
        (IRREDUCIBLE, &["--fail-on", "hint"], 1),
        (IRREDUCIBLE, &["--rule", "irreducible-cycle=error"], 1),
        (IRREDUCIBLE, &["--fail-on", "info", "--rule", "irreducible-cycle=hint"], 0),
        (IRREDUCIBLE, &["--rule", "irreducible-cycle=error", "--rule", "irreducible-cycle=off"], 0),
    ] {
        check(text, options).expect_exit(status);
    }
}

#[test]
fn llvm_version_hides_what_is_fixed() {
    let ring = example("ring.mlir");
    assert!(check(&ring, &["--llvm-version", "19"]).stdout.contains("canonicalize-loop"));
    assert!(!check(&ring, &["--llvm-version", "22"]).stdout.contains("canonicalize-loop"));
}

#[test]
fn a_wrong_call_names_its_cause() {
    for (arguments, cause) in [
        (&["check"][..], "<PATH>"),
        (&["check", "-", "--rule", "irreducible=off"], "did you mean `irreducible-cycle`?"),
        (&["check", "-", "--rule", "endless-cycle=loud"], "`loud` is not error, warning, info, hint or off"),
        (&["check", "-", "--rule", "endless-cycle"], "CODE=SEVERITY"),
        (&["explain", "zzz"], "`cyclens explain` lists them"),
        (&["cycles", "examples"], "cannot read examples"),
        (&["cycles", "examples/irreducible.ll", "--function", "emit"], "has no function @emit with a body"),
    ] {
        let run = cyclens(arguments).run().expect_exit(2);
        assert!(run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn what_is_not_text_is_refused_and_the_rest_is_checked() {
    let scratch = Scratch::new();
    scratch.write("good.ll", IRREDUCIBLE);
    scratch.write("code.bc", b"BC\xc0\xde\x35\x14\0\0");
    scratch.write("code.mlirbc", b"ML\xefR\x0dMLIR\0");
    scratch.write("program", b"\x7fELF\x02\x01\x01\0\0");
    std::fs::File::create(scratch.path().join("huge.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
    for (name, cause) in [
        ("missing.ll", "(os error 2)"),
        ("code.bc", "LLVM bitcode"),
        ("code.mlirbc", "MLIR bytecode"),
        ("program", "binary file"),
        ("huge.ll", "limit of 1 GiB"),
    ] {
        let arguments = ["check", name, "good.ll", "--format", "json"];
        let run = cyclens(&arguments).folder(scratch.path()).memory_mib(512).run().expect_exit(2);
        assert_eq!((paths(&run), run.stderr.lines().count()), (vec!["good.ll".to_owned()], 1));
        assert!(
            run.stderr.starts_with(&format!("error: cannot read {name}: ")) && run.stderr.contains(cause),
            "{run:?}"
        );
    }
}

#[test]
fn folders_are_searched_in_order_without_what_is_ignored() {
    let scratch = Scratch::new();
    for name in ["src/b.ll", "src/a/z.LL", "src/c d.llir", "src/notes.txt", "src/out/x.ll", "src/.cache/y.ll", "top.ll"]
    {
        scratch.write(name, IRREDUCIBLE);
    }
    scratch.write(".gitignore", "out/\n");
    let run = run_in(&scratch, &["check", "top.ll", "src", "src/b.ll", "src/out/x.ll", "--format", "json"]);
    assert_eq!(paths(&run), ["top.ll", "src/a/z.LL", "src/b.ll", "src/c d.llir", "src/out/x.ll"]);
}

#[test]
fn the_language_comes_from_the_option_then_the_extension_then_the_text() {
    let scratch = Scratch::new();
    scratch.write("dump.txt", example("ring.mlir"));
    scratch.write("misnamed.ll", example("ring.mlir"));
    let sees_ring = |arguments: &[&str]| run_in(&scratch, arguments).stdout.contains("canonicalize-loop");
    assert!(sees_ring(&["check", "dump.txt"]));
    assert!(!sees_ring(&["check", "misnamed.ll"]));
    assert!(sees_ring(&["check", "misnamed.ll", "--language", "mlir"]));
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no such file name")]
fn github_annotations_keep_users_text_inside_the_command() {
    let scratch = Scratch::new();
    scratch.write("a,b:c\n::error::.ll", BROKEN);
    let run = run_in(&scratch, &["check", ".", "--format", "github"]).expect_exit(1);
    let expected =
        "::error title=undefined-name,file=a%2Cb%3Ac%0A%3A%3Aerror%3A%3A.ll,line=2,endLine=2,col=12,endColumn=20::";
    let message = run.stdout.strip_prefix(expected).unwrap_or_else(|| panic!("{run:?}"));
    assert!(message.contains("%25nowhere") && message.lines().count() == 1, "{message}");
}

#[test]
fn sarif_has_rules_results_and_failures() {
    let scratch = Scratch::new();
    scratch.write("my #1.ll", IRREDUCIBLE.replace("%pong", "%\"[a](b){0}\"").replace("pong:", "\"[a](b){0}\":"));
    let log = run_in(&scratch, &["check", "my #1.ll", "missing.ll", "--format", "sarif"]).expect_exit(2).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "irreducible-cycle"
    );
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("irreducible-cycle"), &json!("warning")));
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[a\](b){{0}}"), "{result}");
    let region = json!({"startLine": 6, "startColumn": 1, "endLine": 6, "endColumn": 12});
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "my%20%231.ll"}, "region": region})
    );
}

#[test]
fn only_cyclens_itself_may_colour_the_terminal() {
    let text = IRREDUCIBLE.replace("%pong", "%\"\x1b[2J\"").replace("pong:", "\"\x1b[2J\":");
    for command in ["check", "cycles"] {
        let run = cyclens(&[command, "-"]).stdin(&text).run().expect_success();
        assert!(run.stdout.contains("[2J") && !run.stdout.contains('\x1b'), "{run:?}");
    }
    assert!(cyclens(&["check", "-"]).env("CLICOLOR_FORCE", "1").stdin(IRREDUCIBLE).run().stdout.contains('\x1b'));
}

#[test]
fn text_stays_short_on_many_findings_and_on_long_lines() {
    for separator in ["\n", " "] {
        let text = many_errors(3000, separator);
        let run = check(&text, &[]).expect_exit(1);
        assert!(run.stdout.len() < 100_000 && run.stdout.contains("2900 more findings"), "{}", run.stdout.len());
        let findings = check(&text, &["--format", "json"]).json();
        let Value::Array(findings) = findings else { panic!() };
        assert_eq!(findings.len(), 3000);
        let start = &findings[99]["start"];
        assert!(run.stdout.contains(&format!("<stdin>:{}:{}\n", start["line"], start["column"])));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_verdict() {
    let scratch = Scratch::new();
    let broken = many_errors(5000, "\n");
    for (command, text, status) in
        [("cycles", broken.replace("br label %nowhere", "ret void"), 0), ("check", broken, 1)]
    {
        let path = scratch.write("many.ll", text);
        let mut child = Command::new(CYCLENS)
            .args([command, "--format", "json"])
            .arg(&path)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(status), ""));
    }
}

#[test]
fn cycles_are_a_tree() {
    let text = example("loops.mlir")
        + "func.func @pair(%n: index) {\n  affine.for %i = 0 to 4 {\n    affine.for %j = 0 to 4 {\n    }\n  }\n  \
           cf.br ^spin\n^spin:\n  cf.br ^spin\n^lost:\n  return\n}\nfunc.func @flat() {\n  return\n}\n";
    let llvm = cyclens(&["cycles", "examples/irreducible.ll"]).run().expect_success();
    insta::assert_snapshot!(llvm.stdout + &cyclens(&["cycles", "-"]).stdin(text).run().expect_success().stdout);
}

#[test]
fn cycles_as_json_list_every_function_with_a_body() {
    let text = format!("{IRREDUCIBLE}declare void @d()\ndefine void @\"a b\"() {{\n  ret void\n  ret void\n}}\n");
    let listed =
        |options: &[&str]| cyclens(&["cycles", "-", "--format", "json"]).args(options).stdin(&text).run().json();
    let cycle = json!({"depth": 1, "kind": "irreducible", "header": "pong", "entries": ["pong", "ping"], "blocks": ["pong", "ping"], "line": 6});
    let first = json!({"name": "f", "line": 1, "unreachable": [], "cycles": [cycle]});
    let second = json!({"name": "a b", "line": 12, "unreachable": ["1"], "cycles": []});
    assert_eq!(listed(&[]), json!({"functions": [first, second]}));
    assert_eq!(listed(&["--function", "@f"]), json!({"functions": [first]}));
    assert_eq!(listed(&["--function", "a b"]), json!({"functions": [second]}));
}

#[test]
fn a_mangled_function_is_found_and_shown_by_its_source_name() {
    let (cpp, rust, msvc) = ("_ZN4grid4stepEi", "_ZN4grid4walk17h0123456789abcdefE", "?hop@grid@@YAXH@Z");
    let text = [cpp, rust, msvc].map(|name| format!("define void @\"{name}\"() {{\n  ret void\n}}\n")).concat();
    let run = |name: &str| cyclens(&["cycles", "-", "--function", name]).stdin(&text).run();
    assert_eq!(run("grid::step").stdout, format!("@{cpp} = grid::step(int) (line 1): 0 cycles\n"));
    for (name, symbol) in [("grid::step(int)", cpp), ("grid::walk", rust), ("grid::hop", msvc), (msvc, msvc)] {
        assert!(run(name).stdout.starts_with(&format!("@{symbol} = ")), "{name}");
    }
    for name in ["step", "grid", "int", "void"] {
        assert!(run(name).stderr.contains("has no function"), "{name}");
    }
}

#[test]
fn cycles_count_the_loop_ops_given_and_those_outside_functions() {
    let text = "\"hw.repeat\"() ({\n  \"hw.yield\"() : () -> ()\n}) : () -> ()\n";
    let tree =
        |options: &[&str]| cyclens(&["cycles", "-", "--language", "mlir"]).args(options).stdin(text).run().stdout;
    assert_eq!(tree(&[]), "No cycles in 0 functions.\n");
    assert_eq!(
        tree(&["--loop-op", "hw.repeat"]),
        "Outside any function (line 1): 1 cycle\n└─ hw.repeat (line 1): depth 1, structured\n"
    );
}

#[test]
fn cycles_warn_where_an_error_may_have_changed_them() {
    let run = cyclens(&["cycles", "-"]).stdin(IRREDUCIBLE.replace("label %done", "label %dome")).run().expect_success();
    assert!(run.stderr.starts_with("warning: <stdin> has an error on line 7"), "{run:?}");
}

#[test]
fn explain_describes_every_rule_that_it_lists() {
    let list = cyclens(&["explain"]).run().expect_success().stdout;
    let rules = cyclens(&["explain", "--format=json"]).run().json();
    let codes = rules.as_array().unwrap().iter().map(|rule| rule["code"].as_str());
    assert!(codes.eq(list.lines().map(|line| line.split(' ').next())));
    assert!(list.contains("irreducible-cycle"));
    for code in list.lines().filter_map(|line| line.split(' ').next()) {
        let page = cyclens(&["explain", code]).run().expect_success().stdout;
        assert!(page.starts_with(code) && page.contains("```"), "{code} has no example:\n{page}");
    }
}

#[test]
fn the_manual_of_rules_is_current() {
    let written = std::fs::read_to_string(project_root().join("docs/rules.md")).unwrap();
    let generated = cyclens(&["explain", "--all"]).run().expect_success().stdout;
    assert!(written == generated, "docs/rules.md is stale: run `cargo run -- explain --all > docs/rules.md`");
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no bash")]
fn bash_completes_options_and_rule_codes() {
    let script = cyclens(&["completions", "bash"]).run().expect_success().stdout;
    let complete = |words: &str| {
        let last = words.split(' ').count();
        let call = format!(
            "{script}\nCOMP_WORDS=(cyclens {words}); COMP_CWORD={last}\n\
             _cyclens cyclens \"${{COMP_WORDS[{last}]}}\" \"${{COMP_WORDS[{last} - 1]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        crate::support::process::Process::new("bash").stdin(call).run().expect_success().stdout
    };
    assert_eq!(complete("check --fail"), "--fail-on\n");
    assert_eq!(complete("explain irred"), "irreducible-cycle\n");
}

#[test]
fn a_folders_firrtl_and_spice_are_not_taken_for_mlir() {
    let scratch = Scratch::new();
    scratch.write("a.fir", "circuit Top :\n  module Top :\n    input clock : Clock\n");
    scratch.write("b.cir", "* divider\nR1 in out 1k\n.end\n");
    scratch.write("c.fir", example("ring.mlir"));
    let run = run_in(&scratch, &["check", ".", "--format", "json", "--llvm-version", "22.1"]).expect_exit(0);
    assert_eq!(paths(&run), ["./c.fir"]);
}

#[test]
fn github_annotations_spell_out_control_characters() {
    let run = cyclens(&["check", "-", "--format", "github"]).stdin("@a = global ptr @\"\x1b[2J\"").run();
    assert!(run.stdout.contains("@\"\\u{1b}[2J\""), "{run:?}");
}
