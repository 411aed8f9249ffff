// Feeds the split overview.

import * as vscode from "vscode";
import type { FromSplitView, ToSplitView } from "../shared/messages";
import { baseName, identify, isOpen, isSame, reveal, watchFile } from "./documents";
import { messageOf } from "./errors";
import { Panel } from "./panel";
import type { Parts } from "./parts";
import { load } from "./recognition";
import { Refresher } from "./refresher";
import { SPLIT, SPLIT_WHY } from "./requests";
import type { Server } from "./server";

interface State {
  source: string;
  by?: string;
}

export class SplitPanel implements vscode.Disposable {
  private readonly panel: Panel<ToSplitView, FromSplitView, State>;
  private readonly refresher = new Refresher(
    () => this.refresh(),
    (text) => this.notify(text),
  );
  private readonly subscriptions: vscode.Disposable[];
  private source?: vscode.Uri;
  /** The server tells of changes only while the source is open. */
  private watcher?: vscode.Disposable;
  /** The category chosen in the view. Until then, the setting decides. */
  private by?: string;
  /** What the view is to open on when it next gets the split. */
  private opening?: { symbol?: string };

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
    private readonly parts: Parts,
  ) {
    this.panel = new Panel(extension, "split", {
      receive: (message) => this.receive(message).catch((error: unknown) => this.notify(messageOf(error))),
      restore: ({ source, by }) => this.take(vscode.Uri.parse(source), by),
      closed: () => void this.watcher?.dispose(),
    });
    this.subscriptions = [
      this.panel,
      server.onDidChange((uri) => {
        if (!this.source || (uri && !isSame(uri, this.source))) return;
        // A file that was just closed is not opened again until it is needed.
        if (isOpen(this.source) || this.source.scheme === "untitled") this.refresher.request();
      }),
    ];
  }

  show(source: vscode.Uri, symbol?: string): void {
    const isShowing = this.panel.isOpen && isSame(source, this.source);
    // A lens speaks of the setting's split, so its symbol is shown in that one.
    this.take(source, isShowing && symbol === undefined ? this.by : undefined);
    this.opening = { symbol };
    if (this.panel.isOpen) this.refresher.request();
    this.panel.show("Split");
    this.panel.rename(`Split of ${baseName(source)}`);
  }

  dispose(): void {
    this.watcher?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private take(source: vscode.Uri, by: string | undefined): void {
    [this.source, this.by] = [source, by];
    this.watcher?.dispose();
    this.watcher = source.scheme === "file" ? watchFile(source, () => this.refresher.request()) : undefined;
  }

  private notify(text: string): void {
    this.panel.send({ type: "notice", text });
  }

  private async refresh(): Promise<void> {
    if (!this.source || !this.panel.isOpen) return;
    const { source, by, opening } = this;
    this.panel.remember({ source: source.toString(), by });
    await load(source);
    const split = await this.server.ask(SPLIT, { ...identify(source), by });
    if (!split) return this.notify(`${baseName(source)} is no module to split.`);
    this.panel.send({ type: "split", split, opening });
  }

  private async receive(message: FromSplitView): Promise<void> {
    if (message.type === "ready") return this.refresher.request();
    if (message.type === "opened") return (this.opening = undefined);
    if (!this.source) return;
    const { uri } = await load(this.source);
    switch (message.type) {
      case "by":
        this.by = message.by;
        return this.refresher.request();
      case "reveal":
        return reveal(uri, message.range);
      case "part":
        return this.parts.show(uri, message.category, this.by, this.panel.column);
      case "why": {
        const { symbol } = message;
        const reasons = await this.server.ask(SPLIT_WHY, { ...identify(uri), by: this.by, symbol });
        return this.panel.send({ type: "why", symbol, reasons: reasons ?? [] });
      }
    }
  }
}
