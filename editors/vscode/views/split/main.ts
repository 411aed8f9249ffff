// The split overview: the parts, and a table of which symbol goes to which part, and why.

import type { FromSplitView, ToSplitView } from "../../shared/messages";
import type { Split, SplitPart, SplitReason, SplitSymbol } from "../../shared/protocol";
import { count, shorten } from "../../shared/words";
import { button, html } from "../dom";
import { connect } from "../host";

/** Longer lists are narrowed with the filter. */
const MAX_ROWS = 300;
const MAX_CHIPS = 12;
const MAX_NAME = 60;
const MAX_CHIP_NAME = 20;

const send = connect<ToSplitView, FromSplitView>(receive);
const category = html("select", { id: "by" });
const onlyPart = html("select", { id: "only", "aria-label": "Filter by part" });
const filter = html("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name" });
const notice = html("p", { class: "notice", role: "status" }, "Reading…");
const content = html("main");
let split: Split | undefined;
/** The symbol whose reasons are showing. */
let explained: { symbol: string; reasons: SplitReason[] } | undefined;

interface Named {
  index: number;
  category: string;
}

function partName({ index, category }: Named, limit: number): string {
  return `part ${index}: ${shorten(category, limit) || "(none)"}`;
}

function partButton(part: Named, label = partName(part, MAX_CHIP_NAME)): HTMLElement {
  const { index, category } = part;
  const attributes = { class: `part tone-${index % 6}`, title: `Open ${partName(part, Infinity)}` };
  return button(label, attributes, () => send({ type: "part", category }));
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
  return [row(partButton(part, `part ${part.index}`), name, ...sizes)];
}

function reasonLine(reason: SplitReason): HTMLElement {
  const chain = html("code", {}, reason.chain.map((name) => `@${shorten(name, MAX_NAME)}`).join(" → "));
  return html("p", {}, partButton(reason), chain, html("span", { class: "muted" }, `(${reason.reason})`));
}

function symbolRows(symbol: SplitSymbol, parts: Map<number, SplitPart>): HTMLElement[] {
  const { name, range } = symbol;
  const link = button(`@${shorten(name, MAX_NAME)}`, { class: "symbol link", title: name }, () =>
    send({ type: "reveal", range }),
  );
  const chips = html(
    "span",
    {},
    ...symbol.parts
      .slice(0, MAX_CHIPS)
      .flatMap((index) => parts.get(index) ?? [])
      .map((part) => partButton(part)),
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
  first.classList.add("explained");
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
  const only = split.parts[onlyPart.selectedIndex - 1] as SplitPart | undefined;
  const symbols = split.symbols
    .filter(({ name, parts }) => matches(name) && (!only || parts.includes(only.index)))
    .sort((a, b) => Number(b.name.toLowerCase() === wanted) - Number(a.name.toLowerCase() === wanted));
  const holding = new Set(symbols.flatMap((symbol) => symbol.parts));
  const shownParts = only ? [only] : split.parts.filter((part) => matches(part.category) || holding.has(part.index));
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

function offerParts({ parts }: Split): void {
  const { selectedIndex, value } = onlyPart;
  const options = parts.map((part) => html("option", { value: part.category }, partName(part, MAX_NAME)));
  onlyPart.replaceChildren(html("option", {}, "All parts"), ...options);
  onlyPart.selectedIndex = selectedIndex > 0 ? 1 + parts.findIndex((part) => part.category === value) : 0;
}

function openOn(symbol: string | undefined): void {
  filter.value = symbol === undefined ? "" : `@${symbol}`;
  onlyPart.selectedIndex = 0;
  explained = symbol === undefined ? undefined : { symbol, reasons: [] };
  send({ type: "opened" });
}

function receive(message: ToSplitView): void {
  notice.textContent = message.type === "notice" ? message.text : "";
  if (message.type === "split") {
    split = message.split;
    offerCategories(split);
    offerParts(split);
    if (message.opening) openOn(message.opening.symbol);
    if (explained) send({ type: "why", symbol: explained.symbol });
  } else if (message.type === "why" && message.symbol === explained?.symbol) {
    explained = message;
  }
  draw();
}

category.addEventListener("change", () => send({ type: "by", by: category.value }));
for (const control of [filter, onlyPart]) control.addEventListener("input", draw);
document.body.append(html("header", {}, html("label", {}, "Split by ", category), onlyPart, filter), notice, content);
send({ type: "ready" });
