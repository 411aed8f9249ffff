// Diffs that ignore renumbering, in VS Code's diff editor: what one pass did to a function, and how two files differ.

import * as vscode from "vscode";
import type { Sides } from "../shared/protocol";
import { withoutLinks } from "../shared/words";
import { baseName, editorOf, identify, isSame } from "./documents";
import { ReadOnlyFiles } from "./readOnlyFiles";
import { DIFF, PIPELINE, PIPELINE_DIFF } from "./requests";
import type { Server } from "./server";

/** One step of one function in a log. */
export interface StepPlace {
  log: string;
  /** Its index, and its name to tell whether the log has changed since. */
  function: number;
  name: string;
  version: number;
}

type Subject = { step: StepPlace } | { files: [before: string, after: string] };

interface Address {
  subject: Subject;
  side: "before" | "after";
}

/** The right side of a diff, and its first line that differs. */
export interface Shown {
  uri: vscode.Uri;
  line: number;
}

export class Diffs implements vscode.Disposable {
  private readonly files = new ReadOnlyFiles<Address>("cyclens-pass", (address) => this.text(address), sourcesOf);
  /** While a diff opens, both its sides are read from the answer that is at hand. */
  private opening?: { subject: string; sides: Sides };
  /** By their subjects, the steps that the user is likely to take next. */
  private prepared = new Map<string, Promise<Sides | null>>();

  constructor(private readonly server: Server) {}

  /** The step whose diff is showing, in the active group if there are several. */
  get shownStep(): StepPlace | undefined {
    return this.tabsOfSteps().find(({ tab }) => tab.isActive)?.step;
  }

  isSide(uri: vscode.Uri): boolean {
    return this.files.addressOf(uri) !== undefined;
  }

  /** It takes the place of the diff of another step, unless the user has pinned that. */
  async showStep(step: StepPlace, title: string, preserveFocus: boolean): Promise<Shown | undefined> {
    const [log, subject] = [vscode.Uri.parse(step.log), { step }];
    const sides = (await this.prepared.get(JSON.stringify(subject))) ?? (await this.ask(subject));
    if (!sides) return undefined;
    const [old, logEditor] = [this.tabsOfSteps().at(0)?.tab, editorOf(log)];
    const viewColumn = old?.group.viewColumn ?? logEditor?.viewColumn ?? vscode.ViewColumn.One;
    // A log that is only previewed would give its tab to the diff.
    if (!old && logEditor) await vscode.window.showTextDocument(logEditor.document, { viewColumn, preview: false });
    const shown = await this.open(subject, sides, `/${baseName(log)}`, title, { viewColumn, preserveFocus });
    const isReplaced = ({ tab }: { tab: vscode.Tab }): boolean =>
      !tab.isPinned && !(tab.input instanceof vscode.TabInputTextDiff && isSame(shown.uri, tab.input.modified));
    const replaced = this.tabsOfSteps().filter(isReplaced);
    if (replaced.length > 0)
      await vscode.window.tabGroups.close(
        replaced.map(({ tab }) => tab),
        true,
      );
    return shown;
  }

  /** Asks for some steps ahead of time, since the diff of a very large function takes a moment. Forgets all others. */
  prepare(steps: StepPlace[]): void {
    const entryOf = (step: StepPlace): [string, Promise<Sides | null>] => {
      const key = JSON.stringify({ step });
      return [key, this.prepared.get(key) ?? this.ask({ step }).catch(() => null)];
    };
    this.prepared = new Map(steps.map(entryOf));
  }

  /** Two modules give the functions that differ, and two logs the first pass after which they do. */
  async compare(before: vscode.Uri, after: vscode.Uri): Promise<void> {
    const subject: Subject = { files: [before.toString(), after.toString()] };
    const names = `${baseName(before)} ↔ ${baseName(after)}`;
    const progress = { location: vscode.ProgressLocation.Window, title: "Cyclens: comparing" };
    const sides = await vscode.window.withProgress(progress, () => this.ask(subject));
    if (sides) await this.open(subject, sides, "", `${names}: ${sides.summary}`, {});
    else void vscode.window.showInformationMessage(withoutLinks(`${names}: no difference but names and numbers.`));
  }

  /** Makes again the diffs of a file that has changed. */
  renew(changed: vscode.Uri): void {
    this.files.renew((address) => sourcesOf(address).includes(changed.toString()));
  }

  dispose(): void {
    this.files.dispose();
  }

  private async open(
    subject: Subject,
    sides: Sides,
    folder: string,
    title: string,
    options: vscode.TextDocumentShowOptions,
  ): Promise<Shown> {
    const extension = sides.language === "mlir" ? "mlir" : "ll";
    // The buttons for stepping, in package.json, go by these names.
    const names = "step" in subject ? ["before", "after"] : ["first", "second"];
    const [before, after] = (["before", "after"] as const).map((side, index) =>
      this.files.uriOf(`${folder}/${names[index]}.${extension}`, { subject, side }),
    );
    const line = firstChangedLine(sides);
    const selection = new vscode.Range(line, 0, line, 0);
    const key = JSON.stringify(subject);
    this.opening = { subject: key, sides };
    try {
      this.files.renew((address) => JSON.stringify(address.subject) === key);
      await vscode.commands.executeCommand("vscode.diff", before, after, title, {
        ...options,
        preview: true,
        selection,
      });
    } finally {
      this.opening = undefined;
    }
    return { uri: after, line };
  }

  private ask(subject: Subject): Promise<Sides | null> {
    this.server.wake();
    if ("files" in subject) return this.server.ask(DIFF, { before: subject.files[0], after: subject.files[1] });
    return this.server.ask(PIPELINE_DIFF, { ...identify(vscode.Uri.parse(subject.step.log)), ...subject.step });
  }

  private async text({ subject, side }: Address): Promise<string> {
    if (this.opening?.subject === JSON.stringify(subject)) return this.opening.sides[side];
    const sides = await this.ask(subject);
    if ("files" in subject) return sides?.[side] ?? "";
    const log = vscode.Uri.parse(subject.step.log);
    const name = (await this.server.ask(PIPELINE, identify(log))).at(subject.step.function)?.name;
    if (!sides || name !== subject.step.name)
      throw new Error(`${baseName(log)} has changed since this diff was opened.`);
    return sides[side];
  }

  /** Those of the active group first. */
  private tabsOfSteps(): { tab: vscode.Tab; step: StepPlace }[] {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    return [...new Set([activeTabGroup, ...all])].flatMap(({ tabs }) =>
      tabs.flatMap((tab) => {
        const side = tab.input instanceof vscode.TabInputTextDiff ? tab.input.modified : undefined;
        const subject = side && this.files.addressOf(side)?.subject;
        return subject && "step" in subject ? [{ tab, step: subject.step }] : [];
      }),
    );
  }
}

function sourcesOf({ subject }: Address): string[] {
  return "step" in subject ? [subject.step.log] : subject.files;
}

/** VS Code itself would go to the banners of a step, which always differ. */
function firstChangedLine({ before, after }: Sides): number {
  const earlier = before.split("\n");
  return Math.max(
    1,
    after.split("\n").findIndex((line, index) => index > 0 && line !== earlier[index]),
  );
}
