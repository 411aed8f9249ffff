// The parts of a split module, as read-only documents that follow their source.

import * as vscode from "vscode";
import { baseName, extensionFor, identify, isSame } from "./documents";
import { PART } from "./requests";
import type { Server } from "./server";

const SCHEME = "cyclens-part";

/** What a part's URI holds. A part is named by its category because its number changes as kernels come and go. */
interface Address {
  source: string;
  category: string;
  by?: string;
}

export class Parts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onDidChange((source) => {
        for (const { uri } of vscode.workspace.textDocuments) {
          if (uri.scheme !== SCHEME) continue;
          if (!source || isSame(source, vscode.Uri.parse(addressOf(uri).source))) this.changed.fire(uri);
        }
      }),
    ];
  }

  async show(source: vscode.Uri, category: string, by?: string, viewColumn = vscode.ViewColumn.Beside): Promise<void> {
    const extension = extensionFor(await vscode.workspace.openTextDocument(source));
    const address: Address = { source: source.toString(), category, by };
    const name = category.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(0, 60) || "(none)";
    const path = `/${baseName(source)}/part ${name}.${extension}`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(address) });
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: true });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { source, category, by } = addressOf(uri);
    // The server knows only open documents, and a part may outlive the tab of its source.
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(source));
    const part = await this.server.ask(PART, { ...identify(document.uri), category, by });
    const comment = document.languageId === "mlir" ? "//" : ";";
    return part?.text ?? `${comment} ${baseName(document.uri)} now has no part for ${JSON.stringify(category)}.\n`;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}

function addressOf(uri: vscode.Uri): Address {
  return JSON.parse(uri.query) as Address;
}
