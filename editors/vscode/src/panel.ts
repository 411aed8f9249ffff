import * as vscode from "vscode";

/** A webview beside the editor, which runs one bundled script and can load nothing else. */
export class Panel<Outgoing, Incoming> {
  private panel?: vscode.WebviewPanel;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly view: "graph" | "split",
    private readonly receive: (message: Incoming) => unknown,
  ) {}

  get isOpen(): boolean {
    return this.panel !== undefined;
  }

  get column(): vscode.ViewColumn | undefined {
    return this.panel?.viewColumn;
  }

  show(title: string): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.create(title);
    this.rename(title);
  }

  rename(title: string): void {
    if (this.panel) this.panel.title = title;
  }

  send(message: Outgoing): void {
    void this.panel?.webview.postMessage(message);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(title: string): vscode.WebviewPanel {
    const dist = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      `cyclens.${this.view}`,
      title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [dist], retainContextWhenHidden: true },
    );
    const { webview } = panel;
    const file = (kind: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(dist, `${this.view}.${kind}`)).toString();
    const nonce = crypto.randomUUID();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("css")}">
        </head>
        <body><script nonce="${nonce}" src="${file("js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage(this.receive);
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }
}
