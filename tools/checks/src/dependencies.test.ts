import { expect, test } from "vitest";
import { dependencyProblems } from "./dependencies.ts";

const cg1 = {
  name: "@cgwarden/cg1",
  dependencies: { "@cgwarden/core": "*" },
  devDependencies: { "@cgwarden/fake-fs": "*", zod: "*" },
};
const check = (path, text, manifest = cg1) => dependencyProblems({ manifest, files: new Map([[path, text]]) });

test.each([
  ['import type { A } from "@cgwarden/cg2";', "may not use"],
  ['await import("@cgwarden/fake-fs");', "may not use"],
  ['export * from "../../cg2/src/index.ts";', "outside the package"],
  ['createRequire(import.meta.url)("koffi");', "only @cgwarden/linux"],
  ['import "zod";', "would not get installed"],
])("shipped code may not say %s", (text, problem) => {
  expect(check("src/a.ts", text)).toEqual([expect.stringContaining(problem)]);
});

test("subpaths of a dependency, Node's modules and a test's devDependencies are fine", () => {
  expect(check("src/a.ts", 'import "@cgwarden/core/internal"; import "node:fs"; // import "zod"')).toEqual([]);
  expect(check("src/a.test.ts", 'import "@cgwarden/fake-fs"; import "vitest";')).toEqual([]);
});

test("a manifest is checked even when nothing imports the dependency", () => {
  expect(check("src/a.ts", "", { ...cg1, dependencies: { "@cgwarden/cgroups": "*" } })).toHaveLength(1);
  expect(check("src/a.ts", "", { name: "@cgwarden/new" })).toEqual([expect.stringContaining("has no row")]);
});
