// Real VS Code: code-server with our .vsix installed, in a headless Chromium that can reach nothing else.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { cyclens, fromCondaForge, fromPath, ROOT } from "./programs.mjs";
import { eventually, PATIENCE, shows } from "./waiting.mjs";

/**
 * All else is VS Code's default. The first is the desktop's default, the second keeps it from looking for a network,
 * and the third spares a minute of watching a compiler hang.
 */
const SETTINGS = { "files.autoSave": "off", "chat.disableAIFeatures": true, "cyclens.hang.timeout": 1 };

const KEYS = [
  { key: "f4", command: "editor.action.forceRetokenize" },
  // The usual chord runs out of time on a busy machine.
  { key: "f6", command: "editor.action.showHover" },
];

export class VsCode {
  home = mkdtempSync(join(tmpdir(), "cyclens-vscode-"));
  /** The open folder, a git repository that starts as a copy of examples/. */
  folder = join(this.home, "work");

  constructor() {
    cpSync(join(ROOT, "examples"), this.folder, { recursive: true });
    mkdirSync(join(this.home, "data/User"), { recursive: true });
    mkdirSync(join(this.folder, ".vscode"));
    mkdirSync(join(this.home, "data/Machine"));
    writeFileSync(join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    writeFileSync(join(this.home, "data/User/keybindings.json"), JSON.stringify(KEYS));
    this.setUserSettings({});
    const git = ["-C", this.folder, "-c", "user.name=test", "-c", "user.email=test@localhost"];
    const env = { PATH: process.env.PATH, HOME: this.home };
    for (const step of ["init -q", "add .", "commit -qm start"])
      execFileSync("git", [...git, ...step.split(" ")], { env });
  }

  /** Installs an extension that has no code. Call it before `start`. */
  addExtension(name, contributes) {
    const manifest = { name, publisher: "test", version: "1.0.0", engines: { vscode: "*" }, contributes };
    const folder = join(this.home, "extensions", `test.${name}-1.0.0`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  }

  /** The folder is not trusted until `trust` is called. */
  async start(viewport = { width: 1500, height: 1000 }) {
    const vsix = join(this.home, "cyclens.vsix");
    execFileSync(process.execPath, [
      join(ROOT, "editors/vscode/scripts/package.mjs"),
      "--server",
      cyclens(),
      "--out",
      vsix,
    ]);

    // code-server's own wrapper script takes whichever Node is on the PATH.
    const node = fromCondaForge("code-server", "bin/node");
    const entry = fromCondaForge("code-server", "share/code-server/out/node/entry.js");
    const args = [entry, "--user-data-dir", join(this.home, "data"), "--extensions-dir", join(this.home, "extensions")];
    const env = { PATH: process.env.PATH, HOME: this.home, EXTENSIONS_GALLERY: "{}" };
    execFileSync(node, [...args, "--install-extension", vsix], { env });
    const flags = [
      "--bind-addr=127.0.0.1:0",
      "--auth=none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    this.server = spawn(node, [...args, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    process.on("exit", () => this.killServer());
    let output = "";
    this.server.stdout.on("data", (chunk) => (output += chunk));
    const address = await eventually(() => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)[1]);

    this.browser = await chromium.launch({
      executablePath: fromPath("chromium"),
      args: [
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.folder)}`, { waitUntil: "commit" });
    await this.page.getByRole("button", { name: /don't trust/ }).click({ timeout: 3 * PATIENCE });
    await this.run("View: Hide Secondary Side Bar");
  }

  async trust() {
    await this.run("Workspaces: Manage Workspace Trust");
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await this.page.locator(".statusbar-item[id*=scm]").first().waitFor();
    await this.page.getByRole("button", { name: /^Close Modal Editor/ }).click();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.run("Developer: Reload Window")]);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.killServer()) await once(this.server, "exit");
    rmSync(this.home, { recursive: true, maxRetries: 5 });
  }

  /** Ends its whole process group, which holds the extension host and our server. False if it had ended. */
  killServer() {
    return this.server?.exitCode === null && !this.server.signalCode && process.kill(-this.server.pid, "SIGKILL");
  }

  async screenshot(name) {
    const path = join(ROOT, "target/screenshots", `${name.replace(/\W+/g, "-").slice(0, 40)}.png`);
    await this.page.screenshot({ path });
    return path;
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** The number of the first line that starts so, after its indentation. */
  lineOf(name, start) {
    const lines = this.read(name).split("\n");
    return 1 + lines.findIndex((line) => line.trimStart().startsWith(start));
  }

  /** The user's settings for this machine: the file that code-server watches. */
  setUserSettings(settings) {
    writeFileSync(join(this.home, "data/Machine/settings.json"), JSON.stringify(settings));
  }

  /** Types into the quick input, and picks the row that holds `wanted`. */
  async pick(text, wanted) {
    const input = this.page.locator(".quick-input-box input");
    await eventually(async () => {
      // A click that ran out of time may still have got through.
      if (await this.page.locator(".monaco-dialog-box").isVisible()) return;
      if (!(await input.isVisible())) await this.page.locator(".command-center-center").click({ timeout: 3000 });
      await input.fill(text, { timeout: 3000 });
      await this.page
        .locator(".quick-input-list .monaco-list-row", { hasText: wanted })
        .first()
        .click({ timeout: 5000 });
    });
  }

  run(command) {
    return this.pick(`>${command}`, command);
  }

  /** Unsaved edits are dropped. */
  async closeAll() {
    await this.page.keyboard.press("Escape");
    await this.run("View: Close All Editor Groups");
    await eventually(async () => {
      const discard = this.page.getByRole("button", { name: "Don't Save" });
      if (await discard.isVisible()) await discard.click();
      assert.equal(await this.page.locator(".tabs-container .tab").count(), 0);
    });
  }

  /** VS Code indents nothing while its tokenizer is behind, as it is when a program types. */
  tokenize() {
    return this.page.keyboard.press("F4");
  }

  async paste(text) {
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press("Control+V");
  }

  /** Leaves this file as the only editor, after writing it if there is a text. */
  async open(name, text) {
    await this.closeAll();
    if (text !== undefined) this.write(name, text);
    await this.pick(join(this.folder, name), name);
    await this.editor(name).locator(".view-line").first().waitFor();
    // VS Code remembers where each file was left.
    await this.page.keyboard.press("Control+Home");
  }

  async goToLine(line, column = 1) {
    await this.run("View: Focus First Editor Group");
    await this.pick(`:${line}:${column}`, `line ${line}`);
  }

  /** The server's hover at the cursor. It is asked for again if something closes it. */
  hover(check) {
    return eventually(async () => {
      const hover = this.page.locator(".monaco-hover:visible .markdown-hover");
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("F6");
      await hover.first().waitFor({ timeout: 3000 });
      await check(hover);
      await this.page.keyboard.press("Escape");
    });
  }

  editor(name) {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri*="${encodeURIComponent(name)}"]`);
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a", { hasText: text }).first();
  }

  tab(text) {
    return this.page.locator(".tabs-container .tab", { hasText: text });
  }

  get status() {
    return this.page.locator(".statusbar");
  }

  get toasts() {
    return this.page.locator(".notifications-toasts");
  }

  get problems() {
    return this.page.locator(".markers-panel");
  }

  get squiggles() {
    return this.page.locator(".squiggly-warning");
  }

  /** Waits for the cursor. */
  reaches(line) {
    return shows(this.status, new RegExp(`Ln ${line}, `));
  }

  /** A box of the graph. */
  box(label) {
    return this.view.locator(".box", { has: this.view.locator(".label", { hasText: label }) });
  }

  /** The page of the one webview that is showing. */
  get view() {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }
}
