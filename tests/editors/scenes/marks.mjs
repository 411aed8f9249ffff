// What the graph shows besides cycles: source lines, divergence and Machine IR.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { llvmTool } from "../support/programs.mjs";
import { equals, numbers, shows } from "../support/waiting.mjs";

const SCAN = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scan() {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %round
round:
  %at = phi i32 [ 0, %entry ], [ %next, %round ]
  %next = add i32 %at, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %round, label %done
done:
  ret void
}
`;

function outputOf(code, tool, ...args) {
  return execFileSync(llvmTool(tool), [...args, "-o", "-"], { cwd: code.folder, encoding: "utf8" });
}

export default {
  async "a divergent branch and a divergent exit are marked"(code) {
    await code.open("scan.ll", SCAN);
    await code.lens("1 cycle").click();
    const marked = code.view.locator(".box:has(.divergent) .label");
    await equals(() => marked.allTextContents(), ["%round"]);
    await numbers(code.view.locator(".frame + .divergent"), 1);
    assert.match(await code.box("depth 1").locator("title").textContent(), /divergent exit/);
    await shows(code.view.locator("footer"), /divergent/);
    await shows(code.editor("scan.ll"), /latch, exiting\s*divergent exit/);
  },

  async "with debug info the graph has source lines, and goes to them"(code) {
    await code.open("reconnect.ll", outputOf(code, "clang", "-O2", "-g", "-S", "-emit-llvm", "reconnect.c"));
    await code.lens("1 irreducible").click();
    const entry = code.view.locator(".box.entry").first();
    const [, line] = /reconnect\.c:(\d+)$/.exec(await entry.locator(".detail").textContent());
    await entry.click();
    await code.view.locator("#source", { hasText: `reconnect.c:${line}` }).click();
    await code.editor("reconnect.c").waitFor();
    await code.reaches(line);
  },

  async "Machine IR has a language and a graph"(code) {
    const target = "-mtriple=x86_64-linux-gnu";
    await code.open("unpack.mir", outputOf(code, "llc", target, "-stop-after=finalize-isel", "irreducible.ll"));
    await shows(code.status, /Machine IR/);
    await code.goToLine(code.lineOf("unpack.mir", "bb.0"));
    await code.run("Cyclens: Show Cycle Graph");
    await numbers(code.view.locator(".box.entry"), 2);
    for (const label of await code.view.locator(".box.entry .label").allTextContents()) assert.match(label, /bb\.\d/);
  },
};
