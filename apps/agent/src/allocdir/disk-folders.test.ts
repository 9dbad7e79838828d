import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createFolders } from "./disk-folders.ts";

const folder = { task: "t", isolated: false };

async function built() {
  const base = mkdtempSync(join(tmpdir(), "cgwarden-"));
  onTestFinished(() => rmSync(base, { recursive: true }));
  const outside = join(base, "outside");
  mkdirSync(outside);
  writeFileSync(join(outside, "file"), "untouched");
  const folders = createFolders(join(base, "allocs"), {});
  await folders.build("a1", folder);
  const write = (path) => folders.write("a1", folder, [{ path, content: "new", mode: 0o640 }]);
  return { folders, outside, write, inside: (path) => join(folders.pathOf("a1"), path) };
}

test("a task gets Nomad's folders, and a template its parents and its mode", async () => {
  const { write, inside } = await built();
  await write("t/local/a/b.conf");
  expect([readdirSync(inside("alloc")), readdirSync(inside("t"))]).toEqual([
    ["data", "logs", "tmp"],
    ["local", "secrets", "tmp"],
  ]);
  expect([statSync(inside("t/local/a/b.conf")).mode & 0o777, statSync(inside("t/secrets")).mode & 0o777]).toEqual([
    0o640, 0o700,
  ]);
});

test("any user may add to the shared folder, and none may replace another's entry there", async () => {
  const { inside } = await built();
  expect(statSync(inside("alloc")).mode & 0o7777).toBe(0o1777);
});

test("a template is never written through a link that a task planted", async () => {
  const { write, inside, outside } = await built();
  symlinkSync(outside, inside("t/local/folder"));
  symlinkSync(join(outside, "file"), inside("t/local/file"));
  await expect(write("t/local/folder/file")).rejects.toThrow(/symbolic link/);
  await write("t/local/file");
  expect([readFileSync(join(outside, "file"), "utf8"), readFileSync(inside("t/local/file"), "utf8")]).toEqual([
    "untouched",
    "new",
  ]);
});

test("a task's name never leads out of the allocation's folder", async () => {
  const { folders, inside } = await built();
  for (const task of ["..", "../../x", "a\nb", "alloc"]) await folders.build("a1", { task, isolated: false });
  expect(readdirSync(inside(".."))).toEqual(["a1"]);
  expect(readdirSync(inside("."))).toEqual(["%2e.", "%61lloc", "..%2f..%2fx", "a%0ab", "alloc", "t"]);
});

test("removal does not follow links", async () => {
  const { folders, inside, outside } = await built();
  symlinkSync(outside, inside("t/local/folder"));
  await folders.remove("a1");
  expect([readdirSync(inside("..")), readdirSync(outside)]).toEqual([[], ["file"]]);
});
