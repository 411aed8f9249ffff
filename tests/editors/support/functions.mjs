// Functions of a given shape, as text and as the server's graph.

import { execFileSync } from "node:child_process";
import { cyclens } from "./programs.mjs";

/** Returns a seeded function that gives a whole number below its argument. */
export function randomNumbers(seed) {
  return (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
}

/** Block N is named bN and branches to the blocks in `successors[N]`. */
export function functionText(successors) {
  const terminator = ([first, ...rest]) => {
    if (first === undefined) return "ret void";
    return `switch i32 %key, label %b${first} [${rest.map((to, value) => ` i32 ${value}, label %b${to}`).join("")} ]`;
  };
  const blocks = successors.map((targets, block) => `b${block}:\n  ${terminator(targets)}\n`);
  return `define void @shape(i32 %key) {\n${blocks.join("")}}\n`;
}

const snapshot = (pass, successors) => `; *** IR Dump After ${pass} on shape ***\n${functionText(successors)}`;

/** Its last pass gives a loop a second entry. */
export const PASS_LOG =
  snapshot("SROAPass", [[1], [2, 3], [1], []]) +
  snapshot("GVNPass", [[1], [2, 3], [1], []]) +
  snapshot("JumpThreadingPass", [[1, 2], [2, 3], [1], []]);

export function graphOf(successors) {
  const options = { input: functionText(successors), encoding: "utf8", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(cyclens(), ["graph", "-", "--format", "json"], options)).graphs[0];
}
