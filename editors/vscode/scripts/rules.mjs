// Writes the server's rules into package.json, where VS Code finds the codes that it offers for `cyclens.rules`.
//
//   npm run rules

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildServer } from "./cargo.mjs";

export const MANIFEST = join(import.meta.dirname, "../../../package.json");

/** @param {string} server the program to ask */
export function ruleSchemas(server) {
  const rules = JSON.parse(execFileSync(server, ["explain", "--format=json"], { encoding: "utf8" }));
  const schemas = rules.map(({ code, severity, summary }) => {
    const description = `${summary} By default: ${severity}.`;
    return [code, { type: "string", enum: ["error", "warning", "info", "hint", "off"], description }];
  });
  return Object.fromEntries(schemas);
}

if (process.argv[1] === import.meta.filename) {
  const manifest = JSON.parse(readFileSync(MANIFEST, "utf8"));
  const server = process.env.CYCLENS ?? buildServer([]);
  manifest.contributes.configuration.properties["cyclens.rules"].properties = ruleSchemas(server);
  // One line for each rule's levels keeps the file readable.
  const text = JSON.stringify(manifest, null, 2).replace(/\[\s+"error",[^\]]*\]/g, (list) =>
    JSON.stringify(JSON.parse(list)).replaceAll(",", ", "),
  );
  writeFileSync(MANIFEST, `${text}\n`);
}
