import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { expect, test } from "vitest";
// By path, since its tests depend on this package.
import { cg2 } from "../../cg2/src/index.ts";
import { runContract } from "./index.ts";

/** The cases that fail for a backend whose writes pass through `distort`. */
async function failuresWith(distort) {
  const cases = [];
  const open = ({ ports, ...tree }) => {
    const write = (path, text) => distort(path) || ports.files.write(path, text);
    const files = { ...ports.files, write, writeBlocking: async (path, text) => write(path, text) };
    return cg2.open({ ...tree, ports: { ...ports, files }, host: detectCgroups(files) });
  };
  runContract((name, body) => cases.push([name, body]), { kernel: () => createFakeKernel(), open });
  const failures = [];
  for (const [name, body] of cases) await body().catch(() => failures.push(name));
  return failures;
}

test("a sound backend fails no case", async () => {
  expect(await failuresWith(() => false)).toEqual([]);
});

test.each([
  ["pids.max", "a pids limit is enforced"],
  ["cpu.weight", "limits read back as they were given"],
  ["io.max", "I/O limits change one rate at a time"],
  ["cgroup.freeze", "a frozen process stands still until it is thawed"],
])("a backend that drops its writes to %s fails", async (file, name) => {
  expect(await failuresWith((path) => path.endsWith(`/${file}`))).toContain(name);
});
