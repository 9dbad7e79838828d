import { library } from "@cgwarden/config/tsup";

export default library({
  entry: ["src/index.ts", "src/util.ts", "src/internal.ts"],
  esbuildOptions(options) {
    // `internal` bundles the engine's source, whose imports of this package must lead to the same classes.
    options.conditions = ["@cgwarden/source"];
  },
});
