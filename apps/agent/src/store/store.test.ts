import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { open } from "lmdb";
import { describe, expect, onTestFinished, test } from "vitest";
import { openLmdbStore, STORE_FILE } from "./lmdb-store.ts";
import { createMemoryStore } from "./memory-store.ts";

function folder() {
  const directory = mkdtempSync(join(tmpdir(), "cgwarden store "));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe.each([
  ["memory", async () => createMemoryStore()],
  ["lmdb", () => openLmdbStore(folder())],
])("the %s store", (_name, create) => {
  test("keeps tables apart, and applies writes in call order", async () => {
    const store = await create();
    await Promise.all([
      store.write([
        { table: "jobs", key: "a", value: { text: "é\0☃" } },
        { table: "jobs", key: "b", value: 1 },
        { table: "meta", key: "a", value: 1 },
      ]),
      store.write([{ table: "jobs", key: "b", value: undefined }]),
      store.write([{ table: "meta", key: "a", value: 2 }]),
    ]);
    expect(store.values("jobs")).toEqual([{ text: "é\0☃" }]);
    expect([store.get("meta", "a"), store.get("jobs", "b")]).toEqual([2, undefined]);
    await store.close();
  });

  test("keeps no part of a write that it rejects", async () => {
    const store = await create();
    const write = store.write([
      { table: "jobs", key: "a", value: 1 },
      { table: "jobs", key: "b", value: 1n },
    ]);
    await expect(write).rejects.toThrow();
    expect(store.values("jobs")).toEqual([]);
    await store.close();
  });
});

async function filledStore() {
  const directory = folder();
  const store = await openLmdbStore(directory);
  const value = "precious ".repeat(50);
  await store.write(Array.from({ length: 200 }, (_, key) => ({ table: "jobs", key: `${key}`, value })));
  await store.close();
  return { directory, path: join(directory, STORE_FILE) };
}

function edit(path: string, change: (bytes: Buffer) => void) {
  const bytes = readFileSync(path);
  change(bytes);
  writeFileSync(path, bytes);
}

test("a store is private, and has its records when opened again", async () => {
  const { directory, path } = await filledStore();
  const store = await openLmdbStore(directory);
  expect(store.values("jobs")).toHaveLength(200);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  await store.close();
});

test.each([
  ["emptied", (path: string) => truncateSync(path, 0)],
  ["cut short", (path: string) => truncateSync(path, 40_000)],
  ["replaced by text", (path: string) => writeFileSync(path, "not a store\n".repeat(2000))],
  ["with pages zeroed", (path: string) => edit(path, (bytes) => bytes.fill(0, 40_960, 65_536))],
  ["with one letter changed", (path: string) => edit(path, (bytes) => bytes.write("P", bytes.lastIndexOf("precious")))],
])("a store %s is refused and left untouched", async (_name, damage) => {
  const { directory, path } = await filledStore();
  damage(path);
  const before = readFileSync(path);
  await expect(openLmdbStore(directory)).rejects.toThrow(/is damaged: .*not been changed.\nRestore/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("a store from a newer version is refused and left untouched", async () => {
  const { directory, path } = await filledStore();
  const database = open({ path, encoding: "string", overlappingSync: false });
  database.putSync("format", "2");
  await database.close();
  const before = readFileSync(path);
  await expect(openLmdbStore(directory)).rejects.toThrow(/format 2, from a newer cgwarden/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("when its file can grow no more, writes fail with the reason and the store stays whole", async () => {
  const directory = folder();
  const program = `
    const store = await (await import(process.argv[1])).openLmdbStore(process.argv[2]);
    let stored = 0;
    const write = (key, value) => store.write([{ table: "jobs", key, value }]);
    const fill = async () => { for (;; stored++) await write(String(stored), "x".repeat(200_000)); };
    const message = await fill().catch((error) => error.message);
    await write("small", "stop");
    await store.close();
    console.log(JSON.stringify({ stored, message }));`;
  const module = new URL("./lmdb-store.ts", import.meta.url).href;
  const node = [
    process.execPath,
    "--conditions=@cgwarden/source",
    "--input-type=module",
    "-e",
    program,
    module,
    directory,
  ];
  const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -f 6000; exec "$@"', "sh", ...node]);
  const { stored, message } = JSON.parse(stdout);
  expect(message).toMatch(/^Cannot write to the store .*EFBIG/);
  const store = await openLmdbStore(directory);
  expect(store.values("jobs")).toHaveLength(stored + 1);
  await store.close();
});
