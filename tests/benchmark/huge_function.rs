//! A keystroke inside one function, such as a model's graph, at two sizes.

use crate::editor::Session;
use crate::measure::{header, percentile, time};
use crate::support::lsp::Client;

const SIZES: [usize; 2] = [10_000, 200_000];
const SAMPLES: usize = 30;

/// Each op uses the one before it, and one from half way back.
fn mlir(ops: usize) -> String {
    let op = |i: usize| format!("  %{} = stablehlo.add %{i}, %{} : tensor<8x128xf32>\n", i + 1, i / 2);
    format!("func.func @main(%0: tensor<8x128xf32>) {{\n{}  return\n}}\n", (0..ops).map(op).collect::<String>())
}

/// The same in blocks of fifty ops. An `x` before the first label of a branch makes it the second.
fn llvm(ops: usize) -> String {
    let op = |i: usize| {
        let end = format!("  br i1 poison, label %b{i}, label %xb{i}\nxb{i}:\n  br label %b{i}\nb{i}:\n");
        format!("  %{} = fadd float %{i}, %{}\n{}", i + 1, i / 2, if i % 50 == 49 { &end } else { "" })
    };
    format!("define void @main(float %0) {{\nentry:\n{}  ret void\n}}\n", (0..ops).map(op).collect::<String>())
}

fn mir(ops: usize) -> String {
    let op = |i: usize| {
        let end = format!("    JMP_1 %bb.{0}\n  bb.{0}:\n", i / 50 + 1);
        format!("    %{}:gr32 = ADD32rr %{i}, %{}\n{}", i + 1, i / 2, if i % 50 == 49 { &end } else { "" })
    };
    format!("---\nname: main\nbody: |\n  bb.0:\n{}    RET64\n...\n", (0..ops).map(op).collect::<String>())
}

pub fn run() {
    // What the edit is, what the cursor follows, and what is typed.
    type Edit = (&'static str, &'static [&'static str], &'static str);
    type Model = (&'static str, &'static str, fn(usize) -> String, &'static [Edit]);
    const OPERAND: Edit = ("Misspell an operand", &[", %"], "999999");
    const RESULT: Edit = ("Rename a result", &["  %"], "x");
    const SLIP: Edit = ("Make a syntax error", &[" = "], ")");
    const LABEL: Edit = ("Misspell a label", &["br label %", "JMP_1 %bb."], "999999");
    let models: [Model; 3] = [
        ("MLIR", "model.mlir", mlir, &[OPERAND, RESULT, SLIP, ("Open a region", &[" = "], "scf.if { %x = ")]),
        ("LLVM IR", "model.ll", llvm, &[OPERAND, RESULT, SLIP, LABEL, ("Change an edge", &["poison, label %"], "x")]),
        ("Machine IR", "model.mir", mir, &[OPERAND, LABEL]),
    ];
    header(&["Edit", "In", "10,000 ops", "200,000 ops", "Growth"]);
    for (language, name, text, edits) in models {
        let mut sessions = SIZES.map(|ops| Session::open(Client::start(), name, text(ops)));
        for &(title, needles, typed) in edits {
            let [small, large] = sessions.each_mut().map(|session| {
                let typing: Vec<f64> =
                    session.type_at(&session.spots("", needles, SAMPLES), typed).into_iter().step_by(2).collect();
                percentile(&typing, 50)
            });
            println!("| {title} | {language} | {} | {} | {:.1}× |", time(small), time(large), large / small);
        }
    }
}
