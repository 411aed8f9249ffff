// Stepping through a pass log, with its diffs and its graph.

import assert from "node:assert/strict";
import { dump, IRREDUCIBLE, LOOP, STRAIGHT } from "../support/functions.mjs";
import { numbers, shows, textOf } from "../support/waiting.mjs";

const LOG = [
  "clang: warning: argument unused during compilation\n",
  dump("SROAPass", STRAIGHT, "first"),
  dump("TailCallElimPass", LOOP, "first"),
  dump("SROAPass", LOOP, "second"),
  dump("JumpThreadingPass", IRREDUCIBLE, "second"),
  dump("GVNPass", STRAIGHT, "first"),
].join("");
const SECOND_ENTRY = /label %b1 \[ i32 0, label %b2 \]/;

const bannerOf = (code, pass) => code.lineOf("passes.log", `; *** IR Dump After ${pass}`);
const titleButton = (code, name) => code.page.locator(".editor-actions").getByRole("button", { name }).first();
const side = (code, name) => code.page.locator(`.monaco-diff-editor .editor.${name} .view-lines`);

async function openLogAndGraph(code, name) {
  await code.open(name, LOG);
  await code.lens("TailCallElimPass").waitFor();
  await code.goToLine(code.lineOf(name, "define"));
  await code.run("Cyclens: Show Cycle Graph");
  await shows(code.view.locator("#dump"), /after SROAPass/);
}

export default {
  async "buttons, keys and a list step through every function's changes, and the graph follows"(code) {
    await openLogAndGraph(code, "passes.log");
    await titleButton(code, "Go to Next Change").click();
    await code.reaches(bannerOf(code, "TailCallElimPass"));
    await shows(code.view.locator("body"), /after TailCallElimPass\s+@first[^]*1 cycle/);

    await code.hasFocus(code.editor("passes.log"));
    await code.page.keyboard.press("Alt+PageDown");
    await code.reaches(bannerOf(code, "JumpThreadingPass"));
    await shows(code.view.locator("body"), /after JumpThreadingPass\s+@second[^]*Irreducible/);

    await titleButton(code, "List Changes").click();
    await code.choose("only", "Step through only @second");
    await code.hasFocus(code.editor("passes.log"));
    await code.page.keyboard.press("Alt+PageDown");
    await shows(code.status, /no next change of @second/);
    await code.page.keyboard.press("Shift+Alt+P");
    await code.choose("all", "Step through all functions");
    await titleButton(code, "List Changes").click();
    await code.choose("GVN", "GVNPass: @first loses a cycle");
    await code.reaches(bannerOf(code, "GVNPass"));
    await code.view.getByTitle("Go to the previous change").click();
    await shows(code.view.locator("#dump"), /after JumpThreadingPass/);
  },

  async "a lens opens the diff, which steps on, outlasts a click in the graph, and comes back on reload"(code) {
    await openLogAndGraph(code, "diffs.log");
    await code.goToLine(code.lineOf("diffs.log", "; *** IR Dump After JumpThreadingPass"));
    await code.lens("gains an irreducible cycle").click();
    await shows(side(code, "modified"), SECOND_ENTRY);
    await shows(side(code, "original"), /After SROAPass on second/);
    assert.doesNotMatch(await textOf(side(code, "original")), SECOND_ENTRY);

    await code.hasFocus(code.editor("after.ll"));
    await code.page.keyboard.press("Alt+PageUp");
    await code.tab("TailCallElimPass: @first").waitFor();
    await numbers(code.tab("JumpThreadingPass"), 0);
    await shows(code.view.locator("#dump"), /after TailCallElimPass/);
    // By the second click the graph has the focus.
    for (const block of ["%b3", "%b1"]) {
      await code.box(block).click();
      await code.view.locator(".box.current", { hasText: block }).waitFor();
      await code.page.locator(".editor-group-container.active .tab", { hasText: "Cycles of" }).waitFor();
    }
    await code.view.getByTitle("Go to the next change").click();
    await shows(side(code, "modified"), SECOND_ENTRY);
    await shows(code.view.locator("#dump"), /after JumpThreadingPass/);

    await code.reload();
    await shows(side(code, "modified"), SECOND_ENTRY);
    await shows(code.view.locator("body"), /after JumpThreadingPass\s+@second[^]*Irreducible/);
  },
};
