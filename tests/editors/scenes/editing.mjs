// Getting text into the editor, and reading it there.

import assert from "node:assert/strict";
import { functionText, LOOP } from "../support/functions.mjs";
import { equals, eventually, numbers, shows, textOf } from "../support/waiting.mjs";

const MLIR = "func.func @spin() {\n  cf.br ^again\n^again:\n  cf.br ^again\n}\n";

/** Types a new file. A line that comes with a pattern gets its Enter while that is suggested. */
async function typesAs(code, name, lines, expected) {
  await code.open(name, "");
  // A brace closes itself once the language's configuration has loaded.
  await eventually(async () => {
    await code.tokenize();
    await code.page.keyboard.press("Control+A");
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.type("{");
    assert.match(await textOf(code.editor(name).locator(".view-lines")), /\{\}/);
  });
  await code.page.keyboard.press("Backspace");
  for (const [line, suggested] of lines.map((line) => [line].flat())) {
    await code.page.keyboard.type(line);
    if (suggested) await code.suggests(suggested);
    await code.page.keyboard.press("Enter");
    await code.tokenize();
  }
  await code.page.keyboard.press("Control+S");
  await equals(() => code.read(name).replace(/ +$/gm, ""), expected);
}

export default {
  async "IR that is pasted into a new tab, or saved under any name, is recognised"(code) {
    await code.openUntitled(functionText(LOOP));
    await shows(code.status, /LLVM IR/);
    await code.lens("1 cycle").waitFor();
    await code.page.keyboard.press("Control+A");
    await code.paste(MLIR);
    await shows(code.status, /MLIR/);

    await code.open("crash.reduced", `// From the bug tracker.\n\n${MLIR}`);
    await code.lens("1 cycle").waitFor();
    await shows(code.status, /MLIR/);
  },

  async "another extension's llvm-ir is served too"(code) {
    await code.open("unpack.other", code.read("irreducible.ll"));
    await shows(code.status, /Other IR/);
    await code.lens("2 cycles").waitFor();
  },

  async "Enter takes no suggestion, and LLVM's labels go to the margin"(code) {
    const head = "define i32 @f(i32 %n, i32 %next) {";
    const lines = [head, "entry:", "br label %e", "", "e:", ["ret i32 %n", /%next/]];
    await typesAs(code, "typed.ll", lines, `${head}\nentry:\n  br label %e\n\ne:\n  ret i32 %n\n\n}`);
  },

  async "MLIR's labels line up with their op"(code) {
    const lines = ["module {", "func.func @f() {", "^a(%x: i1):", "cf.br ^b", "^b:", ["ret", /return/]];
    const body = "  ^a(%x: i1):\n    cf.br ^b\n  ^b:\n    ret\n\n";
    await typesAs(code, "typed.mlir", lines, `module {\n  func.func @f() {\n${body}  }\n}`);
  },

  async "reindenting lines up the labels of nested regions, wrapped or not"(code) {
    const inner =
      "    a.h {\n    ^b:\n      a.x\n    ^c: a.x\n      a.y\n    ^d(%x: i1,\n      %y: i1):\n      a.y\n    }\n";
    const text = `a.f {\n  "a.g"() ({\n  ^a(%x: i1):  // entry\n${inner}  }, {\n  ^e:\n    a.z\n  }) : () -> ()\n}\n`;
    await code.open("nested.mlir", text.replace(/^ +/gm, ""));
    await eventually(async () => {
      await code.tokenize();
      await code.run("Reindent Lines");
      await code.page.keyboard.press("Control+S");
      assert.equal(code.read("nested.mlir"), text);
    });
  },

  async "a comment in Machine IR gets the sign of its part of the file"(code) {
    const lines = [
      "--- |",
      "  @g = global i8 0",
      "...",
      "---",
      "name: f",
      "stack:",
      "  - { id: 0 }",
      "body: |",
      "  bb.0:",
    ];
    await code.open("signs.mir", `${lines.join("\n")}\n    RET64\n...\n`);
    await code.editor("signs.mir").locator(".view-line span span:not(.mtk1)").first().waitFor();
    for (const line of [10, 7, 5, 2]) {
      await code.goToLine(line);
      await code.page.keyboard.press("Control+/");
    }
    await code.page.keyboard.press("Control+S");
    const comments = () => code.read("signs.mir").match(/[#;].*/g);
    await equals(comments, ["; @g = global i8 0", "# name: f", "# - { id: 0 }", "; RET64"]);
  },

  async "an irreducible cycle gets a squiggle, bars, a path in the status bar and a hover that fits"(code) {
    await code.open("irreducible.ll");
    await code.goToLine(code.lineOf("irreducible.ll", "run:"));
    await code.squiggles.first().waitFor();
    await shows(code.status, /depth 2: %for\.body › %\S+ \(irreducible\)/);
    await code.bars.first().waitFor();

    await code.goToLine(code.lineOf("irreducible.ll", "br i1 %fresh"));
    await code.page.keyboard.press("End");
    await code.page.keyboard.press("ArrowLeft");
    await code.hover(async (hover) => {
      assert.match(await textOf(hover), /^.*\n*.*depth 1[^]*depth 2/);
      const frame = await code.page.locator(".monaco-hover:visible").boundingBox();
      const innermost = await hover.getByText("depth 2").first().boundingBox();
      assert.ok(innermost.y + innermost.height < frame.y + frame.height);
    });
  },

  async "the settings offer each rule's code, and say what it is"(code) {
    code.write(".vscode/settings.json", '{"cyclens.rules": {\n\n}}');
    await code.run("Preferences: Open Workspace Settings (JSON)");
    await shows(code.editor("settings.json").locator(".view-lines"), /cyclens\.rules/);
    await code.hasFocus(code.editor("settings.json"));
    await code.page.keyboard.press("Control+Home");
    await code.page.keyboard.press("ArrowDown");
    await code.page.keyboard.type('"endless');
    await code.suggests(/endless-cycle/);
    await code.page.keyboard.press("Control+Space");
    await shows(code.page.locator(".suggest-details"), /No edge leaves.* By default: info/);
    await code.page.keyboard.press("Control+Space");
    await code.page.getByRole("button", { name: /^Close Modal Editor/ }).click();
    await code.page.getByRole("button", { name: "Don't Save" }).click();
  },

  async "settings take effect at once"(code) {
    await code.open("irreducible.ll");
    await code.goToLine(code.lineOf("irreducible.ll", "run:"));
    await code.squiggles.first().waitFor();
    await code.bars.first().waitFor();
    await code.setUserSettings({ "cyclens.rules": { "irreducible-cycle": "error" }, "cyclens.nestingBars": false });
    await code.page.locator(".squiggly-error").first().waitFor();
    await numbers(code.bars, 0);
    await code.setUserSettings({});
    await code.squiggles.first().waitFor();
  },
};
