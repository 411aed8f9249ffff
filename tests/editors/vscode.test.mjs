// The built .vsix in real VS Code. Starting it is slow, so the scenes share one window, which is reset for each.

import { after, before, test } from "node:test";
import editing from "./scenes/editing.mjs";
import graph from "./scenes/graph.mjs";
import hangs from "./scenes/hangs.mjs";
import logs from "./scenes/logs.mjs";
import marks from "./scenes/marks.mjs";
import patterns from "./scenes/patterns.mjs";
import problems from "./scenes/problems.mjs";
import remarks from "./scenes/remarks.mjs";
import sources from "./scenes/sources.mjs";
import split from "./scenes/split.mjs";
import untrusted, { furnish, trust } from "./scenes/untrusted.mjs";
import { VsCode } from "./support/vscode.mjs";

const code = new VsCode();

before(async () => {
  furnish(code);
  await code.start();
});
after(() => code.stop());

for (const [name, scene] of Object.entries({
  ...untrusted,
  ...editing,
  ...graph,
  ...marks,
  ...patterns,
  ...remarks,
  ...split,
  ...sources,
  ...logs,
  ...hangs,
  ...problems,
})) {
  test(name, async (t) => {
    try {
      await code.reset();
      if (!(name in untrusted)) await trust(code);
      await scene(code);
    } catch (error) {
      t.diagnostic(`The screen is saved in ${await code.screenshot(name)}`);
      throw error;
    }
  });
}
