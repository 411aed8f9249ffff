import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

export const LANGUAGES = ["llvm", "llvm-ir", "mlir"];

export function isIr(document: vscode.TextDocument): boolean {
  return LANGUAGES.includes(document.languageId);
}

/** The sizes past which VS Code's `editor.largeFileOptimizations` turns off grammars and lenses. */
export function isTooLargeForGrammar(document: vscode.TextDocument): boolean {
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  const isLarge = document.lineCount > 300_000 || length > 20 * 1024 * 1024;
  return isLarge && vscode.workspace.getConfiguration("editor", document).get("largeFileOptimizations", true);
}

export function identify(uri: vscode.Uri): { textDocument: { uri: string } } {
  return { textDocument: { uri: uri.toString() } };
}

export function isSame(a: vscode.Uri, b: vscode.Uri | undefined): boolean {
  return a.toString() === b?.toString();
}

/** The server knows only open documents. */
export function isOpen(uri: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some((document) => isIr(document) && isSame(document.uri, uri));
}

export function baseName(uri: vscode.Uri): string {
  return uri.path.slice(uri.path.lastIndexOf("/") + 1);
}

/** The extension that makes VS Code read a derived document in the language of its source. */
export function extensionFor(source: vscode.TextDocument): string {
  return source.languageId === "mlir" ? "mlir" : "ll";
}

/** Puts the cursor at a range, in the editor that already shows the document if one does. */
export async function reveal(uri: vscode.Uri, { start }: Range): Promise<void> {
  const showing = vscode.window.visibleTextEditors.find(({ document }) => isSame(document.uri, uri));
  const selection = new vscode.Range(start.line, start.character, start.line, start.character);
  await vscode.window.showTextDocument(uri, { selection, viewColumn: showing?.viewColumn ?? vscode.ViewColumn.One });
}
