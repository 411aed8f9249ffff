// The geometry of the graph view, on seeded random functions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { enteringEdges } from "../../editors/vscode/views/graph/entering.ts";
import { Folding } from "../../editors/vscode/views/graph/folding.ts";
import { layOut, TITLE_HEIGHT } from "../../editors/vscode/views/graph/layout.ts";
import { findLinks, standIns } from "../../editors/vscode/views/graph/links.ts";
import { arrowPath, linePath, route } from "../../editors/vscode/views/graph/routes.ts";
import { ancestors, buildTree } from "../../editors/vscode/views/graph/tree.ts";
import { graphOf, randomNumbers } from "../editors/support/functions.mjs";

const widthOf = (item) => 60 + (item.order % 5) * 20;

function draw(graph, preset, cursor) {
  const tree = buildTree(graph);
  const folding = new Folding();
  folding.reset(preset);
  if (cursor !== undefined) folding.reveal(tree.blocks[cursor]);
  const open = folding.openGroups(tree);
  const shown = standIns(tree, open);
  const links = findLinks(tree, shown);
  const layout = layOut(open, links, (item) => ({
    width: widthOf(item),
    height: open.has(item) ? TITLE_HEIGHT : 36,
  }));
  return { tree, open, shown, links, layout, boxes: [...new Set(shown)] };
}

function overlap(a, b) {
  const along = (start, size) => a[start] + a[size] > b[start] + 0.01 && b[start] + b[size] > a[start] + 0.01;
  return along("x", "width") && along("y", "height");
}

function contains(outer, { x, y, width = 0, height = 0 }) {
  const along = (start, size, from, length) => start - 0.01 <= from && from + length <= start + size + 0.01;
  return along(outer.x, outer.width, x, width) && along(outer.y, outer.height, y, height);
}

function assertTidy({ open, links, layout, boxes }) {
  const { rects } = layout;
  for (const group of open) {
    for (const [index, child] of group.children.entries()) {
      assert.ok(contains(rects.get(group), rects.get(child)), `${child.key} leaves its frame`);
      for (const other of group.children.slice(index + 1)) {
        assert.ok(!overlap(rects.get(child), rects.get(other)), `${child.key} covers ${other.key}`);
      }
    }
  }
  for (const link of links) {
    const way = route(link, layout);
    const { points } = way;
    const name = `${link.from.key} → ${link.to.key}`;
    assert.doesNotMatch(linePath(way) + arrowPath(way), /NaN|Infinity/, name);
    assert.ok(contains(rects.get(link.from), points[0]) && contains(rects.get(link.to), points.at(-1)), name);
    for (const [index, to] of points.slice(1).entries()) {
      const from = points[index];
      const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
      const swept = { x, y, width: Math.abs(from.x - to.x), height: Math.abs(from.y - to.y) };
      for (const box of boxes) assert.ok(!overlap(swept, rects.get(box)), `${name} crosses ${box.key}`);
      for (const frame of link.inward.slice(0, -1)) {
        const title = { ...rects.get(frame), width: widthOf(frame), height: TITLE_HEIGHT };
        assert.ok(!overlap(swept, title), `${name} crosses the title of ${frame.key}`);
      }
    }
  }
}

test("boxes nest without overlap, and edges join their ends without crossing a box or a title", () => {
  const below = randomNumbers(1);
  for (let round = 0; round < 40; round++) {
    const size = 2 + below(30);
    const target = (block) => Math.max(1, Math.min(size - 1, below(5) === 0 ? below(size) : block - 2 + below(6)));
    const fanOut = () => [0, 1, 1, 1, 2, 2, 2, 2, 2, 4][below(10)];
    const graph = graphOf(
      Array.from({ length: size }, (_, block) => Array.from({ length: fanOut() }, () => target(block))),
    );
    for (const preset of ["automatic", "folded", "unfolded"]) assertTidy(draw(graph, preset));
  }
});

const SIZE = 5000;
const LARGE = {
  "a chain": (block) => [block + 1],
  "one loop": (block) => (block === SIZE - 2 ? [1, block + 1] : [block + 1]),
  "a switch": (block) => (block === 0 ? Array.from({ length: SIZE - 1 }, (_, index) => index + 1) : [SIZE - 1]),
  "a nest": (block) => (block >= SIZE / 2 ? [SIZE - 1 - block, block + 1] : [block + 1]),
  "many irreducible cycles": (block) => [[block + 1, block + 2], [block + 1], [block - 1, block + 1]][block % 3],
};
for (const [name, successors] of Object.entries(LARGE)) {
  test(`${name} of 5,000 blocks opens folded, with the cursor's block or its fold showing`, () => {
    const valid = (targets) => targets.filter((target) => target < SIZE);
    const graph = graphOf(
      Array.from({ length: SIZE }, (_, block) => (block === SIZE - 1 ? [] : valid(successors(block)))),
    );
    const picture = draw(graph, "automatic", 2500);
    assert.ok(picture.boxes.length < 250, `${picture.boxes.length} boxes`);
    const blocks = picture.boxes.reduce((sum, box) => sum + box.blocks, 0);
    assert.equal(blocks, SIZE);
    assert.equal(picture.shown[2500].type, name === "a nest" ? "cycle" : "block");
    assertTidy(picture);
  });
}

test("the entries of an irreducible cycle deep in a large function show at once, close together", () => {
  const successors = Array.from({ length: 2000 }, (_, block) => [block + 1]);
  successors[1999] = [];
  successors[1998].push(1);
  successors[999].push(1100);
  successors[1200].push(1000);
  const { shown, layout } = draw(graphOf(successors), "automatic");
  const [first, second] = [shown[1000], shown[1100]];
  assert.deepEqual([first.type, second.type], ["block", "block"]);
  assert.equal(ancestors(first).at(-1).cycle.kind, "irreducible");
  assert.ok(Math.abs(layout.rects.get(first).y - layout.rects.get(second).y) < 300);
});

test("an edge enters each nested cycle that it lands in, and the rarest entry's come first", () => {
  // The cycle of b3 and b4 lies in that of b2 to b5.
  const graph = graphOf([[4, 1, 2], [2], [3, 4], [4], [3, 5], [2, 6], []]);
  const entering = (cycle) => enteringEdges(graph, cycle).map(({ from, to }) => `${from}>${to}`);
  assert.deepEqual(entering(0), ["0>4", "0>2", "1>2"]);
  assert.deepEqual(entering(1), ["2>3", "0>4", "2>4"]);
});
