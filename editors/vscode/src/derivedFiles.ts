// Read-only files that the server makes of an open document, and makes again when that changes.

import * as vscode from "vscode";
import { isOpen, isSame } from "./documents";
import { ReadOnlyFiles } from "./readOnlyFiles";
import { load } from "./recognition";
import type { Server } from "./server";

export class DerivedFiles<Address extends { source: string }> extends ReadOnlyFiles<Address> {
  constructor(
    scheme: string,
    server: Server,
    make: (source: vscode.TextDocument, address: Address) => Promise<string>,
  ) {
    super(
      scheme,
      async (address) => make(await load(vscode.Uri.parse(address.source)), address),
      ({ source }) => [source],
    );
    this.subscriptions.push(server.onDidChange((source) => this.outdate(source)));
  }

  /** The closing of a source is a change too, but must not open it again. */
  private outdate(changed: vscode.Uri | undefined): void {
    this.renew((address) => {
      const source = vscode.Uri.parse(address.source);
      return isOpen(source) && (!changed || isSame(source, changed));
    });
  }
}
