import { library } from "@cgwarden/config/tsup";

export default library({
  entry: ["src/index.ts", "src/internal.ts"],
  // For src/libraries.cjs.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});
