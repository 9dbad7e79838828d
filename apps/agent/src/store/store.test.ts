import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { open } from "lmdb";
import { describe, expect, test } from "vitest";
import { LOG_AT, SEAL_AT } from "./log-format.ts";
import { createMemoryStore } from "./memory-store.ts";
import { STORE_FILE } from "./open-store.ts";
import { edit, folder, openIn } from "./store.test-support.ts";

describe.each([
  ["memory", async () => createMemoryStore()],
  ["log", () => openIn(folder())],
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
  const store = await openIn(directory);
  const value = "precious ".repeat(50);
  await store.write(Array.from({ length: 200 }, (_, key) => ({ table: "jobs", key: `${key}`, value })));
  await store.close();
  return { directory, path: join(directory, STORE_FILE) };
}

test("a store is private, and has its records when opened again", async () => {
  const { directory, path } = await filledStore();
  const store = await openIn(directory);
  expect(store.values("jobs")).toHaveLength(200);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  await store.close();
});

test.each([
  ["emptied", (path) => truncateSync(path, 0), "it is empty"],
  ["cut short", (path) => truncateSync(path, 40_000), "it ends at byte 40000 of"],
  ["replaced by text", (path) => writeFileSync(path, "not a store\n".repeat(2000)), "first header page"],
  ["with pages zeroed", (path) => edit(path, (bytes) => bytes.fill(0, 40_960, 65_536)), "fails its checksum"],
  ["with its last write zeroed", (path) => edit(path, (bytes) => bytes.fill(0, LOG_AT)), `at byte ${LOG_AT}`],
  ["with its seal zeroed", (path) => edit(path, (bytes) => bytes.fill(0, SEAL_AT, LOG_AT)), "note of its length"],
  [
    "with one letter changed",
    (path) => edit(path, (bytes) => bytes.write("P", bytes.lastIndexOf("precious"))),
    'the record "jobs/199" at byte',
  ],
  [
    "that claims format 1",
    (path) => edit(path, (bytes) => bytes.write("format1", bytes.indexOf("format2"))),
    "version",
  ],
])("a store %s is refused and left untouched", async (_name, damage, named) => {
  const { directory, path } = await filledStore();
  damage(path);
  const before = readFileSync(path);
  await expect(openIn(directory)).rejects.toThrow(new RegExp(`is damaged: .*${named}.*not been changed.\nRestore`));
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("any one changed byte is either harmless or named as damage", async () => {
  const { directory, path } = await filledStore();
  const whole = readFileSync(path).subarray(0, 130_000);
  const places = fc.oneof(fc.nat(200), fc.integer({ min: 4096, max: 4300 }), fc.nat(whole.length - 1));
  await fc.assert(
    fc.asyncProperty(places, fc.integer({ min: 1, max: 255 }), async (at, flips) => {
      writeFileSync(path, whole);
      edit(path, (bytes) => bytes.writeUInt8(bytes[at] ^ flips, at));
      const store = await openIn(directory).catch((error) => void expect(error.message).toMatch(/damaged|newer/));
      if (store) expect(store.values("jobs")).toEqual(Array(200).fill("precious ".repeat(50)));
      await store?.close();
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a power cut keeps a write whole or drops it whole, with a warning, and the store goes on", async () => {
  const { directory, path } = await filledStore();
  const before = readFileSync(path);
  let store = await openIn(directory);
  await store.write(["a", "b"].map((key) => ({ table: "meta", key, value: key })));
  await store.close();
  const after = readFileSync(path);
  const [start, end] = [before.indexOf(0, LOG_AT), after.indexOf(0, LOG_AT)];
  for (let reached = start + 1; reached <= end; reached += reached < end - 5 ? 5 : 1) {
    writeFileSync(path, Buffer.concat([before.subarray(0, start), after.subarray(start, reached), Buffer.alloc(99)]));
    const warnings = [];
    store = await openIn(directory, warnings);
    await store.write([{ table: "meta", key: "c", value: "c" }]);
    await store.close();
    store = await openIn(directory, warnings);
    expect([store.values("meta").join(""), warnings.length]).toEqual(reached === end ? ["abc", 0] : ["c", 1]);
    await store.close();
  }
});

test("the file stays near the size of its records, and no write made during a rewrite is lost", async () => {
  const directory = folder();
  const model = createMemoryStore();
  let store = await openIn(directory);
  const random = fc.sample(fc.nat(29), { seed: 2, numRuns: 1500 });
  for (const [step, number] of random.entries()) {
    const value = step % 7 === 0 ? undefined : [step, "x".repeat(number * 2000)];
    const change = [{ table: "runner", key: `${step % 11 === 0 ? step % 200 : number}`, value }];
    await Promise.all([store.write(change), model.write(change)]);
    expect(store.get("runner", `${step % 30}`)).toEqual(model.get("runner", `${step % 30}`));
  }
  await store.close();
  expect(statSync(join(directory, STORE_FILE)).size).toBeLessThan(20 * 2 ** 20);
  store = await openIn(directory);
  const steps = (from) => new Set(from.values("runner").map(([step]) => step));
  expect([steps(store), readdirSync(directory)]).toEqual([steps(model), [STORE_FILE]]);
  await store.close();
});

test("a store from a newer version is refused and left untouched", async () => {
  const { directory, path } = await filledStore();
  edit(path, (bytes) => bytes.write("format3", bytes.indexOf("format2")));
  const before = readFileSync(path);
  await expect(openIn(directory)).rejects.toThrow(/format 3, from a newer cgwarden/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("LMDB reads the format's number, so a release that has only format 1 refuses the store as newer", async () => {
  const database = open({ path: (await filledStore()).path, encoding: "string", readOnly: true });
  expect([[...database.getRange()], database.getStats().entryCount]).toEqual([[{ key: "format", value: "2" }], 1]);
  await database.close();
});

test("when its file can grow no more, writes fail with the reason, and tasks' events leave room for a stop", async () => {
  const directory = folder();
  const program = `
    const store = await (await import(process.argv[1])).openStore(process.argv[2], { warn() {}, onLull() {} });
    let stored = 0;
    const write = (table, key, value) => store.write([{ table, key, value }]);
    const fill = async (table, size) => { for (;; stored++) await write(table, String(stored), "x".repeat(size)); };
    const message = await fill("runner", 20_000).catch((error) => error.message);
    await write("jobs", "stop", "x".repeat(500_000));
    await store.close();
    console.log(JSON.stringify({ stored, message }));`;
  const module = new URL("./open-store.ts", import.meta.url).href;
  const node = [process.execPath, "--conditions=@cgwarden/source", "--input-type=module", "-e", program];
  const limited = ["-c", 'ulimit -f 9000; exec "$@"', "sh", ...node, module, directory];
  const { stored, message } = JSON.parse((await promisify(execFile)("sh", limited)).stdout);
  expect(message).toMatch(/^Cannot write to the store .*EFBIG/);
  const store = await openIn(directory);
  expect([store.values("runner").length, store.values("jobs").length]).toEqual([stored, 1]);
  await store.close();
});
