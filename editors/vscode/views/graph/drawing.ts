// Draws a tree, as far as it is unfolded, in SVG.

import type { GraphEdge } from "../../shared/protocol";
import { svg } from "../dom";
import { Captions, type Caption } from "./captions";
import { layOut, need, TITLE_HEIGHT, type Rect, type Size } from "./layout";
import { findLinks, standIns, type Link } from "./links";
import { arrowPath, linePath, route } from "./routes";
import type { Group, Item, Tree } from "./tree";

const BOX_HEIGHT = 36;
const MIN_WIDTH = 56;
const TEXT_MARGIN = 9;
/** Between a frame and its title. */
const INSET = 3;

export class Drawing {
  readonly element = svg("g");
  readonly rects: Map<Item, Rect>;
  /** By block index: the box that shows or hides that block. */
  readonly shown: Item[];
  private readonly boxes = new Map<Item, SVGElement>();
  private readonly lines = new Map<Link, SVGElement>();

  constructor(
    readonly tree: Tree,
    readonly open: Set<Group>,
    private readonly activate: (item: Item) => void,
  ) {
    const captions = new Captions(tree.graph);
    const captionOf = (item: Item): Caption => captions.of(item, item.type !== "block" && open.has(item));
    const measure = captionMeasurer();
    this.shown = standIns(tree, open);
    const links = findLinks(tree, this.shown);
    const layout = layOut(open, links, (item) => (item.parent ? measure(captionOf(item)) : { width: 0, height: 0 }));
    this.rects = layout.rects;

    const [frames, lines, boxes] = [svg("g"), svg("g"), svg("g")];
    for (const item of [...open].flatMap((group) => group.children)) {
      const [caption, rect] = [captionOf(item), need(this.rects, item)];
      const classes = caption.classes.join(" ");
      if (caption.detail === undefined) {
        frames.append(svg("rect", { ...rect, rx: 8, class: `frame ${classes}` }));
        if (caption.diverges) frames.append(divergenceMark(rect.x + rect.width - INSET, rect.y + rect.height - INSET));
        boxes.append(
          this.box(item, caption, {
            x: rect.x + INSET,
            y: rect.y + INSET,
            width: measure(caption).width - 2 * INSET,
            height: TITLE_HEIGHT - INSET,
          }),
        );
      } else {
        boxes.append(this.box(item, caption, rect));
      }
    }
    // The edges that make a cycle irreducible go on top of the rest.
    for (const link of links.sort((a, b) => Number(a.kind === "entry") - Number(b.kind === "entry"))) {
      const way = route(link, layout);
      const paths = [
        svg("path", { class: "line", d: linePath(way) }),
        svg("path", { class: "tip", d: arrowPath(way) }),
      ];
      this.lines.set(link, lines.appendChild(svg("g", { class: `edge ${link.kind}` }, ...paths)));
    }
    this.element.append(frames, lines, boxes);
  }

  get bounds(): Rect {
    return need(this.rects, this.tree.root);
  }

  find(key: string): Item | undefined {
    return [...this.boxes.keys()].find((item) => item.key === key);
  }

  focus(item: Item): void {
    this.boxes.get(item)?.focus({ preventScroll: true });
  }

  /** Gives a class to one box and to its edges, and takes it from all others. */
  mark(name: "current" | "pointed", marked: Item | undefined): void {
    for (const [item, box] of this.boxes) box.classList.toggle(name, item === marked);
    for (const [link, line] of this.lines) line.classList.toggle(name, link.from === marked || link.to === marked);
  }

  /** Fades all but one edge and its ends, or nothing. */
  singleOut(edge: GraphEdge | undefined): void {
    const ends = edge ? [this.shown[edge.from], this.shown[edge.to]] : [];
    this.element.classList.toggle("faded", edge !== undefined);
    for (const [item, box] of this.boxes) box.classList.toggle("chosen", ends.includes(item));
    for (const [{ from, to }, line] of this.lines) line.classList.toggle("chosen", from === ends[0] && to === ends[1]);
  }

  private box(item: Item, caption: Caption, { x, y, width, height }: Rect): SVGElement {
    const box = svg(
      "g",
      { class: `box ${caption.classes.join(" ")}`, transform: `translate(${x} ${y})`, role: "button", tabindex: 0 },
      svg("title", {}, caption.tooltip),
      svg("rect", { class: "ground", width, height, rx: 5 }),
      svg("rect", { class: "face", width, height, rx: 5 }),
      svg("text", { class: "label", x: width / 2, y: caption.detail === undefined ? 13.5 : 15 }, caption.title),
    );
    if (caption.detail) box.append(svg("text", { class: "detail", x: width / 2, y: 29 }, caption.detail));
    if (caption.diverges && caption.detail !== undefined) box.append(divergenceMark(width, height));
    box.addEventListener("click", () => this.activate(item));
    box.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" || key === " ") this.activate(item);
    });
    box.addEventListener("pointerenter", () => this.mark("pointed", item));
    box.addEventListener("pointerleave", () => this.mark("pointed", undefined));
    this.boxes.set(item, box);
    return box;
  }
}

/** A shape as well as a colour, so that it shows in any theme. */
export function divergenceMark(x: number, y: number): SVGElement {
  return svg("path", { class: "divergent", d: `M${x} ${y - 6}l6 6l-6 6l-6 -6z` });
}

export function textMeasurer(): (text: string, font: string, family: "--prose" | "--code") => number {
  const context = document.createElement("canvas").getContext("2d");
  if (!context) throw new Error("the view cannot measure text");
  const style = getComputedStyle(document.body);
  return (text, font, family) => {
    context.font = `${font} ${style.getPropertyValue(family)}`;
    return Math.ceil(context.measureText(text).width);
  };
}

/** The fonts here are those of main.css. */
function captionMeasurer(): (caption: Caption) => Size {
  const measure = textMeasurer();
  const widthOf: typeof measure = (...text) => measure(...text) + 2 * TEXT_MARGIN;
  return ({ title, detail }) => {
    if (detail === undefined) return { width: widthOf(title, "600 11px", "--prose"), height: TITLE_HEIGHT };
    const width = Math.max(MIN_WIDTH, widthOf(title, "600 12px", "--code"), widthOf(detail, "10px", "--prose"));
    return { width, height: BOX_HEIGHT };
  };
}
