// Marks the patterns that a search blames, in their own C++ or TableGen, which the server does not serve as IR.

import * as vscode from "vscode";
import type { Outcome } from "../shared/protocol";

export class SourceMarks implements vscode.Disposable {
  private readonly marks = vscode.languages.createDiagnosticCollection("cyclens patterns");
  /** An edit may mend the pattern, or move it. */
  private readonly edits = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (contentChanges.length > 0) this.marks.delete(document.uri);
  });

  /** Replaces those of the last search. */
  show(sources: Outcome["sources"]): void {
    this.marks.clear();
    this.marks.set(
      sources.map(({ location, message }) => {
        const { line } = location.range.start;
        const range = new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER);
        const mark = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning);
        return [vscode.Uri.parse(location.uri), [Object.assign(mark, { source: "cyclens", code: "hang" })]];
      }),
    );
  }

  dispose(): void {
    this.edits.dispose();
    this.marks.dispose();
  }
}
