// Feeds the split overview.

import * as vscode from "vscode";
import type { FromSplitView, ToSplitView } from "../shared/messages";
import { baseName, identify, isOpen, isSame, reveal } from "./documents";
import { Panel } from "./panel";
import type { Parts } from "./parts";
import { messageOf, Refresher } from "./refresher";
import { SPLIT, SPLIT_WHY } from "./requests";
import type { Server } from "./server";

export class SplitPanel implements vscode.Disposable {
  private readonly panel: Panel<ToSplitView, FromSplitView>;
  private readonly refresher = new Refresher(
    () => this.refresh(),
    (text) => this.notify(text),
  );
  private readonly subscriptions: vscode.Disposable[];
  private source?: vscode.Uri;
  /** The category chosen in the view. Until then, the setting decides. */
  private by?: string;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
    private readonly parts: Parts,
  ) {
    this.panel = new Panel(extension, "split", (message) =>
      this.receive(message).catch((error: unknown) => this.notify(messageOf(error))),
    );
    this.subscriptions = [
      this.panel,
      server.onDidChange((uri) => {
        if (this.panel.isOpen && (!uri || isSame(uri, this.source))) this.refresher.request();
      }),
    ];
  }

  show(source: vscode.Uri): void {
    if (!this.panel.isOpen || !isSame(source, this.source)) this.by = undefined;
    this.source = source;
    if (this.panel.isOpen) this.refresher.request();
    this.panel.show(`Split of ${baseName(source)}`);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private notify(text: string): void {
    this.panel.send({ type: "notice", text });
  }

  private async refresh(): Promise<void> {
    if (!this.source) return;
    if (!isOpen(this.source)) return this.notify(`${baseName(this.source)} is closed. This is how it was last split.`);
    const split = await this.server.ask(SPLIT, { ...identify(this.source), by: this.by });
    if (split) this.panel.send({ type: "split", split });
    else this.notify(`${baseName(this.source)} is no module to split.`);
  }

  private async receive(message: FromSplitView): Promise<void> {
    if (!this.source) return;
    switch (message.type) {
      case "ready":
        return this.refresher.request();
      case "by":
        this.by = message.by;
        return this.refresher.request();
      case "reveal":
        return reveal(this.source, message.range);
      case "part":
        return this.parts.show(this.source, message.category, this.by, this.panel.column);
      case "why": {
        const { symbol } = message;
        const reasons = await this.server.ask(SPLIT_WHY, { ...identify(this.source), by: this.by, symbol });
        return this.panel.send({ type: "why", symbol, reasons: reasons ?? [] });
      }
    }
  }
}
