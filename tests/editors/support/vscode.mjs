// Real VS Code: code-server with our .vsix installed, in a headless Chromium that can reach nothing else.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { cyclens, fromCondaForge, fromPath, ROOT } from "./programs.mjs";
import { eventually, ONE_TRY, PATIENCE } from "./waiting.mjs";

/** All else is VS Code's default. */
const SETTINGS = {
  // The desktop's default.
  "files.autoSave": "off",
  // It would look for a network.
  "chat.disableAIFeatures": true,
  // The tooltip of the button that was clicked last could cover the next one.
  "workbench.hover.delay": 3_600_000,
  // Spares a minute of watching a compiler hang.
  "cyclens.hang.timeout": 1,
};

const CLOSE_LIST = "workbench.action.closeQuickOpen";

/** The commands of the keys that the tests press. */
const KEYS = {
  F2: [CLOSE_LIST, "workbench.action.quickOpen"],
  F3: ["hideSuggestWidget", "editor.action.triggerSuggest"],
  F4: ["editor.action.forceRetokenize"],
  // The usual chord runs out of time on a busy machine.
  F6: ["editor.action.showHover"],
  F7: ["workbench.action.closeAllGroups"],
  F8: [CLOSE_LIST, "workbench.action.closePanel", "workbench.action.closeAuxiliaryBar", "notifications.clearAll"],
  F9: [CLOSE_LIST, "workbench.action.focusFirstEditorGroup"],
};

/** Unlike typing, this cannot land elsewhere if the focus moves. */
function setValue(input, text) {
  return input.evaluate((element, value) => {
    element.value = value;
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }, text);
}

export class VsCode {
  home = mkdtempSync(join(tmpdir(), "cyclens-vscode-"));
  /** The open folder, a git repository that starts as a copy of examples/. */
  folder = join(this.home, "work");
  isTrusted = false;
  #settings = { text: "{}", version: 0 };

  constructor() {
    cpSync(join(ROOT, "examples"), this.folder, { recursive: true });
    mkdirSync(join(this.home, "data/User"), { recursive: true });
    mkdirSync(join(this.folder, ".vscode"));
    mkdirSync(join(this.home, "data/Machine"));
    writeFileSync(join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    const keys = Object.entries(KEYS).map(([key, commands]) => ({ key, command: "runCommands", args: { commands } }));
    writeFileSync(join(this.home, "data/User/keybindings.json"), JSON.stringify(keys));
    writeFileSync(join(this.home, "data/Machine/settings.json"), this.#settings.text);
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
    const env = { PATH: process.env.PATH, HOME: this.home, TMPDIR: this.home, EXTENSIONS_GALLERY: "{}" };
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
    this.isTrusted = true;
  }

  /** Leaves no editor, panel, notification or setting of an earlier scene. */
  async reset() {
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
    await this.closeAll();
    await this.setUserSettings({});
    await eventually(async () => {
      await this.#press("F8");
      const clutter = ".quick-input-widget, .part.panel, .part.auxiliarybar, .notification-toast";
      assert.equal(await this.page.locator(clutter).filter({ visible: true }).count(), 0);
    });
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
    const index = lines.findIndex((line) => line.trimStart().startsWith(start));
    assert.ok(index >= 0, `no line of ${name} starts with ${start}`);
    return 1 + index;
  }

  /** Sets the user's settings for this machine. They bring a title for the window, which shows when they apply. */
  async setUserSettings(settings) {
    const text = JSON.stringify(settings);
    if (text === this.#settings.text) return;
    this.#settings = { text, version: this.#settings.version + 1 };
    const title = `settings #${this.#settings.version}.`;
    // A window that has just loaded may not watch the file yet.
    await eventually(async () => {
      const file = JSON.stringify({ ...settings, "window.title": title });
      writeFileSync(join(this.home, "data/Machine/settings.json"), file);
      await this.page.locator(".command-center", { hasText: title }).waitFor(ONE_TRY);
    });
  }

  /** A webview would pass the key on in its own time. */
  async #press(key) {
    await this.page.locator("iframe").evaluateAll((frames) => frames.forEach((frame) => frame.blur()));
    await this.page.keyboard.press(key);
  }

  #waitOrPress(awaited, key) {
    return eventually(() =>
      awaited.waitFor(ONE_TRY).catch(async (error) => {
        await this.#press(key);
        throw error;
      }),
    );
  }

  /** Finds and clicks the row in one go, so that a failed try has done nothing and no command runs twice. */
  async #takeRow(text, wanted) {
    await this.quickInput.waitFor(ONE_TRY);
    await setValue(this.quickInput.locator(".quick-input-box input"), text);
    await this.quickInput.locator(".monaco-list-row", { hasText: wanted }).first().waitFor(ONE_TRY);
    const isTaken = await this.quickInput.evaluate((widget, wanted) => {
      const rows = widget.checkVisibility() ? [...widget.querySelectorAll(".monaco-list-row")] : [];
      const row = rows.find(({ textContent }) => textContent.includes(wanted));
      row?.click();
      return row !== undefined;
    }, wanted);
    assert.ok(isTaken, `no row holds ${wanted}`);
  }

  async #quickOpen(text, wanted) {
    await this.#press("F2");
    await this.#takeRow(text, wanted);
  }

  /** Types into Quick Open, and picks the row that holds `wanted`. Whatever takes the focus meanwhile closes it. */
  pick(text, wanted) {
    return eventually(() => this.#quickOpen(text, wanted));
  }

  /** The same in a list that the extension is about to show. */
  async choose(text, wanted) {
    await eventually(() => this.#takeRow(text, wanted));
    await this.quickInput.waitFor({ state: "hidden" });
  }

  /** A menu ignores a click in its first moments. */
  async chooseInMenu(name) {
    const item = this.page.getByRole("menuitem", { name });
    await item.waitFor();
    await eventually(async () => {
      if (await item.isVisible()) await item.click(ONE_TRY);
      assert.equal(await item.isVisible(), false);
    });
  }

  run(command) {
    return this.pick(`>${command}`, command);
  }

  /** Unsaved edits are dropped. */
  closeAll() {
    return eventually(async () => {
      const discard = this.page.getByRole("button", { name: "Don't Save" });
      if (await discard.isVisible()) await discard.click(ONE_TRY);
      else await this.#press("F7");
      assert.equal(await this.page.locator(".tabs-container .tab, .editor-instance, .monaco-dialog-box").count(), 0);
    });
  }

  /** The panel draws only the rows that fit, and VS Code may keep an earlier scene's file open for minutes. */
  async showProblems(filter) {
    await this.run("View: Focus Problems");
    await this.filterPanel(filter);
  }

  filterPanel(filter) {
    return setValue(this.page.locator(".part.panel .viewpane-filter input:visible"), filter);
  }

  /** VS Code indents nothing while its tokenizer is behind, as it is when a program types. */
  tokenize() {
    return this.page.keyboard.press("F4");
  }

  /** Waits for a suggestion. What was typed before its server was ready gets none, so they are asked for again. */
  suggests(pattern) {
    return this.#waitOrPress(this.page.locator(".suggest-widget.visible", { hasText: pattern }), "F3");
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
    await this.hasFocus(this.editor(name));
    // VS Code remembers where each file was left.
    await this.page.keyboard.press("Control+Home");
  }

  async openUntitled(text) {
    await this.run("File: New Untitled Text File");
    await this.hasFocus(this.editor("Untitled"));
    await this.paste(text);
  }

  /** In the first group's editor, which gets the focus. */
  goToLine(line, column = 1) {
    return eventually(async () => {
      await this.#press("F9");
      await this.#quickOpen(`:${line}:${column}`, `line ${line}`);
      await this.hasFocus(this.page.locator(".editor-group-container").first().locator(".monaco-editor"), ONE_TRY);
      await this.status.getByText(`Ln ${line}, Col ${column}`, { exact: true }).waitFor(ONE_TRY);
    });
  }

  /** The server's hover at the cursor, or at a word to click. It is asked for again if something closes it. */
  hover(check, word) {
    return eventually(async () => {
      await word?.click(ONE_TRY);
      const hover = this.page.locator(".monaco-hover:visible .markdown-hover");
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("F6");
      await hover.first().waitFor(ONE_TRY);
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

  get quickInput() {
    return this.page.locator(".quick-input-widget");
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

  get bars() {
    return this.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]");
  }

  get squiggles() {
    return this.page.locator(".squiggly-warning");
  }

  /** Keys go to an editor only from then on. */
  hasFocus(editor, options) {
    return editor.and(this.page.locator(".focused")).waitFor(options);
  }

  /** Waits for the cursor. VS Code may learn late of a click in a view, and then hides the editor's status. */
  reaches(line) {
    return this.#waitOrPress(this.status.getByText(`Ln ${line}, `), "F9");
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
