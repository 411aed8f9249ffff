// The picture as an SVG file that needs no style sheet, in the colours of the current theme.

import { svg } from "../dom";
import { textMeasurer, type Drawing } from "./drawing";
import { SAMPLE, type LegendEntry } from "./legend";

const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "opacity"];
const FONT = ["font-family", "font-size", "font-weight", "text-anchor"];
const MARGIN = 14;
const LINE = 20;
const GAP = 6;

/** The samples of `legend` must be on the page, where they have their colours. */
export function exportSvg(drawing: Drawing, title: string, subtitle: string, legend: LegendEntry[]): string {
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const widthOf = textMeasurer();
  const text = (content: string, x: number, y: number, size: number, weight = 400): SVGElement =>
    svg("text", { x, y, fill: color, "font-family": fontFamily, "font-size": size, "font-weight": weight }, content);
  const heads = [widthOf(title, "600 15px", "--prose"), widthOf(subtitle, "12px", "--prose")];
  const width = Math.max(drawing.bounds.width, ...heads.map((head) => head + 2 * MARGIN));
  const top = MARGIN + 2 * LINE;
  const parts = [
    text(title, MARGIN, MARGIN + 12, 15, 600),
    text(subtitle, MARGIN, MARGIN + 12 + LINE, 12),
    placed(drawing.element, (width - drawing.bounds.width) / 2, top),
  ];

  let [x, y] = [MARGIN, top + drawing.bounds.height + GAP];
  for (const entry of legend) {
    const length = SAMPLE.width + GAP + widthOf(entry.text, "11px", "--prose");
    if (x > MARGIN && x + length > width - MARGIN) [x, y] = [MARGIN, y + LINE];
    parts.push(placed(entry.sample, x, y), text(entry.text, x + SAMPLE.width + GAP, y + 10, 11));
    x += length + MARGIN;
  }
  const height = y + SAMPLE.height + MARGIN;
  const ground = svg("rect", { width, height, fill: backgroundColor });
  const file = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("title", {}, title),
    ground,
    ...parts,
  );
  return new XMLSerializer().serializeToString(file);
}

/** A copy of a group that has its styles as attributes. */
function placed(group: SVGElement, x: number, y: number): SVGElement {
  const copy = svg("g", { transform: `translate(${x} ${y})` }, ...[...group.children].map((it) => it.cloneNode(true)));
  const originals = group.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, index) => {
    for (const name of ["class", "role", "tabindex"]) element.removeAttribute(name);
    if (element.tagName === "title") return;
    const style = getComputedStyle(originals[index]);
    const names = element.tagName === "g" ? ["opacity"] : element.tagName === "text" ? [...PAINT, ...FONT] : PAINT;
    for (const name of names) element.setAttribute(name, style.getPropertyValue(name));
  });
  return copy;
}
