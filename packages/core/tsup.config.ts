import { library } from "@cgwarden/config/tsup";

export default library({
  entry: { index: "src/index.ts", util: "src/util.ts", launch: "src/launch/index.ts", internal: "src/internal.ts" },
  esbuildOptions(options) {
    // `internal` bundles the engine's source, whose imports of this package must lead to the same classes.
    options.conditions = ["@cgwarden/source"];
  },
});
