// Feeds the split overview.

import * as vscode from "vscode";
import type { FromSplitView, ToSplitView } from "../shared/messages";
import { baseName, identify, isSame, reveal } from "./documents";
import { messageOf } from "./errors";
import { Panel } from "./panel";
import type { Parts } from "./parts";
import { load } from "./recognition";
import { Refresher } from "./refresher";
import { SPLIT, SPLIT_WHY } from "./requests";
import type { Server } from "./server";
import { Source } from "./source";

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
  private readonly source: Source;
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
      closed: () => this.source.follow(undefined),
    });
    this.source = new Source(server, () => this.refresher.request());
  }

  show(source: vscode.Uri, symbol?: string): void {
    const isShowing = this.panel.isOpen && isSame(source, this.source.uri);
    // A lens speaks of the setting's split, so its symbol is shown in that one.
    this.take(source, isShowing && symbol === undefined ? this.by : undefined);
    this.opening = { symbol };
    if (this.panel.isOpen) this.refresher.request();
    this.panel.show(`Split of ${baseName(source)}`);
  }

  dispose(): void {
    vscode.Disposable.from(this.panel, this.source).dispose();
  }

  private take(source: vscode.Uri, by: string | undefined): void {
    this.source.follow(source);
    this.by = by;
  }

  private notify(text: string): void {
    this.panel.send({ type: "notice", text });
  }

  private async refresh(): Promise<void> {
    const [source, { by, opening }] = [this.source.uri, this];
    if (!source || !this.panel.isOpen) return;
    this.panel.rename(`Split of ${baseName(source)}`);
    this.panel.remember({ source: source.toString(), by });
    await load(source);
    const split = await this.server.ask(SPLIT, { ...identify(source), by });
    if (!split) return this.notify(`${baseName(source)} is no module to split.`);
    this.panel.send({ type: "split", split, opening });
  }

  private async receive(message: FromSplitView): Promise<void> {
    if (message.type === "ready") return this.refresher.request();
    if (message.type === "opened") return (this.opening = undefined);
    if (!this.source.uri) return;
    const { uri } = await load(this.source.uri);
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
