// Lays out each open group by itself, innermost first, so that a cycle is one box to the group round it.
// Dagre picks the rows and the x of boxes and edges. Heights are ours, since rows hold boxes of very different sizes.

import { Graph as Dagre, layout as runDagre } from "@dagrejs/dagre";
import type { Link } from "./links";
import type { Group, Item } from "./tree";

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

export interface Row {
  top: number;
  bottom: number;
  /** The right edge of its last box. */
  right: number;
}

/** A way through a group that is kept free of boxes. Links share one only if they have the same target. */
interface Lane {
  from?: Item;
  to?: Item;
  passes: { row: number; x: number }[];
}

/** The inside of an open group, measured from its corner. */
export interface Level {
  rows: Row[];
  rowOf: Map<Item, number>;
  lanes: Map<string, Lane>;
  /** The x of the side lane that leads up to each target. */
  gutters: Map<Item, number>;
  /** The x of the leftmost line that crosses its top. */
  firstCrossing: number;
}

export interface Layout {
  rects: Map<Item, Rect>;
  levels: Map<Group, Level>;
}

export const TITLE_HEIGHT = 22;
const TITLE_CLEARANCE = 5;
const PADDING = 14;
const GUTTER = 12;
const MAX_GUTTERS = 6;
const MIN_GAP = 26;
const MAX_GAP = 130;
/** The distance between rows, as Dagre is told it. */
const PITCH = 20;

/** A missing end is the group's own border. */
export function laneKey(from: Item | undefined, to: Item | undefined, link: Link): string {
  return `${from?.order ?? "top"} ${to?.order ?? "bottom"} ${link.to.order}`;
}

/** `open` lists parents before children. `sizeOf` gives the size of a closed box, or of an open one's title. */
export function layOut(open: Set<Group>, links: Link[], sizeOf: (item: Item) => Size): Layout {
  const levels = reserveLanes(open, links);
  const rects = new Map<Item, Rect>();
  for (const group of [...open].reverse()) {
    for (const child of group.children) if (!rects.has(child)) rects.set(child, { x: 0, y: 0, ...sizeOf(child) });
    rects.set(group, { x: 0, y: 0, ...arrange(group, levels, rects, sizeOf(group)) });
  }
  for (const group of open) {
    const corner = need(rects, group);
    for (const child of group.children) {
      const rect = need(rects, child);
      rect.x += corner.x;
      rect.y += corner.y;
    }
  }
  return { rects, levels };
}

export function need<Key, Value>(map: Map<Key, Value>, key: Key | undefined): Value {
  const value = key === undefined ? undefined : map.get(key);
  if (value === undefined) throw new Error("an item is missing from the layout");
  return value;
}

function reserveLanes(open: Set<Group>, links: Link[]): Map<Group, Level> {
  const levels = new Map<Group, Level>();
  for (const group of open) {
    levels.set(group, { rows: [], rowOf: new Map(), lanes: new Map(), gutters: new Map(), firstCrossing: Infinity });
  }
  for (const link of links) {
    const reserve = (from: Item | undefined, to: Item | undefined): void => {
      need(levels, (from ?? to)?.parent).lanes.set(laneKey(from, to, link), { from, to, passes: [] });
    };
    for (const item of link.outward.slice(0, -1)) reserve(item, undefined);
    if (link.upward) need(levels, link.level).gutters.set(link.to, 0);
    else reserve(link.outward.at(-1), link.inward[0]);
    for (const item of link.inward.slice(1)) reserve(undefined, item);
  }
  return levels;
}

function arrange(group: Group, levels: Map<Group, Level>, rects: Map<Item, Rect>, title: Size): Size {
  const level = need(levels, group);
  const { left, right } = placeAcross(group, level, rects);
  const gutters = Math.min(level.gutters.size, MAX_GUTTERS) * GUTTER;
  // The title keeps clear of the lines that come in: they are what a reader looks for.
  const crossing = findFirstCrossing(level, levels, rects);
  const shift = Math.max(PADDING - left, title.width + TITLE_CLEARANCE - crossing);
  const width = Math.max(right + shift + gutters + PADDING, title.width);
  level.firstCrossing = crossing + shift;
  for (const child of group.children) need(rects, child).x += shift;
  for (const lane of level.lanes.values()) for (const pass of lane.passes) pass.x += shift;
  [...level.gutters.keys()].forEach((target, index) => {
    level.gutters.set(target, right + shift + GUTTER * (1 + (index % MAX_GUTTERS)) + 4);
  });
  return { width, height: placeDown(group, level, rects, title.height + PADDING) + PADDING };
}

function findFirstCrossing({ lanes }: Level, levels: Map<Group, Level>, rects: Map<Item, Rect>): number {
  const crossings = [...lanes.values()].map(({ from, to, passes }) => {
    if (from || !to) return Infinity;
    if (passes.length > 0) return passes[0].x;
    const { x, width } = need(rects, to);
    const inner = to.type === "block" ? undefined : levels.get(to);
    return x + (inner?.firstCrossing ?? width / 2);
  });
  return Math.min(...crossings);
}

/** Gives each box its row and x, and each lane its x in the rows that it passes. */
function placeAcross(group: Group, level: Level, rects: Map<Item, Rect>): { left: number; right: number } {
  const dagre = new Dagre({ multigraph: true });
  dagre.setGraph({ ranksep: PITCH / 2, nodesep: 18, edgesep: 10 });
  const ids = new Map<Item | undefined, string>(group.children.map((child, index) => [child, `n${index}`]));
  const addNode = (id: string, width: number): unknown => dagre.setNode(id, { width, height: PITCH / 2 });
  addNode("top", 1);
  for (const child of group.children) addNode(need(ids, child), need(rects, child).width);
  addNode("bottom", 1);
  const edges = [...level.lanes].map(([name, lane]) => {
    const edge = { weight: lane.from && lane.to ? 10 : 1, points: [] as { x: number; y: number }[] };
    dagre.setEdge(ids.get(lane.from) ?? "top", ids.get(lane.to) ?? "bottom", edge, name);
    return { lane, edge };
  });
  // The borders must lie beyond every box, or a lane to them would stop short.
  const leaves = edges.some(({ lane }) => !lane.to);
  const enters = edges.some(({ lane }) => !lane.from);
  for (const id of ids.values()) {
    if (enters && dagre.inEdges(id)?.length === 0) dagre.setEdge("top", id, { weight: 1 });
    if (leaves && dagre.outEdges(id)?.length === 0) dagre.setEdge(id, "bottom", { weight: 1 });
  }
  if (!enters) dagre.removeNode("top");
  if (!leaves) dagre.removeNode("bottom");
  runDagre(dagre);

  const centre = (item: Item): { x: number; y: number } => dagre.node(need(ids, item)) as { x: number; y: number };
  const firstY = Math.min(...group.children.map((child) => centre(child).y));
  let [left, right] = [Infinity, -Infinity];
  for (const child of group.children) {
    const rect = need(rects, child);
    rect.x = centre(child).x - rect.width / 2;
    level.rowOf.set(child, Math.round((centre(child).y - firstY) / PITCH));
    [left, right] = [Math.min(left, rect.x), Math.max(right, rect.x + rect.width)];
  }
  for (const { lane, edge } of edges) {
    const points = edge.points.slice(1, -1).map(({ x, y }) => ({ x, row: (y - firstY) / PITCH }));
    lane.passes = points.filter(({ row }) => Number.isInteger(row));
    for (const { x } of lane.passes) [left, right] = [Math.min(left, x), Math.max(right, x)];
  }
  return { left, right };
}

/** Stacks the rows, further apart where edges have far to go sideways. Returns where the last ends. */
function placeDown(group: Group, level: Level, rects: Map<Item, Rect>, top: number): number {
  const rows = Array.from({ length: Math.max(...level.rowOf.values()) + 1 }, () => ({
    boxes: [] as Rect[],
    swerve: 0,
  }));
  for (const child of group.children) rows[need(level.rowOf, child)].boxes.push(need(rects, child));
  const stop = (item: Item | undefined): Lane["passes"] =>
    item ? [{ row: need(level.rowOf, item), x: need(rects, item).x + need(rects, item).width / 2 }] : [];
  for (const lane of level.lanes.values()) {
    const stops = [...stop(lane.from), ...lane.passes, ...stop(lane.to)];
    stops.slice(1).forEach(({ row, x }, index) => {
      rows[row].swerve = Math.max(rows[row].swerve, Math.abs(x - stops[index].x));
    });
  }
  let y = top;
  for (const [index, { boxes, swerve }] of rows.entries()) {
    if (index > 0) y += Math.round(Math.min(MIN_GAP + swerve / 12, MAX_GAP));
    for (const box of boxes) box.y = y;
    const bottom = y + Math.max(0, ...boxes.map((box) => box.height));
    level.rows.push({ top: y, bottom, right: Math.max(0, ...boxes.map((box) => box.x + box.width)) });
    y = bottom;
  }
  return y;
}
