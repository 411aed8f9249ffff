// The window starts with a folder that is not trusted. Trusting it turns git on, and cannot be undone.

import assert from "node:assert/strict";
import { functionText, LOOP } from "../support/functions.mjs";
import { llvmTool } from "../support/programs.mjs";
import { eventually, numbers, ONE_TRY, shows, textOf } from "../support/waiting.mjs";

export function furnish(code) {
  // The scenes fail if either of these takes effect.
  const programs = { "cyclens.server.path": "/no/such/server", "cyclens.verifier": "/no/such/verifier" };
  // The missing line numbers show that this file applies.
  code.write(".vscode/settings.json", JSON.stringify({ ...programs, "editor.lineNumbers": "off" }));
  // Other extensions declare `mlir`, as vscode-mlir does, and `llvm-ir`.
  const languages = [
    { id: "mlir", extensions: [".mlir"] },
    { id: "llvm-ir", aliases: ["Other IR"], extensions: [".other"] },
  ];
  code.addExtension("neighbour", { languages });
}

const lineNumbers = (code) => code.page.locator(".editor-instance .line-numbers", { hasText: /\d/ });

/** Takes the folder's programs away first. */
export async function trust(code) {
  if (code.isTrusted) return;
  if ((await code.tab("").count()) === 0) await code.open("irreducible.ll");
  await eventually(async () => {
    code.write(".vscode/settings.json", "{}");
    await lineNumbers(code).first().waitFor(ONE_TRY);
  });
  await code.trust();
}

export default {
  async "the user's verifier runs on save, and the untrusted folder's does not"(code) {
    await code.setUserSettings({ "cyclens.verifier": { llvm: llvmTool("llvm-as") } });
    await code.open("refused.ll", "define void @f() alwaysinline noinline {\n  ret void\n}\n");
    await numbers(lineNumbers(code), 0);
    // Nothing shows when the server has started, so save until it has.
    await eventually(async () => {
      await code.run("File: Save without Formatting");
      await code.page.locator(".squiggly-error, .squiggly-warning").first().waitFor(ONE_TRY);
    });
    await code.showProblems("refused.ll");
    await shows(code.problems, /incompatible/);
  },

  async "a RUN line has a lens only once the folder is trusted"(code) {
    await code.open("run.ll", `; RUN: opt -passes=verify %s\n${functionText(LOOP)}`);
    await code.lens("1 cycle").waitFor();
    assert.equal(await code.lens("why it hangs").count(), 0);
    assert.equal(await code.lens("Reduce").count(), 0);
    await trust(code);
    await numbers(code.lens("why it hangs"), 1);
    assert.doesNotMatch(await textOf(code.toasts), /failed|cannot start/);
  },
};
