//! `cyclens patterns`, and `cyclens check` on `.td` files.

use serde_json::{Value, json};

use super::{GO_DOWN, GO_UP, OPS};
use crate::support::binary::cyclens;
use crate::support::process::Run;
use crate::support::{Scratch, tools};

fn run(scratch: &Scratch, words: &str) -> Run {
    cyclens(&words.split(' ').collect::<Vec<_>>()).folder(scratch.path()).run()
}

/// A ring across two files, one of which only `-I` finds.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("elsewhere/Up.td", format!("{OPS}{GO_UP}"));
    scratch.write("lib/Folds.td", format!("\u{feff}include \"Up.td\"\r\n\r\n{GO_DOWN}"));
    scratch
}

#[test]
fn patterns_lists_those_of_includes_too_and_gives_valid_ir_for_a_ring() {
    let answer = run(&project(), "patterns lib/Folds.td -I elsewhere --format json").expect_success().json();
    let up = json!({"path": std::path::Path::new("elsewhere").join("Up.td"), "line": 6});
    let expected = json!([
        {"name": "GoUp", "source": up, "root": "t.down", "creates": ["t.up"], "benefit": 1},
        {"name": "GoDown", "source": {"path": "lib/Folds.td", "line": 3}, "root": "t.up", "creates": ["t.down"], "benefit": 1},
    ]);
    assert_eq!(answer["patterns"], expected);
    let ring = &answer["rings"][0];
    assert_eq!((&ring["patterns"], &ring["verdict"]), (&json!(["GoUp", "GoDown"]), &json!("loops")));
    tools::mlir_opt(22)
        .arg("--allow-unregistered-dialect")
        .stdin(ring["example"].as_str().unwrap())
        .run()
        .expect_success();
}

#[test]
fn check_points_into_the_included_file_in_every_format() {
    let scratch = project();
    let check = |format: &str| run(&scratch, &format!("check lib -Ielsewhere --format {format}")).expect_success();
    let findings = check("json").json();
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings}") };
    assert_eq!((&finding["code"], &finding["start"]), (&json!("rewrite-loop"), &json!({"line": 3, "column": 5})));
    assert!(finding["message"].as_str().unwrap().contains("GoUp → GoDown → GoUp"));
    let related = &check("sarif").json()["runs"][0]["results"][0]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(
        (&related["artifactLocation"]["uri"], &related["region"]["startLine"]),
        (&json!("elsewhere/Up.td"), &json!(6))
    );
    assert!(check("text").stdout.contains("Up.td:6: GoUp matches t.down and creates t.up"));
    assert!(check("github").stdout.contains("Up.td, line 6: GoUp"));
}

#[test]
fn every_kind_of_line_break_ends_a_line_and_a_directive() {
    let (scratch, text) = (Scratch::new(), format!("#ifdef NEVER\n{GO_DOWN}#endif\n{OPS}{GO_UP}"));
    for line_break in ["\n", "\r\n", "\r"] {
        scratch.write("a.td", text.replace('\n', line_break));
        let patterns = run(&scratch, "patterns a.td --format json").json()["patterns"].take();
        assert_eq!((&patterns[0]["name"], &patterns[0]["source"]["line"]), (&json!("GoUp"), &json!(9)));
    }
}

#[test]
fn a_compile_commands_file_names_the_include_folders() {
    let scratch = project();
    assert_eq!(run(&scratch, "check lib --format json").json(), json!([]));
    let [file, folder] = ["lib/Folds.td", "elsewhere"].map(|name| scratch.path().join(name).display().to_string());
    let entry = format!("--- !FileInfo:\n  filepath: \"{file}\"\n  includes: \"/nowhere;{folder}\"\n");
    scratch.write("build/tablegen_compile_commands.yml", entry);
    run(&scratch, "check lib --fail-on warning").expect_exit(1);
}

#[test]
fn the_cpp_beside_a_file_says_which_driver_runs_it() {
    let scratch = Scratch::new();
    scratch.write("include/t/Versions/Steps.td", format!("{OPS}{GO_UP}{GO_DOWN}"));
    let severity = |body: &str| -> Value {
        scratch.write("lib/Versions/Pass.cpp", format!("#include \"t/Steps.inc\"\nvoid run() {{\n  {body}\n}}\n"));
        run(&scratch, "check include --format json").json()[0]["severity"].clone()
    };
    assert_eq!(severity("populateWithGenerated(all); applyPatternsGreedily(op, all);"), "warning");
    assert_eq!(severity("populateWithGenerated(all); applyPartialConversion(op, target, all);"), Value::Null);
    assert_eq!(severity("all.add<GoUp>(context); applyPatternsGreedily(op, all);"), "info");
}

#[test]
fn a_comment_silences_a_ring() {
    let scratch = Scratch::new();
    scratch.write("a.td", format!("{OPS}{GO_UP}// cyclens: allow(rewrite-loop)\n// Never together.\n{GO_DOWN}"));
    scratch.write("b.td", format!("// cyclens: allow(rewrite-loop)\n{OPS}{GO_UP}{GO_DOWN}"));
    scratch.write("c.td", format!("{OPS}// cyclens: allow(rewrite-loop)\ndef Other;\n{GO_UP}{GO_DOWN}"));
    let findings = run(&scratch, "check a.td b.td c.td --format json").json();
    assert_eq!(findings.as_array().unwrap().iter().map(|it| &it["path"]).collect::<Vec<_>>(), ["c.td"]);
}

#[test]
fn a_limit_is_an_error_for_patterns_and_no_finding() {
    let scratch = Scratch::new();
    scratch.write("a.td", "def A;\ninclude \"b.td\"\n");
    scratch.write("b.td", "include \"a.td\"\n");
    assert!(run(&scratch, "patterns a.td").expect_exit(2).stderr.contains("b.td:1: this include is in a ring"));
    let checked = run(&scratch, "check a.td --format json").expect_success();
    assert!(checked.json() == json!([]) && checked.stderr.contains("limit of 64"));
}
