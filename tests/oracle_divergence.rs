//! Divergence against `opt -passes='print<uniformity>'`.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::support::binary::cyclens;
use crate::support::cfg::Cfg;
use crate::support::tools;

#[derive(Debug, Default, PartialEq)]
struct Divergent {
    values: BTreeSet<String>,
    branches: BTreeSet<String>,
    exits: BTreeSet<String>,
}

fn of_opt(text: &str) -> BTreeMap<String, Divergent> {
    let opt = tools::llvm("opt").args(["-disable-output", "-passes=print<uniformity>"]);
    let function = |report: &str| {
        let (name, report) = report.split_once("':").unwrap();
        let (mut found, mut section, mut block) = (Divergent::default(), "", "");
        for line in report.lines() {
            let first_value = || line.split_once('%').map(|(_, rest)| rest.split(' ').next().unwrap().to_owned());
            match (section, line.starts_with("  DIVERGENT:")) {
                _ if line.starts_with("BLOCK ") => block = &line["BLOCK ".len()..],
                _ if line.starts_with(char::is_uppercase) => section = line,
                ("CYCLES WITH DIVERGENT EXIT:", _) => {
                    found.exits.extend(line.split(['(', ' ', ')']).nth(4).map(Into::into))
                }
                ("TERMINATORS", true) => found.branches.extend([block.to_owned()]),
                ("DIVERGENT ARGUMENTS:", true) => found.values.extend(first_value()),
                (_, true) if line["  DIVERGENT:".len()..].trim().starts_with('%') => found.values.extend(first_value()),
                _ => {}
            }
        }
        (name.to_owned(), found)
    };
    opt.stdin(text).run().expect_success().stderr.split("UniformityInfo for function '").skip(1).map(function).collect()
}

fn of_cyclens(text: &str) -> BTreeMap<String, Divergent> {
    let run =
        cyclens(&["divergence", "-", "--language", "llvm", "--format", "json"]).stdin(text).run().expect_success();
    let name = |name: &Value| name.as_str().unwrap().to_owned();
    let function = |it: &Value| {
        let [values, branches] =
            ["values", "branches"].map(|key| it[key].as_array().unwrap().iter().map(name).collect());
        let left_apart = it["cycles"].as_array().unwrap().iter().filter(|cycle| cycle["divergentExit"] == true);
        (name(&it["name"]), Divergent { values, branches, exits: left_apart.map(|it| name(&it["header"])).collect() })
    };
    run.json()["functions"].as_array().unwrap().iter().map(function).collect()
}

#[track_caller]
fn assert_same(text: &str) -> BTreeMap<String, Divergent> {
    let (ours, theirs) = (of_cyclens(text), of_opt(text));
    assert!(ours.keys().eq(theirs.keys()));
    ours.iter().for_each(|(name, found)| assert_eq!(*found, theirs[name], "@{name}"));
    theirs
}

/// Each block steps one of two variables and branches on it, on the lane, or on a kernel argument.
fn kernel(rng: &mut Rng, name: usize) -> String {
    let cfg = Cfg::random(rng, [6, 12, 30][name % 3]);
    let mut text = cfg.to_llvm("kernel").replace("void @kernel", &format!("amdgpu_kernel void @k{name}"));
    for block in 0..cfg.successors.len() {
        let (read, written) = (rng.u8(..2), rng.u8(..2));
        let tested = ["%lane", "%key", "%key", "%key", &format!("%new{block}")][rng.usize(..5)].to_owned();
        let start = if block > 0 {
            ""
        } else {
            "%slot0 = alloca i32\n%slot1 = alloca i32\nstore i32 0, ptr %slot0\n%lane = call i32 @llvm.amdgcn.workitem.id.x()\n"
        };
        let label = format!("b{block}:\n");
        let steps = format!(
            "{start}%old{block} = load i32, ptr %slot{read}\n%new{block} = add i32 %old{block}, 1\nstore i32 %new{block}, ptr %slot{written}\n"
        );
        let (before, after) = text.split_once(&label).unwrap();
        let after = if cfg.successors[block].len() > 1 { after.replacen("%key", &tested, 1) } else { after.to_owned() };
        text = format!("{before}{label}{steps}{after}");
    }
    text
}

#[test]
fn generated_kernels_diverge_as_in_opt() {
    let mut rng = Rng::with_seed(1);
    let kernels: String = (0..600).map(|name| kernel(&mut rng, name)).collect();
    for passes in ["-passes=mem2reg", "-passes=function(mem2reg),strip"] {
        let promoted = tools::llvm("opt").args(["-S", passes]).stdin(&kernels).run().expect_success().stdout;
        let found = assert_same(&format!("target triple = \"amdgcn-amd-amdhsa\"\n{promoted}"));
        assert!(found.values().filter(|it| !it.exits.is_empty()).count() > 60);
    }
}

#[test]
fn the_sources_of_each_target_are_those_of_opt() {
    for triple in ["amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"] {
        let found = assert_same(&format!("target triple = \"{triple}\"\n{}", include_str!("inputs/sources.ll")));
        assert!(found["memory"].values.contains("private") && !found["memory"].values.contains("global"));
    }
    let on_cpu = of_cyclens(&format!("target triple = \"x86_64\"\n{}", include_str!("inputs/sources.ll")));
    assert!(on_cpu.values().all(|found| *found == Divergent::default()));
}
