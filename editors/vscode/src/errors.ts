import * as vscode from "vscode";
import { withoutLinks } from "../shared/words";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function complain(error: unknown): void {
  void vscode.window.showErrorMessage(`Cyclens: ${withoutLinks(messageOf(error))}`);
}
