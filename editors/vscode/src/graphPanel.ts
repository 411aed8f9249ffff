// Keeps the graph view on the function at the cursor.

import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import type { FromGraphView, ToGraphView } from "../shared/messages";
import type { Graph, LocatedGraph } from "../shared/protocol";
import { shorten } from "../shared/words";
import { identify, isIr, isOpen, isSame, reveal } from "./documents";
import { Panel } from "./panel";
import { messageOf, Refresher } from "./refresher";
import { GRAPH } from "./requests";
import type { Server } from "./server";

export class GraphPanel implements vscode.Disposable {
  private readonly panel: Panel<ToGraphView, FromGraphView>;
  private readonly refresher = new Refresher(
    () => this.refresh(),
    (text) => this.notify(text),
  );
  private readonly subscriptions: vscode.Disposable[];
  private cursor?: { uri: vscode.Uri; position: Position };
  private shown?: { uri: vscode.Uri; graph: LocatedGraph };
  /** What the view has drawn, as JSON. */
  private drawn?: string;
  /** The head of the function that is showing, carried through edits. */
  private headLine = 0;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
  ) {
    this.panel = new Panel(extension, "graph", (message) => this.receive(message));
    this.subscriptions = [
      this.panel,
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.workspace.onDidChangeTextDocument((event) => this.track(event)),
      server.onDidChange((uri) => {
        if (this.panel.isOpen && (!uri || isSame(uri, this.shown?.uri))) this.refresher.request();
      }),
    ];
  }

  show(uri: vscode.Uri, position: Position): void {
    this.cursor = { uri, position };
    if (this.panel.isOpen) this.refresher.request();
    else this.shown = undefined;
    this.drawn = undefined;
    this.panel.show("Cycles");
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!this.panel.isOpen || !editor || editor !== vscode.window.activeTextEditor || !isIr(editor.document)) return;
    const { uri } = editor.document;
    const { line, character } = editor.selection.active;
    this.cursor = { uri, position: { line, character } };
    const current = this.nodeAtCursor();
    if (current === undefined) this.refresher.request();
    else this.panel.send({ type: "cursor", current });
  }

  private track({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (!isSame(document.uri, this.shown?.uri)) return;
    for (const { range, text } of contentChanges) {
      if (range.start.line < this.headLine)
        this.headLine += text.split("\n").length - 1 - (range.end.line - range.start.line);
    }
  }

  private async refresh(): Promise<void> {
    if (!this.cursor) return;
    const graphAt = async (uri: vscode.Uri, position: Position): Promise<typeof this.shown> => {
      const graph = isOpen(uri) && (await this.server.ask(GRAPH, { ...identify(uri), position }));
      return graph ? { uri, graph } : undefined;
    };
    const { uri, position } = this.cursor;
    // Between functions the view keeps the last one, and keeps it up to date.
    const head = { line: Math.max(0, this.headLine), character: this.shown?.graph.range.start.character ?? 0 };
    const found = (await graphAt(uri, position)) ?? (this.shown && (await graphAt(this.shown.uri, head)));
    if (!found) return this.notify("Put the cursor in a function to see its graph.");
    this.shown = found;
    this.headLine = found.graph.range.start.line;
    this.draw(found.uri.toString(), withoutPlaces(found.graph));
  }

  /** Most keystrokes only move text. A large graph sent for each would hold up the thread that handles typing. */
  private draw(document: string, graph: Graph): void {
    const [picture, current] = [JSON.stringify([document, graph]), this.nodeAtCursor()];
    if (picture === this.drawn) return this.panel.send({ type: "cursor", current });
    this.drawn = picture;
    this.panel.rename(`Cycles of ${shorten(graph.label, 32)}`);
    this.panel.send({ type: "graph", document, graph, current });
  }

  private notify(text: string): void {
    this.drawn = undefined;
    this.panel.send({ type: "notice", text });
  }

  private nodeAtCursor(): number | undefined {
    if (!this.shown || !this.cursor || !isSame(this.shown.uri, this.cursor.uri)) return undefined;
    const { line } = this.cursor.position;
    const { range, lines } = this.shown.graph;
    return line > range.end.line ? undefined : lines.findLast(([start]) => start <= line)?.[1];
  }

  private async receive(message: FromGraphView): Promise<void> {
    if (message.type === "ready") {
      this.drawn = undefined;
      return this.refresher.request();
    }
    if (!this.shown) return;
    const { uri, graph } = this.shown;
    if (message.type === "export") return save(message.svg, uri, graph.label);
    const node = graph.nodes.at(message.node);
    if (node) await reveal(uri, node.range);
  }
}

function withoutPlaces({ label, sound, nodes, edges, cycles }: LocatedGraph): Graph {
  const bare = nodes.map(({ label, detail, cycle, reachable }) => ({ label, detail, cycle, reachable }));
  return { label, sound, nodes: bare, edges, cycles };
}

async function save(svg: string, source: vscode.Uri, label: string): Promise<void> {
  const name = `${label.replace(/[^\w.-]/g, "").slice(0, 80) || "graph"}.svg`;
  const folder = source.scheme === "file" ? vscode.Uri.joinPath(source, "..") : vscode.Uri.file(homedir());
  const file = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, name),
    filters: { SVG: ["svg"] },
  });
  try {
    if (file) await vscode.workspace.fs.writeFile(file, Buffer.from(svg));
  } catch (error) {
    void vscode.window.showErrorMessage(`Cyclens could not save the graph: ${messageOf(error)}`);
  }
}
