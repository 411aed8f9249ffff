// The window starts with a folder that is not trusted. The last of these scenes trusts it, which turns git on.

import assert from "node:assert/strict";
import { functionText, LOOP } from "../support/functions.mjs";
import { llvmTool } from "../support/programs.mjs";
import { eventually, numbers, shows } from "../support/waiting.mjs";

export function furnish(code) {
  // The scenes fail if either of these takes effect.
  const programs = { "cyclens.server.path": "/no/such/server", "cyclens.verifier": "/no/such/verifier" };
  code.write(".vscode/settings.json", JSON.stringify(programs));
  // Other extensions declare `mlir`, as vscode-mlir does, and `llvm-ir`.
  const languages = [
    { id: "mlir", extensions: [".mlir"] },
    { id: "llvm-ir", aliases: ["Other IR"], extensions: [".other"] },
  ];
  code.addExtension("neighbour", { languages });
}

export default {
  async "the user's verifier runs on save, and the untrusted folder's does not"(code) {
    code.setUserSettings({ "cyclens.verifier": { llvm: llvmTool("llvm-as") } });
    await code.open("refused.ll", "define void @f() alwaysinline noinline {\n  ret void\n}\n");
    // Nothing shows when the setting has reached the server, so save until it has.
    await eventually(async () => {
      await code.run("File: Save without Formatting");
      await code.page.locator(".squiggly-error, .squiggly-warning").first().waitFor({ timeout: 3000 });
    });
    await code.run("View: Focus Problems");
    await shows(code.problems, /incompatible/);
    await code.run("View: Toggle Panel Visibility");
    code.setUserSettings({});
  },

  async "a RUN line has a lens only once the folder is trusted"(code) {
    await code.open("run.ll", `; RUN: opt -passes=verify %s\n${functionText(LOOP)}`);
    await code.lens("1 cycle").waitFor();
    assert.equal(await code.lens("why it hangs").count(), 0);
    code.write(".vscode/settings.json", "{}");
    await code.trust();
    await numbers(code.lens("why it hangs"), 1);
  },
};
