import type { Options } from "tsup";

/** The build of a library package: ES modules for Node 20, with type declarations. */
export function library(overrides: Options = {}): Options {
  return {
    entry: ["src/index.ts"],
    format: "esm",
    target: "node20",
    clean: true,
    removeNodeProtocol: false,
    // tsup sets `baseUrl`, which TypeScript 6 deprecates.
    dts: { compilerOptions: { ignoreDeprecations: "6.0" } },
    ...overrides,
  };
}
