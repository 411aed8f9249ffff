//! `orphaned-loop` against `mlir-opt --canonicalize` 19 and 22.

use fastrand::Rng;

use super::arithmetic::{CONSTANTS, chain};
use super::trial::{Tool, Trial};

fn observe(value: &str) -> String {
    format!("  func.call @observe({value}) : (i32) -> ()\n")
}

/// A branch to `into` or to `^exit`, mostly on a constant and mostly away from `into`.
fn guard(rng: &mut Rng, into: &str) -> String {
    let mut constant = || rng.choice(["%zero", "%one", "%six", "%ones"]).unwrap();
    let (left, right) = (constant(), constant());
    match rng.u8(..10) {
        0 => format!("  cf.cond_br %enter, {into}, ^exit\n"),
        1 | 2 => {
            let predicate = rng.choice(["eq", "ne", "slt", "sge", "ult", "ugt"]).unwrap();
            format!("  %test = arith.cmpi {predicate}, {left}, {right} : i32\n  cf.cond_br %test, {into}, ^exit\n")
        }
        3 => format!("  cf.switch {left} : i32, [default: ^exit, -1: {into}]\n"),
        4 => format!("  cf.switch {left} : i32, [default: {into}, 1: ^exit, 6: ^exit]\n"),
        5..=7 => format!("  cf.cond_br %no, {into}, ^exit\n"),
        _ => format!("  cf.cond_br %yes, ^exit, {into}\n"),
    }
}

/// A guarded loop that carries one value, varied in its way in, its body, its update and the order of its blocks.
fn guarded_loop(rng: &mut Rng) -> String {
    let enter = "^head(%n : i32)";
    let mut blocks = Vec::new();
    let start = match rng.u8(..12) {
        0 => {
            blocks.push(format!("^before:\n{}  cf.br {enter}\n", observe("%n")));
            guard(rng, "^before")
        }
        1..=3 => {
            blocks.push(format!("^guard:\n{}{}", observe("%n"), guard(rng, enter)));
            format!("  cf.cond_br %early, ^guard, {}\n", if rng.u8(..3) == 0 { enter } else { "^exit" })
        }
        _ => guard(rng, enter),
    };

    let length = rng.choice([0, 1, 1, 1, 1, 2]).unwrap();
    let next = if length == 0 { "%i" } else { "%next" };
    let mut work = [String::new(), String::new()];
    work[usize::from(rng.u8(..4) > 0)] = chain(rng, length, "%i", next);
    for place in &mut work {
        *place += &rng.choice([observe("%i"), observe("%n"), String::new()]).unwrap();
    }
    let [in_head, in_latch] = work;

    let body = match rng.u8(..8) {
        0 => vec![format!("^body:\n{}  cf.br ^latch\n", observe("%n"))],
        1 => vec![format!("^body:\n{}  cf.cond_br %side, ^exit, ^latch\n", observe("%n"))],
        2 => vec![
            "^body:\n  cf.cond_br %side, ^left, ^latch\n".to_owned(),
            format!("^left:\n{}  cf.br ^latch\n", observe("%n")),
        ],
        _ => Vec::new(),
    };
    let onward = if body.is_empty() { "^latch" } else { "^body" };
    let test = if rng.u8(..10) == 0 { format!("cf.br {onward}") } else { format!("cf.cond_br %done, ^exit, {onward}") };
    blocks.push(format!("^head(%i: i32):\n{in_head}  {test}\n"));
    blocks.extend(body);
    let back = rng.choice(["cf.cond_br %again, ^exit,", "cf.cond_br %no, ^exit,"]).filter(|_| rng.u8(..6) == 0);
    blocks.push(format!("^latch:\n{in_latch}  {} ^head({next} : i32)\n", back.unwrap_or("cf.br")));
    blocks.push("^exit:\n  return\n".to_owned());
    if rng.u8(..4) == 0 {
        rng.shuffle(&mut blocks);
    }
    format!(
        "func.func private @observe(i32)\n\
         func.func @main(%n: i32, %flag: i1, %enter: i1, %early: i1, %done: i1, %side: i1, %again: i1) {{\n\
         {CONSTANTS}{start}{}}}\n",
        blocks.concat()
    )
}

#[test]
fn marks_what_hangs_or_crashes_the_canonicalizer() {
    let tools = [Tool::mlir_opt(22, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("orphaned-loop", guarded_loop, &tools).assert_predicts();
}
