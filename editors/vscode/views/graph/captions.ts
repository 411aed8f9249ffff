// What each box says.

import type { Graph, GraphCycle, SourcePlace } from "../../shared/protocol";
import { count, listed, shorten } from "../../shared/words";
import { firstBlock, showsPatterns, type Block, type Group, type Item } from "./tree";

export interface Caption {
  title: string;
  /** A second line. Open groups have none. */
  detail?: string;
  tooltip: string;
  classes: string[];
  diverges?: boolean;
}

const MAX_LABEL = 34;
const MAX_ENTRIES = 4;

export function entryList(graph: Graph, cycle: GraphCycle): string {
  const labels = cycle.entries.slice(0, MAX_ENTRIES).map((entry) => shorten(graph.nodes[entry].label, MAX_LABEL));
  return listed(labels, MAX_ENTRIES, cycle.entryCount);
}

/** `walk.c:12`. */
export function placeName({ path, line }: SourcePlace): string {
  return `${shorten(path.replace(/^.*[/\\]/s, ""), MAX_LABEL)}:${line}`;
}

/** Joins those that are there. */
function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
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
    const isHeader = node.kind !== "pattern" && node.cycle !== null && this.graph.cycles[node.cycle].header === index;
    const place = node.source && placeName(node.source);
    const detail = shorten(node.detail, node.kind === "pattern" ? 2 * MAX_LABEL : MAX_LABEL);
    const roles = [entry, isHeader && "header", !node.reachable && "unreachable", node.divergent && "divergent branch"];
    return {
      title: shorten(node.label, MAX_LABEL),
      detail: node.reachable ? joined(" · ", entry ?? (!place && detail), place) : "unreachable",
      tooltip: joined("\n", node.label, ...roles, node.detail, place),
      diverges: node.divergent,
      classes: ["block", entry ? "entry" : isHeader ? "header" : "", node.reachable ? "" : "unreachable"],
    };
  }

  private ofGroup(group: Group, isOpen: boolean): Caption {
    const { cycle } = group;
    const label = shorten(firstBlock(group).node.label, MAX_LABEL);
    const inner = group.cycles - Number(cycle !== undefined);
    const [part, whole] = showsPatterns(this.graph) ? ["pattern", "ring"] : ["block", "cycle"];
    const contents = count(cycle?.blockCount ?? group.blocks, part) + (inner > 0 ? `, ${count(inner, whole)}` : "");
    const classes = [isOpen ? "open" : "folded", cycle?.kind ?? "run"];
    const action = isOpen ? "Click to fold" : "Click to unfold";
    const hides = !isOpen && cycle?.kind !== "irreducible" && group.irreducible > 0;
    const detail = isOpen ? undefined : contents + (hides ? `, ${group.irreducible} irreducible` : "");
    if (hides) classes.push("hides-irreducible");
    const marker = isOpen ? "▾" : "▸";
    if (!cycle) return { title: `${marker} from ${label}`, detail, tooltip: `${contents}\n${action}`, classes };

    if (cycle.title) {
      const title = `${marker} ${shorten(isOpen ? cycle.title : label, 2 * MAX_LABEL)}`;
      return { title, detail, tooltip: joined("\n", ...(cycle.hints ?? []), contents, action), classes };
    }

    const entries = entryList(this.graph, cycle);
    const names = { open: `depth ${cycle.depth}`, folded: `loop ${label}` };
    if (cycle.kind === "irreducible") {
      names.open = "irreducible";
      names.folded = `irreducible: ${entries}`;
    }
    const place = cycle.source && placeName(cycle.source);
    const diverges = cycle.divergentExit;
    const facts = [`entered at ${entries}`, contents, place, diverges && "divergent exit", ...(cycle.hints ?? [])];
    return {
      title: `${marker} ${isOpen ? joined(" · ", names.open, place) : names.folded}`,
      detail: detail && joined(" · ", detail, place),
      tooltip: joined("\n", `${cycle.kind} cycle, depth ${cycle.depth}`, ...facts, action),
      classes,
      diverges,
    };
  }
}
