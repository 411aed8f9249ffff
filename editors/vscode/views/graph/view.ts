// The state of the graph view: which function, what is unfolded, and where the cursor is.

import type { Graph } from "../../shared/protocol";
import { Drawing } from "./drawing";
import { Folding, type Preset } from "./folding";
import { need, type Rect } from "./layout";
import { buildTree, type Group, type Item, type Tree } from "./tree";
import type { Viewport } from "./viewport";

/** Below this scale labels are too small to read. */
const READABLE = 0.62;

export class GraphView {
  private readonly folding = new Folding();
  private tree: Tree;
  drawing: Drawing;

  constructor(
    private graph: Graph,
    private current: number | undefined,
    private readonly viewport: Viewport,
    private readonly goTo: (node: number) => void,
  ) {
    this.tree = buildTree(graph);
    if (this.current) this.folding.reveal(this.tree.blocks[this.current], false);
    this.drawing = this.draw();
    this.frameFirst();
  }

  /** Takes the same function after an edit, keeping the folds, the zoom and the current block's place. */
  update(graph: Graph, current: number | undefined): void {
    const anchor = this.currentItem()?.key;
    this.graph = graph;
    this.tree = buildTree(graph);
    this.current = current;
    if (current !== undefined) this.folding.reveal(this.tree.blocks[current], false);
    this.redraw(anchor);
  }

  follow(node: number | undefined): void {
    if (node === this.current) return;
    const anchor = this.currentItem()?.key;
    this.current = node;
    if (node !== undefined && this.drawing.shown[node].type !== "block") {
      this.folding.reveal(this.tree.blocks[node], false);
      this.redraw(anchor);
    }
    const item = this.currentItem();
    this.drawing.mark("current", item);
    if (item) this.viewport.bringIntoView(this.rectOf(item));
  }

  showCycle(index: number): void {
    this.folding.reveal(this.tree.cycles[index], true);
    this.redraw();
    this.frameEntries(index);
    this.goTo(this.graph.cycles[index].header);
  }

  refold(preset: Preset): void {
    this.folding.reset(preset);
    this.redraw();
    this.fit();
  }

  fit(): void {
    this.viewport.centre(this.drawing.bounds, this.viewport.scaleToFit(this.drawing.bounds));
  }

  /** The whole function if that can be read; else the block at the cursor, an irreducible cycle, or the entry. */
  private frameFirst(): void {
    const irreducible = this.graph.cycles.findIndex(({ kind }) => kind === "irreducible");
    if (this.viewport.scaleToFit(this.drawing.bounds) >= READABLE) this.fit();
    else if (this.current) this.viewport.centre(this.rectOf(this.drawing.shown[this.current]), 0.9);
    else if (irreducible >= 0) this.frameEntries(irreducible);
    else this.viewport.centre({ ...this.rectOf(this.drawing.shown[0]), height: Infinity }, 0.9);
  }

  /** Frames as much as can be read of: the cycle and the blocks that enter it, the cycle, its entries. */
  private frameEntries(index: number): void {
    const { shown, rects } = this.drawing;
    const entries = new Set(this.graph.cycles[index].entries);
    const sources = this.graph.edges.filter(({ kind, to }) => kind === "entry" && entries.has(to));
    const boxes = [...entries].map((entry) => this.rectOf(shown[entry]));
    const cycle = rects.get(this.tree.cycles[index]) ?? boxes[0];
    const frames = [[cycle, ...sources.map(({ from }) => this.rectOf(shown[from]))], [cycle]].map(surround);
    const frame = frames.find((rect) => this.viewport.scaleToFit(rect) >= READABLE) ?? surround(boxes);
    this.viewport.centre(frame, Math.max(READABLE / 2, Math.min(1, this.viewport.scaleToFit(frame))));
  }

  private activate(item: Item): void {
    if (item.type === "block") this.goTo(item.index);
    else this.toggle(item);
  }

  private toggle(group: Group): void {
    this.folding.choose(group, !this.drawing.open.has(group));
    this.redraw(group.key);
    this.drawing.focus(group);
  }

  private draw(): Drawing {
    const drawing = new Drawing(this.tree, this.folding.openGroups(this.tree), (item) => this.activate(item));
    drawing.mark("current", this.current === undefined ? undefined : drawing.shown[this.current]);
    this.viewport.show(drawing.element);
    return drawing;
  }

  private redraw(anchor?: string): void {
    const place = (): Rect | undefined => {
      const item = anchor === undefined ? undefined : this.drawing.find(anchor);
      return item && this.rectOf(item);
    };
    const before = place();
    this.drawing = this.draw();
    const after = place();
    if (before && after) this.viewport.hold(before, after);
  }

  private currentItem(): Item | undefined {
    return this.current === undefined ? undefined : this.drawing.shown[this.current];
  }

  private rectOf(item: Item): Rect {
    return need(this.drawing.rects, item);
  }
}

function surround(rects: Rect[]): Rect {
  const margin = 40;
  const least = (edge: (rect: Rect) => number): number =>
    rects.reduce((min, rect) => Math.min(min, edge(rect)), Infinity);
  const [x, y] = [least((rect) => rect.x) - margin, least((rect) => rect.y) - margin];
  const [right, bottom] = [-least((rect) => -rect.x - rect.width), -least((rect) => -rect.y - rect.height)];
  return { x, y, width: right + margin - x, height: bottom + margin - y };
}
