//! `convergence-token` on generated functions, against `llvm-as`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::binary::findings;
use crate::support::cfg::Cfg;
use crate::support::tools;

const DECLARATIONS: &str = "declare i32 @together() #0\ndeclare i32 @apart()\nattributes #0 = { convergent }\n";
const MAKER: &str = "call token @llvm.experimental.convergence";

/// Mostly plausible: a block may make a token, and then makes calls with recent ones. Each result is named after the
/// function, so that the verifier's words tell which one they are about.
fn function(rng: &mut Rng, name: &str) -> String {
    let cfg = Cfg::random(rng, 6);
    let attributes = ["#0", "convergent", "convergent", "convergent", "#0", ""][rng.usize(..6)];
    let mut text = cfg.to_llvm(name).replace(") {", &format!(") {attributes} {{"));
    let mut tokens: Vec<String> = Vec::new();
    for block in 0..cfg.successors.len() {
        let mut calls = String::new();
        for place in 0..rng.usize(usize::from(block == 0)..3) {
            let token = match (tokens.first(), rng.u8(..40)) {
                (None, _) | (_, 0) => "none",
                (Some(first), 1..20) => first,
                _ => &tokens[tokens.len() - 1 - rng.usize(..tokens.len().min(2))],
            };
            let one = format!("\"convergencectrl\"(token {token})");
            let bundle = match rng.u8(..80) {
                0 => format!("[ {one}, {one} ]"),
                1 => "[ \"convergencectrl\"(i32 0) ]".to_owned(),
                2 => String::new(),
                _ => format!("[ {one} ]"),
            };
            let made = format!("%{name}.{block}.{place}");
            let call = match (tokens.is_empty(), place, rng.u8(..40)) {
                (true, _, ..20) | (_, _, 0) => format!("{MAKER}.entry()"),
                (true, ..) | (_, _, 1..8) => format!("{MAKER}.anchor()"),
                (_, _, 8) => format!("{MAKER}.anchor() {bundle}"),
                (_, 0, 9..24) | (_, _, 9) => format!("{MAKER}.loop() {bundle}"),
                (_, _, 24..28) => "call i32 @apart()".to_owned(),
                (_, _, 28) => "call i32 @apart() #0".to_owned(),
                (_, _, 29) => format!("call i32 @llvm.amdgcn.readfirstlane.i32(i32 0) {bundle}"),
                (_, _, 30) => "call i32 @llvm.amdgcn.readfirstlane.i32(i32 0)".to_owned(),
                _ => format!("call i32 @together() {bundle}"),
            };
            calls += &format!("  {made} = {call}\n");
            tokens.extend(call.starts_with(MAKER).then_some(made));
        }
        text = text.replace(&format!("b{block}:\n"), &format!("b{block}:\n{calls}"));
    }
    text
}

#[test]
fn the_rule_marks_the_functions_that_llvm_as_refuses() {
    const COUNT: usize = 3000;
    let mut rng = Rng::with_seed(1);
    let text = (0..COUNT).map(|index| function(&mut rng, &format!("f{index}"))).collect::<String>() + DECLARATIONS;
    let function_of = |line: &str| Some(line.strip_prefix("  %")?.split_once('.')?.0.to_owned());
    let complaints = tools::llvm("llvm-as").args(["-disable-output"]).stdin(&text).run().stderr;
    let refused: BTreeSet<String> = complaints.lines().filter_map(function_of).collect();
    let lines: Vec<&str> = text.lines().collect();
    let found = findings("llvm", &text);
    let faults = found.iter().filter(|finding| finding["code"] == "convergence-token");
    let marked: BTreeSet<String> =
        faults.filter_map(|finding| function_of(lines[finding["start"]["line"].as_u64()? as usize - 1])).collect();
    assert_eq!(marked.symmetric_difference(&refused).collect::<Vec<_>>(), [""; 0]);
    assert!((COUNT / 4..COUNT * 3 / 4).contains(&refused.len()), "{} were refused", refused.len());
    for words in
        ["well-nested", "Two static", "Cycle heart", "other than", "Cannot mix", "preceded", "must dominate all its"]
    {
        assert!(complaints.contains(words), "no function was refused with `{words}`");
    }
}
