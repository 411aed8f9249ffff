//! `self-reference` against `mlir-opt --canonicalize` and `opt`.

use fastrand::Rng;

use super::trial::{Tool, Trial};
use crate::support::arithmetic::{CONSTANTS, chain};

/// Ops that define `%x`, in most cases from `%x`.
fn feedback(rng: &mut Rng) -> String {
    let length = rng.choice([1, 1, 1, 2, 2, 3]).unwrap();
    match rng.u8(..14) {
        0 => chain(rng, length, "%n", "%x"),
        1 => chain(rng, length, "%held", "%x") + "  %held = \"wire.register\"(%x) : (i32) -> i32\n",
        2 => "  %x = builtin.unrealized_conversion_cast %x : i32 to i32\n".to_owned(),
        3 => format!(
            "  %wide = builtin.unrealized_conversion_cast %x : i32 to i64\n  \
             %x = builtin.unrealized_conversion_cast {} to i32\n",
            rng.choice(["%wide : i64", "%wide, %n : i64, i32"]).unwrap()
        ),
        _ => chain(rng, length, "%x", "%x"),
    }
}

const SINK: &str = "  \"wire.output\"(%x) : (i32) -> ()\n";

fn graph_region(rng: &mut Rng) -> String {
    let inputs = "  %n = \"wire.input\"() : () -> i32\n  %flag = \"wire.input\"() : () -> i1\n";
    format!("module {{\n{CONSTANTS}{inputs}{}{SINK}}}\n", feedback(rng))
}

fn unreachable_mlir(rng: &mut Rng) -> String {
    format!(
        "func.func @main(%n: i32, %flag: i1) {{\n{CONSTANTS}  return\n^dead:\n{}{SINK}  return\n}}\n",
        feedback(rng)
    )
}

/// An unreachable block that builds a pair, in most cases from itself, and hands one half to live code.
fn unreachable_llvm(rng: &mut Rng) -> String {
    let length = rng.usize(1..4);
    let mut ops = String::new();
    for step in 0..length {
        let from = if rng.u8(..8) == 0 { "poison".to_owned() } else { format!("%p{}", (step + 1) % length) };
        ops += &match rng.u8(..6) {
            0 => format!("  %p{step} = select i1 %flag, [2 x i32] {from}, [2 x i32] zeroinitializer\n"),
            1 => format!("  %p{step} = freeze [2 x i32] {from}\n"),
            field => format!("  %p{step} = insertvalue [2 x i32] {from}, i32 %n, {}\n", u8::from(field == 2)),
        };
    }
    format!(
        "define i32 @main(i32 %n, i1 %flag) {{\nentry:\n  br label %live\n\
         dead:\n{ops}  %half = extractvalue [2 x i32] %p0, 1\n  br label %live\n\
         live:\n  %result = phi i32 [ 1, %entry ], [ %half, %dead ]\n  ret i32 %result\n}}\n"
    )
}

#[test]
fn marks_what_folds_for_ever_in_a_graph_region() {
    let tools = [Tool::mlir_opt(22, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("self-reference", graph_region, &tools).assert_predicts();
}

// In unreachable code the rule marks every cycle, whichever pass it may trip, so one pass confirms only some.
#[test]
fn marks_every_hang_in_unreachable_code() {
    Trial::of("self-reference", unreachable_mlir, &[Tool::mlir_opt(19, "--canonicalize")]).assert_misses_nothing();
    let propagation = Tool::llvm("opt", &["-disable-output", "-passes=correlated-propagation"]);
    Trial::of("self-reference", unreachable_llvm, &[propagation]).assert_misses_nothing();
}
