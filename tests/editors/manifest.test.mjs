// What the extension knows without asking its server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MANIFEST, ruleSchemas } from "../../editors/vscode/scripts/rules.mjs";
import { cyclens } from "./support/programs.mjs";

test("package.json lists the server's rules; `npm run rules` renews it", () => {
  const { configuration } = JSON.parse(readFileSync(MANIFEST, "utf8")).contributes;
  assert.deepEqual(configuration.properties["cyclens.rules"].properties, ruleSchemas(cyclens()));
});
