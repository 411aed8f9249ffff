// Where the programs under test are. tests/run installs the editors.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { buildServer } from "../../../editors/vscode/scripts/cargo.mjs";

export const ROOT = resolve(import.meta.dirname, "../../..");

const { CYCLENS_TEST_CACHE, XDG_CACHE_HOME, PATH } = process.env;
const cache = CYCLENS_TEST_CACHE ?? join(XDG_CACHE_HOME ?? join(homedir(), ".cache"), "cyclens-tests");

function firstThatExists(name, paths) {
  const found = paths.find((path) => existsSync(path));
  if (!found) throw new Error(`${name} is missing: run tests/run --set-up`);
  return found;
}

export function fromCondaForge(name, path) {
  return firstThatExists(name, [join(cache, name, path)]);
}

export function fromPath(name) {
  return firstThatExists(
    name,
    PATH.split(delimiter).map((folder) => join(folder, name)),
  );
}

export function llvmTool(name, version = 22) {
  const folder = process.env[`CYCLENS_LLVM_${version}`];
  return folder ? join(folder, name) : fromPath(`${name}-${version}`);
}

let server;

/** The program named by CYCLENS, or else a fresh debug build. */
export function cyclens() {
  if (process.env.CYCLENS) return resolve(process.env.CYCLENS);
  // With a test among the targets, Cargo reuses what `cargo test` built.
  return (server ??= buildServer(["--test", "main"]));
}
