// Builds a .vsix that holds the server.
//
//   npm run package -- [--server PROGRAM] [--target PLATFORM] [--out FILE]
//
// Without --server it builds the release server for this machine.

import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import "./build.mjs";
import { buildServer } from "./cargo.mjs";

const root = resolve(import.meta.dirname, "../../..");
const text = { type: "string" };
const { values: options } = parseArgs({ options: { server: text, target: text, out: text } });

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(2);
}

const here = `${process.platform}-${process.arch}`;
const target = options.target ?? here;
if (target !== here && !options.server) fail(`A package for ${target} needs --server, a program built for it.`);
const server = options.server ?? buildServer(["--release"]);
if (!existsSync(server)) fail(`There is no server at ${server}.`);

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const packagePath = resolve(options.out ?? `cyclens-${manifest.version}-${target}.vsix`);
const stage = mkdtempSync(join(tmpdir(), "cyclens-vsix-"));
try {
  for (const path of ["LICENSE", "dist", "syntaxes"]) {
    cpSync(join(root, path), join(stage, path), { recursive: true });
  }
  writeFileSync(join(stage, "package.json"), JSON.stringify({ ...manifest, files: ["**"] }, null, 2));
  cpSync(join(root, "editors/vscode/README.md"), join(stage, "README.md"));
  const program = join(stage, "bin", target.startsWith("win32") ? "cyclens.exe" : "cyclens");
  cpSync(server, program, { dereference: true });
  chmodSync(program, 0o755);
  await createVSIX({ cwd: stage, packagePath, target, dependencies: false, allowMissingRepository: true });
} finally {
  rmSync(stage, { recursive: true });
}
console.log(`Install it with: code --install-extension ${packagePath}`);
