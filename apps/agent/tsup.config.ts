import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { licencesOf } from "@cgwarden/config/licences";
import { buildPage } from "@cgwarden/ui/build";
import { defineConfig } from "tsup";

// Few jobs need these libraries. In files of their own, they cost the other jobs nothing: inside a chunk, merely
// skipping over their text took a tenth of `job run --output`.
const ON_DEMAND = ["re2js", "js-yaml"];
const { resolve } = createRequire(new URL("../../packages/hcl/", import.meta.url));

// Workspace packages and other devDependencies are bundled; only the native `dependencies` stay outside.
export default defineConfig(({ outDir = "dist" }) => ({
  entry: {
    cli: "src/cli.ts",
    keeper: "src/keeper/main.ts",
    "parse-job": "src/api/parse/child.ts",
    examine: "src/cli/doctor/child.ts",
    "fetch-artifact": "src/hooks/artifact/child/main.ts",
  },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  esbuildPlugins: [
    {
      name: "on-demand",
      setup(build) {
        const filter = new RegExp(`^(${ON_DEMAND.join("|")})$`);
        build.onResolve({ filter }, ({ path }) => ({ path: `./${path}.cjs`, external: true }));
      },
    },
    {
      name: "licences",
      setup(build) {
        build.onEnd(async ({ metafile }) => {
          const bundled = [...Object.keys(metafile?.inputs ?? {}), ...ON_DEMAND.map((name) => resolve(name))];
          mkdirSync(outDir, { recursive: true });
          writeFileSync(
            join(outDir, "THIRD-PARTY-LICENSES.md"),
            licencesOf([...bundled, ...(await buildPage(join(outDir, "ui")))]),
          );
        });
      },
    },
  ],
  async onSuccess() {
    for (const name of ON_DEMAND) copyFileSync(resolve(name), join(outDir, `${name}.cjs`));
  },
  esbuildOptions(options) {
    options.metafile = true;
    options.conditions = ["@cgwarden/source"];
    options.chunkNames = "[name]-[hash]";
  },
}));
