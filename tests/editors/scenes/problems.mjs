// What is in the Problems panel, and what happens when the server cannot run.

import assert from "node:assert/strict";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, lacks, numbers, ONE_TRY, shows, textOf } from "../support/waiting.mjs";

/** The finding of examples/irreducible.ll. */
const IRREDUCIBLE = /2 entries, %run and %while\.cond/;

export default {
  async "git's copy of a file has hovers, but no findings of its own"(code) {
    appendFileSync(join(code.folder, "irreducible.ll"), "; changed\n");
    await code.open("irreducible.ll");
    await code.goToLine(code.lineOf("irreducible.ll", "; changed"));
    await code.page.locator(".dirty-diff-glyph").first().waitFor();
    // The gutter knows of a change before git's status does, and until then the command does nothing.
    await eventually(async () => {
      await code.run("Git: Refresh");
      await code
        .tab("irreducible.ll")
        .getByLabel(/Modified/)
        .waitFor(ONE_TRY);
    });
    await code.run("Git: Open Changes");
    const declaration = code.page.locator(".editor.original .view-line", { hasText: /declare/ });
    await code.hover(async (hover) => assert.match(await textOf(hover), /@emit/), declaration.getByText("@emit"));
    await code.showProblems("%while.cond");
    await shows(code.problems, IRREDUCIBLE);
    assert.equal((await textOf(code.problems)).split(IRREDUCIBLE).length - 1, 1);
  },

  async "a file over 50 MB is checked from disk, and again when it changes"(code) {
    const padding = `; ${"padding ".repeat(125)}\n`.repeat(54_000);
    await code.setUserSettings({ "cyclens.rules": { "ireducible-cycle": "off", "undefined-name": "warning" } });
    code.write("huge.ll", `@"😀" = global ptr @absent\n${padding}`);
    await code.pick(join(code.folder, "huge.ll"), "huge.ll");
    await code.toasts.getByRole("button", { name: "Check from Disk" }).click();
    await shows(code.toasts, /1 finding in huge\.ll\. Ignored in the settings: "ireducible-cycle"/);
    await code.filterPanel("huge.ll");
    await shows(code.problems, /huge\.ll[^]*undefined-name[^]*Ln 1, Col 20/);
    await code.problems.locator(".monaco-list-row", { hasText: "@absent" }).locator(".marker-icon.warning").waitFor();

    await code.closeAll();
    await lacks(code.problems, /huge\.ll/);
    await code.pick(join(code.folder, "huge.ll"), "huge.ll");
    await code.toasts.getByRole("button", { name: "Check from Disk" }).click();
    await shows(code.problems, /huge\.ll[^]*undefined-name/);
    await code.run("View: Split Editor Right");
    await numbers(code.tab("huge.ll"), 2);
    await code.tab("huge.ll").last().click({ button: "middle" });
    await numbers(code.tab("huge.ll"), 1);

    code.write("huge.ll", code.read("irreducible.ll"));
    await shows(code.problems, IRREDUCIBLE);
    await lacks(code.problems, /undefined-name/);
    await code.closeAll();
    await lacks(code.problems, /huge\.ll/);
  },

  async "a file that is not open is checked from the explorer, and its findings follow the disk"(code) {
    code.write("aside.ll", "@g = global ptr @absent\n");
    const item = code.page.getByRole("menuitem", { name: "Check File from Disk" });
    // A menu ignores a click in its first moments.
    await eventually(async () => {
      const file = code.page.locator(".explorer-item", { hasText: "aside.ll" });
      if (!(await item.isVisible())) await file.click({ button: "right", ...ONE_TRY });
      await item.click(ONE_TRY);
      assert.equal(await item.isVisible(), false);
    });
    await shows(code.toasts, /1 finding in aside\.ll/);
    await code.filterPanel("aside.ll");
    await shows(code.problems, /aside\.ll[^]*@absent/);
    code.write("aside.ll", "@g = global ptr @missing\n");
    await shows(code.problems, /aside\.ll[^]*@missing/);
    rmSync(join(code.folder, "aside.ll"));
    await lacks(code.problems, /aside\.ll/);
  },

  async "a missing server gets one clear message, and a restart recovers"(code) {
    await code.open("irreducible.ll");
    await code.goToLine(code.lineOf("irreducible.ll", "run:"));
    await code.squiggles.first().waitFor();
    await code.bars.first().waitFor();
    await code.setUserSettings({ "cyclens.server.path": join(code.home, "absent") });
    await shows(code.toasts, /cannot start its server, \S+absent: there is no such program/);
    await numbers(code.squiggles, 0);
    await numbers(code.bars, 0);
    assert.doesNotMatch(await textOf(code.toasts), /failed/);
    await code.setUserSettings({});
    await code.squiggles.first().waitFor();

    await code.run("Cyclens: Restart Server");
    await code.run("Cyclens: Show Log");
    await code.page.locator(".output-view .view-lines").waitFor();
    await code.filterPanel("Starting cyclens");
    await shows(code.page.locator(".output-view .view-lines"), /(Starting cyclens[^]*){3}/);
    await code.squiggles.first().waitFor();
  },
};
