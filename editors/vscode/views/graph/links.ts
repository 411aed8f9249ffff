// The edges as they are drawn: between the boxes that are showing, with parallel edges merged.

import type { EdgeKind } from "../../shared/protocol";
import { ancestors, type Group, type Item, type Tree } from "./tree";

export interface Link {
  from: Item;
  to: Item;
  kind: EdgeKind;
  /** The innermost group round both ends. */
  level: Group;
  /** `from`, then each group that the link leaves. The last is a child of `level`. */
  outward: Item[];
  /** A child of `level`, then each item that the link enters. The last is `to`. */
  inward: Item[];
  /** Runs against the flow, up the side of `level`. */
  upward: boolean;
}

/** Where edges merge, the later kind here wins. */
const PROMINENCE: EdgeKind[] = ["dead", "region", "flow", "back", "entry"];

/** For each block, the box that stands for it: itself, or the folded group that hides it. */
export function standIns(tree: Tree, open: Set<Group>): Item[] {
  const shown: Item[] = [...tree.blocks];
  const pending: [Item, Item | undefined][] = [[tree.root, undefined]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, hiddenBy] = next;
    if (item.type === "block") shown[item.index] = hiddenBy ?? item;
    else for (const child of item.children) pending.push([child, hiddenBy ?? (open.has(item) ? undefined : item)]);
  }
  return shown;
}

export function findLinks(tree: Tree, shown: Item[]): Link[] {
  const links = new Map<string, Link>();
  for (const edge of tree.graph.edges) {
    const [from, to] = [shown[edge.from], shown[edge.to]];
    if (from === to && from.type !== "block") continue;
    const key = `${from.order} ${to.order}`;
    const link = links.get(key);
    if (!link) links.set(key, connect(tree.root, from, to, edge.kind));
    else if (PROMINENCE.indexOf(edge.kind) > PROMINENCE.indexOf(link.kind)) link.kind = edge.kind;
  }
  return [...links.values()];
}

function connect(root: Group, from: Item, to: Item, kind: EdgeKind): Link {
  const [above, below] = [ancestors(from), ancestors(to)];
  let shared = 0;
  while (shared < above.length && above[shared] === below[shared]) shared++;
  const leaving = [...above.slice(shared), from];
  const inward = [...below.slice(shared), to];
  const upward = leaving[0].order >= inward[0].order;
  return { from, to, kind, level: shared > 0 ? above[shared - 1] : root, outward: leaving.reverse(), inward, upward };
}
