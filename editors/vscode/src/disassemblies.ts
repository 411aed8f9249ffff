// Opens bitcode and MLIR bytecode as read-only text, which the server gets from the user's own tools.

import * as vscode from "vscode";
import { DISASSEMBLY_SCHEME } from "./documents";
import { messageOf } from "./errors";
import { ReadOnlyFiles } from "./readOnlyFiles";
import { DISASSEMBLE } from "./requests";
import type { Server } from "./server";

const VIEW_TYPE = "cyclens.disassembly";

interface Address {
  source: string;
}

export class Disassemblies implements vscode.CustomReadonlyEditorProvider, vscode.Disposable {
  private readonly files = new ReadOnlyFiles<Address>(
    DISASSEMBLY_SCHEME,
    (address) => this.text(address),
    ({ source }) => [source],
  );
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.files,
      vscode.window.registerCustomEditorProvider(VIEW_TYPE, this),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("cyclens.disassembler")) this.files.renew(() => true);
      }),
    ];
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  /** VS Code lets only a webview claim a binary file, so this one gives way to a text editor, or says why it cannot. */
  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const { webview } = panel;
    webview.html = page("Disassembling…");
    this.replace(uri, panel).catch((error: unknown) => (webview.html = page(messageOf(error))));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async replace(source: vscode.Uri, panel: vscode.WebviewPanel): Promise<void> {
    const path = `${source.path}.${/\.mlirbc$/i.test(source.path) ? "mlir" : "ll"}`;
    const uri = this.files.uriOf(path, { source: source.toString() });
    await this.files.stat(uri);
    // Unlike showTextDocument, this also opens a text that is too large for extensions.
    const options = { viewColumn: panel.viewColumn, preview: false, preserveFocus: !panel.active };
    await vscode.commands.executeCommand("vscode.open", uri, options);
    panel.dispose();
  }

  private async text({ source }: Address): Promise<string> {
    this.server.wake();
    return (await this.server.ask(DISASSEMBLE, { uri: source })).text;
  }
}

function page(message: string): string {
  const text = message.replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
  return `<!DOCTYPE html><html><head>${policy}</head><body><p>${text.replace(/`([^`]+)`/g, "<code>$1</code>")}</p></body></html>`;
}
