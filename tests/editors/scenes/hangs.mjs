// Finding out why the user's compiler hangs, and reducing what it fails on.

import assert from "node:assert/strict";
import { llvmTool } from "../support/programs.mjs";
import { eventually, lacks, numbers, PATIENCE, shows } from "../support/waiting.mjs";

const RING = "func.func @f() {\n  cf.br ^a\n^a:\n  cf.br ^b\n^b:\n  cf.br ^a\n}\n";

const input = (code) => code.page.locator(".quick-input-box input");

/** Gives the command on its RUN line. */
async function openRing(code, name) {
  const command = `${llvmTool("mlir-opt", 19)} --canonicalize %s`;
  await code.open(name, `// RUN: ${command} | FileCheck %s\n${RING}`);
  await code.lens("Find out why it hangs").waitFor();
  return command;
}

export default {
  async "a RUN line's lens shows its command, and the search ends with marks and a report"(code) {
    const command = await openRing(code, "hangs.mlir");
    await code.lens("Find out why it hangs").click();
    await shows(code.quickInput, /with no shell/);
    assert.equal(await input(code).inputValue(), command);
    await input(code).press("Enter");
    await code.toasts.getByRole("button", { name: "Open Reproducer" }).waitFor({ timeout: 10 * PATIENCE });
    await shows(code.view.locator("body"), /canonicalize/);
    await code.showProblems("hangs.mlir");
    await shows(code.problems, /hangs on f, and needs this line/);

    await code.goToLine(1);
    await code.page.keyboard.press("Enter");
    await lacks(code.problems, /needs this line/);
  },

  async "a pattern that loops is linked and marked in its source, and its workaround can be copied"(code) {
    code.write("Patterns.cpp", "namespace {\n// Not the real one.\nstruct TransposeFolder : RewritePattern {};\n}\n");
    const feedback = "%0 = vector.transpose %0, [1, 2, 0] : vector<2x2x2xi8> to vector<2x2x2xi8>";
    await code.open("loops-for-ever.mlir", `// RUN: ${llvmTool("mlir-opt", 22)} --canonicalize %s\n${feedback}\n`);
    await code.lens("Find out why it hangs").click();
    await shows(code.quickInput, /with no shell/);
    await input(code).press("Enter");
    await code.toasts.getByRole("button", { name: "Copy Workaround" }).click({ timeout: 10 * PATIENCE });
    await eventually(async () => {
      assert.match(
        await code.page.evaluate(() => navigator.clipboard.readText()),
        /disable-patterns=.*TransposeFolder/,
      );
    });
    await code.view.getByRole("link", { name: "Patterns.cpp:3" }).first().waitFor();
    await code.showProblems("Patterns.cpp");
    await shows(code.problems, /TransposeFolder keeps a loop going.*Ln 3/s);
  },

  async "the lens beside it reduces the file, and opens the result"(code) {
    const wrong =
      "func.func @f(%a: i32) {\n  %b = arith.muli %a, %a : i32\n  %c = arith.extsi %b : i32 to i8\n  return\n}\n";
    await code.open("fails.mlir", `// RUN: not ${llvmTool("mlir-opt", 22)} %s 2>&1 | FileCheck %s\n${wrong}`);
    await code.lens("Reduce").click();
    await shows(code.quickInput, /with no shell/);
    await input(code).press("Enter");
    await code.toasts.getByRole("button", { name: "Open Markdown" }).waitFor({ timeout: 10 * PATIENCE });
    await shows(code.toasts, /fails: reduced to 4 lines/);
    await code.page.getByRole("tab", { name: /reduced\.mlir/ }).waitFor();
  },

  async "the command asks for a command line, can be cancelled, and names a missing tool"(code) {
    // This search cannot end by itself.
    await code.setUserSettings({ "cyclens.hang.timeout": 3600 });
    const command = await openRing(code, "cancelled.mlir");
    await code.run("Cyclens: Find Out Why It Hangs");
    await shows(code.quickInput, /with no shell/);
    await input(code).fill(command);
    await input(code).press("Enter");
    await shows(code.toasts, /Cyclens: \S/);
    await code.toasts.getByRole("button", { name: "Cancel" }).click();
    await numbers(code.toasts.locator(".notification-toast"), 0);

    await code.run("Cyclens: Find Out Why It Hangs");
    await shows(code.quickInput, /with no shell/);
    assert.equal(await input(code).inputValue(), command);
    await input(code).fill("no-such-opt %s");
    await input(code).press("Enter");
    await shows(
      code.toasts.locator(".notification-toast", { has: code.page.locator(".codicon-error") }),
      /no-such-opt/,
    );
  },
};
