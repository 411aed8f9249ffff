// The state of the graph view: which function, what is unfolded, and where the cursor is.

import type { Graph, GraphEdge } from "../../shared/protocol";
import { Drawing } from "./drawing";
import { enteringEdges } from "./entering";
import { Folding, type Folds, type Preset } from "./folding";
import { need, type Rect } from "./layout";
import { buildTree, type Group, type Item, type Tree } from "./tree";
import type { Camera, Viewport } from "./viewport";

/** Below this scale labels are too small to read. */
const READABLE = 0.62;
/** More blocks than one edit by hand adds, renames or removes. */
const MANY_BLOCKS = 4;

export interface Page {
  goTo(node: number): void;
  /** The view's cycles, or its chosen cycle or edge, are new. */
  showChoice(view: GraphView): void;
}

/** How the user has left a picture. */
export interface Arrangement {
  folds: Folds;
  camera: Camera;
}

export class GraphView {
  private readonly folding = new Folding();
  private tree: Tree;
  private drawing: Drawing;
  /** The irreducible cycle whose ways in are listed, those ways, and the one that the user singled out. */
  cycle?: number;
  entering: GraphEdge[] = [];
  edge?: GraphEdge;

  constructor(
    public graph: Graph,
    public current: number | undefined,
    private readonly viewport: Viewport,
    private readonly page: Page,
  ) {
    this.tree = buildTree(graph);
    if (this.current) this.folding.reveal(this.tree.blocks[this.current]);
    this.choose(undefined);
    this.drawing = this.draw();
    this.frameFirst();
  }

  get arrangement(): Arrangement {
    return { folds: this.folding.folds, camera: this.viewport.camera };
  }

  set arrangement({ folds, camera }: Arrangement) {
    this.folding.folds = folds;
    this.redraw();
    this.viewport.camera = camera;
  }

  /** Whether a graph is this one after an ordinary edit, rather than another function or another text. */
  continuesAs({ label, dump, nodes }: Graph): boolean {
    const known = new Set(this.graph.nodes.map((node) => node.label));
    const kept = nodes.filter((node) => known.has(node.label)).length;
    const changed = Math.max(nodes.length, this.graph.nodes.length) - kept;
    if (dump !== this.graph.dump) return false;
    if (label !== this.graph.label) return changed === 0;
    // Renumbering changes every label, but not how many there are.
    return changed < Math.max(MANY_BLOCKS, kept) || nodes.length === this.graph.nodes.length;
  }

  /** Takes the same function after an edit, keeping the folds, the zoom and the current block's place. */
  update(graph: Graph, current: number | undefined): void {
    const anchor = this.currentItem()?.key;
    const chosen = this.cycle === undefined ? undefined : this.tree.cycles[this.cycle].key;
    this.graph = graph;
    this.tree = buildTree(graph);
    this.current = current;
    if (current !== undefined) this.folding.reveal(this.tree.blocks[current]);
    this.choose(this.tree.cycles.findIndex(({ key }) => key === chosen));
    this.redraw(anchor);
  }

  follow(node: number | undefined): void {
    if (node === this.current) return;
    const anchor = this.currentItem()?.key;
    this.current = node;
    if (node !== undefined && this.drawing.shown[node].type !== "block") {
      this.folding.reveal(this.tree.blocks[node]);
      this.redraw(anchor);
    }
    const item = this.currentItem();
    this.drawing.mark("current", item);
    if (item) this.viewport.bringIntoView(this.rectOf(item));
  }

  showCycle(index: number): void {
    this.choose(index);
    this.folding.hold([this.tree.cycles[index]]);
    this.redraw();
    this.frameEntries(index);
    this.page.goTo(this.graph.cycles[index].header);
  }

  /** Singles out one of `entering`, or none. */
  showEdge(edge: GraphEdge | undefined): void {
    this.edge = edge;
    this.page.showChoice(this);
    if (!edge) return this.drawing.singleOut(undefined);
    this.folding.hold([this.tree.blocks[edge.from], this.tree.blocks[edge.to]]);
    this.redraw();
    const frame = surround([edge.from, edge.to].map((end) => this.rectOf(this.drawing.shown[end])));
    this.viewport.centre(frame, Math.min(1, this.viewport.scaleToFit(frame)));
    this.page.goTo(edge.from);
  }

  /** Lends the drawing with no mark of the cursor. */
  unmarked<Result>(use: (drawing: Drawing) => Result): Result {
    this.drawing.mark("current", undefined);
    const result = use(this.drawing);
    this.drawing.mark("current", this.currentItem());
    return result;
  }

  refold(preset: Preset): void {
    this.folding.reset(preset);
    this.redraw();
    this.fit();
  }

  fit(): void {
    this.viewport.centre(this.drawing.bounds, this.viewport.scaleToFit(this.drawing.bounds));
  }

  /** Takes the first irreducible cycle if `wanted` is not one. */
  private choose(wanted: number | undefined): void {
    const isIrreducible = (index: number): boolean => this.graph.cycles[index]?.kind === "irreducible";
    this.cycle = [wanted ?? -1, ...this.graph.cycles.keys()].find(isIrreducible);
    this.entering = this.cycle === undefined ? [] : enteringEdges(this.graph, this.cycle);
    this.edge = undefined;
    this.page.showChoice(this);
  }

  /** The whole function if that can be read; else the block at the cursor, an irreducible cycle, or the entry. */
  private frameFirst(): void {
    if (this.viewport.scaleToFit(this.drawing.bounds) >= READABLE) this.fit();
    else if (this.current) this.viewport.centre(this.rectOf(this.drawing.shown[this.current]), 0.9);
    else if (this.cycle !== undefined) this.frameEntries(this.cycle);
    else this.viewport.centre({ ...this.rectOf(this.drawing.shown[0]), height: Infinity }, 0.9);
  }

  /** Frames as much as can be read of: the cycle and the blocks that enter it, the cycle, its entries. */
  private frameEntries(index: number): void {
    const { shown, rects } = this.drawing;
    const boxes = this.graph.cycles[index].entries.map((entry) => this.rectOf(shown[entry]));
    const cycle = rects.get(this.tree.cycles[index]) ?? boxes[0];
    const frames = [[cycle, ...this.entering.map(({ from }) => this.rectOf(shown[from]))], [cycle]].map(surround);
    const frame = frames.find((rect) => this.viewport.scaleToFit(rect) >= READABLE) ?? surround(boxes);
    this.viewport.centre(frame, Math.max(READABLE / 2, Math.min(1, this.viewport.scaleToFit(frame))));
  }

  private activate(item: Item): void {
    if (item.type === "block") this.page.goTo(item.index);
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
    drawing.singleOut(this.edge);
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
