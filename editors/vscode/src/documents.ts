import * as vscode from "vscode";
import type { Position, Range } from "vscode-languageclient";

/** For each language id: the extension that makes VS Code read a derived document in it, and its comment marker. */
const NOTATIONS: Record<string, { extension: string; comment: string }> = {
  llvm: { extension: "ll", comment: ";" },
  "llvm-ir": { extension: "ll", comment: ";" },
  mlir: { extension: "mlir", comment: "//" },
  "llvm-mir": { extension: "mir", comment: "#" },
};

export const TABLEGEN = "tablegen";
export const LANGUAGES = [...Object.keys(NOTATIONS), TABLEGEN];
export const PART_SCHEME = "cyclens-part";
export const DISASSEMBLY_SCHEME = "cyclens-disassembly";

export function isIr(document: vscode.TextDocument): boolean {
  return Object.hasOwn(NOTATIONS, document.languageId);
}

/** IR, or TableGen. */
export function isServed(document: vscode.TextDocument): boolean {
  return LANGUAGES.includes(document.languageId);
}

export function notationOf(ir: vscode.TextDocument): (typeof NOTATIONS)[string] {
  return NOTATIONS[ir.languageId];
}

/** Git's versions of a file, parts and the sides of a difference repeat a text that the user has elsewhere. */
export function isCopy({ scheme }: vscode.Uri): boolean {
  const isOnlyText = scheme === "untitled" || scheme === DISASSEMBLY_SCHEME;
  return !isOnlyText && vscode.workspace.fs.isWritableFileSystem(scheme) !== true;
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
  return vscode.workspace.textDocuments.some((document) => isServed(document) && isSame(document.uri, uri));
}

/** Whether the user has a file in a tab or on the screen. It may be open without that, or too large to be open. */
export function isInEditor(uri: vscode.Uri): boolean {
  const shows = ({ input }: vscode.Tab): boolean =>
    (input instanceof vscode.TabInputText && isSame(uri, input.uri)) ||
    (input instanceof vscode.TabInputTextDiff && (isSame(uri, input.original) || isSame(uri, input.modified)));
  return vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(shows)) || editorOf(uri) !== undefined;
}

export function baseName(uri: vscode.Uri): string {
  return uri.path.slice(uri.path.lastIndexOf("/") + 1);
}

export function cursorOf(editor: vscode.TextEditor): Position {
  const { line, character } = editor.selection.active;
  return { line, character };
}

export function editorOf(uri: vscode.Uri): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => isSame(uri, editor?.document.uri));
}

/** Puts the cursor at a range, in the editor that already shows the document if one does. */
export async function reveal(uri: vscode.Uri, { start }: Range): Promise<void> {
  const showing = editorOf(uri);
  const selection = new vscode.Selection(start.line, start.character, start.line, start.character);
  if (showing && showing.viewColumn === undefined) {
    // It is a side of a diff, which showing the document would replace.
    showing.selection = selection;
    return showing.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
  const viewColumn = showing?.viewColumn ?? vscode.ViewColumn.One;
  await vscode.window.showTextDocument(uri, { selection, viewColumn, preview: showing !== undefined });
}

/** Calls back when a file is written, replaced or deleted, inside the workspace or not. */
export function watchFile(uri: vscode.Uri, listener: () => void): vscode.Disposable {
  // A file's name may hold the characters of a glob, so its whole folder is watched.
  const pattern = new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*");
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
    event((changed) => isSame(changed, uri) && listener());
  }
  return watcher;
}
