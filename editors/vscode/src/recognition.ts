// Gives a language to IR that VS Code takes for plain text: pasted into a new tab, or saved under any name.

import * as vscode from "vscode";
import { languageOf, languageOfLog, LINES_SEARCHED } from "../shared/languages";
import { baseName, isInEditor, isSame, isServed } from "./documents";

const MOST_SEARCHED = 1 << 16;

/** The language that each document was given here. A user who then picks another is not overruled. */
const given = new WeakMap<vscode.TextDocument, { language: string; change: Thenable<unknown> }>();

export function recogniseDocuments(): vscode.Disposable {
  for (const document of vscode.workspace.textDocuments) void recognise(document);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(recognise),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.some(({ range }) => range.start.line < LINES_SEARCHED)) void recognise(document);
    }),
  );
}

export function startsAsLog(document: vscode.TextDocument): boolean {
  return languageOfLog(headOf(document)) !== undefined;
}

/** Makes the server know a document, which it does only while that is open. A view may outlive its source's tab. */
export async function load(uri: vscode.Uri): Promise<vscode.TextDocument> {
  const open = vscode.workspace.textDocuments.find((document) => isSame(document.uri, uri));
  if (!open && uri.scheme === "untitled") throw new Error(`${baseName(uri)} was closed without being saved.`);
  const document = open ?? (await Promise.resolve(vscode.workspace.openTextDocument(uri)).catch(() => undefined));
  if (!document || (await isLeftOver(uri))) throw new Error(`${baseName(uri)} is gone, or can no longer be opened.`);
  if (!isServed(document)) await recognise(document);
  if (!isServed(document)) throw new Error(`${baseName(uri)} is no longer IR.`);
  return document;
}

/** VS Code may still hold the text of a file that was closed and then deleted. */
async function isLeftOver(uri: vscode.Uri): Promise<boolean> {
  if (uri.scheme !== "file" || isInEditor(uri)) return false;
  return !(await Promise.resolve(vscode.workspace.fs.stat(uri)).catch(() => undefined));
}

async function recognise(document: vscode.TextDocument): Promise<void> {
  const ours = given.has(document) ? [given.get(document)?.language] : ["log", "plaintext"];
  const language = ours.includes(document.languageId) ? languageOf(headOf(document)) : undefined;
  if (language && language !== document.languageId) {
    given.set(document, { language, change: vscode.languages.setTextDocumentLanguage(document, language) });
  }
  await given.get(document)?.change;
}

function headOf(document: vscode.TextDocument): string {
  const end = Math.min(MOST_SEARCHED, document.offsetAt(new vscode.Position(LINES_SEARCHED, 0)));
  return document.getText(new vscode.Range(document.positionAt(0), document.positionAt(end)));
}
