// What the colours and lines mean. The samples carry the picture's own classes, so the two cannot drift apart.

import type { Graph } from "../../shared/protocol";
import { svg } from "../dom";
import { divergenceMark } from "./drawing";
import { showsPatterns } from "./tree";

export const SAMPLE = { width: 20, height: 12 };

export interface LegendEntry {
  sample: SVGElement;
  text: string;
}

export function legendOf(graph: Graph): LegendEntry[] {
  const shape = { x: 1.5, y: 1.5, width: SAMPLE.width - 3, height: SAMPLE.height - 3, rx: 3 };
  const frame = (kind: string): SVGElement => svg("rect", { ...shape, class: `frame ${kind}` });
  const box = (kind: string): SVGElement => svg("g", { class: kind }, svg("rect", { ...shape, class: "face" }));
  const line = (kind: string): SVGElement =>
    svg("g", { class: `edge ${kind}` }, svg("path", { class: "line", d: `M0 ${SAMPLE.height / 2}h${SAMPLE.width}` }));
  const has = (kind: string): boolean => graph.edges.some((edge) => edge.kind === kind);
  const diverges = graph.nodes.some((node) => node.divergent) || graph.cycles.some((cycle) => cycle.divergentExit);
  const hasRing = (kind: string): boolean => graph.cycles.some((cycle) => cycle.kind === kind);
  const ofPatterns: [boolean, SVGElement, string][] = [
    [hasRing("loops"), frame("loops"), "loops"],
    [hasRing("may-loop"), frame("may-loop"), "may loop"],
    [hasRing("guarded"), frame("guarded"), "guarded"],
    [has("flow"), line("flow"), "creates what the next matches"],
    [true, line("back"), "closes the ring"],
  ];
  const ofFunction: [boolean, SVGElement, string][] = [
    [graph.cycles.length > 0, frame("reducible"), "cycle"],
    [has("entry"), frame("irreducible"), "irreducible"],
    [has("entry"), box("entry"), "its entries"],
    [has("entry"), line("entry"), "entering edge"],
    [true, line("flow"), "edge"],
    [has("back"), line("back"), "back edge"],
    [has("region"), line("region"), "into a region"],
    [graph.nodes.some((node) => !node.reachable), box("block unreachable"), "unreachable"],
    [diverges, divergenceMark(SAMPLE.width / 2, SAMPLE.height / 2), "divergent branch or exit"],
  ];
  const entries = showsPatterns(graph) ? ofPatterns : ofFunction;
  return entries.filter(([isUsed]) => isUsed).map(([, sample, text]) => ({ sample: svg("g", {}, sample), text }));
}
