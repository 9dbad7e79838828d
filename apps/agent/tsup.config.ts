import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { licencesOf } from "@cgwarden/config/licences";
import { buildPage } from "@cgwarden/ui/build";
import { build, defineConfig, type Options } from "tsup";

type Plugin = NonNullable<Options["esbuildPlugins"]>[number];

// Few jobs need these libraries. In files of their own, they cost the other jobs nothing: inside a chunk, merely
// skipping over their text took a tenth of `job run --output`.
const ON_DEMAND = ["re2js", "js-yaml"];
const { resolve } = createRequire(new URL("../../packages/hcl/", import.meta.url));

const keepApart = (filter: RegExp, fileOf: (path: string) => string): Plugin => ({
  name: `apart ${filter}`,
  setup: ({ onResolve }) => onResolve({ filter }, ({ path }) => ({ path: fileOf(path), external: true })),
});

const onDemand = keepApart(new RegExp(`^(${ON_DEMAND.join("|")})$`), (name) => `./${name}.cjs`);

// Workspace packages and other devDependencies are bundled; only the native `dependencies` stay outside.
const common: Options = {
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  esbuildOptions(options) {
    options.metafile = true;
    options.conditions = ["@cgwarden/source"];
    options.chunkNames = "[name]-[hash]";
  },
};

export default defineConfig(({ outDir = "dist", silent }) => ({
  ...common,
  entry: {
    cli: "src/cli.ts",
    keeper: "src/keeper/main.ts",
    "parse-job": "src/api/parse/child.ts",
    examine: "src/cli/doctor/child.ts",
    "fetch-artifact": "src/hooks/artifact/child/main.ts",
  },
  clean: true,
  esbuildPlugins: [
    onDemand,
    keepApart(/\/job-output\.ts$/, () => "./job-output.js"),
    {
      name: "licences",
      setup({ onEnd }) {
        onEnd(async ({ metafile }) => {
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
    // In one file: loading the 15 chunks that it would share takes a sixth of its time.
    const entry = ["src/cli/job-output.ts"];
    await build({ ...common, entry, outDir, silent, config: false, splitting: false, esbuildPlugins: [onDemand] });
  },
}));
