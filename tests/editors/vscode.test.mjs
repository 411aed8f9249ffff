// The built .vsix in real VS Code. Starting it is slow, so these tests share one window and run in order.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { functionText, PASS_LOG } from "./support/functions.mjs";
import { llvmTool } from "./support/programs.mjs";
import { eventually, textOf, VsCode } from "./support/vscode.mjs";

const code = new VsCode();
const read = (name) => readFileSync(join(code.folder, name), "utf8");
const lineOf = (name, start) =>
  1 +
  read(name)
    .split("\n")
    .findIndex((line) => line.trimStart().startsWith(start));
const shows = (locator, pattern) => eventually(async () => assert.match(await textOf(locator), pattern));
const reaches = (line) => eventually(async () => assert.equal(await code.cursorLine, line));
const numbers = (locator, amount) => eventually(async () => assert.equal(await locator.count(), amount));
const box = (label) => code.view.locator(".box", { has: code.view.locator(".label", { hasText: label }) });
const squiggles = () => code.page.locator(".squiggly-warning");
const toasts = () => code.page.locator(".notifications-toasts");

function scene(name, body) {
  test(name, async (t) => {
    try {
      await body();
    } catch (error) {
      t.diagnostic(`The screen is saved in ${await code.screenshot(name)}`);
      // An unsaved edit would stop the next test at a dialog.
      await code.page.keyboard.press("Escape");
      await code.run("File: Revert File");
      throw error;
    }
  });
}

before(async () => {
  // The folder is not trusted. Tests below fail if either of these takes effect.
  const programs = { "cyclens.server.path": "/no/such/server", "cyclens.verifier": "/no/such/verifier" };
  code.write(".vscode/settings.json", JSON.stringify(programs));
  // Other extensions declare `mlir`, as vscode-mlir does, and `llvm-ir`.
  const languages = [
    { id: "mlir", extensions: [".mlir"] },
    { id: "llvm-ir", aliases: ["Other IR"], extensions: [".other"] },
  ];
  code.addExtension("neighbour", { languages });
  await code.start();
});
after(() => code.stop());

scene("an irreducible cycle gets a squiggle, a hover, bars and a path in the status bar", async () => {
  await code.open("irreducible.ll");
  await code.goToLine(lineOf("irreducible.ll", "run:"));
  await squiggles().first().waitFor();
  await shows(code.page.locator(".statusbar"), /depth 2: %for\.body › %\S+ \(irreducible\)/);
  await code.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]").first().waitFor();
  await code.hover(async (hover) => assert.match(await textOf(hover), /depth 1[^]*depth 2/));
});

scene("the lens opens the graph, where a click moves the cursor and the cursor marks a block", async () => {
  await code.lens("2 cycles").click();
  await shows(code.view.locator("nav"), /Irreducible: entries/);
  assert.deepEqual((await code.view.locator(".box.entry .label").allTextContents()).sort(), ["%run", "%while.cond"]);
  assert.equal(await code.view.locator(".frame").count(), 2);
  assert.equal(await code.view.locator(".edge.back").count(), 2);
  await box("%while.end").click();
  await reaches(lineOf("irreducible.ll", "while.end:"));
  await code.goToLine(lineOf("irreducible.ll", "%row = "));
  await code.view.locator(".box.current", { hasText: "%for.body" }).waitFor();
});

scene("a cycle folds and unfolds, and the picture can be saved", async () => {
  await box("▾ irreducible").click();
  await numbers(box("%while.cond").and(code.view.locator(".block")), 0);
  await code.view.locator(".box.folded").click();
  await numbers(code.view.locator(".box.entry"), 2);

  await code.view.getByText("Export SVG").click();
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await eventually(() => assert.match(read("unpack.svg"), /^<svg [^]*fill="rgb[^]*>%while\.cond<[^]*<\/svg>$/));
});

scene("the graph follows typing, and keeps its pan and zoom", async () => {
  await code.goToLine(lineOf("irreducible.ll", "br i1 %fresh"));
  await code.view.getByTitle("Zoom out").click();
  await code.view.locator("#canvas").press("ArrowLeft");
  const place = () => box("%for.body").locator(".face").boundingBox();
  const earlier = await place();
  await code.goToLine(lineOf("irreducible.ll", "br i1 %fresh"));
  await code.page.keyboard.press("End");
  for (let left = "run".length; left > 0; left--) await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type("for.end");
  await numbers(code.view.locator(".frame.reducible"), 2);
  await eventually(async () => {
    const later = await place();
    for (const side of ["x", "y", "width"]) assert.ok(Math.abs(later[side] - earlier[side]) < 1, side);
  });
  await code.run("File: Revert File");
});

scene("settings take effect at once", async () => {
  await code.open("irreducible.ll");
  await code.goToLine(lineOf("irreducible.ll", "run:"));
  await squiggles().first().waitFor();
  code.setUserSettings({ "cyclens.rules": { "irreducible-cycle": "error" }, "cyclens.nestingBars": false });
  await code.page.locator(".squiggly-error").first().waitFor();
  await numbers(code.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]"), 0);
  code.setUserSettings({});
  await squiggles().first().waitFor();
});

scene("the user's verifier runs on save, and the untrusted folder's does not", async () => {
  code.write("mistyped.ll", "define i32 @f() {\n  ret i64 0\n}\n");
  code.setUserSettings({ "cyclens.verifier": llvmTool("llvm-as") });
  await code.open("mistyped.ll");
  // Nothing shows when the setting has reached the server, so save until it has.
  await eventually(async () => {
    await code.run("File: Save without Formatting");
    await code.page.locator(".squiggly-error").first().waitFor({ timeout: 3000 });
  });
  code.setUserSettings({});
});

scene("another extension's llvm-ir is served too", async () => {
  code.write("unpack.other", read("irreducible.ll"));
  await code.open("unpack.other");
  await shows(code.page.locator(".statusbar"), /Other IR/);
  await code.lens("2 cycles").waitFor();
});

scene("a kernel's lens opens its part, read-only, and the part follows edits", async () => {
  await code.open("kernels.ll");
  await code.lens("part 2:").click();
  const part = code.editor("part tone_map.ll");
  await shows(part.locator(".view-lines"), /define spir_kernel void @tone_map/);
  assert.doesNotMatch(await textOf(part.locator(".view-lines")), /define .*@fade/);
  await code.page.locator(".tab", { hasText: "part tone_map.ll" }).waitFor();

  await code.goToLine(lineOf("kernels.ll", "%scaled = "));
  await code.page.keyboard.press("End");
  await code.page.keyboard.type("625");
  await shows(part.locator(".view-lines"), /%unit, 3\.0625/);
  await code.run("File: Revert File");

  await part.locator(".view-line").first().click();
  await code.page.keyboard.type("x");
  await shows(code.page.locator(".monaco-editor-overlaymessage"), /read-only/);
});

scene("the overview says where a helper goes and why, and switches category", async () => {
  await code.open("kernels.ll");
  await code.lens("part 2:").waitFor();
  await code.run("Cyclens: Show Split Overview");
  await numbers(code.view.locator("#parts tbody tr"), 3);
  const clamp = code.view.locator("#symbols tr", { has: code.view.getByRole("button", { name: "@clamp" }) });
  assert.deepEqual(await clamp.locator(".part").allTextContents(), ["part 0", "part 2"]);
  await clamp.getByText("why").click();
  await shows(code.view.locator(".why"), /@reflect → @bounce → @clamp/);

  await code.view.locator("select").selectOption("module-id");
  await numbers(code.view.locator("#parts tbody tr"), 2);
  await code.view.locator("#parts tr", { hasText: "lighting.cpp" }).locator(".part").click();
  await shows(code.editor("part lighting.cpp.ll").locator(".view-lines"), /define spir_kernel void @reflect/);
});

scene("MLIR loop ops are boxes in the graph", async () => {
  await code.open("loops.mlir");
  await code.lens("depth 4").click();
  await numbers(code.view.locator(".frame.structured"), 2);
  await numbers(code.view.locator(".frame.reducible"), 2);
});

scene("names that look like markup stay text", async () => {
  const name = "<script>x</script>`](a)<b>";
  code.write(
    "markup.ll",
    `define void @"<img src=x>"() {\n  br label %"${name}"\n"${name}":\n  br label %"${name}"\n}\n`,
  );
  await code.open("markup.ll");
  await code.lens("1 cycle").click();
  await code.view.locator(".header").waitFor();
  assert.equal(await code.view.locator(".header .label").textContent(), `%"${name}"`);
  assert.equal(await code.view.locator("h1").textContent(), '@"<img src=x>"');
  assert.equal(await code.view.locator("img, b, svg script").count(), 0);

  await code.goToLine(3);
  await code.hover(async (hover) => {
    const text = await textOf(hover);
    assert.ok(text.includes(name), text);
    assert.equal(await hover.locator("script, b, a[data-href=a]").count(), 0);
  });
});

scene("a function of 5,000 blocks opens folded", async () => {
  const successors = Array.from({ length: 5000 }, (_, block) =>
    block === 4998 ? [1, 4999] : block < 4998 ? [block + 1] : [],
  );
  code.write("long.ll", functionText(successors));
  await code.open("long.ll");
  await code.lens("1 cycle").click();
  await code.view.locator(".box.folded", { hasText: "4,998 blocks" }).waitFor();
  assert.equal(await code.view.locator(".box").count(), 3);
});

scene("a pass log is recognised, its lens opens the difference, and a command goes to the next change", async () => {
  code.write("passes.log", PASS_LOG);
  await code.open("passes.log");
  await code.lens("JumpThreadingPass").waitFor();
  await code.goToLine(3);
  await code.run("Cyclens: Go to Next Change in Pass Log");
  const banner = lineOf("passes.log", "; *** IR Dump After JumpThreadingPass");
  await eventually(async () => assert.ok((await code.cursorLine) >= banner));

  await code.lens("gains an irreducible cycle").click();
  const difference = code.page.locator(".monaco-diff-editor");
  await difference.locator(".line-insert").first().waitFor();
  await shows(difference.locator(".editor.modified .view-lines"), /label %b1 \[ i32 0, label %b2 \]/);
  assert.doesNotMatch(
    await textOf(difference.locator(".editor.original .view-lines")),
    /label %b1 \[ i32 0, label %b2 \]/,
  );
});

scene("a file over 50 MB is checked from disk into the Problems panel", async () => {
  code.write("huge.ll", read("irreducible.ll") + `; ${"padding ".repeat(125)}\n`.repeat(54_000));
  await code.run("View: Close All Editor Groups");
  await code.pick(join(code.folder, "huge.ll"), "huge.ll");
  await toasts().getByRole("button", { name: "Check from Disk" }).click();
  await shows(code.page.locator(".markers-panel"), /huge\.ll[^]*irreducible-cycle/);
  await code.run("View: Toggle Panel Visibility");
});

scene("a missing server gets one clear message, and a restart recovers", async () => {
  await code.open("irreducible.ll");
  await code.goToLine(lineOf("irreducible.ll", "run:"));
  code.setUserSettings({ "cyclens.server.path": join(code.home, "absent") });
  await shows(toasts(), /cannot start its server, \S+absent: there is no such program/);
  await numbers(squiggles(), 0);
  assert.doesNotMatch(await textOf(toasts()), /failed/);
  code.setUserSettings({});
  await squiggles().first().waitFor();

  await code.run("Cyclens: Restart Server");
  await code.run("Cyclens: Show Log");
  await shows(code.page.locator(".output-view .view-lines"), /(Starting cyclens[^]*){3}/);
  await squiggles().first().waitFor();
});
