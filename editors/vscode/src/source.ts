import * as vscode from "vscode";
import { isOpen, isSame, watchFile } from "./documents";
import type { Server } from "./server";

/** The document that a view shows, followed through edits, changes on disk, and renames in VS Code. */
export class Source implements vscode.Disposable {
  private followed?: vscode.Uri;
  /** The server tells of changes only while the document is open. */
  private watcher?: vscode.Disposable;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    server: Server,
    private readonly onChange: () => void,
  ) {
    this.subscriptions = [
      server.onDidChange((changed) => {
        const { uri } = this;
        // A file that was just closed is not opened again until it is needed.
        if (uri && (!changed || isSame(changed, uri)) && (isOpen(uri) || uri.scheme === "untitled")) onChange();
      }),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) this.move(oldUri, newUri);
      }),
    ];
  }

  get uri(): vscode.Uri | undefined {
    return this.followed;
  }

  follow(uri: vscode.Uri | undefined): void {
    if (uri && isSame(uri, this.followed)) return;
    this.followed = uri;
    this.watcher?.dispose();
    this.watcher = uri?.scheme === "file" ? watchFile(uri, this.onChange) : undefined;
  }

  dispose(): void {
    this.follow(undefined);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** What is renamed may be a folder round it. */
  private move(from: vscode.Uri, to: vscode.Uri): void {
    if (!this.uri || !`${this.uri.toString()}/`.startsWith(`${from.toString()}/`)) return;
    this.follow(to.with({ path: to.path + this.uri.path.slice(from.path.length) }));
    this.onChange();
  }
}
