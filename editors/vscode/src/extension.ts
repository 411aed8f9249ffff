import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { Diffs } from "./diffs";
import { Disassemblies } from "./disassemblies";
import { DiskCheck } from "./diskCheck";
import { cursorOf, isIr, isServed } from "./documents";
import { guarded } from "./errors";
import { Explorer } from "./explorer";
import { chooseFile, choosePair } from "./fileChoice";
import { GraphPanel } from "./graphPanel";
import { Nesting } from "./nesting";
import { Parts } from "./parts";
import { load, recogniseDocuments } from "./recognition";
import { BISECTING, EXPLAINING, Procedures, REDUCING } from "./procedures";
import { FIND_HANG, REDUCE_FILE, SHOW_PART, SHOW_SPLIT } from "./requests";
import { Server } from "./server";
import { SourceMarks } from "./sourceMarks";
import { SplitPanel } from "./splitPanel";
import { Stepping } from "./stepping";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const diffs = new Diffs(server);
  const explorer = new Explorer(server, diffs);
  const stepping = new Stepping(server, diffs, explorer);
  const graph = new GraphPanel(context.extensionUri, server, stepping);
  const parts = new Parts(server);
  const split = new SplitPanel(context.extensionUri, server, parts);
  const marks = new SourceMarks();
  const procedures = new Procedures(server, marks);
  const disk = new DiskCheck(server);
  context.subscriptions.push(server, diffs, explorer, stepping, graph, parts, split, marks, disk);
  context.subscriptions.push(new Nesting(server), new Disassemblies(server), recogniseDocuments());
  explorer.onDidShow(({ uri, line, isStart }) => {
    if (isStart) graph.show(uri, { line, character: 0 });
    else graph.moveTo(uri, { line, character: 0 });
  });

  // Lenses run the server's commands, which work in any editor. Here they open views instead of temporary files.
  const parse = (uri: string): vscode.Uri => vscode.Uri.parse(uri);
  server.overrides = {
    "cyclens.showGraph": (uri: string, position: Position) => graph.show(parse(uri), position),
    [SHOW_PART]: (uri: string, category: string) => parts.show(parse(uri), category),
    [SHOW_SPLIT]: (uri: string, symbol?: string) => split.show(parse(uri), symbol),
    "cyclens.showPassDiff": (source: string, position: Position, name: string) =>
      explorer.exploreAt(parse(source), name, position.line),
    [FIND_HANG]: async (uri: string, command: string) => procedures.run(EXPLAINING, await load(parse(uri)), command),
    [REDUCE_FILE]: async (uri: string, command: string) => procedures.run(REDUCING, await load(parse(uri)), command),
  };

  const commands: Record<string, (uri?: vscode.Uri, selected?: unknown) => unknown> = {
    openGraph: atCursor((uri, position) => graph.show(uri, position), isServed),
    openSplit: atCursor((uri) => split.show(uri)),
    goToNextChange: () => stepping.step("next"),
    goToPreviousChange: () => stepping.step("previous"),
    listChanges: () => stepping.pick(),
    explorePasses: (uri) => chooseFile(uri, "A pass log").then((log) => log && explorer.explore(log)),
    pickFunction: () => explorer.pickFunction(),
    nextPass: () => explorer.step("next"),
    previousPass: () => explorer.step("previous"),
    revealPass: () => explorer.revealInLog(),
    closeExplorer: () => explorer.close(),
    compareFiles: (uri, selected) => choosePair(uri, selected).then((pair) => pair && diffs.compare(...pair)),
    explainHang: atCursor(async (uri) => procedures.run(EXPLAINING, await load(uri))),
    reduceFile: atCursor(async (uri) => procedures.run(REDUCING, await load(uri))),
    bisect: atCursor(async (uri) => procedures.run(BISECTING, await load(uri))),
    checkFile: (uri) => disk.check(uri),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, action] of Object.entries(commands)) {
    const run = (uri?: vscode.Uri, selected?: unknown): Promise<void> => guarded(() => action(uri, selected));
    context.subscriptions.push(vscode.commands.registerCommand(`cyclens.${name}`, run));
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function atCursor(action: (uri: vscode.Uri, position: Position) => unknown, suits = isIr): () => unknown {
  return () => {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !suits(editor.document)) {
      return vscode.window.showInformationMessage("This command needs an open file of IR of at most 50 MB.");
    }
    return action(editor.document.uri, cursorOf(editor));
  };
}
