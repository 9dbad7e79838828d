import { library } from "@cgwarden/config/tsup";

const REQUIRE =
  'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);';

export default library({
  entry: ["src/index.ts", "src/internal.ts"],
  // For src/libraries.cjs.
  banner: ({ format }) => (format === "esm" ? { js: REQUIRE } : {}),
});
