// What a pass did to a function, in VS Code's diff editor.

import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { DerivedFiles } from "./derivedFiles";
import { baseName, editorOf, identify, isSame, notationOf } from "./documents";
import { load } from "./recognition";
import { PASS_DIFF } from "./requests";
import type { Server } from "./server";

/** A function under a banner of a log. */
export interface LogPlace {
  source: string;
  position: Position;
  function: string;
}

interface Address extends LogPlace {
  title: string;
  side: "before" | "after";
}

export class PassDiffs implements vscode.Disposable {
  private readonly files: DerivedFiles<Address>;

  constructor(private readonly server: Server) {
    this.files = new DerivedFiles("cyclens-pass", server, (log, address) => this.text(log, address));
  }

  /** Where a side of a diff comes from. */
  placeOf(side: vscode.Uri): LogPlace | undefined {
    return this.files.addressOf(side);
  }

  /** `replaced` is a side of the diff that gives way to this one. */
  async show(place: LogPlace, replaced?: vscode.Uri): Promise<void> {
    const log = await load(vscode.Uri.parse(place.source));
    const difference = await this.server.ask(PASS_DIFF, { ...identify(log.uri), ...place });
    if (!difference) {
      void vscode.window.showInformationMessage("This function has no earlier dump to compare with.");
      return;
    }
    const { title } = difference;
    const [before, after] = (["before", "after"] as const).map((side) =>
      this.files.uriOf(`/${baseName(log.uri)}/${side}.${notationOf(log).extension}`, { ...place, title, side }),
    );
    const old = replaced && diffTab(replaced);
    const viewColumn = old?.group.viewColumn ?? editorOf(log.uri)?.viewColumn;
    // A log that is only previewed would give its tab to the diff.
    if (!old) await vscode.window.showTextDocument(log, { viewColumn, preview: false });
    const line = 1 + firstChangedLine(difference.before, difference.after);
    const options = { viewColumn, preview: true, selection: new vscode.Range(line, 0, line, 0) };
    await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
    const left = replaced && diffTab(replaced);
    if (left && left !== diffTab(after) && !left.isPinned) await vscode.window.tabGroups.close(left, true);
  }

  dispose(): void {
    this.files.dispose();
  }

  /** Under its banner, a side is a log of one dump: the server reads it as it did there, and knows its pass. */
  private async text(log: vscode.TextDocument, { title, side, ...place }: Address): Promise<string> {
    const difference = await this.server.ask(PASS_DIFF, { ...identify(log.uri), ...place });
    if (difference?.title !== title) throw new Error(`${baseName(log.uri)} has changed since this diff was opened.`);
    return `${difference.banners[side]}\n${difference[side]}`;
  }
}

/** VS Code itself would go to the banners, which always differ. */
function firstChangedLine(before: string, after: string): number {
  const earlier = before.split("\n");
  return Math.max(
    0,
    after.split("\n").findIndex((line, index) => line !== earlier[index]),
  );
}

function diffTab(side: vscode.Uri): vscode.Tab | undefined {
  const hasSide = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff && [input.original, input.modified].some((uri) => isSame(uri, side));
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).find(hasSide);
}
