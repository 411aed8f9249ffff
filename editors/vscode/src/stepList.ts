// The side bar's list of the passes that changed a function.

import * as vscode from "vscode";
import type { PipelineStep } from "../shared/protocol";
import { withoutIcons } from "../shared/words";

export const PIPELINE_VIEW = "cyclens.pipeline";
const CHOOSE = "cyclens.showStep";

export class StepList implements vscode.TreeDataProvider<PipelineStep>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly chosen = new vscode.EventEmitter<PipelineStep>();
  readonly onDidChoose = this.chosen.event;
  private readonly view = vscode.window.createTreeView(PIPELINE_VIEW, { treeDataProvider: this });
  private readonly subscriptions = [
    this.changed,
    this.chosen,
    this.view,
    vscode.commands.registerCommand(CHOOSE, (step: PipelineStep) => this.chosen.fire(step)),
  ];
  private steps: PipelineStep[] = [];

  /** The same row, in a list to pick from. */
  static choiceOf(step: PipelineStep): vscode.QuickPickItem {
    return { label: `$(${iconOf(step)}) ${withoutIcons(step.pass)}`, description: withoutIcons(describe(step)) };
  }

  show(steps: PipelineStep[], message: string): void {
    this.steps = steps;
    this.view.message = message;
    this.changed.fire();
  }

  /** A list that is hidden stays so. */
  async select(step: PipelineStep): Promise<void> {
    if (this.view.visible && this.steps.includes(step)) await this.view.reveal(step, { select: true });
  }

  getChildren(parent?: PipelineStep): PipelineStep[] {
    return parent ? [] : this.steps;
  }

  getParent = (): undefined => undefined;

  getTreeItem(step: PipelineStep): vscode.TreeItem {
    const colour = step.gainsIrreducible ? new vscode.ThemeColor("list.warningForeground") : undefined;
    return {
      label: step.pass,
      description: describe(step),
      tooltip: [`${step.pass}, line ${step.line + 1}`, step.summary ?? [], step.details].flat().join("\n"),
      iconPath: new vscode.ThemeIcon(iconOf(step), colour),
      command: { command: CHOOSE, title: "Show What It Changed", arguments: [step] },
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}

function iconOf({ isFirstDump, gainsIrreducible, summary }: PipelineStep): string {
  if (isFirstDump) return "file-code";
  if (gainsIrreducible) return "warning";
  return summary ? "sync" : "git-commit";
}

function describe({ isFirstDump, added, removed, summary }: PipelineStep): string {
  return isFirstDump ? "" : `+${added} −${removed}${summary ? ` · ${summary}` : ""}`;
}
