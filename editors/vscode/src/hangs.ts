// Has the server run the user's compiler to find out why it hangs, once the user has seen the command.

import * as vscode from "vscode";
import { withoutLinks } from "../shared/words";
import { baseName, identify } from "./documents";
import { HANG } from "./requests";
import type { Server } from "./server";

export class Hangs {
  /** By file: the command that was last run on it. */
  private readonly commands = new Map<string, string>();

  constructor(private readonly server: Server) {}

  /** `offered` is the command of a `RUN:` line. */
  async find(file: vscode.TextDocument, offered?: string): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      void vscode.window.showWarningMessage("Cyclens runs no command in a workspace that is not trusted.");
      return;
    }
    const { uri } = file;
    const command = await vscode.window.showInputBox({
      title: `Find out why it hangs on ${baseName(uri)}`,
      prompt: "This command is run many times, with no shell. %s is the file.",
      value: offered ?? this.commands.get(uri.toString()) ?? usualCommand(file),
      valueSelection: [0, 0],
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === "" ? "Type the command that hangs." : undefined),
    });
    if (command === undefined) return;
    this.commands.set(uri.toString(), command);
    const outcome = await this.server.askAtLength("Cyclens", HANG, { ...identify(uri), command });
    if (!outcome) return;
    const report = vscode.Uri.parse(outcome.reportUri);
    await vscode.commands.executeCommand("markdown.showPreviewToSide", report);
    const files = { "Open Markdown": outcome.reportUri, "Open Reproducer": outcome.reproducerUri };
    const choices = Object.entries(files).flatMap(([title, uri]) => (uri ? { title, uri } : []));
    void vscode.window
      .showInformationMessage(withoutLinks(outcome.summary), ...choices)
      .then((choice) => choice && vscode.window.showTextDocument(vscode.Uri.parse(choice.uri)));
  }
}

function usualCommand({ languageId }: vscode.TextDocument): string {
  const commands: Partial<Record<string, string>> = { mlir: "mlir-opt --canonicalize %s", "llvm-mir": "llc %s -o -" };
  return commands[languageId] ?? "opt -O2 -disable-output %s";
}
