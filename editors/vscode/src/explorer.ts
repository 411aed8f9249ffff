// The pipeline explorer: the passes that changed one function of a log, each with its diff and its graph. The server
// reads the log itself, so it need not be open, and may be of any size.

import * as vscode from "vscode";
import type { Direction } from "../shared/messages";
import type { PipelineFunction, PipelineStep } from "../shared/protocol";
import { count, shorten, withoutIcons, withoutLinks } from "../shared/words";
import type { Diffs, Shown, StepPlace } from "./diffs";
import { baseName, identify, isSame, watchFile } from "./documents";
import { complain, messageOf } from "./errors";
import { Refresher } from "./refresher";
import { PIPELINE, PIPELINE_STEPS } from "./requests";
import type { Server } from "./server";
import { PIPELINE_VIEW, StepList } from "./stepList";

const MAX_NAME = 60;

/** The function that is being explored. */
interface Subject {
  log: vscode.Uri;
  function: number;
  name: string;
  steps: PipelineStep[];
}

export class Explorer implements vscode.Disposable {
  private readonly shown = new vscode.EventEmitter<Shown & { isStart: boolean }>();
  /** Fires for each diff. `isStart` marks the first after the user has picked a log. */
  readonly onDidShow = this.shown.event;
  private readonly list = new StepList();
  private readonly refresher = new Refresher(
    () => this.reload(),
    (message) => this.list.show([], message),
  );
  private readonly subscriptions: vscode.Disposable[];
  private subject?: Subject;
  private current?: PipelineStep;
  private watcher?: vscode.Disposable;
  /** Keys that are pressed faster than diffs open wait their turn. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly diffs: Diffs,
  ) {
    this.subscriptions = [
      this.shown,
      this.list,
      this.list.onDidChoose((step) => this.inTurn(() => this.visit(step, true)).catch(complain)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && isSame(document.uri, this.subject?.log)) this.refresher.request();
      }),
    ];
  }

  /** Asks for a function if the log has several, and shows its most telling step. */
  async explore(log: vscode.Uri, isStart = true): Promise<void> {
    const functions = await this.functionsOf(log);
    const index = functions.length === 1 ? 0 : await pickFunction(functions, log);
    if (index === undefined) return;
    const { steps } = await this.open(log, index, functions[index].name);
    await vscode.commands.executeCommand(`${PIPELINE_VIEW}.focus`);
    await this.visit(steps.find((step) => step.gainsIrreducible) ?? steps.at(1) ?? steps[0], false, isStart);
  }

  /** Shows the step of a function whose banner is on a line, or the last before it. */
  async exploreAt(log: vscode.Uri, name: string, line: number): Promise<void> {
    let best: { index: number; step: PipelineStep } | undefined;
    for (const [index, namesake] of (await this.functionsOf(log)).entries()) {
      if (namesake.name !== name) continue;
      const step = (await this.stepsOf(log, index)).findLast((step) => step.line <= line);
      if (step && step.line > (best?.step.line ?? -1)) best = { index, step };
    }
    if (!best) return void vscode.window.showInformationMessage("The log shows no change to that function here.");
    const { version } = best.step;
    const { steps } = await this.open(log, best.index, name);
    await this.visit(steps.find((step) => step.version === version) ?? steps[0], false);
  }

  async pickFunction(): Promise<void> {
    const subject = await this.resume();
    if (subject) await this.explore(subject.log, false);
  }

  async pickStep(): Promise<void> {
    const subject = await this.resume();
    if (!subject) return;
    const choices = subject.steps.map((step) => ({ ...StepList.choiceOf(step), step }));
    const placeHolder = `The passes that changed @${shorten(subject.name, MAX_NAME)}`;
    const chosen = await vscode.window.showQuickPick(choices, { placeHolder, matchOnDescription: true });
    if (chosen) await this.visit(chosen.step, false);
  }

  step(direction: Direction): Promise<void> {
    return this.inTurn(async () => {
      const subject = await this.resume();
      if (!subject) return;
      const index = subject.steps.findIndex(({ version }) => version === this.current?.version);
      const step = subject.steps[index + (direction === "next" ? 1 : -1)] as PipelineStep | undefined;
      if (step) return this.visit(step, false);
      const name = withoutIcons(shorten(subject.name, MAX_NAME));
      vscode.window.setStatusBarMessage(`Cyclens: no ${direction} change of @${name}`, 5000);
    });
  }

  /** Goes to a step's banner. VS Code opens a file of any size, though it hides a large one from extensions. */
  async revealInLog(): Promise<void> {
    await this.resume();
    const step = this.current;
    if (!this.subject || !step) return;
    const uri = step.uri ? vscode.Uri.parse(step.uri) : this.subject.log;
    const selection = new vscode.Range(step.line, 0, step.line, 0);
    await vscode.commands.executeCommand("vscode.open", uri, { selection, preview: false });
  }

  async close(): Promise<void> {
    this.watcher?.dispose();
    this.subject = this.current = undefined;
    await vscode.commands.executeCommand("setContext", "cyclens.isExploring", false);
  }

  dispose(): void {
    this.watcher?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private inTurn(action: () => Promise<void>): Promise<void> {
    const done = this.turn.then(action);
    this.turn = done.catch(() => undefined);
    return done;
  }

  private async functionsOf(log: vscode.Uri): Promise<PipelineFunction[]> {
    this.server.wake();
    return withProgress(`reading ${baseName(log)}`, this.server.ask(PIPELINE, identify(log)));
  }

  private async stepsOf(log: vscode.Uri, index: number): Promise<PipelineStep[]> {
    return withProgress("comparing dumps", this.server.ask(PIPELINE_STEPS, { ...identify(log), function: index }));
  }

  private async open(log: vscode.Uri, index: number, name: string): Promise<Subject> {
    const steps = await this.stepsOf(log, index);
    this.diffs.prepare([]);
    if (!isSame(log, this.subject?.log)) {
      this.watcher?.dispose();
      this.watcher = log.scheme === "file" ? watchFile(log, () => this.refresher.request()) : undefined;
    }
    await vscode.commands.executeCommand("setContext", "cyclens.isExploring", true);
    const changes = count(steps.filter((step) => !step.isFirstDump).length, "change");
    this.list.show(steps, `${changes} to @${shorten(name, MAX_NAME)} in ${baseName(log)}`);
    return (this.subject = { log, function: index, name, steps });
  }

  /** Goes on from the diff that is showing, which may be from before a reload of the window. */
  private async resume(): Promise<Subject | undefined> {
    const place = this.diffs.shownStep;
    if (place && (place.log !== this.subject?.log.toString() || place.function !== this.subject.function)) {
      await this.open(vscode.Uri.parse(place.log), place.function, place.name);
    }
    if (place) this.current = this.subject?.steps.find(({ version }) => version === place.version);
    return this.subject;
  }

  private async visit(step: PipelineStep, preserveFocus: boolean, isStart = false): Promise<void> {
    if (!this.subject) return;
    const { log, function: index, name, steps } = this.subject;
    const placeOf = ({ version }: PipelineStep): StepPlace => ({ log: log.toString(), function: index, name, version });
    const title = `${step.pass}: @${shorten(name, MAX_NAME)}${step.summary ? ` ${step.summary}` : ""}`;
    const shown = await this.diffs.showStep(placeOf(step), title, preserveFocus);
    if (!shown) return this.refresher.request();
    this.current = step;
    this.shown.fire({ ...shown, isStart });
    const rank = steps.indexOf(step);
    this.diffs.prepare(steps.slice(Math.max(rank - 1, 0), rank + 2).map(placeOf));
    await this.list.select(step);
  }

  /** The log was edited, or made again. */
  private async reload(): Promise<void> {
    if (!this.subject) return;
    const { log, function: earlier, name } = this.subject;
    const functions = await this.functionsOf(log).catch((error: unknown) => {
      throw new Error(`${baseName(log)} has changed: ${messageOf(error)}`);
    });
    const index = functions.at(earlier)?.name === name ? earlier : functions.findIndex((it) => it.name === name);
    if (index < 0) throw new Error(`${baseName(log)} no longer has @${shorten(name, MAX_NAME)}.`);
    const { steps } = await this.open(log, index, name);
    this.diffs.renew(log);
    const same = steps.filter(({ pass }) => pass === this.current?.pass);
    const step = same.find(({ version }) => version === this.current?.version) ?? same.at(0) ?? steps[0];
    if (this.diffs.shownStep?.log === log.toString()) await this.inTurn(() => this.visit(step, true));
  }
}

async function withProgress<Result>(doing: string, work: Promise<Result>): Promise<Result> {
  const title = withoutLinks(withoutIcons(`Cyclens: ${doing}`));
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

/** Those that gain an irreducible cycle come first. */
async function pickFunction(functions: PipelineFunction[], log: vscode.Uri): Promise<number | undefined> {
  const choices = functions.map(({ name, sourceName, cycleChanges, gainsIrreducible }, index) => ({
    label: `$(${gainsIrreducible ? "warning" : "symbol-function"}) @${withoutIcons(name)}`,
    description:
      withoutIcons(sourceName ?? "") || (cycleChanges > 0 ? `${count(cycleChanges, "change")} to cycles` : ""),
    index,
    gainsIrreducible,
  }));
  choices.sort((a, b) => Number(b.gainsIrreducible) - Number(a.gainsIrreducible));
  const placeHolder = `The functions in ${baseName(log)}`;
  return (await vscode.window.showQuickPick(choices, { placeHolder, matchOnDescription: true }))?.index;
}
