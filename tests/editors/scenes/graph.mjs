// The cycle graph.

import assert from "node:assert/strict";
import { functionText, IRREDUCIBLE } from "../support/functions.mjs";
import { equals, eventually, numbers, shows, textOf } from "../support/waiting.mjs";

async function openExample(code) {
  await code.open("irreducible.ll");
  await code.lens("2 cycles").click();
  await shows(code.view.locator("nav"), /Irreducible: entries/);
}

export default {
  async "the lens opens the graph, where a click moves the cursor and the cursor marks a block"(code) {
    await openExample(code);
    assert.deepEqual((await code.view.locator(".box.entry .label").allTextContents()).sort(), ["%run", "%while.cond"]);
    assert.equal(await code.view.locator("#content .frame").count(), 2);
    assert.equal(await code.view.locator("#content .edge.back").count(), 2);
    await code.box("%while.end").click();
    await code.reaches(code.lineOf("irreducible.ll", "while.end:"));
    await code.goToLine(code.lineOf("irreducible.ll", "%row = "));
    await code.view.locator(".box.current", { hasText: "%for.body" }).waitFor();
  },

  async "a cycle folds and unfolds, and the picture is saved with its title and legend"(code) {
    await openExample(code);
    await code.box("▾ irreducible").click();
    await numbers(code.box("%while.cond").and(code.view.locator(".block")), 0);
    await code.view.locator(".box.folded").click();
    await numbers(code.view.locator(".box.entry"), 2);

    await code.view.getByText("Export SVG").click();
    await eventually(async () =>
      assert.match(await code.quickInput.locator(".quick-input-box input").inputValue(), /unpack\.svg$/),
    );
    await code.quickInput.getByRole("button", { name: "OK" }).click();
    const file =
      /^<svg [^]*>@unpack<[^]*>irreducible\.ll: 6 blocks[^]*fill="rgb[^]*>%while\.cond<[^]*>back edge<\/text><\/svg>$/;
    await eventually(() => assert.match(code.read("unpack.svg"), file));
  },

  async "the graph keeps its pan and zoom through typing, and follows a paste over the whole file"(code) {
    await openExample(code);
    await code.goToLine(code.lineOf("irreducible.ll", "br i1 %fresh"));
    await code.view.locator(".box.current", { hasText: "%for.body" }).waitFor();
    await code.view.getByTitle("Zoom out").click();
    await code.view.locator("#canvas").press("ArrowLeft");
    const place = () => code.box("%for.body").locator(".face").boundingBox();
    const earlier = await place();
    await code.goToLine(code.lineOf("irreducible.ll", "br i1 %fresh"));
    await code.page.keyboard.press("End");
    for (let left = "run".length; left > 0; left--) await code.page.keyboard.press("Backspace");
    await code.page.keyboard.type("for.end");
    await shows(code.editor("irreducible.ll"), /label %while\.cond, label %for\.end/);
    await numbers(code.view.locator("#content .frame.reducible"), 2);
    await eventually(async () => {
      const later = await place();
      for (const side of ["x", "y", "width"]) assert.ok(Math.abs(later[side] - earlier[side]) < 1, side);
    });

    await code.page.keyboard.press("Control+A");
    await code.paste(`${functionText(IRREDUCIBLE, "pasted")}\ndeclare void @last()\n`);
    await shows(code.view.locator("header"), /@pasted\s+4 blocks/);
    await code.page.keyboard.press("Control+A");
    await code.paste("@lone = global i32 0\n");
    await shows(code.view.locator(".notice"), /no whole function/);
    assert.equal(await code.view.locator(".box:visible").count(), 0);
  },

  async "the graph comes back on reload with its zoom, pan and folds"(code) {
    await openExample(code);
    await code.box("▾ irreducible").click();
    await code.view.getByTitle("Zoom out").click();
    await code.view.locator("#canvas").press("ArrowLeft");
    const transform = () => code.view.locator("#content").getAttribute("transform");
    const earlier = await transform();
    await code.reload();
    await code.view.locator(".box.folded").waitFor();
    await equals(transform, earlier);
  },

  async "each edge into an irreducible cycle of a large function is listed, and a click singles it out"(code) {
    const successors = Array.from({ length: 600 }, (_, block) => (block < 599 ? [block + 1] : []));
    successors[500].push(300);
    successors[120].push(410);
    await code.open("entered.ll", functionText(successors));
    await code.lens("1 cycle").click();
    const edges = code.view.locator("#edges button");
    await equals(async () => (await edges.allTextContents()).sort(), ["%b120 → %b410", "%b299 → %b300"]);
    await edges.getByText("%b120").click();
    await code.reaches(code.lineOf("entered.ll", "b120:"));
    await numbers(code.view.locator(".faded .edge.chosen"), 1);
    const canvas = await code.view.locator("#canvas").boundingBox();
    for (const end of ["%b120", "%b410"]) {
      const { x, y } = await code.box(end).and(code.view.locator(".chosen")).boundingBox();
      assert.ok(x > canvas.x && x < canvas.x + canvas.width && y > canvas.y && y < canvas.y + canvas.height, end);
    }
  },

  async "MLIR's loop ops are boxes in the graph, and do not count as blocks"(code) {
    await code.open("loops.mlir");
    await code.lens("depth 4").click();
    await numbers(code.view.locator(".frame.structured"), 2);
    await numbers(code.view.locator("#content .frame.reducible"), 2);
    await shows(code.view.locator("#summary"), /^9 blocks/);
    await code.view.getByText("Fold all", { exact: true }).click();
    assert.match(await code.view.locator(".box.folded .detail").textContent(), /^1 block,/);
    await code.goToLine(code.lineOf("loops.mlir", "^sweep"), 5);
    await code.hover(async (hover) => assert.match(await textOf(hover), /depth 1.*\b1 block\b/));
  },

  async "names that look like markup stay text"(code) {
    const name = "<script>x</script>`](a)<b>";
    await code.open(
      "markup.ll",
      `define void @"<img src=x>"() {\n  br label %"${name}"\n"${name}":\n  br label %"${name}"\n}\n`,
    );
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
  },

  async "a function of 5,000 blocks opens folded"(code) {
    const successors = Array.from({ length: 5000 }, (_, block) => (block < 4999 ? [block + 1] : []));
    successors[4998].unshift(1);
    await code.open("long.ll", functionText(successors));
    await code.lens("1 cycle").click();
    await code.view.locator(".box.folded", { hasText: "4,998 blocks" }).waitFor();
    assert.equal(await code.view.locator(".box").count(), 3);
  },
};
