// The files that a command is about: those that a menu gives it, or the one that is showing, or those that the user picks.

import * as vscode from "vscode";
import { baseName, isCopy, isSame } from "./documents";

/** A file of over 50 MB has a tab, but no editor that an extension can see. */
function fileOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText && !isCopy(tab.input.uri) ? tab.input.uri : undefined;
}

async function browse(title: string): Promise<vscode.Uri | undefined> {
  return (await vscode.window.showOpenDialog({ title }))?.at(0);
}

export async function chooseFile(given: vscode.Uri | undefined, title: string): Promise<vscode.Uri | undefined> {
  return given ?? fileOf(vscode.window.tabGroups.activeTabGroup.activeTab) ?? browse(title);
}

/** Two that are selected, or else one and another for it to be compared with. */
export async function choosePair(
  given?: vscode.Uri,
  selected?: unknown,
): Promise<[vscode.Uri, vscode.Uri] | undefined> {
  const both = Array.isArray(selected) ? selected.filter((uri) => uri instanceof vscode.Uri) : [];
  if (both.length === 2) return [both[0], both[1]];
  const before = await chooseFile(given, "The first file to compare");
  if (!before) return undefined;
  const open = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap((tab) => fileOf(tab) ?? []));
  const others = open.filter((uri) => !isSame(uri, before));
  const title = `Compare ${baseName(before)} with`;
  const choices = others.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  const another = { label: "Another file…", uri: undefined };
  const chosen = others.length > 0 ? await vscode.window.showQuickPick([...choices, another], { title }) : another;
  const after = chosen && (chosen.uri ?? (await browse(title)));
  return after && [before, after];
}
