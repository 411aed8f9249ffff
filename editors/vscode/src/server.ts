// Finds, starts and restarts the language server.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
  State,
  WorkDoneProgress,
  type RequestType,
} from "vscode-languageclient/node";
import { withoutLinks } from "../shared/words";
import { isCopy, isServed, isTooLargeForGrammar, LANGUAGES, PART_SCHEME } from "./documents";
import { guarded, messageOf } from "./errors";
import { Findings } from "./findings";
import { isOutlinedElsewhere } from "./otherExtensions";
import { RUN_PROGRAMS, SHOW_PART, SHOW_SPLIT } from "./requests";

/** Commands of the server that VS Code carries out itself. */
export type Overrides = Partial<Record<string, (...args: never[]) => unknown>>;

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Cyclens");
  overrides: Overrides = {};
  private client?: Promise<LanguageClient | undefined>;
  private readonly changed = new vscode.EventEmitter<vscode.Uri | undefined>();
  /** Fires when answers may have changed: for one document, or with no URI for all. */
  readonly onDidChange = this.changed.event;
  private readonly findings = new Findings();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly context: vscode.ExtensionContext) {
    this.subscriptions = [
      this.log,
      this.changed,
      this.findings,
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (this.client && event.affectsConfiguration("cyclens.server.path")) void this.restart();
      }),
      // This brings the lenses that an untrusted workspace goes without.
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.client && this.restart()),
    ];
    for (const document of vscode.workspace.textDocuments) this.startFor(document);
  }

  get program(): string {
    const chosen = vscode.workspace.getConfiguration("cyclens").get("server.path", "").trim();
    if (chosen === "")
      return this.context.asAbsolutePath(process.platform === "win32" ? "bin/cyclens.exe" : "bin/cyclens");
    if (!/[/\\]/.test(chosen)) return chosen;
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.at(0)?.uri.fsPath : undefined;
    return resolve(folder ?? homedir(), chosen.replace(/^~(?=[/\\])/, homedir));
  }

  async ask<Params, Result>(request: RequestType<Params, Result, void>, params: Params): Promise<Result> {
    return (await this.running()).sendRequest(request, params);
  }

  /** Shows the server's progress in a notification. Gives nothing if the user cancels. */
  async askAtLength<Params, Result>(
    title: string,
    request: RequestType<Params, Result, void>,
    params: Params,
  ): Promise<Result | undefined> {
    const client = await this.running();
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const workDoneToken = crypto.randomUUID();
      const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
        if (message) progress.report({ message: withoutLinks(message) });
      });
      try {
        const result = await client.sendRequest(request, { ...params, workDoneToken }, token);
        return token.isCancellationRequested ? undefined : result;
      } catch (error) {
        // A lens, or a newer request, can cancel it too.
        const isCancelled = error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
        if (isCancelled || token.isCancellationRequested) return undefined;
        throw error;
      } finally {
        listener.dispose();
      }
    });
  }

  /** Starts it though no IR is open. */
  wake(): void {
    this.client ??= this.start();
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => this.log.appendLine(messageOf(error)));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async running(): Promise<LanguageClient> {
    const client = await this.client;
    if (!client) throw new Error("The Cyclens server is not running.");
    return client;
  }

  private startFor(document: vscode.TextDocument): void {
    if (isServed(document)) this.wake();
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = this.program;
    try {
      // The client's own account of a missing program is three notifications, none of which says what to do.
      const { stdout } = await promisify(execFile)(command, ["--version"], { timeout: 30_000 });
      this.log.appendLine(`Starting ${stdout.trim()}: ${command}`);
      const client = this.createClient(command);
      await client.start();
      return client;
    } catch (error) {
      void this.reportFailure(error);
      return undefined;
    }
  }

  private createClient(command: string): LanguageClient {
    const client: LanguageClient = new LanguageClient(
      "cyclens",
      "Cyclens",
      { command, args: ["lsp"] },
      {
        documentSelector: LANGUAGES.map((language) => ({ language })),
        outputChannel: this.log,
        initializationOptions: () => ({ cyclens: vscode.workspace.getConfiguration().get("cyclens") }),
        synchronize: { configurationSection: "cyclens" },
        middleware: {
          executeCommand: (name, args, next) => {
            const override = this.overrides[name];
            return override ? guarded(() => override(...(args as never[]))) : (next(name, args) as unknown);
          },
          provideCodeLenses: async (document, token, next) =>
            (await next(document, token))?.filter(({ command }) => isOffered(command?.command, document.uri)),
          provideDocumentSymbols: (document, token, next) =>
            isOutlinedElsewhere(document, this.context.extension) ? null : next(document, token),
          // Semantic tokens would paint over the grammars' finer colours, such as those of FileCheck lines.
          provideDocumentSemanticTokens: (document, token, next) =>
            isTooLargeForGrammar(document) ? next(document, token) : null,
          provideDocumentRangeSemanticTokens: (document, range, token, next) =>
            isTooLargeForGrammar(document) ? next(document, range, token) : null,
          // The server publishes once it has read each new version, and after each change of settings.
          handleDiagnostics: (uri, diagnostics, next) => {
            this.findings.publish(uri, diagnostics, next);
            this.changed.fire(uri);
          },
          provideWorkspaceSymbols: async (query, token, next) =>
            (await next(query, token))?.filter(({ location }) => !isCopy(location.uri)),
          workspace: {
            didChangeConfiguration: async (sections, next) => {
              // Trust or a new path changes the settings and stops this server at once. The next one reads them anew.
              await next(sections).catch((error: unknown) => {
                if (client.isRunning()) throw error;
              });
              this.changed.fire(undefined);
            },
          },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Stopped) return;
      this.findings.forget();
      this.changed.fire(undefined);
    });
    return client;
  }

  private async reportFailure(error: unknown): Promise<void> {
    const isMissing = error instanceof Error && "code" in error && error.code === "ENOENT";
    const cause = isMissing ? "there is no such program" : messageOf(error);
    const message =
      `Cyclens cannot start its server, ${this.program}: ${cause}. ` +
      "Correct the setting cyclens.server.path, or clear it and install the package built for this platform.";
    this.log.appendLine(message);
    if (await vscode.window.showErrorMessage(withoutLinks(message), "Open Setting")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "cyclens.server.path");
    }
  }
}

function isOffered(lensCommand: string | undefined, { scheme }: vscode.Uri): boolean {
  if (RUN_PROGRAMS.includes(lensCommand ?? "")) return vscode.workspace.isTrusted;
  // A part would be split again, and call itself part 0 whichever it is.
  return scheme !== PART_SCHEME || (lensCommand !== SHOW_PART && lensCommand !== SHOW_SPLIT);
}
