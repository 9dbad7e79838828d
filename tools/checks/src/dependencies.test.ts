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
  expect(check("src/a.ts", 'import "@cgwarden/core/util"; import "node:fs"; // import "zod"')).toEqual([]);
  expect(check("src/a.test.ts", 'import "@cgwarden/fake-fs"; import "vitest";')).toEqual([]);
});

test("a manifest is checked even when nothing imports the dependency", () => {
  expect(check("src/a.ts", "", { ...cg1, dependencies: { "@cgwarden/cgroups": "*" } })).toHaveLength(1);
  expect(check("src/a.ts", "", { name: "@cgwarden/new" })).toEqual([expect.stringContaining("has no row")]);
});

const inAgent = (path, text) => check(`src/${path}`, text, { name: "cgwarden" });

test.each([
  ["model/a.ts", 'import type { A } from "../ports/a.ts";', "ports is above model"],
  ["runner/task/a.ts", 'await import("../../drivers/process/a.ts");', "drivers/process is beside runner"],
  ["hooks/one/a.ts", 'import "../two/a.ts";', "hooks/two is beside hooks/one"],
  ["control/local/plan/a.ts", 'import "../../cluster/a.ts";', "control/cluster is beside control/local"],
  ["cli/run/a.ts", 'import "../remote/a.ts";', "cli/remote is beside cli/run"],
  ["cli/shared/a.ts", 'import "../main.ts";', "cli is above cli/shared"],
  ["node/a.ts", 'import "../keeper/fake-host.test-support.ts";', "is for tests"],
  ["hooks/a.ts", "", "is in no folder"],
  ["new/a.ts", "", "is in no folder"],
])("in the agent, %s may not say %s", (path, text, problem) => {
  expect(inAgent(path, text)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  ["runner/task/a.ts", 'import "../cgroup/a.ts"; import "../../ports/a.ts";'],
  ["cli/commands/a.ts", 'await import("../run/a.ts"); import "../shared/a.ts";'],
  ["util/a.ts", 'import "../../package.json";'],
  ["model/a.test.ts", 'import "../node/a.ts";'],
])("in the agent, %s may say %s", (path, text) => {
  expect(inAgent(path, text)).toEqual([]);
});
