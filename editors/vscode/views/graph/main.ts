// The graph view's page: a toolbar, the list of irreducible cycles, the picture and its legend.

import type { FromGraphView, ToGraphView } from "../../shared/messages";
import type { Graph } from "../../shared/protocol";
import { count } from "../../shared/words";
import { button, html } from "../dom";
import { entryList } from "./captions";
import { exportSvg } from "./export";
import { GraphView } from "./view";
import { Viewport, ZOOM_STEP } from "./viewport";

const MAX_LISTED = 50;

const host = acquireVsCodeApi();
const viewport = new Viewport();
const name = html("h1");
const summary = html("span", { id: "summary", class: "muted" });
const irreducible = html("nav", { "aria-label": "Irreducible cycles" });
const notice = html("p", { class: "notice", role: "status" });
let view: GraphView | undefined;
let subject = "";

function send(message: FromGraphView): void {
  host.postMessage(message);
}

function describe(graph: Graph): void {
  name.textContent = name.title = graph.label;
  const depth = graph.cycles.reduce((deepest, cycle) => Math.max(deepest, cycle.depth), 0);
  const cycles = depth > 0 ? `${count(graph.cycles.length, "cycle")}, depth ${depth}` : "no cycles";
  summary.textContent = `${count(graph.nodes.length, "block")}, ${cycles}`;
  const found = [...graph.cycles.entries()].filter(([, cycle]) => cycle.kind === "irreducible");
  irreducible.replaceChildren(
    ...found
      .slice(0, MAX_LISTED)
      .map(([index, cycle]) =>
        button(`Irreducible: entries ${entryList(graph, cycle)}`, { title: "Go to this cycle" }, () =>
          view?.showCycle(index),
        ),
      ),
  );
  if (found.length > MAX_LISTED) irreducible.append(`and ${found.length - MAX_LISTED} more`);
}

function receive(message: ToGraphView): void {
  if (message.type === "cursor") {
    view?.follow(message.current);
  } else if (message.type === "notice") {
    notice.textContent = message.text;
  } else {
    const { graph, current } = message;
    const next = JSON.stringify([message.document, graph.label]);
    notice.textContent = graph.sound ? "" : "This function has errors, so its graph may be wrong.";
    viewport.holdDuring(() => describe(graph));
    if (view && next === subject) view.update(graph, current);
    else view = new GraphView(graph, current, viewport, (node) => send({ type: "reveal", node }));
    subject = next;
  }
}

function legendEntry(kind: string, text: string): HTMLElement {
  return html("span", {}, html("i", { class: kind }), text);
}

document.body.append(
  html(
    "header",
    {},
    name,
    summary,
    html(
      "div",
      { role: "toolbar" },
      button("−", { title: "Zoom out", "aria-label": "Zoom out" }, () => viewport.zoom(1 / ZOOM_STEP)),
      button("+", { title: "Zoom in", "aria-label": "Zoom in" }, () => viewport.zoom(ZOOM_STEP)),
      button("Fit", { title: "Show the whole function" }, () => view?.fit()),
      button("Fold all", {}, () => view?.refold("folded")),
      button("Unfold all", {}, () => view?.refold("unfolded")),
      button("Export SVG", {}, () => view && send({ type: "export", svg: exportSvg(view.drawing) })),
    ),
  ),
  irreducible,
  html("main", {}, viewport.element, notice),
  html(
    "footer",
    { class: "muted" },
    legendEntry("cycle", "cycle"),
    legendEntry("irreducible", "irreducible"),
    legendEntry("entry", "its entries"),
    legendEntry("back", "back edge"),
    legendEntry("dead", "unreachable"),
  ),
);
window.addEventListener("message", (event: MessageEvent<ToGraphView>) => receive(event.data));
send({ type: "ready" });
