// VS Code hands no file over 50 MB to an extension, so such a file is checked from disk by the command line.

import { execFile } from "node:child_process";
import * as vscode from "vscode";
import { count } from "../shared/words";
import { baseName } from "./documents";
import type { Server } from "./server";

const SYNC_LIMIT = 50 * 1024 * 1024;
const MAX_FINDINGS = 1000;
const IR_FILE = /\.(ll|llir|mlir|ttir|ttgir|fir|cir)$/i;
const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  // The Problems panel leaves hints out, and here it is the only place to see them.
  hint: vscode.DiagnosticSeverity.Information,
};

interface Located {
  message: string;
  start: { line: number; column: number };
  end: { line: number; column: number };
}

interface Finding extends Located {
  code: string;
  severity: keyof typeof SEVERITIES;
  related?: Located[];
}

export class DiskCheck implements vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("cyclens-disk");
  private readonly offered = new Set<string>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.problems,
      vscode.window.tabGroups.onDidChangeTabs(() => void this.offer()),
      // Once the server reports on a file, these findings would be stale copies.
      server.onDidChange((uri) => uri && this.problems.delete(uri)),
    ];
    void this.offer();
  }

  async check(given?: vscode.Uri): Promise<void> {
    const uri = given ?? activeFile() ?? (await vscode.window.showOpenDialog({ openLabel: "Check" }))?.at(0);
    if (!uri) return;
    const title = `Checking ${baseName(uri)}`;
    const progress = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    const findings = await vscode.window.withProgress(progress, (_, token) => this.run(uri, token));
    if (!findings) return;
    findings.sort((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]);
    this.problems.set(
      uri,
      findings.slice(0, MAX_FINDINGS).map((finding) => toDiagnostic(uri, finding)),
    );
    const rest = findings.length > MAX_FINDINGS ? `; the ${MAX_FINDINGS} most severe are listed` : "";
    void vscode.window.showInformationMessage(
      `Cyclens: ${count(findings.length, "finding")} in ${baseName(uri)}${rest}.`,
    );
    if (findings.length > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private run(uri: vscode.Uri, token: vscode.CancellationToken): Promise<Finding[] | undefined> {
    const args = ["check", "--format=json", ...settingFlags(), "--", uri.fsPath];
    return new Promise((resolve, reject) => {
      const child = execFile(this.server.program, args, { maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
        if (token.isCancellationRequested) resolve(undefined);
        // Status 1 means that there are findings.
        else if (!error || error.code === 1) resolve(stdout);
        else reject(new Error(stderr.trim() || error.message));
      });
      token.onCancellationRequested(() => child.kill());
    }).then((output) => (typeof output === "string" ? (JSON.parse(output) as Finding[]) : undefined));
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
    if (await vscode.window.showInformationMessage(message, "Check from Disk")) {
      await vscode.commands.executeCommand("cyclens.checkFile", uri);
    }
  }
}

/** A file over the limit has a tab, but no editor or document that an extension can see. */
function activeFile(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputText && input.uri.scheme === "file" ? input.uri : undefined;
}

function settingFlags(): string[] {
  const settings = vscode.workspace.getConfiguration("cyclens");
  const version = settings.get<number | null>("llvmVersion", null);
  const rules = Object.entries(settings.get<Record<string, string>>("rules", {}));
  return [
    ...settings.get<string[]>("loopOps", []).map((name) => `--loop-op=${name}`),
    ...rules.map(([code, level]) => `--rule=${code}=${level}`),
    ...(version ? [`--llvm-version=${version}`] : []),
  ];
}

function toDiagnostic(uri: vscode.Uri, finding: Finding): vscode.Diagnostic {
  const range = ({ start, end }: Located): vscode.Range =>
    new vscode.Range(start.line - 1, start.column - 1, end.line - 1, end.column - 1);
  const diagnostic = new vscode.Diagnostic(range(finding), finding.message, SEVERITIES[finding.severity]);
  diagnostic.source = "cyclens";
  diagnostic.code = finding.code;
  diagnostic.relatedInformation = finding.related?.map(
    (related) => new vscode.DiagnosticRelatedInformation(new vscode.Location(uri, range(related)), related.message),
  );
  return diagnostic;
}
