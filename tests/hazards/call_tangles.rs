//! `tangled-recursion` against `mlir-opt --inline` 19.

use fastrand::Rng;

use super::trial::{Tool, Trial};

/// Three to seven functions that each make one or two calls, seldom to themselves.
fn call_graph(rng: &mut Rng) -> String {
    let count = rng.usize(3..8);
    let mut text = String::new();
    for caller in 0..count {
        text += &format!("func.func @f{caller}() {{\n");
        for _ in 0..rng.usize(1..3) {
            let callee = if rng.u8(..12) == 0 { caller } else { (caller + rng.usize(1..count)) % count };
            text += &format!("  call @f{callee}() : () -> ()\n");
        }
        text += "  return\n}\n";
    }
    text
}

#[test]
fn marks_what_the_inliner_keeps_expanding() {
    Trial::of("tangled-recursion", call_graph, &[Tool::mlir_opt(19, "--inline")]).assert_predicts();
}
