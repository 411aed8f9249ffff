// The graph view's page: a toolbar, the ways into irreducible cycles, the picture and its legend.

import type { FromGraphView, ToGraphView } from "../../shared/messages";
import type { Graph } from "../../shared/protocol";
import { count, shorten } from "../../shared/words";
import { button, html, svg } from "../dom";
import { connect, remember, remembered } from "../host";
import { placeName } from "./captions";
import { exportSvg } from "./export";
import { legendOf, SAMPLE, type LegendEntry } from "./legend";
import { showsPatterns } from "./tree";
import { GraphView, type Arrangement } from "./view";
import { Viewport, ZOOM_STEP } from "./viewport";
import { WaysIn } from "./waysIn";

const MAX_TITLE = 100;

interface Kept {
  /** Tells one function's picture from another's. */
  picture?: string;
  arrangement?: Arrangement;
}

/** What was on show before a reload. It is used up by the first picture. */
let restored: Kept = remembered();
const send = connect<ToGraphView, FromGraphView>(receive);
const viewport = new Viewport(() => queueMicrotask(keep));
const waysIn = new WaysIn();
const name = html("h1");
const summary = html("span", { id: "summary", class: "muted" });
const source = button("", { id: "source", class: "link", title: "Go to this block's source", hidden: "" }, () => {
  if (view?.current !== undefined) send({ type: "source", node: view.current });
});
const dump = html("span", { id: "dump" });
const steps = html(
  "div",
  { id: "steps", hidden: "" },
  button("‹ Previous", { title: "Go to the previous change" }, () => send({ type: "step", direction: "previous" })),
  button("Next ›", { title: "Go to the next change" }, () => send({ type: "step", direction: "next" })),
  dump,
);
const notice = html("p", { class: "notice", role: "status" });
const footer = html("footer", { class: "muted" });
let view: GraphView | undefined;
let file = "";
let legend: LegendEntry[] = [];

function describe(graph: Graph): void {
  name.textContent = name.title = graph.label;
  const depth = graph.cycles.reduce((deepest, cycle) => Math.max(deepest, cycle.depth), 0);
  const cycles = depth > 0 ? `${count(graph.cycles.length, "cycle")}, depth ${depth}` : "no cycles";
  const blocks = count(graph.nodes.filter(({ kind }) => kind === "block").length, "block");
  summary.textContent = showsPatterns(graph) ? count(graph.cycles.length, "ring") : `${blocks}, ${cycles}`;
  steps.hidden = !graph.dump;
  dump.textContent = dump.title = graph.dump ?? "";
  notice.textContent = graph.sound
    ? ""
    : `This ${showsPatterns(graph) ? "file" : "function"} has errors, so its graph may be wrong.`;
  legend = legendOf(graph);
  footer.replaceChildren(
    ...legend.map(({ sample, text }) => html("span", {}, svg("svg", SAMPLE, sample), text)),
    source,
  );
}

function showSource(): void {
  const place = view?.current === undefined ? undefined : view.graph.nodes[view.current].source;
  source.hidden = !place;
  source.textContent = place ? placeName(place) : "";
}

function showGraph(document: string, graph: Graph, current: number | undefined): void {
  viewport.holdDuring(() => describe(graph));
  if (view && document === file && view.continuesAs(graph)) view.update(graph, current);
  else {
    view = new GraphView(graph, current, viewport, {
      goTo: (node) => send({ type: "reveal", node }),
      showChoice: (chooser) => viewport.holdDuring(() => waysIn.show(chooser)),
    });
  }
  file = document;
  if (restored.arrangement && restored.picture === pictureName(graph)) view.arrangement = restored.arrangement;
  restored = {};
}

function pictureName({ label, dump }: Graph): string {
  return JSON.stringify([file, label, dump]);
}

function keep(): void {
  if (view) remember({ picture: pictureName(view.graph), arrangement: view.arrangement } satisfies Kept);
}

function receive(message: ToGraphView): void {
  // The view is only hidden, so that text which is broken for a keystroke keeps its folds, pan and zoom.
  if (message.type !== "cursor") document.body.classList.toggle("empty", message.type === "nothing");
  if (message.type === "nothing") notice.textContent = message.text;
  else if (message.type === "cursor") view?.follow(message.current);
  else showGraph(message.document, message.graph, message.current);
  showSource();
}

function exportPicture(): void {
  if (!view) return;
  const title = [shorten(view.graph.label, MAX_TITLE), view.graph.dump ?? []].flat().join(" ");
  const subtitle = `${file}: ${summary.textContent}`;
  send({ type: "export", svg: view.unmarked((drawing) => exportSvg(drawing, title, subtitle, legend)) });
}

document.body.append(
  steps,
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
      button("Export SVG", {}, exportPicture),
    ),
  ),
  waysIn.element,
  html("main", {}, viewport.element, notice),
  footer,
);
receive({ type: "nothing", text: "Reading…" });
send({ type: "ready" });
