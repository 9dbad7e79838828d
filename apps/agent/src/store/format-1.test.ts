import { createHash } from "node:crypto";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { open } from "lmdb";
import { expect, test } from "vitest";
import { STORE_FILE } from "./open-store.ts";
import { edit, folder, openIn } from "./store.test-support.ts";

const PAGE = 4096;

/** Written by LMDB, as the releases of format 1 did. Each of `writes` is a commit, of jobs by their keys. */
async function oldStore(writes) {
  const directory = folder();
  const path = join(directory, STORE_FILE);
  const database = open({ path, noSubdir: true, overlappingSync: false, noSync: true, encoding: "string" });
  database.putSync("format", "1");
  const jobs = new Map([...new Map(writes.flat())].filter(([, value]) => value !== undefined));
  for (const write of writes) {
    database.transactionSync(() => {
      for (const [key, value] of write) {
        const [name, json] = [`jobs/${key}`, JSON.stringify(value) ?? ""];
        const sum = createHash("sha256").update(name).update(json).digest("hex").slice(0, 8);
        if (value === undefined) database.removeSync(name);
        else database.putSync(name, sum + json);
      }
    });
  }
  await database.close();
  return { directory, path, jobs };
}

async function expectWhole(store, jobs) {
  expect(store.values("jobs")).toHaveLength(jobs.size);
  for (const [key, value] of jobs) expect(store.get("jobs", key)).toEqual(value);
  await store.close();
}

const SOME_JOBS = Array.from({ length: 30 }, (_, commit) =>
  Array.from({ length: 20 }, (_, index) => [`default\0${(commit * 7 + index) % 150}`, `precious ${commit}`.repeat(40)]),
);

test("any store of format 1 opens whole, and leaves one file", async () => {
  const id = fc.oneof(fc.nat(40).map(String), fc.stringMatching(/^[!-~é☃]{1,120}$/), fc.constant("\ud800 \u{1f600}"));
  const value = fc.option(
    fc.nat(9000).map((length) => "é".repeat(length % 3 ? length % 90 : length)),
    { nil: undefined },
  );
  const commit = fc.array(
    fc.tuple(
      id.map((text) => `default\0${text}`),
      value,
    ),
    { maxLength: 150, size: "max" },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(commit, { maxLength: 12 }), async (writes) => {
      const { directory, jobs } = await oldStore(writes);
      await expectWhole(await openIn(directory), jobs);
      expect(readdirSync(directory)).toEqual([STORE_FILE]);
    }),
    { seed: 3, numRuns: 15 },
  );
});

test("a store of 280 MB opens", { timeout: 240_000 }, async () => {
  const template = '"'.repeat(1_400_000);
  const { directory, jobs } = await oldStore(Array.from({ length: 100 }, (_, id) => [[`default\0${id}`, template]]));
  const store = await openIn(directory);
  expect([...jobs.keys()].filter((key) => store.get("jobs", key) === template)).toHaveLength(100);
  await store.close();
});

test.each([
  ["the first header page zeroed", (path) => edit(path, (bytes) => bytes.fill(0, 0, PAGE)), "first header page"],
  ["the second zeroed", (path) => edit(path, (bytes) => bytes.fill(0, PAGE, 2 * PAGE)), "second header page"],
  ["a header's number changed", (path) => edit(path, (bytes) => bytes.writeUInt8(3, 152)), "consecutive commits"],
  ["its end cut off", (path) => truncateSync(path, 5 * PAGE), "it ends at byte"],
])("with %s it is refused and left untouched", async (_name, damage, named) => {
  const { directory, path } = await oldStore(SOME_JOBS);
  damage(path);
  const before = readFileSync(path);
  await expect(openIn(directory)).rejects.toThrow(new RegExp(`is damaged: .*${named}`));
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("with garbage in any one page, the free list's too, it opens whole or is called damaged", async () => {
  const { directory, path, jobs } = await oldStore(SOME_JOBS);
  const whole = readFileSync(path);
  const outcomes = new Set();
  for (let at = 0; at < whole.length; at += PAGE) {
    for (const skipped of [0, 24]) {
      writeFileSync(path, whole);
      const [garbage] = fc.sample(fc.uint8Array({ minLength: 3999, maxLength: 3999 }), { seed: at, numRuns: 1 });
      edit(path, (bytes) => bytes.set(garbage, at + skipped));
      const store = await openIn(directory).catch((error) => void expect(error.message).toMatch(/is damaged/));
      if (store) await expectWhole(store, jobs);
      outcomes.add(Boolean(store));
    }
  }
  expect(outcomes.size).toBe(2);
});
