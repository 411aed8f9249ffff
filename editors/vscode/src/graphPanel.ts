// Keeps the graph view on the function at the cursor.

import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import type { FromGraphView, ToGraphView } from "../shared/messages";
import type { Graph, LocatedGraph } from "../shared/protocol";
import { shorten } from "../shared/words";
import { baseName, cursorOf, identify, isSame, isServed, reveal, TABLEGEN } from "./documents";
import { complain } from "./errors";
import { Panel } from "./panel";
import { load } from "./recognition";
import { Refresher } from "./refresher";
import { GRAPH } from "./requests";
import type { Server } from "./server";
import { Source } from "./source";
import type { Stepping } from "./stepping";

interface State {
  uri: string;
  position: Position;
}

export class GraphPanel implements vscode.Disposable {
  private readonly panel: Panel<ToGraphView, FromGraphView, State>;
  private readonly refresher = new Refresher(
    () => this.refresh(),
    (text) => this.notify(text),
  );
  private readonly subscriptions: vscode.Disposable[];
  private readonly source: Source;
  private position: Position = { line: 0, character: 0 };
  private shown?: { uri: vscode.Uri; graph: LocatedGraph };
  /** What the view has drawn, as JSON. */
  private drawn?: string;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
    private readonly stepping: Stepping,
  ) {
    this.panel = new Panel(extension, "graph", {
      receive: (message) => this.receive(message).catch(complain),
      restore: ({ uri, position }) => this.place(vscode.Uri.parse(uri), position),
      closed: () => this.source.follow(undefined),
    });
    this.source = new Source(server, () => this.refresher.request());
    this.subscriptions = [
      this.panel,
      this.source,
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
    ];
  }

  show(uri: vscode.Uri, position: Position): void {
    this.place(uri, position);
    if (this.panel.isOpen) this.refresher.request();
    else this.shown = undefined;
    this.panel.show("Cycles");
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!this.panel.isOpen || !editor || editor !== vscode.window.activeTextEditor || !isServed(editor.document))
      return;
    this.moveTo(editor.document.uri, cursorOf(editor));
  }

  private place(uri: vscode.Uri, position: Position): void {
    this.source.follow(uri);
    this.position = position;
  }

  /** A view that is closed stays so. */
  moveTo(uri: vscode.Uri, position: Position): void {
    if (!this.panel.isOpen) return;
    this.place(uri, position);
    const current = this.nodeAtCursor();
    if (current === undefined) this.refresher.request();
    else this.panel.send({ type: "cursor", current });
  }

  private async refresh(): Promise<void> {
    const [uri, position] = [this.source.uri, this.position];
    if (!uri) return;
    const isTablegen = (await load(uri)).languageId === TABLEGEN;
    // Between functions the view keeps the last one, for as long as the text has it.
    const graph = await this.server.ask(GRAPH, { ...identify(uri), position, orElse: this.shown?.graph.name ?? "" });
    if (!graph) return this.notify(`There is no ${isTablegen ? "ring of patterns" : "whole function"} here to draw.`);
    this.shown = { uri, graph };
    this.panel.remember({ uri: uri.toString(), position: graph.range.start });
    this.draw(uri, withoutPlaces(graph));
  }

  /** Most keystrokes only move text. A large graph sent for each would hold up the thread that handles typing. */
  private draw(uri: vscode.Uri, graph: Graph): void {
    const picture = JSON.stringify([uri.path, graph]);
    const isNew = picture !== this.drawn;
    this.drawn = picture;
    const current = this.nodeAtCursor();
    if (!isNew) return this.panel.send({ type: "cursor", current });
    this.panel.rename(`Cycles of ${shorten(graph.label, 32)}`);
    this.panel.send({ type: "graph", document: baseName(uri), graph, current });
  }

  private notify(text: string): void {
    this.drawn = undefined;
    this.panel.rename("Cycles");
    this.panel.send({ type: "nothing", text });
  }

  private nodeAtCursor(): number | undefined {
    if (!this.shown || !this.drawn || !isSame(this.shown.uri, this.source.uri)) return undefined;
    const { line } = this.position;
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
    switch (message.type) {
      case "export":
        return save(message.svg, uri, graph.label);
      case "step":
        return this.stepping.step(message.direction);
      case "reveal":
      case "source": {
        const node = graph.nodes.at(message.node);
        if (!node) return;
        // The source opens where the focus is, and must not cover the graph.
        await reveal((await load(uri)).uri, node.range);
        // A side of a diff does not take the focus, so its cursor is not followed.
        this.moveTo(uri, node.range.start);
        if (message.type === "reveal") return;
        await vscode.commands.executeCommand("cyclens.showSource", uri.toString(), node.source);
      }
    }
  }
}

function withoutPlaces(graph: LocatedGraph): Graph {
  const nodes = graph.nodes.map((node) => ({ ...node, range: undefined }));
  const bare = { ...graph, nodes, range: undefined, lines: undefined };
  return bare;
}

async function save(svg: string, source: vscode.Uri, label: string): Promise<void> {
  const name = `${label.replace(/[^\w.-]/g, "").slice(0, 80) || "graph"}.svg`;
  const folder = source.scheme === "file" ? vscode.Uri.joinPath(source, "..") : vscode.Uri.file(homedir());
  const file = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, name),
    filters: { SVG: ["svg"] },
  });
  if (file) await vscode.workspace.fs.writeFile(file, Buffer.from(svg));
}
