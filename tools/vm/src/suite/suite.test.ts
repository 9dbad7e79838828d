import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decodeLine, encodeEvent } from "../machine/events.ts";
import { parseTarget, targetName } from "../machine/layouts.ts";
import { tempDir } from "../support/scratch.ts";
import { parseHeader } from "./header.ts";
import { planBatches } from "./plan.ts";
import { runOnHost } from "./run-batch.ts";
import { Tally } from "./tally.ts";

const file = (name, source) => ({ name, path: name, header: parseHeader(source) });

describe("planning", () => {
  const files = [
    file("a", "// ci: v2 v1\r\n// full: v2@6.12\r\n"),
    file("b", "// Some words.\n// ci: v2\nimport 'x';\n// full: split"),
    file("c", "// ci: v2\n// fresh"),
  ];
  const plan = (selection) =>
    planBatches(files, { full: false, only: [], ...selection }).map(
      (batch) => `${targetName(batch.target)} ${batch.files.map(({ name }) => name)}`,
    );

  test("files share a boot unless they ask for their own", () => {
    expect(plan({})).toEqual(["v2 a,b", "v1 a", "v2 c"]);
  });

  test("a named layout is looked for on both header lines", () => {
    expect(plan({ only: [parseTarget("v2@6.12")] })).toEqual(["v2@6.12 a"]);
  });

  test("a file that no guest would run is refused, as is a misspelt layout", () => {
    expect(() => planBatches([file("d", "// cl: v2")], { full: true, only: [] })).toThrow("d would never run");
    expect(() => parseHeader("// ci: v3")).toThrow('no layout is named "v3"');
  });
});

test("an event is found after output that lacks its newline", () => {
  expect(decodeLine(`dots...${encodeEvent({ type: "tests-end" }).trimEnd()}`)).toEqual([
    { type: "output", line: "dots..." },
    { type: "tests-end" },
  ]);
});

test("the guest helpers refuse to load outside a guest", async () => {
  await expect(import("../guest.ts")).rejects.toThrow("runs only in a guest");
});

test.each([
  [
    "a failing child is one failure",
    "describe('s', () => { test('a', () => {}); test('b', () => { throw 1; }); });",
    1,
    1,
  ],
  ["an early exit with status 0 is a failure", "test('a', () => process.exit(0));", 0, 1],
  ["a file with no test is a failure", "", 0, 1],
  ["a file that outlasts its limit is a failure", "// timeout: 1\nfor (;;) await sleep(100);", 0, 1],
  ["a test below a top-level await runs", "test('a', () => {}); await sleep(200); test('b', () => {});", 2, 0],
])("%s", async (_, source, passed, failed) => {
  const path = join(tempDir(), "case.mjs");
  const imports = "import { describe, test } from 'node:test'; import { setTimeout as sleep } from 'timers/promises';";
  writeFileSync(path, `${imports}\n${source}`);
  const tally = new Tally(() => {});
  const nodeArgs = () => [`--test-reporter=${join(import.meta.dirname, "reporter.ts")}`, path];
  await runOnHost(file(path, source), { tally, shares: [], env: {}, nodeArgs });
  expect(tally.counts).toEqual({ passed, failed, skipped: 0 });
});
