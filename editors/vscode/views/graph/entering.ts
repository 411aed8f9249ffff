// The edges by which a cycle is entered.

import type { Graph, GraphEdge } from "../../shared/protocol";

/** Those to the entry with the fewest come first: a rare way in is the likeliest cause of irreducibility. */
export function enteringEdges(graph: Graph, cycle: number): GraphEdge[] {
  const isWithin: boolean[] = [];
  for (const [index, { parent }] of graph.cycles.entries()) {
    isWithin.push(index === cycle || (parent !== null && isWithin[parent]));
  }
  const holds = (node: number): boolean => isWithin[graph.nodes[node].cycle ?? -1] === true;
  const byEntry = new Map<number, GraphEdge[]>();
  for (const edge of graph.edges) {
    if (edge.kind !== "entry" || !holds(edge.to) || holds(edge.from)) continue;
    if (!byEntry.has(edge.to)) byEntry.set(edge.to, []);
    byEntry.get(edge.to)?.push(edge);
  }
  return [...byEntry.values()].sort((a, b) => a.length - b.length).flat();
}
