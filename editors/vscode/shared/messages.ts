// What the extension and its views say to each other.

import type { Range } from "vscode-languageclient";
import type { Graph, Split, SplitReason } from "./protocol";

export type Direction = "next" | "previous";

/** Only a view can hand VS Code the state that comes back after a reload. */
export interface Remember {
  type: "remember";
  state: object;
}

/** `current` is the node at the cursor. */
export type ToGraphView =
  | { type: "graph"; document: string; graph: Graph; current?: number }
  | { type: "cursor"; current?: number }
  | { type: "nothing"; text: string };

export type FromGraphView =
  | { type: "ready" }
  | { type: "reveal"; node: number }
  | { type: "source"; node: number }
  | { type: "step"; direction: Direction }
  | { type: "export"; svg: string };

/** `opening` is there until the view answers `opened`. With no symbol it asks for the whole list. */
export type ToSplitView =
  | { type: "split"; split: Split; opening?: { symbol?: string } }
  | { type: "why"; symbol: string; reasons: SplitReason[] }
  | { type: "notice"; text: string };

export type FromSplitView =
  | { type: "ready" }
  | { type: "opened" }
  | { type: "reveal"; range: Range }
  | { type: "by"; by: string }
  | { type: "why"; symbol: string }
  | { type: "part"; category: string };
