// The split overview: the parts, and a table of which symbol goes to which part, and why.

import type { FromSplitView, ToSplitView } from "../../shared/messages";
import type { Split, SplitPart, SplitReason, SplitSymbol } from "../../shared/protocol";
import { count, shorten } from "../../shared/words";
import { button, html } from "../dom";

/** Longer lists are narrowed with the filter. */
const MAX_ROWS = 300;
const MAX_CHIPS = 12;
const MAX_NAME = 60;

const host = acquireVsCodeApi();
const category = html("select");
const filter = html("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name" });
const notice = html("p", { class: "notice", role: "status" });
const content = html("main");
let split: Split | undefined;
/** The symbol whose reasons are showing. */
let explained: { symbol: string; reasons: SplitReason[] } | undefined;

function send(message: FromSplitView): void {
  host.postMessage(message);
}

function partButton({ index, category }: { index: number; category: string }): HTMLElement {
  const attributes = { class: `part tone-${index % 6}`, title: `Open part ${index}: ${category || "(none)"}` };
  return button(`part ${index}`, attributes, () => send({ type: "part", category }));
}

function row(...cells: (Node | string)[]): HTMLElement {
  return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
}

function table<Row>(id: string, headings: string[], rows: Row[], draw: (row: Row) => HTMLElement[]): HTMLElement {
  const head = html("thead", {}, html("tr", {}, ...headings.map((heading) => html("th", {}, heading))));
  const element = html("table", { id }, head, html("tbody", {}, ...rows.slice(0, MAX_ROWS).flatMap(draw)));
  const rest = rows.length - MAX_ROWS;
  if (rest > 0) element.append(html("caption", { class: "muted" }, `${count(rest, "more row")}: filter to see them`));
  return element;
}

function partRow(part: SplitPart): HTMLElement[] {
  const name = html("code", { title: part.category }, shorten(part.category, MAX_NAME) || "(none)");
  const sizes = [part.entries, part.functions, part.globals].map(({ length }) => String(length));
  return [row(partButton(part), name, ...sizes)];
}

function reasonLine(reason: SplitReason): HTMLElement {
  const chain = html("code", {}, reason.chain.map((name) => `@${shorten(name, MAX_NAME)}`).join(" → "));
  return html("p", {}, partButton(reason), chain, html("span", { class: "muted" }, `(${reason.reason})`));
}

function symbolRows(symbol: SplitSymbol, parts: Map<number, SplitPart>): HTMLElement[] {
  const { name, range } = symbol;
  const link = button(`@${shorten(name, MAX_NAME)}`, { class: "symbol", title: name }, () =>
    send({ type: "reveal", range }),
  );
  const chips = html(
    "span",
    {},
    ...symbol.parts
      .slice(0, MAX_CHIPS)
      .flatMap((index) => parts.get(index) ?? [])
      .map(partButton),
  );
  if (symbol.parts.length > MAX_CHIPS) chips.append(`and ${symbol.parts.length - MAX_CHIPS} more`);
  if (symbol.parts.length === 0)
    return [row(link, symbol.kind, html("span", { class: "muted" }, "no part takes it"), "")];

  const reasons = explained?.symbol === name ? explained.reasons : undefined;
  const why = button(reasons ? "▾ why" : "▸ why", { "aria-expanded": String(Boolean(reasons)) }, () => {
    explained = reasons ? undefined : { symbol: name, reasons: [] };
    if (explained) send({ type: "why", symbol: name });
    else draw();
  });
  const first = row(link, symbol.kind, chips, why);
  if (!reasons) return [first];
  return [
    first,
    html("tr", { class: "why" }, html("td", { colspan: 4 }, ...reasons.slice(0, MAX_ROWS).map(reasonLine))),
  ];
}

function draw(): void {
  if (!split) return;
  const wanted = filter.value.replace(/^@/, "").toLowerCase();
  const matches = (name: string): boolean => name.toLowerCase().includes(wanted);
  const parts = new Map(split.parts.map((part) => [part.index, part]));
  const symbols = split.symbols.filter(({ name }) => matches(name));
  const holding = new Set(symbols.flatMap((symbol) => symbol.parts));
  const shownParts = split.parts.filter((part) => matches(part.category) || holding.has(part.index));
  content.replaceChildren(...split.notes.map((note) => html("p", { class: "notice" }, note)));
  if (split.parts.length === 0) {
    if (split.notes.length === 0) content.append(html("p", {}, "This module defines no kernel, so it has no parts."));
    return;
  }
  content.append(
    table("parts", ["Part", "Category", "Kernels", "Functions", "Globals"], shownParts, partRow),
    table("symbols", ["Symbol", "Kind", "Goes to", ""], symbols, (symbol) => symbolRows(symbol, parts)),
  );
}

function offerCategories({ by, attributes }: Split): void {
  const others = attributes.filter((name) => name !== "module-id").map((name) => `attribute=${name}`);
  const choices = new Set(["kernel", "module-id", ...others, by]);
  category.replaceChildren(...[...choices].map((value) => html("option", { value }, value)));
  category.value = by;
}

function receive(message: ToSplitView): void {
  notice.textContent = message.type === "notice" ? message.text : "";
  if (message.type === "split") {
    split = message.split;
    offerCategories(split);
    if (explained) send({ type: "why", symbol: explained.symbol });
  } else if (message.type === "why" && message.symbol === explained?.symbol) {
    explained = message;
  }
  draw();
}

category.addEventListener("change", () => send({ type: "by", by: category.value }));
filter.addEventListener("input", draw);
document.body.append(html("header", {}, html("label", {}, "Split by ", category), filter), notice, content);
window.addEventListener("message", (event: MessageEvent<ToSplitView>) => receive(event.data));
send({ type: "ready" });
