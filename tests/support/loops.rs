//! Seeded MLIR functions that often trip the canonicalizer: rings of branches, and loops behind a constant.

use fastrand::Rng;

use super::arithmetic::{CONSTANTS, chain};

/// A function of a few blocks, most of them a lone `cf.br`, some with an argument or a call.
pub fn function_of_branches(rng: &mut Rng) -> String {
    let count = rng.usize(3..8);
    let takes_argument: Vec<bool> = (0..count).map(|block| block == 0 || rng.u8(..4) == 0).collect();
    let conditions: String = (0..count).map(|block| format!(", %c{block}: i1")).collect();
    let mut text = format!("func.func private @observe(i32)\nfunc.func @main(%a0: i32{conditions}) {{\n");
    for block in 0..count {
        let value = if takes_argument[block] && rng.u8(..4) > 0 { block } else { 0 };
        if block > 0 {
            let argument = if takes_argument[block] { format!("(%a{block}: i32)") } else { String::new() };
            text += &format!("^b{block}{argument}:\n");
        }
        if rng.u8(..12) == 0 {
            text += &format!("  func.call @observe(%a{value}) : (i32) -> ()\n");
        }
        let [first, second] = [(); 2].map(|()| {
            let target = rng.usize(1..count);
            if takes_argument[target] { format!("^b{target}(%a{value} : i32)") } else { format!("^b{target}") }
        });
        text += &match rng.u8(..20) {
            0 => format!("  cf.switch %a0 : i32, [default: {first}, 4: {second}]\n"),
            1..=3 => format!("  cf.cond_br %c{block}, {first}, {second}\n"),
            4 if block > 0 => "  return\n".to_owned(),
            5 => format!("  llvm.br {first}\n"),
            _ => format!("  cf.br {first}\n"),
        };
    }
    text + "}\n"
}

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
pub fn guarded_loop(rng: &mut Rng) -> String {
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
