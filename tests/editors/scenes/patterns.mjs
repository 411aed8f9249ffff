// Rewrite patterns in TableGen: the finding, the hover, the picture and the example.

import { equals, lacks, numbers, shows } from "../support/waiting.mjs";

export default {
  async "a ring of patterns is marked, drawn and given an example"(code) {
    await code.open("patterns.td");
    await shows(code.status, /TableGen/);
    await numbers(code.squiggles, 2);
    await code.goToLine(code.lineOf("patterns.td", "def FuseInverse"), 8);
    await code.hover((hover) => shows(hover, /benefit 2[^]*followed by DivideByInverse[^]*never stops/));

    await code.lens("Ring of 2 patterns: loops").click();
    await equals(() => code.view.locator(".box.block .label").count(), 3);
    await shows(code.view.locator("#summary"), /2 rings/);
    await code.box("guarded by IsOutOfOrder").waitFor();
    await code.box("SortOperands").click();
    await code.reaches(code.lineOf("patterns.td", "def SortOperands"));

    await code.lens("Show example").click();
    await shows(code.editor("DivideByInverse-example.mlir"), /"calc\.divide"\(%a, %b\)/);
    await lacks(code.toasts, /./);
  },
};
