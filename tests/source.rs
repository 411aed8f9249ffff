//! Cycles and findings in the user's own terms, on what clang makes of small programs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::binary::cyclens;
use crate::support::lsp::Client;
use crate::support::process::Process;
use crate::support::tools;

const WALK: &str = "int step(int);
static inline void scale(float *x, int n) {
#pragma clang loop unroll_count(3) vectorize(disable)
  for (int i = 0; i < n; i++)
    x[i] = step(i);
}
void rows(float *x, int n) {
  for (int k = 0; k < 100; k++)
    scale(x, step(n));
}
void shuttle(int n) {
  if (step(n))
    goto right;
left:
  step(1);
right:
  if (step(2))
    goto left;
}
";

const GENERATOR: &str = "namespace std {
template <class R, class...> struct coroutine_traits { using promise_type = typename R::promise_type; };
template <class = void> struct coroutine_handle {
  void *frame;
  operator coroutine_handle<void>() noexcept { return {frame}; }
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
};
}
struct Pause {
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<>) noexcept;
  void await_resume() noexcept {}
};
struct Task { struct promise_type {
  Task get_return_object() { return {}; }
  Pause initial_suspend() noexcept { return {}; }
  Pause final_suspend() noexcept { return {}; }
  void return_void() {}
  void unhandled_exception() {}
}; };
int step(int) noexcept;
Task pauses(int n) {
  for (int i = 0; i < n; i++) {
    if (step(i)) co_await Pause{};
    step(-i);
  }
}
Task jumps(bool skip) {
  if (skip) goto right;
left:
  step(1);
right:
  if (step(2)) goto left;
  co_return;
}
";

/// A folder with `src/NAME`, and its IR as `build/out.ll`.
fn compiled(name: &str, program: &str, flags: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    ["src", "build"].iter().for_each(|folder| fs::create_dir(root.path().join(folder)).unwrap());
    fs::write(root.path().join("src").join(name), program).unwrap();
    let output = ["-g", "-S", "-emit-llvm", "-fno-discard-value-names", "-o", "build/out.ll"];
    tools::llvm("clang").args(flags).args(output).arg(format!("src/{name}")).folder(root.path()).run().expect_success();
    root
}

fn walk() -> TempDir {
    compiled("walk.c", WALK, &["-O1", "-fno-unroll-loops"])
}

fn output(root: &Path, arguments: &[&str]) -> String {
    cyclens(arguments).arg("build/out.ll").folder(root).run().expect_success().stdout
}

fn parsed(root: &Path, arguments: &[&str]) -> Value {
    serde_json::from_str(&output(root, arguments)).unwrap()
}

fn lines(sources: &Value) -> Vec<u64> {
    let mut lines: Vec<u64> = sources.as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn cycles_and_pictures_name_their_lines() {
    let root = walk();
    let cycles =
        |name| parsed(root.path(), &["cycles", "--format=json", "--function", name])["functions"][0]["cycles"].take();
    let rows = cycles("rows");
    let (outer, inner) = (&rows[0], &rows[1]["source"]);
    assert_eq!((&outer["source"]["path"], &outer["source"]["line"]), (&json!("src/walk.c"), &json!(8)));
    assert_eq!((&outer["tripCount"], &outer["hints"][0]), (&json!(100), &json!("must progress")));
    assert_eq!(json!([inner["line"], inner["column"], inner["function"]]), json!([4, 3, "scale"]));
    assert_eq!(lines(&inner["inlinedAt"]), [9]);
    assert_eq!(lines(&cycles("shuttle")[0]["entrySources"]), [15, 17]);

    let tree = output(root.path(), &["cycles"]);
    assert!(tree.contains("; at src/walk.c:4:3 in scale, inlined at src/walk.c:9:5 in rows"), "{tree}");
    assert!(tree.contains("%left (walk.c:15)"), "{tree}");
    for (format, caption) in [("dot", "depth 2 · walk.c:4"), ("mermaid", "walk.c#58;4")] {
        let picture = output(root.path(), &["graph", "--function=rows", "--format", format]);
        assert!(picture.contains(caption), "{picture}");
    }
}

#[test]
fn a_finding_names_its_lines_in_every_format() {
    let root = walk();
    let finding = &parsed(root.path(), &["check", "--format=json"])[0];
    assert_eq!(json!([finding["code"], finding["source"]["line"]]), json!(["irreducible-cycle", 17]));
    let text = output(root.path(), &["check"]);
    assert!(
        text.contains("entry %left (walk.c:15)") && text.contains("= source: src/walk.c:17:7 in shuttle"),
        "{text}"
    );

    let sarif = parsed(root.path(), &["check", "--format=sarif"]);
    let related = sarif["runs"][0]["results"][0]["relatedLocations"].as_array().unwrap();
    let source = &related.iter().find(|it| it["message"]["text"] == "in the source").unwrap()["physicalLocation"];
    assert_eq!(
        *source,
        json!({"artifactLocation": {"uri": "src/walk.c"}, "region": {"startLine": 17, "startColumn": 7}})
    );

    let annotation = |root: &Path| output(root, &["check", "--format=github"]);
    let on_source = "::warning title=irreducible-cycle,file=src/walk.c,line=17,col=7::";
    assert!(annotation(root.path()).starts_with(on_source));
    let elsewhere = TempDir::new().unwrap();
    let moved = elsewhere.path().join("checkout");
    fs::rename(root.path(), &moved).unwrap();
    assert!(annotation(&moved).starts_with(on_source));
    fs::remove_file(moved.join("src/walk.c")).unwrap();
    assert!(annotation(&moved).starts_with("::warning title=irreducible-cycle,file=build/out.ll,"));
}

#[test]
fn an_editor_goes_to_the_source() {
    let root = walk();
    let (ir, source) = (root.path().join("build/out.ll"), root.path().canonicalize().unwrap().join("src/walk.c"));
    let (uri, source) = (format!("file://{}", ir.display()), format!("file://{}", source.display()));
    let at = |line, character| {
        let position = json!({"line": line, "character": character});
        json!({"uri": source, "range": {"start": position, "end": position}})
    };
    let mut client = Client::start();
    client.open_uri(&uri, "llvm", &fs::read_to_string(ir).unwrap());
    let related = client.diagnostics(&uri)[0]["relatedInformation"].clone();
    assert!(
        related.as_array().unwrap().contains(&json!({"message": "in the source", "location": at(16, 6)})),
        "{related}"
    );
    assert_eq!(client.ask("declaration", &uri, json!({"position": client.at(&uri, "left:")})), at(14, 2));
    let hover = client.hover(&uri, "for.body.i:");
    assert!(hover.contains(&format!("[`walk.c:8`](<{source}#L8,3>) · trip count 100 · must progress")), "{hover}");

    let lenses = client.ask("codeLens", &uri, json!({}));
    let unresolved = lenses.as_array().unwrap().iter().find(|lens| lens.get("command").is_none()).unwrap();
    let command = &client.request("codeLens/resolve", unresolved.clone())["command"];
    assert!(command["title"].as_str().unwrap().starts_with("walk.c:8 · must progress"), "{command}");
    let call = json!({"command": command["command"], "arguments": command["arguments"]});
    assert_eq!(client.request("workspace/executeCommand", call), at(7, 2));

    let graph =
        client.request("cyclens/graph", json!({"textDocument": {"uri": uri}, "position": client.at(&uri, "left:")}));
    assert_eq!(graph["cycles"][0]["source"]["line"], 17);
}

#[test]
fn an_editor_has_the_source_of_a_finding_across_functions() {
    let kernel = "void wait(void) { __builtin_amdgcn_s_barrier(); }
void first(void) {
  if (__builtin_amdgcn_workitem_id_x() == 0)
    wait();
}
";
    let root = compiled("first.c", kernel, &["-target", "amdgcn-amd-amdhsa", "-nogpulib"]);
    let ir = root.path().join("build/out.ll");
    let (mut client, uri) = (Client::start(), format!("file://{}", ir.display()));
    client.open_uri(&uri, "llvm", &fs::read_to_string(ir).unwrap());
    let related = client.diagnostics(&uri)[0]["relatedInformation"].clone();
    let own = related.as_array().unwrap().iter().find(|it| it["message"] == "in the source").unwrap();
    assert_eq!(own["location"]["range"]["start"], json!({"line": 3, "character": 4}));
}

#[test]
fn a_pass_log_names_the_lines_of_its_hazards() {
    let root = walk();
    let hazard_in = |compiler: Process| {
        let log = compiler.folder(root.path()).run().expect_success().stderr;
        let text = cyclens(&["passes", "-"]).stdin(&log).run().expect_success().stdout;
        let source = cyclens(&["passes", "-", "--format=json"]).stdin(&log).run().json()["hazards"][0]["source"].take();
        assert!(text.contains(&format!("At src/walk.c:{}", source["line"])), "{text}");
        source["line"].as_u64().unwrap()
    };
    // The last dump is of the function alone, with no metadata.
    let passes = ["-passes=globaldce,function(instcombine)", "-print-after-all", "-disable-output", "build/out.ll"];
    assert_eq!(hazard_in(tools::llvm("opt").args(passes)), 17);
    let back_end = ["-print-after=finalize-isel", "-o", "build/out.s", "build/out.ll"];
    assert!([15, 17].contains(&hazard_in(tools::llvm("llc").args(back_end))));
}

#[test]
fn a_suspend_point_is_told_from_a_goto_in_a_coroutine() {
    for level in ["-O0", "-O2"] {
        let root = compiled("task.cpp", GENERATOR, &["-std=c++20", level]);
        let findings = parsed(root.path(), &["check", "--format=json"]);
        let mut blamed: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
        for finding in findings.as_array().unwrap().iter().filter(|it| it["code"] == "irreducible-cycle") {
            let message = finding["message"].as_str().unwrap();
            assert_ne!(message.contains("suspend point in a loop"), message.contains("Route the entries"));
            blamed
                .entry(finding["source"]["function"].as_str().unwrap())
                .or_default()
                .push(message.contains("suspend"));
        }
        assert!(!blamed["pauses"].contains(&false) && !blamed["jumps"].contains(&true), "{level}: {blamed:?}");
    }
}
