import type { Options } from "tsup";

/** The build of a library package: ES modules for Node 20, and CommonJS for `require` before 20.19, with their types. */
export function library(overrides: Options = {}): Options {
  return {
    entry: ["src/index.ts"],
    format: ["esm", "cjs"],
    // So that a package's entry points share their classes.
    splitting: true,
    shims: true,
    target: "node20",
    clean: true,
    removeNodeProtocol: false,
    // tsup sets `baseUrl`, which TypeScript 6 deprecates.
    dts: { compilerOptions: { ignoreDeprecations: "6.0" } },
    ...overrides,
  };
}
