// Nesting at a glance: a bar in the margin for each cycle round a line, and the path in the status bar.

import * as vscode from "vscode";
import type { NestingSpan } from "../shared/protocol";
import { shorten, withoutIcons } from "../shared/words";
import { identify, isIr } from "./documents";
import { Refresher } from "./refresher";
import { NESTING } from "./requests";
import type { Server } from "./server";

/** As many as fit the margin. Deeper nests show their innermost cycles. */
const MAX_BARS = 6;
const MAX_STEPS = 4;
/** Lines asked for beyond the screen, so that bars are there before scrolling shows them. */
const OVERSCAN = 100;
/** The colours of the graph view. */
const COLOURS = { light: ["#1f6fd0", "#c24e00"], dark: ["#5aa9ff", "#ff9f43"] };

export class Nesting implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem("cyclens.nesting", vscode.StatusBarAlignment.Left);
  /** By pattern: a digit per bar, 1 where the cycle is irreducible. */
  private readonly bars = new Map<string, vscode.TextEditorDecorationType>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.status.name = "Cycle nesting";
    this.status.command = "cyclens.openGraph";
    const refresher = new Refresher(
      () => this.refresh(),
      () => this.clear(),
    );
    const events: vscode.Event<unknown>[] = [
      server.onDidChange,
      vscode.window.onDidChangeActiveTextEditor,
      vscode.window.onDidChangeVisibleTextEditors,
      vscode.window.onDidChangeTextEditorVisibleRanges,
      vscode.window.onDidChangeTextEditorSelection,
    ];
    this.subscriptions = [this.status, ...events.map((event) => event(() => refresher.request()))];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.bars.values()).dispose();
  }

  private async refresh(): Promise<void> {
    const wantsBars = vscode.workspace.getConfiguration("cyclens").get("nestingBars", true);
    for (const editor of vscode.window.visibleTextEditors) {
      const screens = wantsBars && isIr(editor.document) ? editor.visibleRanges : [];
      const spans = screens.map(({ start, end }) => this.spans(editor, start.line - OVERSCAN, end.line + OVERSCAN));
      this.drawBars(editor, (await Promise.all(spans)).flat());
    }
    const editor = vscode.window.activeTextEditor;
    const line = editor?.selection.active.line ?? 0;
    this.showPath(editor && isIr(editor.document) ? (await this.spans(editor, line, line)).at(0) : undefined);
  }

  private clear(): void {
    this.status.hide();
    for (const editor of vscode.window.visibleTextEditors) this.drawBars(editor, []);
  }

  private async spans({ document }: vscode.TextEditor, first: number, last: number): Promise<NestingSpan[]> {
    const range = { start: { line: Math.max(0, first), character: 0 }, end: { line: last, character: 0 } };
    return (await this.server.ask(NESTING, { ...identify(document.uri), range })) ?? [];
  }

  private drawBars(editor: vscode.TextEditor, spans: NestingSpan[]): void {
    const ranges = new Map<string, vscode.Range[]>();
    for (const { startLine, endLine, path } of spans) {
      const pattern = path
        .slice(-MAX_BARS)
        .map(({ kind }) => Number(kind === "irreducible"))
        .join("");
      if (!this.bars.has(pattern)) this.bars.set(pattern, createBars(pattern));
      if (!ranges.has(pattern)) ranges.set(pattern, []);
      ranges.get(pattern)?.push(new vscode.Range(startLine, 0, endLine, 0));
    }
    for (const [pattern, decoration] of this.bars) editor.setDecorations(decoration, ranges.get(pattern) ?? []);
  }

  private showPath(span: NestingSpan | undefined): void {
    if (!span) return this.status.hide();
    const steps = span.path.map(
      ({ kind, label }) => shorten(label, 24) + (kind === "irreducible" ? " (irreducible)" : ""),
    );
    const path = (span.depth > MAX_STEPS ? ["…", ...steps.slice(-MAX_STEPS)] : steps).join(" › ");
    this.status.text = `$(sync) depth ${span.depth}: ${withoutIcons(path)}`;
    this.status.tooltip = "The cycles round the cursor, outermost first. Click for the graph.";
    this.status.show();
  }
}

function createBars(pattern: string): vscode.TextEditorDecorationType {
  const icon = (colours: string[]): vscode.ThemableDecorationRenderOptions => {
    const bars = Array.from(
      pattern,
      (digit, index) => `<rect x="${1 + 3 * index}" width="2" height="1" fill="${colours[Number(digit)]}"/>`,
    );
    const image = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 19 1" preserveAspectRatio="none">${bars.join("")}</svg>`;
    return {
      gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(image)}`),
      gutterIconSize: "100% 100%",
    };
  };
  return vscode.window.createTextEditorDecorationType({ light: icon(COLOURS.light), dark: icon(COLOURS.dark) });
}
