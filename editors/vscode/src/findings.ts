// Shows the server's findings only for the documents that the user has open. VS Code keeps a document for minutes after
// its tab is closed if a view has read it, and the server goes on reporting on it.

import * as vscode from "vscode";
import { isCopy, isInEditor } from "./documents";

type Show = (uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => void;

interface Published {
  uri: vscode.Uri;
  diagnostics: vscode.Diagnostic[];
  show: Show;
  isShown: boolean;
}

export class Findings implements vscode.Disposable {
  private readonly published = new Map<string, Published>();
  private readonly subscriptions = [
    vscode.window.tabGroups.onDidChangeTabs(() => this.update()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
  ];

  publish(uri: vscode.Uri, diagnostics: vscode.Diagnostic[], show: Show): void {
    const hasAny = diagnostics.length > 0 && !isCopy(uri);
    const isShown = hasAny && isInEditor(uri);
    if (hasAny) this.published.set(uri.toString(), { uri, diagnostics, show, isShown });
    else this.published.delete(uri.toString());
    show(uri, isShown ? diagnostics : []);
  }

  forget(): void {
    this.published.clear();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private update(): void {
    for (const { uri, diagnostics, show, isShown } of this.published.values()) {
      if (isShown !== isInEditor(uri)) this.publish(uri, diagnostics, show);
    }
  }
}
