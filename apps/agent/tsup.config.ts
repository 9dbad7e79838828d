import { defineConfig } from "tsup";

// Workspace packages and other devDependencies are bundled; only the native `dependencies` stay outside.
export default defineConfig({
  entry: { cli: "src/cli.ts", keeper: "src/keeper/main.ts" },
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  esbuildOptions(options) {
    options.conditions = ["@cgwarden/source"];
    options.chunkNames = "[name]-[hash]";
  },
});
