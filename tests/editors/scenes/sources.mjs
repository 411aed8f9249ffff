// What becomes of findings and views when their source is closed, changed, renamed or deleted.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { functionText, IRREDUCIBLE, LOOP } from "../support/functions.mjs";
import { lacks, numbers, shows } from "../support/waiting.mjs";

async function closeTab(code, name) {
  await code.tab(new RegExp(`^${name}`)).click({ button: "middle" });
  await numbers(code.editor(name), 0);
}

export default {
  async "a closed source has no findings though a view holds it open, and the view follows the disk"(code) {
    await code.open("held.ll", functionText(IRREDUCIBLE));
    await code.lens("irreducible").click();
    await code.box("%b1").first().waitFor();
    await code.showProblems("held.ll");
    await shows(code.problems, /irreducible-cycle/);
    await closeTab(code, "held.ll");
    await lacks(code.problems, /irreducible-cycle/);

    code.write("held.ll", `${functionText(LOOP, "again")}\n@g = global ptr @absent\n`);
    await shows(code.view.locator("header"), /@again/);
    await code.box("%b1").first().click();
    await shows(code.problems, /@absent/);
    await closeTab(code, "held.ll");
    await lacks(code.problems, /@absent/);
  },

  async "the graph says when its source is deleted"(code) {
    await code.open("drawn.ll", functionText(LOOP));
    await code.lens("1 cycle").click();
    await code.box("%b1").first().click();
    await closeTab(code, "drawn.ll");
    rmSync(join(code.folder, "drawn.ll"));
    await shows(code.view.locator(".notice"), /drawn\.ll is gone/);
  },

  async "the overview follows a renamed source, and a part says that its own is gone"(code) {
    await code.open("before.ll", code.read("kernels.ll"));
    await code.lens("part 2:").click();
    const part = code.editor("part for @tone_map.ll").locator(".view-lines");
    await shows(part, /define spir_kernel void @tone_map/);
    await code.goToLine(1);
    await code.run("Cyclens: Show Split Overview");
    await code.tab("Split of before.ll").waitFor();

    await code.page.locator(".explorer-item", { hasText: "before.ll" }).click({ button: "right" });
    await code.chooseInMenu("Rename...");
    const name = code.page.locator(".explorer-item input");
    await name.fill("renamed.ll");
    await name.press("Enter");
    await code.tab("Split of renamed.ll").click();
    await numbers(code.view.locator("#parts tbody tr"), 3);
    await code.tab("part for @tone_map.ll").click();
    await shows(part, /^; before\.ll is gone/);
  },
};
