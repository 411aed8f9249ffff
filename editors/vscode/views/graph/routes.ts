// Turns a link into a line. It runs straight down through rows and bends only between them, so it crosses no box.

import { laneKey, need, type Layout, type Rect, type Row } from "./layout";
import type { Link } from "./links";
import type { Item } from "./tree";

export interface Point {
  x: number;
  y: number;
}

export interface Route {
  /** Neighbours that differ in both x and y are joined by a curve. */
  points: Point[];
  /** The side of its target at which it arrives. */
  arrives: "top" | "right";
}

/** A vertical stretch of a line. */
interface Drop {
  x: number;
  top: number;
  bottom: number;
}

/** How far from a row an upward link runs sideways. */
const CLEARANCE = 8;
/** Keeps the two ends of a block's edge to itself apart. */
const SIDE_OFFSET = 7;
const CORNER = 6;
export const ARROW = 7;

export function route(link: Link, layout: Layout): Route {
  const [source, target] = [need(layout.rects, link.from), need(layout.rects, link.to)];
  const start: Drop = { x: source.x + source.width / 2, top: source.y + source.height, bottom: 0 };
  const end: Drop = { x: target.x + target.width / 2, top: 0, bottom: target.y };

  const leaving = [start];
  for (const [index, item] of link.outward.entries()) {
    leaving[leaving.length - 1].bottom = rowOf(item, layout).bottom;
    if (index + 1 < link.outward.length) leaving.push(...lane(item, undefined, link, layout));
  }
  const entering = [end];
  for (const [index, item] of [...link.inward.entries()].reverse()) {
    entering[0].top = rowOf(item, layout).top;
    if (index > 0) entering.unshift(...lane(undefined, item, link, layout));
  }
  if (link.upward) return goUp(link, layout, leaving, entering);

  const drops = [...leaving, ...lane(link.outward.at(-1), link.inward[0], link, layout), ...entering];
  const [afterStart, beforeEnd] = [drops[1].x, drops[drops.length - 2].x];
  start.x = leanTowards(source, afterStart);
  // Links that cross a frame's top to reach a box just under it meet there, and share an arrowhead.
  const isUnderTop = link.inward.length > 1 && lane(undefined, link.to, link, layout).length === 0;
  if (!isUnderTop) end.x = leanTowards(target, beforeEnd);
  return { points: corners(drops), arrives: "top" };
}

function goUp(link: Link, layout: Layout, leaving: Drop[], entering: Drop[]): Route {
  const gutter = need(layout.rects, link.level).x + need(need(layout.levels, link.level).gutters, link.to);
  const side = (chain: Item[], offset: number): Point | undefined => {
    const { x, y, width, height } = need(layout.rects, chain[0]);
    const isClear = chain.length === 1 && x + width >= rowOf(chain[0], layout).right - 1;
    return isClear ? { x: x + width, y: y + height / 2 + offset } : undefined;
  };
  const [exit, arrival] = [side(link.outward, SIDE_OFFSET), side(link.inward, -SIDE_OFFSET)];
  if (!exit && leaving.length === 1) leaving[0].x = leanTowards(need(layout.rects, link.from), Infinity);
  leaving[leaving.length - 1].bottom += CLEARANCE;
  entering[0].top -= CLEARANCE + ARROW / 2;
  const before = exit ? [exit] : corners(leaving);
  const after = arrival ? [arrival] : corners(entering);
  const turns = [before[before.length - 1], after[0]].map(({ y }) => ({ x: gutter, y }));
  return { points: [...before, ...turns, ...after], arrives: arrival ? "right" : "top" };
}

function rowOf(item: Item, layout: Layout): Row {
  const level = need(layout.levels, item.parent);
  const { x, y } = need(layout.rects, item.parent);
  const { top, bottom, right } = level.rows[need(level.rowOf, item)];
  return { top: y + top, bottom: y + bottom, right: x + right };
}

function lane(from: Item | undefined, to: Item | undefined, link: Link, layout: Layout): Drop[] {
  const group = (from ?? to)?.parent;
  const { lanes, rows } = need(layout.levels, group);
  const corner = need(layout.rects, group);
  return need(lanes, laneKey(from, to, link)).passes.map(({ row, x }) => ({
    x: corner.x + x,
    top: corner.y + rows[row].top,
    bottom: corner.y + rows[row].bottom,
  }));
}

/** Spreads the edges of a box along its side, in the order in which they head off. */
function leanTowards(rect: Rect, x: number): number {
  const centre = rect.x + rect.width / 2;
  return centre + (rect.width / 2 - 8) * (2 / Math.PI) * Math.atan((x - centre) / 120);
}

function corners(drops: Drop[]): Point[] {
  return drops.flatMap(({ x, top, bottom }) => (top === bottom ? [top] : [top, bottom]).map((y) => ({ x, y })));
}

function spell({ x, y }: Point): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** The SVG path of a route's line, which stops where its arrowhead begins. */
export function linePath({ points: whole, arrives }: Route): string {
  const tip = whole[whole.length - 1];
  const base = arrives === "top" ? { x: tip.x, y: tip.y - ARROW } : { x: tip.x + ARROW, y: tip.y };
  const points = [...whole.slice(0, -1), base];
  let path = `M${spell(points[0])}`;
  for (let index = 1; index < points.length; index++) {
    const [from, to, next] = [points[index - 1], points[index], points.at(index + 1)];
    if (from.x !== to.x && from.y !== to.y) {
      const y = (from.y + to.y) / 2;
      path += `C${spell({ x: from.x, y })} ${spell({ x: to.x, y })} ${spell(to)}`;
    } else if (next && (from.y === to.y) !== (to.y === next.y)) {
      path += `L${spell(stepFrom(to, from))}Q${spell(to)} ${spell(stepFrom(to, next))}`;
    } else {
      path += `L${spell(to)}`;
    }
  }
  return path;
}

function stepFrom(corner: Point, towards: Point): Point {
  const share = Math.min(0.5, CORNER / Math.hypot(towards.x - corner.x, towards.y - corner.y));
  return { x: corner.x + (towards.x - corner.x) * share, y: corner.y + (towards.y - corner.y) * share };
}

export function arrowPath({ points, arrives }: Route): string {
  const tip = spell(points[points.length - 1]);
  return arrives === "top" ? `M${tip}l-3.5 -${ARROW}h7z` : `M${tip}l${ARROW} -3.5v7z`;
}
