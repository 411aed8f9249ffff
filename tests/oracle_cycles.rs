//! Cycles on generated functions, against `opt -passes='print<cycles>'`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::binary::cyclens;
use crate::support::cfg::Cfg;
use crate::support::tools;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cycle {
    depth: u64,
    header: String,
    entries: BTreeSet<String>,
    blocks: BTreeSet<String>,
}

type Functions = BTreeMap<String, BTreeSet<Cycle>>;

fn module(seed: u64, print: fn(&Cfg, &str) -> String) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..600).map(|n| print(&Cfg::random(&mut rng, [6, 15, 45][n % 3]), &format!("f{n}"))).collect()
}

/// Reads lines such as `depth=2: entries(b3 b1) b2`.
fn of_opt(text: &str) -> Functions {
    let run = tools::llvm("opt").args(["-disable-output", "-passes=print<cycles>"]).stdin(text).run().expect_success();
    let cycle = |line: &str| {
        let (depth, rest) = line.trim().strip_prefix("depth=")?.split_once(": entries(")?;
        let (entries, others) = rest.split_once(')')?;
        let names = |list: &str| {
            list.split_whitespace().map(|name| name.trim_start_matches('%').to_owned()).collect::<Vec<_>>()
        };
        Some(Cycle {
            depth: depth.parse().ok()?,
            header: names(entries).remove(0),
            entries: names(entries).into_iter().collect(),
            blocks: [names(entries), names(others)].concat().into_iter().collect(),
        })
    };
    let function =
        |report: &str| (report.lines().next().unwrap().to_owned(), report.lines().filter_map(cycle).collect());
    let functions: Functions = run.stderr.split("CycleInfo for function: ").skip(1).map(function).collect();
    let hard = functions.values().flatten().filter(|cycle| cycle.depth > 1 && cycle.entries.len() > 1).count();
    assert!(hard > 50, "only {hard} nested irreducible cycles were generated");
    functions
}

fn of_cyclens(language: &str, text: &str) -> Functions {
    let run = cyclens(&["cycles", "-", "--language", language, "--format", "json"]).stdin(text).run().expect_success();
    assert_eq!(run.stderr, "");
    let name = |name: &Value| name.as_str().unwrap().to_owned();
    let names = |list: &Value| list.as_array().unwrap().iter().map(name).collect();
    let cycle = |cycle: &Value| Cycle {
        depth: cycle["depth"].as_u64().unwrap(),
        header: name(&cycle["header"]),
        entries: names(&cycle["entries"]),
        blocks: names(&cycle["blocks"]),
    };
    let function = |it: &Value| (name(&it["name"]), it["cycles"].as_array().unwrap().iter().map(cycle).collect());
    run.json()["functions"].as_array().unwrap().iter().map(function).collect()
}

#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(
    ours: &Functions,
    theirs: &Functions,
    view: impl Fn(&BTreeSet<Cycle>) -> T,
) {
    assert!(ours.keys().eq(theirs.keys()));
    for (name, cycles) in ours {
        assert_eq!(view(cycles), view(&theirs[name]), "@{name}");
    }
}

fn whole(cycles: &BTreeSet<Cycle>) -> String {
    format!("{cycles:?}")
}

#[test]
fn llvm_cycles_are_those_of_opt() {
    let named = module(1, Cfg::to_llvm);
    assert_same(&of_cyclens("llvm", &named), &of_opt(&named), whole);
    let numbered = tools::llvm("opt").args(["-S", "-passes=strip"]).stdin(named).run().expect_success().stdout;
    assert_same(&of_cyclens("llvm", &numbered), &of_opt(&numbered), whole);
}

#[test]
fn mlir_cycles_are_those_of_the_same_graphs_in_opt() {
    assert_same(&of_cyclens("mlir", &module(2, Cfg::to_mlir)), &of_opt(&module(2, Cfg::to_llvm)), whole);
}

#[test]
fn imported_functions_keep_their_cycles_in_custom_and_generic_syntax() {
    // The import renames blocks.
    let shapes = |cycles: &BTreeSet<Cycle>| {
        let mut shapes: Vec<_> = cycles.iter().map(|it| (it.depth, it.entries.len(), it.blocks.len())).collect();
        shapes.sort_unstable();
        shapes
    };
    let text = module(3, Cfg::to_llvm);
    let expected = of_opt(&text);
    for options in [&["--import-llvm"][..], &["--import-llvm", "--mlir-print-op-generic"]] {
        let imported = tools::llvm("mlir-translate").args(options).stdin(&text).run().expect_success().stdout;
        assert_same(&of_cyclens("mlir", &imported), &expected, shapes);
    }
}
