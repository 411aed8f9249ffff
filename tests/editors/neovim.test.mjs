// Real Neovim, with the config that we ship.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { PASS_LOG } from "./support/functions.mjs";
import { cyclens, fromCondaForge, ROOT } from "./support/programs.mjs";

test("Neovim gets the diagnostic, the hover and the lens, an edit clears the diagnostic, and a log is read", (t) => {
  const home = mkdtempSync(join(tmpdir(), "cyclens-neovim-"));
  t.after(() => rmSync(home, { recursive: true }));
  // Starting with `define` is what misleads Neovim's own guess at the file type.
  const example = readFileSync(join(ROOT, "examples/irreducible.ll"), "utf8");
  writeFileSync(join(home, "unpack.ll"), example.slice(example.indexOf("\ndefine") + 1));
  const log = `clang -O2 -c unpack.c\n${PASS_LOG}`;
  writeFileSync(join(home, "passes.log"), log);
  copyFileSync(join(ROOT, "examples/interpreter.mir"), join(home, "interpreter.mir"));

  const [config, script] = [join(ROOT, "editors/neovim/cyclens.lua"), join(import.meta.dirname, "neovim.lua")];
  const env = { HOME: home, TMPDIR: home, PATH: dirname(cyclens()) + delimiter + process.env.PATH };
  const args = ["--clean", "--headless", "-u", config, "-l", script];
  const options = { cwd: home, env, encoding: "utf8", timeout: 180_000 };
  const seen = JSON.parse(execFileSync(fromCondaForge("nvim", "bin/nvim"), args, options));

  assert.deepEqual(seen.before, ["irreducible-cycle"]);
  assert.match(seen.hover, /depth 1[^]*depth 2/);
  assert.match(seen.hover, /irreducible/);
  assert.match(seen.lens, /2 cycles.*1 irreducible/);
  assert.match(seen.graph, /^digraph "@unpack"/);
  assert.deepEqual(seen.after, []);
  assert.deepEqual(seen.machine, ["irreducible-cycle"]);
  assert.match(
    log
      .split("\n")
      .slice(0, seen.change)
      .findLast((line) => line.includes("IR Dump")),
    /JumpThreadingPass/,
  );
});
