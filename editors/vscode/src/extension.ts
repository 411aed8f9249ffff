import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { DiskCheck } from "./diskCheck";
import { isIr } from "./documents";
import { GraphPanel } from "./graphPanel";
import { Nesting } from "./nesting";
import { Parts } from "./parts";
import { PassLogs } from "./passLogs";
import { Server } from "./server";
import { SplitPanel } from "./splitPanel";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const graph = new GraphPanel(context.extensionUri, server);
  const parts = new Parts(server);
  const split = new SplitPanel(context.extensionUri, server, parts);
  const logs = new PassLogs(server);
  const disk = new DiskCheck(server);
  context.subscriptions.push(server, graph, parts, split, logs, disk, new Nesting(server));

  // Lenses run the server's commands, which work in any editor. Here they open views instead of temporary files.
  const parse = (uri: string): vscode.Uri => vscode.Uri.parse(uri);
  server.overrides = {
    "cyclens.showGraph": (uri: string, position: Position) => graph.show(parse(uri), position),
    "cyclens.showPart": (uri: string, category: string) => parts.show(parse(uri), category),
    "cyclens.showSplit": (uri: string) => split.show(parse(uri)),
    "cyclens.showPassDiff": (uri: string, position: Position, name: string) =>
      logs.showDifference(parse(uri), position, name),
  };

  const commands = {
    openGraph: atCursor((uri, position) => graph.show(uri, position)),
    openSplit: atCursor((uri) => split.show(uri)),
    goToNextChange: atCursor((uri, position) => logs.goToChange("next", uri, position)),
    goToPreviousChange: atCursor((uri, position) => logs.goToChange("previous", uri, position)),
    checkFile: (uri?: vscode.Uri) => disk.check(uri),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, action] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`cyclens.${name}`, action));
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function atCursor(action: (uri: vscode.Uri, position: Position) => unknown): () => unknown {
  return () => {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isIr(editor.document)) {
      return vscode.window.showInformationMessage("This command needs an open LLVM IR or MLIR file of at most 50 MB.");
    }
    const { line, character } = editor.selection.active;
    return action(editor.document.uri, { line, character });
  };
}
