// Runs `cyclens check` with the user's settings, and reads its findings as diagnostics.

import { execFile } from "node:child_process";
import * as vscode from "vscode";

export const MAX_FINDINGS = 1000;
const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  // The Problems panel leaves hints out, and here it is the only place to see them.
  hint: vscode.DiagnosticSeverity.Information,
};
const LEVELS = [...Object.keys(SEVERITIES), "off"];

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

export interface Report {
  /** The most severe of `total`. */
  diagnostics: vscode.Diagnostic[];
  total: number;
  /** The settings that were wrong, and left out. */
  ignored: string[];
}

/** Gives nothing if the signal stopped it. */
export async function checkFile(program: string, uri: vscode.Uri, signal: AbortSignal): Promise<Report | undefined> {
  try {
    const rules = JSON.parse(await outputOf(program, ["explain", "--format=json"], signal)) as { code: string }[];
    const { flags, ignored } = settingFlags(rules.map(({ code }) => code));
    const args = ["check", "--format=json", "--columns=utf-16", ...flags, "--", uri.fsPath];
    const findings = JSON.parse(await outputOf(program, args, signal)) as Finding[];
    findings.sort((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]);
    const diagnostics = findings.slice(0, MAX_FINDINGS).map((finding) => toDiagnostic(uri, finding));
    return { diagnostics, total: findings.length, ignored };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}

function outputOf(program: string, args: string[], signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 1 << 28, signal }, (error, stdout, stderr) => {
      // Status 1 means that there are findings.
      if (!signal.aborted && (!error || error.code === 1)) resolve(stdout);
      else reject(new Error(stderr.trim() || error?.message));
    });
  });
}

/** The command line refuses a whole call for one wrong flag, whereas a wrong setting must cost only itself. */
function settingFlags(codes: string[]): { flags: string[]; ignored: string[] } {
  const settings = vscode.workspace.getConfiguration("cyclens");
  const flags: string[] = [];
  const ignored: string[] = [];
  const add = (isValid: boolean, flag: string, name: string, value: unknown): void => {
    if (isValid) flags.push(flag);
    else ignored.push(`"${name}": ${JSON.stringify(value)}`);
  };
  for (const [code, level] of Object.entries(settings.get<Record<string, string> | null>("rules") ?? {})) {
    add(codes.includes(code) && LEVELS.includes(level), `--rule=${code}=${level}`, code, level);
  }
  for (const name of [settings.get<string[] | null>("loopOps") ?? []].flat()) {
    add(typeof name === "string" && name !== "", `--loop-op=${name}`, "loopOps", name);
  }
  const version = settings.get<number | null>("llvmVersion") ?? null;
  if (version !== null) add(/^\d{1,4}$/.test(`${version}`), `--llvm-version=${version}`, "llvmVersion", version);
  return { flags, ignored };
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
