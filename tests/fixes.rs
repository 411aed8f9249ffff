//! Code actions through the server: how each kind of client gets them, and what LLVM and MLIR make of the results.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::cfg::Cfg;
use crate::support::loops::{function_of_branches, guarded_loop};
use crate::support::lsp::{self, Client};
use crate::support::programs::{LLVM_DECLARATIONS, MLIR_DECLARATIONS, Program, outputs};
use crate::support::tools::{llvm, mlir_opt};

const DELETIONS: &[&str] = &["unreachable-block", "dead-value-cycle"];

fn actions(client: &mut Client, uri: &str, at: &Value, mut context: Value) -> Vec<Value> {
    context["diagnostics"] = json!([]);
    let found = client.ask("codeAction", uri, json!({"range": {"start": at, "end": at}, "context": context}));
    found.as_array().unwrap().clone()
}

/// Applies the preferred fix for the first finding of some rules until none is left. Each must have a fix.
fn fixed(client: &mut Client, name: &str, text: &str, rules: &[&str]) -> String {
    client.received.clear();
    let uri = client.open(name, text);
    for _ in 0..200 {
        let diagnostics = client.diagnostics(&uri);
        let Some(found) = diagnostics.iter().find(|it| rules.contains(&it["code"].as_str().unwrap())) else {
            let text = client.text(&uri).to_owned();
            client.close(&uri);
            return text;
        };
        let offered = actions(client, &uri, &found["range"]["start"], json!({"only": ["quickfix"]}));
        let fix = offered.iter().find(|it| it["isPreferred"] == true && it["diagnostics"][0]["code"] == found["code"]);
        let fix = fix.unwrap_or_else(|| panic!("no fix for {found} in\n{}", client.text(&uri)));
        client.apply(&uri, &fix["edit"]["changes"][&uri]);
    }
    panic!("the fixes do not end on\n{text}");
}

/// For each function of a module, whether `opt` finds a cycle with several entries.
fn irreducible(module: &str) -> Vec<bool> {
    let run = llvm("opt").args(["-passes=print<cycles>", "-disable-output"]).stdin(module).run().expect_success();
    let has_several =
        |function: &str| function.split("entries(").skip(1).any(|it| it.split(')').next().unwrap().contains(' '));
    run.stderr.split("CycleInfo for function").skip(1).map(has_several).collect()
}

fn irreducible_programs(seed: u64, count: usize) -> Vec<Program> {
    let mut rng = Rng::with_seed(seed);
    let graphs: Vec<Cfg> = (0..count * 6).map(|_| Cfg::random(&mut rng, 12)).collect();
    let verdicts = irreducible(&module("", &graphs, Cfg::to_llvm));
    let chosen = graphs.into_iter().zip(verdicts).filter(|&(_, is_irreducible)| is_irreducible).take(count);
    let programs: Vec<Program> = chosen.map(|(graph, _)| Program::on(graph, &mut rng)).collect();
    assert_eq!(programs.len(), count);
    programs
}

fn module<T>(declarations: &str, functions: &[T], write: fn(&T, &str) -> String) -> String {
    functions.iter().zip(0..).fold(declarations.to_owned(), |text, (it, index)| text + &write(it, &format!("f{index}")))
}

/// Fixes programs, half of them as written and half as `opt` prints them with numbers for names, and gives the modules.
fn fix_llvm_programs(count: usize, rules: &[&str]) -> [String; 2] {
    let mut client = Client::start();
    [false, true].map(|is_numbered| {
        let programs = irreducible_programs(u64::from(is_numbered), count / 2);
        let mut before = module(LLVM_DECLARATIONS, &programs, Program::to_llvm);
        if is_numbered {
            before = llvm("opt").args(["-S", "-passes=strip"]).stdin(&before).run().expect_success().stdout;
        }
        let after: String = before.split_inclusive("\n}\n").map(|it| fixed(&mut client, "a.ll", it, rules)).collect();
        assert_ne!(after, before);
        llvm("llvm-as").args(["-", "--disable-output"]).stdin(&after).run().expect_success();
        assert_eq!(outputs(&after, programs.len()), outputs(&before, programs.len()));
        after
    })
}

#[test]
fn guarded_llvm_programs_are_reducible_and_print_the_same() {
    for module in fix_llvm_programs(500, &["irreducible-cycle"]) {
        assert_eq!(irreducible(&module), [false; 250]);
    }
}

#[test]
fn llvm_programs_print_the_same_without_their_dead_code() {
    let [_, numbered] = fix_llvm_programs(80, DELETIONS);
    // LLVM 22 accepts gaps in the numbers, but closes them when it prints.
    let printed = llvm("opt").arg("-S").stdin(&numbered).run().expect_success().stdout;
    let code = |text: &str| text.lines().map(|it| it.split(';').next().unwrap().trim().to_owned()).collect::<Vec<_>>();
    assert_eq!(code(&numbered), code(&printed));
}

fn after_mlir_opt(text: &str, options: &[&str]) -> String {
    mlir_opt(22).args(options).stdin(text).run().expect_success().stdout
}

/// Lowering leaves unreachable blocks alone, so they go first.
fn translated(mlir: &str) -> String {
    let lowered = after_mlir_opt(mlir, &["--canonicalize=region-simplify=normal", "--convert-to-llvm"]);
    let module = llvm("mlir-translate").arg("--mlir-to-llvmir").stdin(lowered).run().expect_success().stdout;
    // An imported module has a data layout, which `lli` wants to be its own.
    module.split_inclusive('\n').filter(|line| !line.starts_with("target datalayout")).collect()
}

/// Fixes programs in the syntax that `write` gives them, and returns the results.
fn fix_mlir_programs(write: fn(&[Program]) -> String) -> [String; 2] {
    const COUNT: usize = 12;
    let (mut client, before) = (Client::start(), write(&irreducible_programs(2, COUNT)));
    let expected = outputs(&translated(&before), COUNT);
    [&["irreducible-cycle"], DELETIONS].map(|rules| {
        let after = fixed(&mut client, "a.mlir", &before, rules);
        assert_ne!(after, before);
        assert_eq!(outputs(&translated(&after), COUNT), expected, "{after}");
        after
    })
}

fn in_cf_dialect(programs: &[Program]) -> String {
    module(MLIR_DECLARATIONS, programs, Program::to_mlir)
}

#[test]
fn fixed_mlir_programs_print_the_same_and_suit_19_too() {
    for module in fix_mlir_programs(in_cf_dialect) {
        mlir_opt(19).stdin(module).run().expect_success();
    }
}

#[test]
fn fixed_mlir_programs_print_the_same_in_generic_form() {
    fix_mlir_programs(|programs| after_mlir_opt(&in_cf_dialect(programs), &["--mlir-print-op-generic"]));
}

#[test]
fn fixed_mlir_programs_print_the_same_in_the_llvm_dialect() {
    fix_mlir_programs(|programs| {
        let module = module(LLVM_DECLARATIONS, programs, Program::to_llvm);
        llvm("mlir-translate").arg("--import-llvm").stdin(module).run().expect_success().stdout
    });
}

#[test]
fn the_canonicalizer_finishes_after_the_ring_and_orphan_fixes() {
    const SEPARATOR: &str = "// -----\n";
    let mut client = Client::start();
    for (rule, generate) in
        [("canonicalize-loop", function_of_branches as fn(&mut Rng) -> _), ("orphaned-loop", guarded_loop)]
    {
        let inputs: Vec<String> = (0..250).map(|seed| generate(&mut Rng::with_seed(seed))).collect();
        let custom = inputs.join(SEPARATOR);
        let generic =
            after_mlir_opt(&custom, &["--split-input-file", "--mlir-print-op-generic", "--mlir-print-debuginfo"]);
        let chunks = custom.split(SEPARATOR).chain(generic.split(SEPARATOR));
        let changed = |before| Some(fixed(&mut client, "a.mlir", before, &[rule])).filter(|after| after != before);
        let results: Vec<String> = chunks.filter_map(changed).collect();
        assert!(results.len() >= 60, "{rule}: {}", results.len());
        for (version, pass) in [(19, "--canonicalize"), (19, "--canonicalize=top-down=false"), (22, "--canonicalize")] {
            mlir_opt(version).args(["--split-input-file", pass]).stdin(results.join(SEPARATOR)).run().expect_success();
        }
    }
}

const STALE: &str = "define void @f() {\n  ret void\nstale:\n  ret void\n}\n";
const TIDY: &str = "define void @f() {\n  ret void\n}\n";

/// The first action on the line of the unreachable block.
fn first_action(client: &mut Client, text: &str) -> (String, Value) {
    let uri = client.open("a.ll", text);
    let at = client.at(&uri, "stale:");
    let action = actions(client, &uri, &at, json!({})).remove(0);
    assert_eq!(action["title"], "Delete the unreachable block %stale");
    (uri, action)
}

fn run_command(client: &mut Client, uri: &str, command: &Value) {
    client.request("workspace/executeCommand", command.clone());
    let edit = client.wait_for_method("workspace/applyEdit");
    client.apply(uri, &edit["edit"]["changes"][uri]);
}

#[test]
fn a_client_that_resolves_gets_the_edit_late_and_never_a_stale_one() {
    let mut capabilities = lsp::capabilities();
    capabilities["textDocument"]["codeAction"]["dataSupport"] = json!(true);
    capabilities["textDocument"]["codeAction"]["resolveSupport"] = json!({"properties": ["edit"]});
    let mut client = Client::initialize(capabilities, Value::Null);
    let (uri, action) = first_action(&mut client, STALE);
    assert_eq!(action["edit"], Value::Null);
    let resolved = client.request("codeAction/resolve", action.clone());
    client.replace(&uri, "@f", "@g");
    assert_eq!(client.request_error("codeAction/resolve", action)["code"], -32803);
    client.apply(&uri, &resolved["edit"]["changes"][&uri]);
    assert_eq!(client.text(&uri), TIDY.replace("@f", "@g"));
}

#[test]
fn a_client_without_literals_gets_a_command() {
    let mut client = Client::initialize(json!({"workspace": {"applyEdit": true}}), Value::Null);
    let (uri, command) = first_action(&mut client, STALE);
    run_command(&mut client, &uri, &command);
    assert_eq!(client.text(&uri), TIDY);
}

#[test]
fn a_large_function_is_not_rewritten_until_the_user_chooses() {
    let mut capabilities = lsp::capabilities();
    capabilities["workspace"]["applyEdit"] = json!(true);
    let mut client = Client::initialize(capabilities, Value::Null);
    assert!(first_action(&mut client, STALE).1["edit"].is_object());
    let padded = |text: &str| text.replace("{\n", &format!("{{\n{}", "  fence acquire\n".repeat(5000)));
    let (uri, action) = first_action(&mut client, &padded(STALE));
    assert_eq!(action["edit"], Value::Null);
    run_command(&mut client, &uri, &action["command"]);
    assert!(client.text(&uri) == padded(TIDY));
}

#[test]
fn the_kinds_that_are_asked_for_decide_what_is_offered() {
    let mut client = Client::start();
    let uri = client.open("a.ll", "define i32 @f(i32 %arg) {\n  %7 = add i32 %agr, 1\n  ret i32 %7\n}\n");
    let at = client.at(&uri, "add");
    let mut kinds = |context| {
        let mut kinds: Vec<Value> =
            actions(&mut client, &uri, &at, context).iter().map(|it| it["kind"].clone()).collect();
        kinds.dedup();
        kinds
    };
    assert_eq!(kinds(json!({})), ["quickfix", "source.renumber"]);
    assert_eq!(kinds(json!({"triggerKind": 2})), ["quickfix"]);
    assert_eq!(kinds(json!({"only": ["source"]})), ["source.renumber"]);
    assert_eq!(kinds(json!({"only": ["source.fixAll", "refactor"]})), [""; 0]);
}
