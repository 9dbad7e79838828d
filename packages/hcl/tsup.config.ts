import { library } from "@cgwarden/config/tsup";

export default library({
  // For src/libraries.cjs.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});
