// Arranges a function's blocks as a tree of things that fold: cycles, and runs of blocks where one cycle holds too
// many to read. No group has many children, so the cost of a picture follows what is unfolded, not the function.

import type { Graph, GraphCycle, GraphNode } from "../../shared/protocol";

interface Common {
  /** Names the same item after an edit. */
  key: string;
  parent?: Group;
  /** The place of its first block in reverse postorder. Only edges that close a cycle lead to an earlier place. */
  order: number;
  /** Blocks, and MLIR's ops with regions. */
  nodes: number;
  blocks: number;
  cycles: number;
  irreducible: number;
}

export interface Block extends Common {
  type: "block";
  index: number;
  node: GraphNode;
}

export interface Group extends Common {
  type: "function" | "cycle" | "run";
  cycle?: GraphCycle;
  children: Item[];
}

export type Item = Block | Group;

export interface Tree {
  graph: Graph;
  root: Group;
  /** By index in the graph. */
  blocks: Block[];
  cycles: Group[];
}

/** A function up to this size is shown whole, unless its edges are too many to lay out quickly. */
export const SMALL_FUNCTION = 200;
const MAX_EDGES = 300;
const MAX_CHILDREN = 40;
/** Fewer, so that all its entries fit on one screen. */
const MAX_IRREDUCIBLE_CHILDREN = 10;
const RUNS_PER_GROUP = 8;
const MAX_PINNED = 12;
const MAX_SOURCES = 3;

export function buildTree(graph: Graph): Tree {
  const successors = graph.nodes.map((): number[] => []);
  for (const edge of graph.edges) successors[edge.from].push(edge.to);
  const order = reversePostorder(successors);

  const seen = new Map<string, number>();
  const blocks = graph.nodes.map((node, index): Block => {
    const repeat = seen.get(node.label) ?? 0;
    seen.set(node.label, repeat + 1);
    const key = `${repeat}:${node.label}`;
    const counts = { nodes: 1, blocks: Number(node.kind !== "op"), cycles: 0, irreducible: 0 };
    return { type: "block", key, index, node, order: order[index], ...counts };
  });
  const root = emptyGroup("function", "function");
  const cycles = graph.cycles.map((cycle) => emptyGroup("cycle", `cycle ${blocks[cycle.header].key}`, cycle));
  const groupOf = (cycle: number | null): Group => (cycle === null ? root : cycles[cycle]);
  for (const block of blocks) groupOf(block.node.cycle).children.push(block);

  const runs = new RunCutter(graph, blocks, successors);
  for (let index = cycles.length - 1; index >= 0; index--) {
    runs.finish(cycles[index]);
    groupOf(graph.cycles[index].parent).children.push(cycles[index]);
  }
  runs.finish(root);
  return { graph, root, blocks, cycles };
}

export function showsPatterns(graph: Graph): boolean {
  return graph.nodes.at(0)?.kind === "pattern";
}

/** The groups round an item, outermost first, without the function. */
export function ancestors(item: Item): Group[] {
  const groups: Group[] = [];
  for (let group = item.parent; group?.parent; group = group.parent) groups.push(group);
  return groups.reverse();
}

export function firstBlock(item: Item): Block {
  while (item.type !== "block") item = item.children[0];
  return item;
}

function emptyGroup(type: Group["type"], key: string, cycle?: GraphCycle): Group {
  return { type, key, cycle, children: [], order: 0, nodes: 0, blocks: 0, cycles: 0, irreducible: 0 };
}

/** Takes successors last to first, as the search that picks headers does, so a header comes first in its cycle. */
function reversePostorder(successors: number[][]): number[] {
  const order = successors.map(() => 0);
  const left = successors.map(() => -1);
  let next = successors.length;
  const stack: number[] = [];
  const enter = (node: number): void => {
    if (left[node] >= 0) return;
    left[node] = successors[node].length;
    stack.push(node);
  };
  for (let start = 0; start < successors.length; start++) {
    enter(start);
    while (stack.length > 0) {
      const node = stack[stack.length - 1];
      if (left[node] > 0) {
        enter(successors[node][--left[node]]);
      } else {
        order[node] = --next;
        stack.pop();
      }
    }
  }
  return order;
}

class RunCutter {
  private readonly entries = new Set<number>([0]);
  /** The blocks that branch into an irreducible cycle. */
  private readonly sources = new Set<number>();
  /** By place in the order: how far back the earliest predecessor is. Large at joins and at the cases of a switch. */
  private readonly reach: number[];

  constructor(
    graph: Graph,
    blocks: Block[],
    private readonly successors: number[][],
  ) {
    this.reach = blocks.map(() => 0);
    for (const cycle of graph.cycles) for (const entry of cycle.entries) this.entries.add(entry);
    for (const { from, to, kind } of graph.edges) {
      if (kind === "entry") this.sources.add(from);
      const place = blocks[to].order;
      this.reach[place] = Math.max(this.reach[place], place - blocks[from].order);
    }
  }

  /** Orders the group's children, gathers them into runs if they are too many, and sums them up. */
  finish(group: Group): void {
    group.children.sort((a, b) => a.order - b.order);
    if (this.isCrowded(group)) group.children = this.gather(group);
    group.order = group.children.at(0)?.order ?? 0;
    group.cycles = Number(group.type === "cycle");
    group.irreducible = Number(group.cycle?.kind === "irreducible");
    for (const child of group.children) {
      child.parent = group;
      group.nodes += child.nodes;
      group.blocks += child.blocks;
      group.cycles += child.cycles;
      group.irreducible += child.irreducible;
    }
  }

  private isCrowded({ children, cycle }: Group): boolean {
    if (cycle?.kind === "irreducible") return children.length > MAX_IRREDUCIBLE_CHILDREN;
    if (children.length > MAX_CHILDREN && this.successors.length > SMALL_FUNCTION) return true;
    const fanOut = (item: Item): number => (item.type === "block" ? this.successors[item.index].length : 2);
    return children.length > MAX_PINNED && children.reduce((sum, item) => sum + fanOut(item), 0) > MAX_EDGES;
  }

  /** What stays outside any run: entries, irreducible cycles, the largest cycle, and a few ways in. */
  private landmarks(items: Item[]): Set<Item> {
    const largest = items.reduce((best, item) => (item.nodes > best.nodes ? item : best));
    const main = items.filter((item) => (item.type === "block" ? this.entries.has(item.index) : item.irreducible > 0));
    const sources = items.filter((item) => item.type === "block" && this.sources.has(item.index));
    return new Set([...main.slice(0, MAX_PINNED), largest, ...(sources.length <= MAX_SOURCES ? sources : [])]);
  }

  private gather(group: Group): Item[] {
    const { children, cycle } = group;
    const length =
      cycle?.kind === "irreducible"
        ? children.length
        : Math.max(MAX_PINNED / 2, Math.ceil(children.length / RUNS_PER_GROUP));
    const landmarks = this.landmarks(children);
    const gathered: Item[] = [];
    let stretch: Item[] = [];
    for (const item of children) {
      if (landmarks.has(item)) {
        gathered.push(...this.cut(stretch, length, group), item);
        stretch = [];
      } else {
        stretch.push(item);
      }
    }
    return [...gathered, ...this.cut(stretch, length, group)];
  }

  /** Cuts a stretch into runs of about `length`, each ending where the control flow has a seam. */
  private cut(stretch: Item[], length: number, parent: Group): Item[] {
    if (stretch.length <= 2) return stretch;
    const runs: Item[] = [];
    for (let start = 0; start < stretch.length;) {
      const latest = start + Math.ceil(length * 1.5);
      let end = latest >= stretch.length ? stretch.length : start + length;
      for (let other = end + 1; other < Math.min(latest, stretch.length); other++) {
        if (this.reach[stretch[other].order] > this.reach[stretch[end].order]) end = other;
      }
      const prefix = parent.type === "run" ? `in ${parent.key}` : "run";
      const run = emptyGroup("run", `${prefix} ${stretch[start].key}`);
      run.children = stretch.slice(start, end);
      this.finish(run);
      runs.push(run.children.length === 1 ? run.children[0] : run);
      start = end;
    }
    return runs;
  }
}
