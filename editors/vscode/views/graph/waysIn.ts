// The bar above the picture: each irreducible cycle, and the edges that enter the chosen one.

import type { Graph, GraphEdge } from "../../shared/protocol";
import { count, shorten } from "../../shared/words";
import { button, html } from "../dom";
import { entryList, placeName } from "./captions";
import type { GraphView } from "./view";

const MAX_CYCLES = 50;
const MAX_EDGES = 500;
const MAX_LABEL = 28;

export class WaysIn {
  private readonly cycles = html("div", { id: "cycles" });
  private readonly edges = html("div", { id: "edges" });
  readonly element = html("nav", { "aria-label": "Irreducible cycles", hidden: "" }, this.cycles, this.edges);

  show(view: GraphView): void {
    const { graph } = view;
    const found = [...graph.cycles.entries()].filter(([, cycle]) => cycle.kind === "irreducible");
    this.element.hidden = found.length === 0;
    const cycles = found.slice(0, MAX_CYCLES).map(([index, cycle]) => {
      const attributes = { title: "Go to this cycle", "aria-pressed": String(index === view.cycle) };
      return button(`Irreducible: entries ${entryList(graph, cycle)}`, attributes, () => view.showCycle(index));
    });
    fill(this.cycles, cycles, found.length);

    const edges = view.entering.slice(0, MAX_EDGES).map((edge) => {
      const ends = [edge.from, edge.to].map((node) => shorten(graph.nodes[node].label, MAX_LABEL));
      const attributes = { title: tooltip(graph, edge), "aria-pressed": String(edge === view.edge) };
      return button(ends.join(" → "), attributes, () => view.showEdge(edge === view.edge ? undefined : edge));
    });
    const heading = html("span", { class: "muted" }, `Entered by ${count(view.entering.length, "edge")}:`);
    fill(this.edges, edges, view.entering.length, heading);
  }
}

/** Keeps the row's scroll and the keyboard's place in it. */
function fill(row: HTMLElement, buttons: HTMLElement[], total: number, ...heading: HTMLElement[]): void {
  const { scrollTop } = row;
  const focused = [...row.children].findIndex((child) => child === document.activeElement && document.hasFocus());
  row.replaceChildren(...heading, ...buttons, total > buttons.length ? `and ${total - buttons.length} more` : "");
  row.scrollTop = scrollTop;
  (row.children.item(focused) as HTMLElement | null)?.focus({ preventScroll: true });
}

function tooltip(graph: Graph, { from, to }: GraphEdge): string {
  const [source, entry] = [graph.nodes[from], graph.nodes[to]].map(({ label, source }) =>
    source ? `${label} (${placeName(source)})` : label,
  );
  return `From ${source} to the entry ${entry}. Click to single it out.`;
}
