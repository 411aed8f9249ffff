// Steps through the passes of a log that changed cycles. From a pass's diff, the same keys go through the explorer.

import * as vscode from "vscode";
import type { Direction } from "../shared/messages";
import type { PassChange } from "../shared/protocol";
import { shorten, withoutIcons, withoutLinks } from "../shared/words";
import type { Diffs } from "./diffs";
import { baseName, identify, isIr, reveal } from "./documents";
import type { Explorer } from "./explorer";
import { startsAsLog } from "./recognition";
import { Refresher } from "./refresher";
import { CHANGES } from "./requests";
import type { Server } from "./server";

const MAX_NAME = 60;

/** Where the user is in a log. */
interface Standpoint {
  log: vscode.Uri;
  changes: PassChange[];
  line: number;
  /** The change that is showing, if one is. */
  current?: PassChange;
}

interface Choice extends vscode.QuickPickItem {
  choose: () => unknown;
}

export class Stepping implements vscode.Disposable {
  /** One banner may stand for several changes, so the cursor alone does not tell which was the last. */
  private last?: { source: string; function: string };
  /** By log: the one function that the user chose to step through. */
  private readonly followed = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly diffs: Diffs,
    private readonly explorer: Explorer,
  ) {
    const marker = new Refresher(
      () => this.markLogs(),
      (message) => server.log.appendLine(message),
    );
    const events: vscode.Event<unknown>[] = [server.onDidChange, vscode.window.onDidChangeVisibleTextEditors];
    this.subscriptions = events.map((event) => event(() => marker.request()));
  }

  async step(direction: Direction): Promise<void> {
    if (await this.isExploring()) return this.explorer.step(direction);
    const from = await this.standpoint();
    if (!from) return;
    const changes = this.onTheWay(from);
    const index = from.current ? changes.indexOf(from.current) : -1;
    const neighbours = {
      next: index >= 0 ? changes[index + 1] : changes.find((change) => lineOf(change) > from.line),
      previous: index >= 0 ? changes[index - 1] : changes.findLast((change) => lineOf(change) < from.line),
    };
    const change = neighbours[direction];
    if (change) await this.visit(from, change);
    else vscode.window.setStatusBarMessage(`Cyclens: no ${direction} change${this.scope(from)}`, 5000);
  }

  async pick(): Promise<void> {
    if (await this.isExploring()) return this.explorer.pickStep();
    const from = await this.standpoint();
    if (!from) return;
    const { log, changes, line } = from;
    if (changes.length === 0) {
      void vscode.window.showInformationMessage(
        `No pass in ${withoutLinks(baseName(log))} changes a function's cycles.`,
      );
      return;
    }
    const choices = changes.map((change): Choice => ({
      label: `$(${change.gainsIrreducible ? "warning" : "git-commit"}) ${withoutIcons(change.title)}`,
      description: `line ${lineOf(change) + 1}`,
      choose: () => this.visit(from, change),
    }));
    const near = from.current ?? changes.findLast((change) => lineOf(change) <= line) ?? changes[0];
    const list = vscode.window.createQuickPick<Choice>();
    list.placeholder = `The changes in ${baseName(log)}: type a pass or a function`;
    list.items = [...this.scopeChoices(from, near), ...choices];
    list.activeItems = [choices[changes.indexOf(near)]];
    const chosen = await new Promise<Choice | undefined>((resolve) => {
      list.onDidAccept(() => resolve(list.selectedItems.at(0)));
      list.onDidHide(() => resolve(undefined));
      list.show();
    });
    list.dispose();
    await chosen?.choose();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** The active one first. A banner near the top saves asking for what may be a long list. */
  private async logEditors(): Promise<vscode.TextEditor[]> {
    const editors = new Set([vscode.window.activeTextEditor ?? [], vscode.window.visibleTextEditors].flat());
    const logs: vscode.TextEditor[] = [];
    for (const editor of [...editors].filter(({ document }) => isIr(document) && !this.diffs.isSide(document.uri))) {
      const { document } = editor;
      if (startsAsLog(document) || (await this.server.ask(CHANGES, identify(document.uri)))?.length) logs.push(editor);
    }
    return logs;
  }

  /** Whether a pass's diff is showing, and no log has the focus. */
  private async isExploring(): Promise<boolean> {
    const active = vscode.window.activeTextEditor;
    return this.diffs.shownStep !== undefined && (!active || (await this.logEditors()).at(0) !== active);
  }

  /** The buttons and keys in package.json apply to these paths. */
  private async markLogs(): Promise<void> {
    const paths = (await this.logEditors()).flatMap(({ document: { uri } }) => [uri.path, uri.fsPath]);
    await vscode.commands.executeCommand("setContext", "cyclens.logs", paths);
  }

  /** The graph may have the focus, so an editor need only be visible. */
  private async standpoint(): Promise<Standpoint | undefined> {
    const editor = (await this.logEditors()).at(0);
    if (!editor) {
      void vscode.window.showInformationMessage("This command needs an open pass log of at most 50 MB.");
      return undefined;
    }
    const [log, line] = [editor.document.uri, editor.selection.active.line];
    const changes = (await this.server.ask(CHANGES, identify(log))) ?? [];
    const name = this.last?.source === log.toString() ? this.last.function : undefined;
    const current = changes.find((change) => lineOf(change) === line && change.function === name);
    return { log, changes, line, current };
  }

  private async visit(from: Standpoint, change: PassChange): Promise<void> {
    this.last = { source: from.log.toString(), function: change.function };
    await reveal(from.log, change.range);
    const changes = this.onTheWay(from).includes(change) ? this.onTheWay(from) : from.changes;
    const rank = `Change ${changes.indexOf(change) + 1} of ${changes.length}`;
    vscode.window.setStatusBarMessage(`${rank}: ${withoutIcons(shorten(change.title, 2 * MAX_NAME))}`, 10_000);
  }

  private onTheWay({ log, changes }: Standpoint): PassChange[] {
    const followed = this.followed.get(log.toString());
    return changes.filter((change) => followed === undefined || change.function === followed);
  }

  private scope({ log }: Standpoint): string {
    const followed = this.followed.get(log.toString());
    return followed === undefined ? "" : ` of @${withoutIcons(shorten(followed, MAX_NAME))}`;
  }

  private scopeChoices({ log, changes }: Standpoint, { function: name }: PassChange): Choice[] {
    const key = log.toString();
    if (this.followed.has(key)) {
      return [{ label: "$(filter) Step through all functions", choose: () => this.followed.delete(key) }];
    }
    if (changes.every((change) => change.function === name)) return [];
    const label = `$(filter) Step through only @${withoutIcons(shorten(name, MAX_NAME))}`;
    return [{ label, choose: () => this.followed.set(key, name) }];
  }
}

function lineOf(change: PassChange): number {
  return change.range.start.line;
}
