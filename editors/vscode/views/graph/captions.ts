// What each box says.

import type { Graph, GraphCycle } from "../../shared/protocol";
import { count, shorten } from "../../shared/words";
import { firstBlock, type Block, type Group, type Item } from "./tree";

export interface Caption {
  title: string;
  /** A second line. Open groups have none. */
  detail?: string;
  tooltip: string;
  classes: string[];
}

const MAX_LABEL = 34;
const MAX_ENTRIES = 4;

export function entryList(graph: Graph, cycle: GraphCycle): string {
  const labels = cycle.entries.slice(0, MAX_ENTRIES).map((entry) => shorten(graph.nodes[entry].label, MAX_LABEL));
  const rest = cycle.entryCount - labels.length;
  return labels.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export class Captions {
  /** For each entry of an irreducible cycle, its place among the entries of the outermost such cycle. */
  private readonly entries = new Map<number, string>();

  constructor(private readonly graph: Graph) {
    for (const cycle of graph.cycles.filter(({ kind }) => kind === "irreducible").reverse()) {
      cycle.entries.forEach((entry, index) => this.entries.set(entry, `entry ${index + 1} of ${cycle.entryCount}`));
    }
  }

  of(item: Item, isOpen: boolean): Caption {
    return item.type === "block" ? this.ofBlock(item) : this.ofGroup(item, isOpen);
  }

  private ofBlock({ index, node }: Block): Caption {
    const entry = this.entries.get(index);
    const isHeader = node.cycle !== null && this.graph.cycles[node.cycle].header === index;
    const roles = [entry, isHeader && "header", !node.reachable && "unreachable"].filter(Boolean);
    return {
      title: shorten(node.label, MAX_LABEL),
      detail: entry ?? (node.reachable ? shorten(node.detail, MAX_LABEL) : "unreachable"),
      tooltip: [node.label, ...roles, node.detail].join("\n"),
      classes: ["block", entry ? "entry" : isHeader ? "header" : "", node.reachable ? "" : "unreachable"],
    };
  }

  private ofGroup(group: Group, isOpen: boolean): Caption {
    const { cycle } = group;
    const label = shorten(firstBlock(group).node.label, MAX_LABEL);
    const inner = group.cycles - Number(cycle !== undefined);
    const contents = count(group.blocks, "block") + (inner > 0 ? `, ${count(inner, "cycle")}` : "");
    const classes = [isOpen ? "open" : "folded", cycle?.kind ?? "run"];
    const action = isOpen ? "Click to fold" : "Click to unfold";
    const hides = !isOpen && cycle?.kind !== "irreducible" && group.irreducible > 0;
    const detail = isOpen ? undefined : contents + (hides ? `, ${group.irreducible} irreducible` : "");
    if (hides) classes.push("hides-irreducible");
    const marker = isOpen ? "▾" : "▸";
    if (!cycle) return { title: `${marker} from ${label}`, detail, tooltip: `${contents}\n${action}`, classes };

    const entries = entryList(this.graph, cycle);
    const names = { open: `depth ${cycle.depth}`, folded: `loop ${label}` };
    if (cycle.kind === "irreducible") {
      names.open = "irreducible";
      names.folded = `irreducible: ${entries}`;
    }
    const tooltip = `${cycle.kind} cycle, depth ${cycle.depth}\nentered at ${entries}\n${contents}\n${action}`;
    return { title: `${marker} ${isOpen ? names.open : names.folded}`, detail, tooltip, classes };
  }
}
