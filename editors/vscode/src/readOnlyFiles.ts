// Read-only files whose text comes from the server. A file's URI holds all that is needed to make it again, and
// VS Code restores the tabs of a file system after a reload, though not those of a content provider.

import * as vscode from "vscode";
import { isSame, watchFile } from "./documents";
import { messageOf } from "./errors";

interface Content {
  bytes: Uint8Array;
  madeAt: number;
}

export class ReadOnlyFiles<Address> implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly contents = new Map<string, Promise<Content>>();
  /** By source. */
  private readonly watchers = new Map<string, vscode.Disposable>();
  protected readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly scheme: string,
    private readonly make: (address: Address) => Promise<string>,
    /** The URIs of what a file is made of. It is made again when one changes on disk. */
    private readonly sourcesOf: (address: Address) => string[],
  ) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerFileSystemProvider(scheme, this, { isCaseSensitive: true, isReadonly: true }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.release(uri)),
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
    vscode.Disposable.from(...this.subscriptions, ...this.watchers.values()).dispose();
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
    for (const source of this.sourcesOf(address)) this.watchSource(source);
    const text = await this.make(address).catch((error: unknown) => {
      // VS Code would leave the old text in an open editor, with no word.
      if (!vscode.workspace.textDocuments.some((document) => isSame(uri, document.uri))) throw error;
      return `${uri.path.endsWith(".mlir") ? "//" : ";"} ${messageOf(error).replace(/[\r\n]+/g, " ")}\n`;
    });
    return { bytes: Buffer.from(text), madeAt: Date.now() };
  }

  private watchSource(source: string): void {
    const uri = vscode.Uri.parse(source);
    if (uri.scheme !== "file" || this.watchers.has(source)) return;
    this.watchers.set(
      source,
      watchFile(uri, () => this.renew((address) => this.sourcesOf(address).includes(source))),
    );
  }

  private release(closed: vscode.Uri): void {
    this.contents.delete(closed.toString());
    if (closed.scheme !== this.scheme) return;
    const addresses = this.known().flatMap((uri) => this.addressOf(uri) ?? []);
    const needed = addresses.flatMap((address) => this.sourcesOf(address));
    for (const [source, watcher] of this.watchers) {
      if (needed.includes(source)) continue;
      watcher.dispose();
      this.watchers.delete(source);
    }
  }

  /** Those that are made or open, among all open documents. */
  private known(): vscode.Uri[] {
    const made = [...this.contents.keys()].map((key) => vscode.Uri.parse(key));
    return [...made, ...vscode.workspace.textDocuments.map(({ uri }) => uri)];
  }

  /** Makes again the files whose addresses are outdated. */
  renew(isOutdated: (address: Address) => boolean): void {
    for (const uri of this.known()) {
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
