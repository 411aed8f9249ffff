// What the extension and its views say to each other.

import type { Range } from "vscode-languageclient";
import type { Graph, Split, SplitReason } from "./protocol";

export type ToGraphView =
  | { type: "graph"; document: string; graph: Graph; line: number }
  | { type: "cursor"; line: number }
  | { type: "notice"; text: string };

export type FromGraphView = { type: "ready" } | { type: "reveal"; range: Range } | { type: "export"; svg: string };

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
