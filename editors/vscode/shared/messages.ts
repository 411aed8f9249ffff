// What the extension and its views say to each other.

import type { Range } from "vscode-languageclient";
import type { Graph, Split, SplitReason } from "./protocol";

/** `current` is the node at the cursor. */
export type ToGraphView =
  | { type: "graph"; document: string; graph: Graph; current?: number }
  | { type: "cursor"; current?: number }
  | { type: "notice"; text: string };

export type FromGraphView = { type: "ready" } | { type: "reveal"; node: number } | { type: "export"; svg: string };

export type ToSplitView =
  | { type: "split"; split: Split }
  | { type: "why"; symbol: string; reasons: SplitReason[] }
  | { type: "notice"; text: string };

export type FromSplitView =
  | { type: "ready" }
  | { type: "reveal"; range: Range }
  | { type: "by"; by: string }
  | { type: "why"; symbol: string }
  | { type: "part"; category: string };
