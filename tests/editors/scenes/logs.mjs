// Stepping through a pass log, the pipeline explorer, and the diff of two files.

import assert from "node:assert/strict";
import { dump, functionText, IRREDUCIBLE, LOOP, STRAIGHT } from "../support/functions.mjs";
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
const row = (code, pass) => code.page.locator(".part.sidebar .monaco-list-row", { hasText: pass });

/** The other scenes count on the list of files. */
async function closeExplorer(code) {
  await code.run("Cyclens: Close Pipeline Explorer");
  await code.page.locator(".explorer-item").first().waitFor();
}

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
    await shows(side(code, "original"), /After SROAPass/);
    assert.doesNotMatch(await textOf(side(code, "original")), SECOND_ENTRY);

    await code.hasFocus(code.editor("after.ll"));
    await code.page.keyboard.press("Alt+PageUp");
    await code.tab("after SROAPass: @second").waitFor();
    await numbers(code.tab("JumpThreadingPass"), 0);
    await shows(code.view.locator("#dump"), /after SROAPass/);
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

  async "the explorer reads a log that is not open, and follows it when it is made again"(code) {
    code.write("closed.log", LOG);
    await code.page.locator(".explorer-item", { hasText: "closed.log" }).click({ button: "right" });
    await code.chooseInMenu("Explore Passes in Log");
    await code.choose("first", "@first");
    await code.tab("TailCallElimPass: @first gains a cycle").waitFor();
    await shows(code.view.locator("body"), /after TailCallElimPass\s+@first[^]*1 cycle/);

    await row(code, "GVNPass").click();
    await code.tab("GVNPass: @first loses a cycle").waitFor();
    await shows(code.view.locator("#dump"), /after GVNPass/);
    await code.page.keyboard.press("Alt+PageUp");
    await row(code, "TailCallElimPass").and(code.page.locator(".selected")).waitFor();
    await shows(code.view.locator("#dump"), /after TailCallElimPass/);

    code.write("closed.log", LOG.replace("GVNPass", "DSEPass"));
    await row(code, "DSEPass").waitFor();
    await closeExplorer(code);
  },

  async "two files are compared whatever their blocks are called"(code) {
    code.write("one.ll", functionText(LOOP, "same") + functionText(LOOP));
    code.write("two.ll", functionText(LOOP, "same").replaceAll(/\bb(\d)/g, "c$1") + functionText(IRREDUCIBLE));
    const file = (name) => code.page.locator(".explorer-item", { hasText: name });
    await file("one.ll").click();
    await file("two.ll").click({ modifiers: ["Control"] });
    await file("two.ll").click({ button: "right" });
    await code.chooseInMenu("Compare Files, Ignoring Renumbering");
    await code.tab("one.ll ↔ two.ll: 1 function").waitFor();
    await shows(side(code, "modified"), SECOND_ENTRY);
    assert.doesNotMatch(await textOf(side(code, "modified")), /@same/);
  },
};
