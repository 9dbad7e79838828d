import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { listFiles, sendFile, statFile } from "./files.ts";
import { collector } from "./output.test-support.ts";

const WHOLE = { origin: "start", offset: 0, follow: false, plain: true };
let top: string;
let root: string;

beforeEach(() => {
  top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "files-")));
  root = join(top, "a");
  for (const folder of ["a/web/local", "a/web/secrets", "a/alloc/secrets", "a-sibling"]) {
    fs.mkdirSync(join(top, folder), { recursive: true });
  }
  fs.writeFileSync(join(top, "a-sibling/note"), "FORBIDDEN");
  fs.writeFileSync(join(root, "web/secrets/note"), "FORBIDDEN");
  fs.writeFileSync(join(root, "web/local/note"), "0123456789");
  fs.chmodSync(join(root, "web/local/note"), 0o640);
});
afterEach(() => fs.rmSync(top, { recursive: true }));

async function read(path, request = {}) {
  const output = collector();
  await sendFile(root, { ...WHOLE, ...request, path }, output);
  return output.text();
}

test("a file is read whole, from an offset, from its end or up to a limit", async () => {
  expect(await read("/web/./local/../local/note")).toBe("0123456789");
  expect(await read("web/local/note", { offset: 2, limit: 3 })).toBe("234");
  expect(await read("web/local/note", { origin: "end", offset: 4 })).toBe("6789");
  expect(await read("web/local/note", { origin: "end", offset: 99 })).toBe("0123456789");
});

test("a list shows modes as Go does, follows no symlink and survives a name that is not UTF-8", async () => {
  fs.symlinkSync("/etc", join(root, "web/local/out"));
  fs.writeFileSync(Buffer.concat([Buffer.from(`${root}/web/local/z`), Buffer.from([0xff])]), "");
  expect(await listFiles(root, "web/local")).toMatchObject([
    { Name: "note", FileMode: "-rw-r-----", Size: 10, IsDir: false },
    { Name: "out", FileMode: "Lrwxrwxrwx", IsDir: false },
    { Name: "z\ufffd" },
  ]);
});

test.each([
  "../a-sibling/note",
  "web/../../a-sibling/note",
  "../nothing",
  "web/secrets/note",
  "web//secrets",
  "alloc/../web/secrets/nothing",
])("%s is refused, whether or not it exists", async (path) => {
  for (const attempt of [() => read(path), () => statFile(root, path), () => listFiles(root, path)]) {
    await expect(attempt()).rejects.toMatchObject({ status: 403 });
  }
});

test("a symlink works within the allocation, but leads neither out nor into secrets", async () => {
  const through = (target) => {
    fs.rmSync(join(root, "web/local/link"), { force: true });
    fs.symlinkSync(target, join(root, "web/local/link"));
    return read("web/local/link/note");
  };
  for (const target of [".", "../local", `${root}/web/local`]) expect(await through(target)).toBe("0123456789");
  for (const target of [
    "../../../a-sibling",
    `${top}/a-sibling`,
    `${root}/../a-sibling`,
    "../secrets",
    `${root}/web/secrets`,
  ]) {
    await expect(through(target)).rejects.toMatchObject({ status: 403 });
  }
  await expect(through("link")).rejects.toThrow("Too many levels");
});

test("a folder swapped for a symlink during requests never leads out", async () => {
  const [folder, parked] = [join(root, "web/local"), join(root, "web/parked")];
  let reading = true;
  const swapping = (async () => {
    while (reading) {
      fs.renameSync(folder, parked);
      fs.symlinkSync(join(top, "a-sibling"), folder);
      await breathe();
      fs.unlinkSync(folder);
      fs.renameSync(parked, folder);
      await breathe();
    }
  })();
  const seen = new Set();
  for (let attempt = 0; attempt < 150 || !seen.has(403) || !seen.has("0123456789"); attempt++) {
    seen.add(await read("web/local/note").catch((error) => error.status));
  }
  reading = false;
  await swapping;
  expect([...seen].filter((outcome) => !["0123456789", 403, 404, 409].includes(outcome))).toEqual([]);
});

test("no path gives a forbidden file or leaks a descriptor", async () => {
  fs.symlinkSync("..", join(root, "web/up"));
  const names = fc.constantFrom("..", ".", "", "web", "up", "local", "secrets", "alloc", "a", "a-sibling");
  const open = () => fs.readdirSync("/proc/self/fd").length;
  const before = open();
  await fc.assert(
    fc.asyncProperty(fc.array(names, { maxLength: 6 }), async (parts) => {
      expect(await read([...parts, "note"].join("/")).catch((error) => error.status)).toBeOneOf([
        "0123456789",
        403,
        404,
      ]);
    }),
    { seed: 1, numRuns: 150 },
  );
  expect(open()).toBe(before);
});

test("a FIFO, a folder and a NUL are refused at once", async () => {
  execFileSync("mkfifo", [join(root, "web/local/pipe")]);
  await expect(read("web/local/pipe")).rejects.toThrow("not a regular file");
  await expect(listFiles(root, "web/local/pipe")).rejects.toThrow("not a directory");
  await expect(read("web")).rejects.toThrow("is a directory");
  await expect(read("web\0")).rejects.toMatchObject({ status: 400 });
});

test("a followed file reports growth, truncation and deletion", async () => {
  const path = join(root, "web/local/note");
  const output = collector();
  const sending = sendFile(
    root,
    { path: "web/local/note", origin: "end", offset: 2, follow: true, plain: false },
    output,
  );
  const steps = [() => fs.appendFileSync(path, "+"), () => fs.truncateSync(path), () => fs.rmSync(path)];
  for (const [count, step] of steps.entries()) {
    await vi.waitUntil(() => output.frames().length > count, 20_000);
    step();
  }
  await sending;
  expect(output.frames().map((frame) => frame.FileEvent ?? [atob(frame.Data), frame.Offset])).toEqual([
    ["89", 10],
    ["+", 11],
    "file truncated",
    "file deleted",
  ]);
});
