// Logs of a pass pipeline: recognising them, and showing what a pass changed.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type Position } from "vscode-languageclient/node";
import { extensionFor, identify } from "./documents";
import { PASS_DIFF } from "./requests";
import type { Server } from "./server";

const SCHEME = "cyclens-pass";
/** A log may open with the compiler's warnings. */
const LINES_SEARCHED = 200;
const BANNERS = {
  llvm: /^(; |# )?\*\*\* (IR Dump|Dump of (Module )?IR) /m,
  mlir: /^\/\/ (-----\/\/|\*\*\*) IR Dump /m,
};

export class PassLogs implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private differences = 0;
  /** A user who sets the language back is not overruled. */
  private readonly recognised = new WeakSet<vscode.TextDocument>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.onDidOpenTextDocument((document) => this.recognise(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    ];
    for (const document of vscode.workspace.textDocuments) this.recognise(document);
  }

  async showDifference(log: vscode.Uri, position: Position, name: string): Promise<void> {
    const difference = await this.server.ask(PASS_DIFF, { ...identify(log), position, function: name });
    if (!difference) {
      void vscode.window.showInformationMessage("This function has no earlier snapshot to compare with.");
      return;
    }
    const extension = extensionFor(await vscode.workspace.openTextDocument(log));
    const folder = ++this.differences;
    const sides = (["before", "after"] as const).map((side) => {
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${folder}/${side}.${extension}` });
      this.texts.set(uri.toString(), difference[side]);
      return uri;
    });
    await vscode.commands.executeCommand("vscode.diff", ...sides, difference.title);
  }

  /** The server moves the cursor itself, with `window/showDocument`. */
  async goToChange(direction: "next" | "previous", log: vscode.Uri, position: Position): Promise<void> {
    const command = { command: `cyclens.${direction}Change`, arguments: [log.toString(), position] };
    if (!(await this.server.ask(ExecuteCommandRequest.type, command))) {
      vscode.window.setStatusBarMessage(`Cyclens: no ${direction} change of this function`, 4000);
    }
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private recognise(document: vscode.TextDocument): void {
    if (!["log", "plaintext"].includes(document.languageId) || this.recognised.has(document)) return;
    const head = document.getText(new vscode.Range(0, 0, LINES_SEARCHED, 0));
    const language = Object.entries(BANNERS).find(([, banner]) => banner.test(head))?.[0];
    if (!language) return;
    this.recognised.add(document);
    void vscode.languages.setTextDocumentLanguage(document, language);
  }
}
