import { RequestType, type Range, type TextDocumentPositionParams as At } from "vscode-languageclient/node";
import type {
  Outcome,
  LocatedGraph,
  NestingSpan,
  PartText,
  PassChange,
  PipelineFunction,
  PipelineStep,
  Sides,
  Split,
  SplitReason,
} from "../shared/protocol";

interface In {
  textDocument: { uri: string };
}

interface SplitParams extends In {
  by?: string;
}

export const GRAPH = new RequestType<At & { orElse: string }, LocatedGraph | null, void>("cyclens/graph");
export const NESTING = new RequestType<In & { range: Range }, NestingSpan[] | null, void>("cyclens/nesting");
export const SPLIT = new RequestType<SplitParams, Split | null, void>("cyclens/split");
export const SPLIT_WHY = new RequestType<SplitParams & { symbol: string }, SplitReason[] | null, void>(
  "cyclens/splitWhy",
);
export const PART = new RequestType<SplitParams & { category: string }, PartText | null, void>("cyclens/part");
type Run = In & { command: string; test?: string };
export const HANG = new RequestType<Run, Outcome, void>("cyclens/hang");
export const REDUCE = new RequestType<Run, Outcome, void>("cyclens/reduce");
export const BISECT = new RequestType<Run, Outcome, void>("cyclens/bisect");
export const DISASSEMBLE = new RequestType<{ uri: string }, { text: string }, void>("cyclens/disassemble");
export const CHANGES = new RequestType<In, PassChange[] | null, void>("cyclens/changes");
export const PIPELINE = new RequestType<In, PipelineFunction[], void>("cyclens/pipeline");
export const PIPELINE_STEPS = new RequestType<In & { function: number }, PipelineStep[], void>("cyclens/pipelineSteps");
export const PIPELINE_DIFF = new RequestType<In & { function: number; version: number }, Sides | null, void>(
  "cyclens/pipelineDiff",
);
export const DIFF = new RequestType<{ before: string; after: string }, Sides | null, void>("cyclens/diff");

export const SHOW_PART = "cyclens.showPart";
export const SHOW_SPLIT = "cyclens.showSplit";
export const FIND_HANG = "cyclens.findHang";
export const REDUCE_FILE = "cyclens.reduce";
/** The commands of the lenses that run a program. */
export const RUN_PROGRAMS = [FIND_HANG, REDUCE_FILE];
