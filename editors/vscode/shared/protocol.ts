// The shapes of the server's own requests. docs/language-server.md lists them.

import type { Range } from "vscode-languageclient";

export type CycleKind = "reducible" | "irreducible" | "structured";

/** Of a ring of rewrite patterns. */
export type Verdict = "loops" | "may-loop" | "guarded";

/** `entry` enters an irreducible cycle, `dead` leaves an unreachable block, `region` joins an op to its region. */
export type EdgeKind = "flow" | "back" | "entry" | "dead" | "region";

/** A place in the program that was compiled, from debug info. */
export interface SourcePlace {
  path: string;
  line: number;
}

export interface GraphNode {
  /** As the text spells it, with its sigil. */
  label: string;
  detail: string;
  /** An MLIR op with regions is a node, but no block. */
  kind: "block" | "op" | "pattern";
  /** The innermost cycle round it. */
  cycle: number | null;
  reachable: boolean;
  /** Threads may take different ways from it. */
  divergent?: boolean;
  source?: SourcePlace;
}

export interface GraphEdge {
  from: number;
  to: number;
  kind: EdgeKind;
}

export interface GraphCycle {
  parent: number | null;
  depth: number;
  kind: CycleKind | Verdict;
  /** For a ring of patterns, its verdict in words. */
  title?: string;
  header: number;
  /** The header first. In a monstrous nest, only the first of `entryCount`. */
  entries: number[];
  entryCount: number;
  /** As the hover counts them, in the cycle's own region. Null for a loop op. */
  blockCount: number | null;
  /** Threads may leave it in different rounds. */
  divergentExit?: boolean;
  source?: SourcePlace;
  /** What its loop metadata asks for, in words. */
  hints?: string[];
}

/** A function, whose first node is its entry; or the rings of a TableGen file. A cycle comes before its children. */
export interface Graph {
  /** With no sigil or quotes. */
  name: string;
  label: string;
  /** In a log, which dump this is: "after SROAPass". */
  dump: string | null;
  /** False if an error may have changed the control flow. */
  sound: boolean;
  nodes: GraphNode[];
  edges: GraphEdge[];
  cycles: GraphCycle[];
}

/** A graph with its places in the text. */
export interface LocatedGraph extends Graph {
  range: Range;
  /** A node's range is its label, or its first instruction where it has none. */
  nodes: (GraphNode & { range: Range })[];
  /** From each of these lines on, up to the next, the text belongs to that node. */
  lines: [line: number, node: number][];
}

export interface NestingSpan {
  startLine: number;
  endLine: number;
  depth: number;
  /** The innermost cycles round these lines, outermost first. */
  path: { kind: CycleKind; label: string }[];
}

export interface SplitPart {
  index: number;
  category: string;
  entries: string[];
  functions: string[];
  globals: string[];
}

export interface SplitSymbol {
  name: string;
  kind: "kernel" | "function" | "global";
  range: Range;
  parts: number[];
}

export interface Split {
  by: string;
  attributes: string[];
  notes: string[];
  parts: SplitPart[];
  symbols: SplitSymbol[];
}

export interface PartText {
  index: number;
  entries: string[];
  text: string;
}

export interface SplitReason {
  index: number;
  category: string;
  chain: string[];
  reason: string;
}

/** Of a procedure that runs the user's command. */
export interface Outcome {
  summary: string;
  reportUri: string;
  reproducerUri: string | null;
  beforeUri: string | null;
  afterUri: string | null;
  /** The lines that define the patterns at fault. */
  sources: { location: { uri: string; range: { start: { line: number } } }; message: string }[];
  /** A command that was seen to get round the fault. */
  workaround: string | null;
}

export interface PipelineFunction {
  /** With no sigil or quotes. */
  name: string;
  /** For a mangled name, that in the source. */
  sourceName: string | null;
  cycleChanges: number;
  gainsIrreducible: boolean;
}

/** A function's first dump, or a pass that changed it. */
export interface PipelineStep {
  version: number;
  /** Its name, or words for the passes that it may have been. */
  pass: string;
  isFirstDump: boolean;
  /** That of its banner, from 0. */
  line: number;
  /** In a folder of dumps, the file that the line is in. */
  uri: string | null;
  /** Of ops. */
  added: number;
  removed: number;
  summary: string | null;
  details: string[];
  gainsIrreducible: boolean;
}

/** Two texts in which a line that is only renumbered is the same. */
export interface Sides {
  before: string;
  after: string;
  language: "llvm" | "mlir";
  summary: string | null;
}

/** What one pass did to one function's cycles. */
export interface PassChange {
  title: string;
  function: string;
  gainsIrreducible: boolean;
  bannerLine: number;
  /** The banner, or in a dump of several functions the function's name. */
  range: Range;
}
