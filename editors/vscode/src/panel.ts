import * as vscode from "vscode";
import type { Remember } from "../shared/messages";

export interface PanelOwner<Incoming, State> {
  receive(message: Incoming): unknown;
  /** Takes back what it last asked the panel to remember, after the window was reloaded. */
  restore(state: State): void;
  closed?(): void;
}

/** A webview beside the editor, which runs one bundled script and can load nothing else. */
export class Panel<Outgoing, Incoming, State extends object> {
  private panel?: vscode.WebviewPanel;
  private readonly serializer: vscode.Disposable;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly view: "graph" | "split",
    private readonly owner: PanelOwner<Incoming, State>,
  ) {
    this.serializer = vscode.window.registerWebviewPanelSerializer(`cyclens.${view}`, {
      deserializeWebviewPanel: (panel, state: State | undefined) => Promise.resolve(this.revive(panel, state)),
    });
  }

  get isOpen(): boolean {
    return this.panel !== undefined;
  }

  get column(): vscode.ViewColumn | undefined {
    return this.panel?.viewColumn;
  }

  show(title: string): void {
    if (this.panel) return this.panel.reveal(undefined, true);
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.adopt(
      vscode.window.createWebviewPanel(`cyclens.${this.view}`, title, place, { retainContextWhenHidden: true }),
    );
  }

  rename(title: string): void {
    if (this.panel) this.panel.title = title;
  }

  send(message: Outgoing | Remember): void {
    void this.panel?.webview.postMessage(message);
  }

  remember(state: State): void {
    this.send({ type: "remember", state });
  }

  /** The panel itself stays, for VS Code to restore. */
  dispose(): void {
    this.serializer.dispose();
  }

  /** A hidden tab is revived only when it is shown, and by then there may be a newer one. */
  private revive(panel: vscode.WebviewPanel, state: State | undefined): void {
    if (this.panel || !state) return void panel.dispose();
    this.owner.restore(state);
    this.adopt(panel);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { webview } = (this.panel = panel);
    const dist = vscode.Uri.joinPath(this.extension, "dist");
    const file = (kind: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(dist, `${this.view}.${kind}`)).toString();
    const nonce = crypto.randomUUID();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("css")}">
        </head>
        <body><script nonce="${nonce}" src="${file("js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: Incoming) => this.owner.receive(message));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.owner.closed?.();
    });
  }
}
