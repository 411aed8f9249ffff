// Bundles the extension and its views into dist/.

import { join } from "node:path";
import { build } from "esbuild";

const source = join(import.meta.dirname, "..");
const common = { absWorkingDir: source, outdir: "../../dist", bundle: true, minify: true, logLevel: "warning" };

await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] }),
  build({
    ...common,
    entryPoints: ["graph", "split"].flatMap((view) =>
      ["ts", "css"].map((kind) => ({ in: `views/${view}/main.${kind}`, out: view })),
    ),
    target: "es2023",
  }),
]);
