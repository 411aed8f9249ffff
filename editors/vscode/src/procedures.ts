// Has the server run the user's compiler, to explain a hang, to reduce or to bisect, once the user has seen the command.

import * as vscode from "vscode";
import type { Outcome } from "../shared/protocol";
import { withoutLinks } from "../shared/words";
import { baseName, identify } from "./documents";
import { BISECT, HANG, REDUCE } from "./requests";
import type { Server } from "./server";
import type { SourceMarks } from "./sourceMarks";

interface Procedure {
  request: typeof HANG;
  /** Of the box that asks for the command. The file's name follows it. */
  title: string;
  /** Ends "Type the command that ...". */
  fault: string;
  /** It judges what the command writes, with a script of the user's. */
  needsTest?: boolean;
  show(outcome: Outcome): Thenable<unknown>;
}

const showReport = ({ reportUri }: Outcome): Thenable<unknown> =>
  vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.parse(reportUri));

export const EXPLAINING: Procedure = {
  request: HANG,
  title: "Find out why it hangs on",
  fault: "hangs",
  show: showReport,
};

export const REDUCING: Procedure = {
  request: REDUCE,
  title: "Reduce",
  fault: "crashes, hangs or fails",
  show: (outcome) =>
    outcome.reproducerUri
      ? vscode.window.showTextDocument(vscode.Uri.parse(outcome.reproducerUri), {
          viewColumn: vscode.ViewColumn.Beside,
        })
      : showReport(outcome),
};

export const BISECTING: Procedure = {
  request: BISECT,
  title: "Bisect a wrong result of",
  fault: "gives a wrong result",
  needsTest: true,
  show: (outcome) =>
    outcome.beforeUri && outcome.afterUri
      ? vscode.commands.executeCommand(
          "vscode.diff",
          vscode.Uri.parse(outcome.beforeUri),
          vscode.Uri.parse(outcome.afterUri),
          outcome.summary,
        )
      : showReport(outcome),
};

export class Procedures {
  /** By file: the command that was last run on it. */
  private readonly commands = new Map<string, string>();
  /** By file: the command and the test that it was last bisected with. */
  private readonly bisections = new Map<string, { command: string; test: string }>();

  constructor(
    private readonly server: Server,
    private readonly marks: SourceMarks,
  ) {}

  /** `offered` is the command of a `RUN:` line. */
  async run(procedure: Procedure, file: vscode.TextDocument, offered?: string): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      void vscode.window.showWarningMessage("Cyclens runs no command in a workspace that is not trusted.");
      return;
    }
    const { uri } = file;
    const earlier = this.bisections.get(uri.toString());
    const usual = procedure.needsTest
      ? (earlier?.command ?? writingCommand(file))
      : (this.commands.get(uri.toString()) ?? usualCommand(file));
    const command = await vscode.window.showInputBox({
      title: `${procedure.title} ${baseName(uri)}`,
      prompt: "This command is run many times, with no shell. %s is the file.",
      value: offered ?? usual,
      valueSelection: [0, 0],
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === "" ? `Type the command that ${procedure.fault}.` : undefined),
    });
    if (command === undefined) return;
    const params: { command: string; test?: string } = { command };
    if (procedure.needsTest) {
      const test = await askForTest(earlier?.test);
      if (test === undefined) return;
      this.bisections.set(uri.toString(), { command, test });
      params.test = test;
    } else {
      this.commands.set(uri.toString(), command);
    }
    const outcome = await this.server.askAtLength("Cyclens", procedure.request, { ...identify(uri), ...params });
    if (!outcome) return;
    await procedure.show(outcome);
    this.marks.show(outcome.sources);
    void vscode.window
      .showInformationMessage(withoutLinks(outcome.summary), ...offers(outcome))
      .then((choice) => choice?.take());
  }
}

interface Offer {
  title: string;
  take(): Thenable<unknown>;
}

function offers({ workaround, reportUri, reproducerUri }: Outcome): Offer[] {
  const open = (title: string, uri: string | null): Offer[] =>
    uri ? [{ title, take: () => vscode.window.showTextDocument(vscode.Uri.parse(uri)) }] : [];
  return [
    ...(workaround ? [{ title: "Copy Workaround", take: () => vscode.env.clipboard.writeText(workaround) }] : []),
    ...open("Open Markdown", reportUri),
    ...open("Open Reproducer", reproducerUri),
  ];
}

function askForTest(earlier: string | undefined): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: "The script that tests the result",
    prompt:
      "It gets the path of the output, and exits with 0 if that is good or 125 if it cannot tell. %S is the file's folder.",
    value: earlier ?? "%S/test.sh",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? "Type the path of the script." : undefined),
  });
}

function writingCommand({ languageId }: vscode.TextDocument): string {
  return languageId === "mlir" ? "mlir-opt --canonicalize %s -o %t.mlir" : "opt -O2 -S %s -o %t.ll";
}

function usualCommand({ languageId }: vscode.TextDocument): string {
  const commands: Partial<Record<string, string>> = { mlir: "mlir-opt --canonicalize %s", "llvm-mir": "llc %s -o -" };
  return commands[languageId] ?? "opt -O2 -disable-output %s";
}
