// Which groups are unfolded. Everything is kept by key, so that it outlives an edit.

import { ancestors, SMALL_FUNCTION, type Group, type Item, type Tree } from "./tree";

/** How many boxes a first picture may hold, and how many "Unfold all" may. */
const FIRST_BUDGET = 120;
const FULL_BUDGET = 2500;
/** Boxes inside boxes past this depth open only on a click. */
const MAX_DEPTH = 32;
const SMALL_CYCLE = 6;

export type Preset = "automatic" | "folded" | "unfolded";

/** What the user has folded and unfolded. */
export interface Folds {
  preset: Preset;
  chosen: [string, boolean][];
  held: string[];
}

export class Folding {
  private preset: Preset = "automatic";
  private chosen = new Map<string, boolean>();
  private revealed = new Set<string>();
  private held = new Set<string>();

  get folds(): Folds {
    return { preset: this.preset, chosen: [...this.chosen], held: [...this.held] };
  }

  set folds({ preset, chosen, held }: Folds) {
    [this.preset, this.chosen, this.held] = [preset, new Map(chosen), new Set(held)];
  }

  reset(preset: Preset): void {
    this.preset = preset;
    this.chosen.clear();
    this.revealed.clear();
    this.held.clear();
  }

  choose(group: Group, open: boolean): void {
    this.chosen.set(group.key, open);
  }

  /** Unfolds the way to an item until another is revealed. What the user folded stays so. */
  reveal(item: Item): void {
    this.revealed = new Set(wayTo(item));
  }

  /** Unfolds the way to some items, even through what the user folded, until others are held. */
  hold(items: Item[]): void {
    this.held = new Set(items.flatMap(wayTo));
    for (const key of this.held) this.chosen.delete(key);
  }

  openGroups(tree: Tree): Set<Group> {
    const byPreset = this.byPreset(tree);
    const open = new Set([tree.root]);
    for (const group of open) {
      for (const child of subgroups(group)) {
        if (
          this.chosen.get(child.key) ??
          (this.revealed.has(child.key) || this.held.has(child.key) || byPreset.has(child))
        )
          open.add(child);
      }
    }
    return open;
  }

  private byPreset({ root }: Tree): Set<Group> {
    const open = new Set([root]);
    if (this.preset === "folded") return open;
    const everything = this.preset === "unfolded" || root.nodes <= SMALL_FUNCTION;
    let budget = everything ? FULL_BUDGET : FIRST_BUDGET;
    const spend = (wanted: (group: Group) => boolean): void => {
      for (const group of open) {
        if (ancestors(group).length + 1 >= MAX_DEPTH) continue;
        for (const child of subgroups(group)) {
          if (open.has(child) || !wanted(child) || child.children.length > budget) continue;
          budget -= child.children.length;
          open.add(child);
        }
      }
    };
    spend((group) => group.irreducible > 0);
    const isSmall = (group: Group): boolean => group.nodes <= SMALL_CYCLE;
    spend((group) => this.preset === "unfolded" || (group.type === "cycle" && (everything || isSmall(group))));
    return open;
  }
}

function wayTo(item: Item): string[] {
  const groups = item.type === "block" ? ancestors(item) : [...ancestors(item), item];
  return groups.slice(0, MAX_DEPTH).map((group) => group.key);
}

function subgroups(group: Group): Group[] {
  return group.children.filter((child) => child.type !== "block");
}
