// The parts of a split module, as read-only documents that follow their source.

import * as vscode from "vscode";
import { listed, shorten } from "../shared/words";
import { DerivedFiles } from "./derivedFiles";
import { baseName, identify, notationOf, PART_SCHEME } from "./documents";
import { load } from "./recognition";
import { PART } from "./requests";
import type { Server } from "./server";

const MAX_KERNELS = 5;
const MAX_NAME = 60;

/** A part is named by its category because its number changes as kernels come and go. */
interface Address {
  source: string;
  category: string;
  by?: string;
}

export class Parts implements vscode.Disposable {
  private readonly files: DerivedFiles<Address>;

  constructor(private readonly server: Server) {
    this.files = new DerivedFiles(PART_SCHEME, server, (source, address) => this.text(source, address));
  }

  async show(source: vscode.Uri, category: string, by?: string, viewColumn = vscode.ViewColumn.Beside): Promise<void> {
    const { extension } = notationOf(await load(source));
    const name = shorten(owner(category, by), MAX_NAME).replace(/[^\p{L}\p{N}_.@=… -]+/gu, "_");
    const path = `/${baseName(source)}/part for ${name}.${extension}`;
    const uri = this.files.uriOf(path, { source: source.toString(), category, by });
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: true });
  }

  dispose(): void {
    this.files.dispose();
  }

  private async text(source: vscode.TextDocument, { category, by }: Address): Promise<string> {
    const part = await this.server.ask(PART, { ...identify(source.uri), category, by });
    const comment = (text: string): string => `${notationOf(source).comment} ${text.replace(/[\r\n]/g, " ")}\n`;
    if (!part) return comment(`${baseName(source.uri)} now has no part for ${owner(category, by)}.`);
    const kernels = listed(
      part.entries.map((name) => `@${name}`),
      MAX_KERNELS,
    );
    return comment(`Part ${part.index} of ${baseName(source.uri)}: ${kernels}`) + part.text;
  }
}

/** `@kernel`, or `module-id=value`. */
function owner(category: string, chosen: string | undefined): string {
  const by = chosen ?? vscode.workspace.getConfiguration("cyclens").get("split.by", "kernel");
  if (by === "kernel") return `@${category}`;
  const attribute = by.replace(/^attribute=/, "");
  return category === "" ? `no ${attribute}` : `${attribute}=${category}`;
}
