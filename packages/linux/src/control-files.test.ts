import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, expect, test } from "vitest";
import { readControlFile, writeControlFile } from "./control-files.ts";

const folder = mkdtempSync(`${tmpdir()}/control-`);
afterAll(() => rmSync(folder, { recursive: true }));

test.each([0, 5, 2 ** 15, 100_000])("%i characters read back as written, also across chunks", (length) => {
  const path = `${folder}/é${length}`;
  const text = `x${"é".repeat(length)}`.slice(0, length + Math.sign(length));
  writeFileSync(path, "");
  writeControlFile(path, text);
  expect(readControlFile(path)).toBe(text);
});

test("failures carry their errno, and a write creates no file", () => {
  const code = (code) => expect.objectContaining({ code });
  expect(() => writeControlFile(`${folder}/missing`, "1")).toThrow(code("ENOENT"));
  expect(existsSync(`${folder}/missing`)).toBe(false);
  expect(() => readControlFile(folder)).toThrow(code("EISDIR"));
  expect(() => writeControlFile("/dev/full", "1")).toThrow(code("ENOSPC"));
  expect(() => readControlFile(`${folder}\0`)).toThrow(code("EINVAL"));
});
