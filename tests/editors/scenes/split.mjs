// Parts, and the split overview.

import assert from "node:assert/strict";
import { equals, eventually, numbers, ONE_TRY, shows, textOf } from "../support/waiting.mjs";

const symbols = (code) => code.view.locator("#symbols .symbol").allTextContents();

async function openOnHelper(code, name) {
  await code.open(name, code.read("kernels.ll"));
  await code.goToLine(code.lineOf(name, "define linkonce_odr spir_func float @clamp"));
  await code.lens("copied into parts 0 and 2").click();
  await shows(code.view.locator(".why"), /@reflect → @bounce → @clamp/);
}

export default {
  async "a kernel's lens opens its part, read-only and under its name, and the part follows edits"(code) {
    await code.open("kernels.ll");
    await code.lens("part 2:").click();
    const part = code.editor("part for @tone_map.ll").locator(".view-lines");
    await shows(part, /; Part 2 of kernels\.ll: @tone_map[^]*define spir_kernel void @tone_map/);
    assert.doesNotMatch(await textOf(part), /define .*@fade/);
    await code.tab("part for @tone_map.ll").waitFor();

    await code.goToLine(code.lineOf("kernels.ll", "%scaled = "));
    await code.page.keyboard.press("End");
    await code.page.keyboard.type("625");
    await shows(part, /%unit, 3\.0625/);

    // The message goes when the part is read again.
    await eventually(async () => {
      await part.locator(".view-line").first().click();
      await code.page.keyboard.type("x");
      await code.page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor(ONE_TRY);
    });

    await code.goToLine(code.lineOf("kernels.ll", "define spir_kernel void @fade"));
    await code.lens("part 1:").click();
    const lenses = code.editor("part for @fade.ll").locator(".codelens-decoration");
    await shows(lenses, /1 cycle/);
    assert.doesNotMatch(await textOf(lenses), /part \d/);
  },

  async "a helper's lens opens the overview on it, which filters and switches category"(code) {
    await openOnHelper(code, "filtered.ll");
    await equals(() => symbols(code), ["@clamp"]);
    await shows(code.view.locator(".explained"), /part 0: reflect\s*part 2: tone_map/);

    await code.view.getByLabel("Filter by name").fill("");
    await code.view.getByLabel("Filter by part").selectOption("fade");
    await equals(async () => (await symbols(code)).sort(), ["@back", "@fade", "@front", "@own_pixel"]);
    await code.view.locator("#by").selectOption("module-id");
    await numbers(code.view.locator("#parts tbody tr"), 2);
  },

  async "the overview works when its source is closed, and comes back with its part on reload"(code) {
    await openOnHelper(code, "copy.ll");
    await code.view.getByLabel("Filter by name").fill("");
    await code
      .tab(/^copy\.ll/)
      .getByRole("button", { name: /^Close/ })
      .click();
    await numbers(code.editor("copy.ll"), 0);
    await code.view.locator("#by").selectOption("module-id");
    await code.view.locator("#parts tr", { hasText: "lighting.cpp" }).locator(".part").click();
    const part = code.editor("part for module-id=lighting.cpp.ll").locator(".view-lines");
    await shows(part, /define spir_kernel void @reflect/);

    await code.reload();
    await shows(part, /define spir_kernel void @reflect/);
    await code.tab("Split of copy.ll").click();
    await shows(code.view.locator("#parts"), /lighting\.cpp/);

    // A window that has just loaded may not watch the file yet.
    await eventually(async () => {
      code.write("copy.ll", code.read("kernels.ll").replace("lighting.cpp", "shading.cpp"));
      await code.view.locator("#parts", { hasText: "shading.cpp" }).waitFor(ONE_TRY);
    });
  },

  async "the overview says when its source is gone"(code) {
    await code.openUntitled(code.read("kernels.ll"));
    await shows(code.status, /LLVM IR/);
    await code.run("Cyclens: Show Split Overview");
    await numbers(code.view.locator("#parts tbody tr"), 3);
    await code.tab("Untitled").first().click({ button: "middle" });
    await code.page.getByRole("button", { name: "Don't Save" }).click();
    await shows(code.view.locator("body > .notice"), /Untitled-\d was closed without being saved/);
  },
};
