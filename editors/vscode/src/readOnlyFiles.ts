// Read-only files whose text comes from the server. A file's URI holds all that is needed to make it again, and
// VS Code restores the tabs of a file system after a reload, though not those of a content provider.

import * as vscode from "vscode";
import { messageOf } from "./errors";

interface Content {
  bytes: Uint8Array;
  madeAt: number;
}

export class ReadOnlyFiles<Address> implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly contents = new Map<string, Promise<Content>>();
  protected readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly scheme: string,
    private readonly make: (address: Address) => Promise<string>,
  ) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerFileSystemProvider(scheme, this, { isCaseSensitive: true, isReadonly: true }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.contents.delete(uri.toString())),
    ];
  }

  uriOf(path: string, address: Address): vscode.Uri {
    return vscode.Uri.from({ scheme: this.scheme, path, query: JSON.stringify(address) });
  }

  addressOf(uri: vscode.Uri): Address | undefined {
    return uri.scheme === this.scheme && uri.query ? (JSON.parse(uri.query) as Address) : undefined;
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, madeAt } = await this.content(uri);
    return { type: vscode.FileType.File, size: bytes.length, ctime: madeAt, mtime: madeAt };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.content(uri)).bytes;
  }

  readDirectory = (): [] => [];
  watch = (): vscode.Disposable => vscode.Disposable.from();
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private content(uri: vscode.Uri): Promise<Content> {
    const content = this.contents.get(uri.toString()) ?? this.read(uri);
    this.contents.set(uri.toString(), content);
    return content.catch((error: unknown) => {
      this.contents.delete(uri.toString());
      throw vscode.FileSystemError.Unavailable(messageOf(error));
    });
  }

  private async read(uri: vscode.Uri): Promise<Content> {
    const address = this.addressOf(uri);
    if (!address) throw new Error(`Cyclens made no file ${uri.path}.`);
    const text = await this.make(address);
    return { bytes: Buffer.from(text), madeAt: Date.now() };
  }

  /** Makes again the files whose addresses are outdated. */
  renew(isOutdated: (address: Address) => boolean): void {
    const made = [...this.contents.keys()].map((key) => vscode.Uri.parse(key));
    for (const uri of [...made, ...vscode.workspace.textDocuments.map(({ uri }) => uri)]) {
      const address = this.addressOf(uri);
      if (!address || !isOutdated(address)) continue;
      this.contents.delete(uri.toString());
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
