import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { handBackMemory } from "../util/memory/hand-back.ts";
import { openLmdbStore, STORE_FILE } from "./lmdb-store.ts";
import { dropMappedPages } from "./mapped-pages.ts";

test("handing memory back takes the store's pages out of the process, and loses no record", async () => {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "store-")));
  const store = await openLmdbStore(directory);
  onTestFinished(() => store.close().then(() => rmSync(directory, { recursive: true })));
  const path = join(directory, STORE_FILE);
  const residentKiB = () =>
    Number(/Rss:\s+(\d+)/.exec(readFileSync("/proc/self/smaps", "utf8").split(`${path}\n`)[1])[1]);
  const values = Array(200).fill("x".repeat(5000));
  await store.write(values.map((value, key) => ({ table: "jobs", key: `${key}`, value })));
  store.values("jobs");
  expect(residentKiB()).toBeGreaterThan(1000);
  dropMappedPages(path);
  handBackMemory();
  expect(residentKiB()).toBe(0);
  expect(store.values("jobs")).toEqual(values);
});
