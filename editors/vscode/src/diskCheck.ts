// VS Code hands no file over 50 MB to an extension, so such a file is checked from disk by the command line.

import * as vscode from "vscode";
import { count, withoutLinks } from "../shared/words";
import { checkFile, MAX_FINDINGS, type Report } from "./checkCommand";
import { baseName, isInEditor, isOpen, watchFile } from "./documents";
import { complain } from "./errors";
import { Refresher } from "./refresher";
import type { Server } from "./server";

const SYNC_LIMIT = 50 * 1024 * 1024;
const IR_FILE = /\.(ll|llir|mlir|ttir|ttgir|fir|cir|mir)$/i;

/** A file whose findings are kept up to date. */
interface Watched {
  renew(): void;
  dispose(): void;
}

export class DiskCheck implements vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("cyclens-disk");
  private readonly offered = new Set<string>();
  private readonly watched = new Map<string, Watched>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.problems,
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        for (const uri of closed.flatMap((tab) => fileOf(tab) ?? [])) {
          if (isInEditor(uri)) continue;
          this.forget(uri);
          this.offered.delete(uri.path);
        }
        // A document that was open already brings no new word from the server.
        for (const uri of opened.flatMap((tab) => fileOf(tab) ?? []).filter(isServed)) this.forget(uri);
        void this.offer();
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("cyclens")) for (const file of this.watched.values()) file.renew();
      }),
      // Once the server reports on a file, these findings would be copies.
      server.onDidChange((uri) => uri && isServed(uri) && this.forget(uri)),
    ];
    void this.offer();
  }

  async check(given?: vscode.Uri): Promise<void> {
    const uri = given ?? activeFile() ?? (await vscode.window.showOpenDialog({ openLabel: "Check" }))?.at(0);
    if (!uri) return;
    const report = await new Promise<Report | undefined>((resolve) => this.watch(uri, resolve));
    if (!report) return;
    const rest = report.total > MAX_FINDINGS ? `; the ${MAX_FINDINGS} most severe are listed` : "";
    const ignored = report.ignored.map((setting) => ` Ignored in the settings: ${setting}.`).join("");
    const summary = withoutLinks(`Cyclens: ${count(report.total, "finding")} in ${baseName(uri)}${rest}.${ignored}`);
    void (ignored ? warnOfSettings(summary) : vscode.window.showInformationMessage(summary));
    if (report.total > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.watched.values()).dispose();
  }

  /** Checks a file now and after each change. `tell` gets each report, or nothing once the file is given up. */
  private watch(uri: vscode.Uri, tell: (report?: Report) => void): void {
    this.forget(uri);
    let outdated = new AbortController();
    let isWatched = true;
    let location = vscode.ProgressLocation.Notification;
    const check = async (_: unknown, token: vscode.CancellationToken): Promise<void> => {
      const { signal } = outdated;
      token.onCancellationRequested(() => this.forget(uri));
      const report = await checkFile(this.server.program, uri, signal);
      if (!report) return;
      location = vscode.ProgressLocation.Window;
      tell(report);
      if (isServed(uri)) this.forget(uri);
      else this.problems.set(uri, report.diagnostics);
    };
    const refresher = new Refresher(
      async () => {
        const title = `Checking ${withoutLinks(baseName(uri))}`;
        if (isWatched) await vscode.window.withProgress({ location, title, cancellable: true }, check);
      },
      (message) => {
        // A file that is being written anew may be missing for a while.
        if (location === vscode.ProgressLocation.Window) return this.server.log.appendLine(message);
        this.forget(uri);
        complain(message);
      },
    );
    const renew = (): void => {
      outdated.abort();
      outdated = new AbortController();
      this.problems.delete(uri);
      refresher.request();
    };
    const watcher = watchFile(uri, renew);
    const dispose = (): void => {
      isWatched = false;
      outdated.abort();
      watcher.dispose();
      tell();
    };
    this.watched.set(uri.toString(), { renew, dispose });
    refresher.request();
  }

  private forget(uri: vscode.Uri): void {
    this.watched.get(uri.toString())?.dispose();
    this.watched.delete(uri.toString());
    this.problems.delete(uri);
  }

  private async offer(): Promise<void> {
    const uri = activeFile();
    if (!uri || !IR_FILE.test(uri.path) || this.offered.has(uri.path)) return;
    this.offered.add(uri.path);
    const size = await vscode.workspace.fs.stat(uri).then(
      ({ size }) => size,
      () => 0,
    );
    if (size <= SYNC_LIMIT) return void this.offered.delete(uri.path);
    const message = `${baseName(uri)} is over the 50 MB that VS Code shares with extensions. Cyclens can check it from disk.`;
    if (await vscode.window.showInformationMessage(withoutLinks(message), "Check from Disk")) await this.check(uri);
  }
}

/** Without a button, VS Code would cut the message to one line. */
async function warnOfSettings(message: string): Promise<void> {
  if (await vscode.window.showWarningMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "cyclens");
  }
}

/** A file over the limit has a tab, but no editor or document that an extension can see. */
function fileOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText && tab.input.uri.scheme === "file" ? tab.input.uri : undefined;
}

function isServed(uri: vscode.Uri): boolean {
  return isOpen(uri) && isInEditor(uri);
}

function activeFile(): vscode.Uri | undefined {
  return fileOf(vscode.window.tabGroups.activeTabGroup.activeTab);
}
