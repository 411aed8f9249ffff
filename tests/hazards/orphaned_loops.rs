//! `orphaned-loop` against `mlir-opt --canonicalize` 19 and 22, and `opt -passes=jump-threading`.

use fastrand::Rng;

use super::trial::{Tool, Trial};
use crate::support::loops::guarded_loop;

/// A loop behind a constant, whose value goes through one or two ops of a dialect other than `arith`.
fn loop_in_another_dialect(rng: &mut Rng) -> String {
    const FAMILIES: [(&str, &[&str]); 5] = [
        (
            "index",
            &[
                "index.add X, %three",
                "index.mul X, %three",
                "index.mul X, %two",
                "index.add X, %n",
                "index.sub X, %two",
            ],
        ),
        (
            "index",
            &[
                "index.and X, %three",
                "index.maxs %two, X",
                "index.shl X, %two",
                "affine.apply affine_map<(d) -> (d + 2)>(X)",
            ],
        ),
        ("f32", &["arith.negf X : f32", "math.absf X : f32", "arith.addf X, %n : f32"]),
        (
            "complex<f32>",
            &["complex.neg X : complex<f32>", "complex.conj X : complex<f32>", "complex.exp X : complex<f32>"],
        ),
        ("i32", &["spirv.Not X : i32", "spirv.SNegate X : i32", "spirv.IAdd X, %n : i32", "llvm.add X, %n : i32"]),
    ];
    let (ty, ops) = rng.choice(FAMILIES).unwrap();
    let [first, second] = [(); 2].map(|()| *rng.choice(ops).unwrap());
    let update = match rng.u8(..3) {
        0 => format!("%half = {}\n  %next = {}", first.replace('X', "%i"), second.replace('X', "%half")),
        _ => format!("%next = {}", first.replace('X', "%i")),
    };
    let skips = rng.u8(..8) > 0;
    format!(
        "func.func private @observe({ty})\nfunc.func @main(%n: {ty}, %done: i1) {{\n  %skip = arith.constant {skips}\n  \
         %two = arith.constant 2 : index\n  %three = arith.constant 3 : index\n  \
         cf.cond_br %skip, ^exit, ^head(%n : {ty})\n\
         ^head(%i: {ty}):\n  func.call @observe(%i) : ({ty}) -> ()\n  cf.cond_br %done, ^exit, ^latch\n\
         ^latch:\n  func.call @observe(%n) : ({ty}) -> ()\n  {update}\n  cf.br ^head(%next : {ty})\n^exit:\n  return\n}}\n"
    )
}

/// A loop that carries a pair, varied in its way in, its update, the use of a field and the order of its blocks.
fn loop_of_insertions(rng: &mut Rng) -> String {
    let has_preheader = rng.bool();
    let (into, from) = if has_preheader { ("%before", "%before") } else { ("%head", "%start") };
    let guard = match rng.u8(..8) {
        0 => format!("br i1 %flag, label {into}, label %exit"),
        1 => format!("br i1 true, label {into}, label %exit"),
        2 => format!("%test = icmp slt i32 {}, 0\n  br i1 %test, label {into}, label %exit", rng.i32(-1..3)),
        3 => format!("switch i32 {}, label %exit [ i32 1, label {into} ]", rng.u8(..4)),
        _ => format!("br i1 false, label {into}, label %exit"),
    };
    let update = match rng.u8(..10) {
        0 => "%next = select i1 %flag, [3 x i32] %pair, [3 x i32] zeroinitializer".to_owned(),
        1 => "%next = freeze [3 x i32] %pair".to_owned(),
        2 => "%next = insertvalue [3 x i32] %first, i32 %n, 0".to_owned(),
        3 | 4 => format!(
            "%half = insertvalue [3 x i32] %pair, i32 %n, 0\n  %next = insertvalue [3 x i32] %half, i32 7, {}",
            rng.u8(..3)
        ),
        _ => format!("%next = insertvalue [3 x i32] %pair, i32 %n, {}", rng.u8(..3)),
    };
    let (read, condition) = match rng.u8(..8) {
        0 => ("call void @observe(i32 %field)", "%flag"),
        1 => ("%low = trunc i32 %field to i1", "%low"),
        2 => ("%sum = add i32 %field, 4\n  %zero = icmp ult i32 %sum, 9", "%zero"),
        _ => ("%zero = icmp eq i32 %field, 0", "%zero"),
    };
    let test = format!("%field = extractvalue [3 x i32] %pair, 1\n  {read}\n  br i1 {condition}");
    let (in_head, in_body) = if rng.u8(..3) == 0 { (&*test, "br i1 %side") } else { ("br i1 %side", &*test) };
    let back = if rng.u8(..4) == 0 { "i1 %again, label %exit, label %head" } else { "label %head" };
    let mut blocks = vec![
        format!(
            "head:\n  %pair = phi [3 x i32] [ %first, {from} ], [ %next, %latch ]\n  {in_head}, label %body, label %exit\n"
        ),
        format!("body:\n  {in_body}, label %left, label %latch\n"),
        "left:\n  call void @observe(i32 %n)\n  br label %latch\n".to_owned(),
        format!("latch:\n  {update}\n  br {back}\n"),
        "exit:\n  ret void\n".to_owned(),
    ];
    if has_preheader {
        blocks.insert(0, "before:\n  call void @observe(i32 0)\n  br label %head\n".to_owned());
    }
    if rng.u8(..4) == 0 {
        rng.shuffle(&mut blocks);
    }
    format!(
        "declare void @observe(i32)\n\
         define void @main([3 x i32] %first, i32 %n, i1 %flag, i1 %side, i1 %again) {{\nstart:\n  {guard}\n{}}}\n",
        blocks.concat()
    )
}

#[test]
fn marks_what_hangs_or_crashes_the_canonicalizer() {
    let tools = [Tool::mlir_opt(22, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("orphaned-loop", guarded_loop, &tools).warnings_only().assert_predicts();
}

#[test]
fn marks_the_same_in_other_dialects() {
    let tools = [Tool::mlir_opt(22, "--canonicalize")];
    Trial::of("orphaned-loop", loop_in_another_dialect, &tools).warnings_only().assert_predicts();
}

#[test]
fn marks_what_hangs_jump_threading() {
    let tools = [Tool::llvm("opt", &["-disable-output", "-passes=jump-threading"])];
    Trial::of("orphaned-loop", loop_of_insertions, &tools).assert_predicts();
}
