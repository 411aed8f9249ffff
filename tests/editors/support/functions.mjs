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
export function functionText(successors, name = "shape") {
  const terminator = ([first, ...rest]) => {
    if (first === undefined) return "ret void";
    return `switch i32 %key, label %b${first} [${rest.map((to, value) => ` i32 ${value}, label %b${to}`).join("")} ]`;
  };
  const blocks = successors.map((targets, block) => `b${block}:\n  ${terminator(targets)}\n`);
  return `define void @${name}(i32 %key) {\n${blocks.join("")}}\n`;
}

export const STRAIGHT = [[1], [2, 3], [3], []];
export const LOOP = [[1], [2, 3], [1], []];
export const IRREDUCIBLE = [[1, 2], [2, 3], [1], []];

export function dump(pass, successors, name = "shape") {
  return `; *** IR Dump After ${pass} on ${name} ***\n${functionText(successors, name)}`;
}

/** Its last pass gives a loop a second entry. */
export const PASS_LOG = dump("SROAPass", LOOP) + dump("GVNPass", LOOP) + dump("JumpThreadingPass", IRREDUCIBLE);

export function graphOf(successors) {
  const options = { input: functionText(successors), encoding: "utf8", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(cyclens(), ["graph", "-", "--format", "json"], options)).graphs[0];
}
