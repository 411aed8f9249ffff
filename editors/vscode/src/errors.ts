import * as vscode from "vscode";
import { withoutLinks } from "../shared/words";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function complain(error: unknown): void {
  void vscode.window.showErrorMessage(`Cyclens: ${withoutLinks(messageOf(error))}`);
}

/** Runs a command. VS Code would show its error in a modal dialog, or with the links that a name in it spells. */
export async function guarded(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    complain(error);
  }
}
