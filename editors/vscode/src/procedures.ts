// Has the server run the user's compiler, to explain a hang or to reduce the file, once the user has seen the command.

import * as vscode from "vscode";
import type { Outcome } from "../shared/protocol";
import { withoutLinks } from "../shared/words";
import { baseName, identify } from "./documents";
import { HANG, REDUCE } from "./requests";
import type { Server } from "./server";
import type { SourceMarks } from "./sourceMarks";

interface Procedure {
  request: typeof HANG;
  /** Of the box that asks for the command. The file's name follows it. */
  title: string;
  /** Ends "Type the command that ...". */
  fault: string;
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
      ? vscode.window.showTextDocument(vscode.Uri.parse(outcome.reproducerUri), { viewColumn: vscode.ViewColumn.Beside })
      : showReport(outcome),
};

export class Procedures {
  /** By file: the command that was last run on it. */
  private readonly commands = new Map<string, string>();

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
    const command = await vscode.window.showInputBox({
      title: `${procedure.title} ${baseName(uri)}`,
      prompt: "This command is run many times, with no shell. %s is the file.",
      value: offered ?? this.commands.get(uri.toString()) ?? usualCommand(file),
      valueSelection: [0, 0],
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === "" ? `Type the command that ${procedure.fault}.` : undefined),
    });
    if (command === undefined) return;
    this.commands.set(uri.toString(), command);
    const outcome = await this.server.askAtLength("Cyclens", procedure.request, { ...identify(uri), command });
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

function usualCommand({ languageId }: vscode.TextDocument): string {
  const commands: Partial<Record<string, string>> = { mlir: "mlir-opt --canonicalize %s", "llvm-mir": "llc %s -o -" };
  return commands[languageId] ?? "opt -O2 -disable-output %s";
}
