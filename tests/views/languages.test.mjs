// Which texts the extension takes for IR.

import assert from "node:assert/strict";
import { test } from "node:test";
import { languageOf } from "../../editors/vscode/shared/languages.ts";

const TEXTS = [
  ["llvm", "define void @f() {"],
  ["llvm", "\r\n; Function Attrs: nounwind\r\n  define internal { i32, ptr } @0(i32 %n) {"],
  ["llvm", 'declare i32 @"odd name"()'],
  ["llvm", '@.str = private unnamed_addr constant [1 x i8] c"a"'],
  ["llvm", "%pair = type { i32, i32 }"],
  ["llvm", "a.c:1:1: warning: unused\n; *** IR Dump After SROAPass on f ***"],
  ["mlir", "func.func private @f()"],
  ["mlir", "// RUN: vendor-opt %s\n\nvendor.kernel public @k {"],
  ["mlir", "#map = affine_map<(d0) -> (d0)>"],
  ["mlir", '"builtin.module"() ({'],
  ["mlir", "module attributes {gpu.container_module} {"],
  ["llvm-mir", "# RUN: llc %s\n---\nname: f\nbody: |\n  bb.0:"],
  ["llvm-mir", "--- |\n  define void @f() {"],
  [undefined, "define the scope, then mail me@example.org"],
  [undefined, "Notes\n\ndefine void @f() {"],
  [undefined, "module Main where"],
  [undefined, "#define N 3"],
  [undefined, "---\nname: site\nbody: |\n  text"],
  [undefined, "; a comment alone"],
];

test("IR is known by its first line that is no comment, and a log by a banner", () => {
  for (const [language, text] of TEXTS) assert.equal(languageOf(text), language, text);
});
