//! `canonicalize-loop` against `mlir-opt --canonicalize` 19.

use fastrand::Rng;

use super::trial::{Tool, Trial};

/// A function of a few blocks, most of them a lone `cf.br`, some with an argument or a call.
fn function_of_branches(rng: &mut Rng) -> String {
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

#[test]
fn marks_what_hangs_the_canonicalizer_in_either_order() {
    let tools = [Tool::mlir_opt(19, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize=top-down=false")];
    Trial::of("canonicalize-loop", function_of_branches, &tools).assert_predicts();
}

#[test]
fn says_which_rings_hang_in_the_default_order() {
    let tools = [Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("canonicalize-loop", function_of_branches, &tools).saying("never returns").assert_predicts();
}
