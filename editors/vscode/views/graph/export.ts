import { svg } from "../dom";
import type { Drawing } from "./drawing";

const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "opacity"];
const FONT = ["font-family", "font-size", "font-weight", "text-anchor"];

/** The drawing as an SVG file that needs no style sheet, in the colours of the current theme. */
export function exportSvg(drawing: Drawing): string {
  const copy = drawing.element.cloneNode(true) as SVGElement;
  const originals = drawing.element.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, index) => {
    for (const name of ["class", "role", "tabindex"]) element.removeAttribute(name);
    if (element.tagName === "title") return;
    const style = getComputedStyle(originals[index]);
    const names = element.tagName === "g" ? ["opacity"] : element.tagName === "text" ? [...PAINT, ...FONT] : PAINT;
    for (const name of names) element.setAttribute(name, style.getPropertyValue(name));
  });
  const { width, height } = drawing.bounds;
  const ground = svg("rect", { width, height, fill: getComputedStyle(document.body).backgroundColor });
  const file = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, ground, copy);
  return new XMLSerializer().serializeToString(file);
}
