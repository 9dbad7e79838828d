import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { readJobFile } from "./job-file.ts";

const JOB = 'variable "a" { default = "default" }\njob "grüße" {\n  meta { a = var.a }\n}\n';
const directory = mkdtempSync(join(tmpdir(), "job files "));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

function file(name: string, content: string): string {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

function pipeIn(chunks: Iterable<Buffer>): void {
  vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from(chunks) as typeof process.stdin);
}

test("standard input, even a byte at a time, gives the same as a path with spaces", async () => {
  pipeIn(Array.from(Buffer.from(JOB), (byte) => Buffer.of(byte)));
  const fromPath = await readJobFile(file("my job.hcl", JOB));
  expect(fromPath).toMatchObject({ parsed: { ID: "grüße" }, source: JOB, format: "hcl2" });
  expect(await readJobFile("-")).toEqual(fromPath);
});

test("endless input is refused at the size limit", async () => {
  pipeIn({ [Symbol.iterator]: () => ({ next: () => ({ value: Buffer.alloc(65_536, " ") }) }) });
  await expect(readJobFile("-")).rejects.toThrow(/<stdin>:1:1: The file is larger than the limit/);
  await expect(readJobFile("/dev/zero")).rejects.toThrow(/larger than the limit/);
});

test("a variable's value may hold = and wins over a file's", async () => {
  const [path, varFiles] = [file("a.hcl", JOB), [file("a.vars", 'a = "file"')]];
  expect((await readJobFile(path, { varFiles })).parsed.Meta).toEqual({ a: "file" });
  expect((await readJobFile(path, { varFiles, vars: ["a=x=y"] })).parsed.Meta).toEqual({ a: "x=y" });
});

test("what cannot be read is named, with the reason", async () => {
  const path = file("b.hcl", JOB);
  await expect(readJobFile(directory)).rejects.toThrow(/Cannot read the job file .*: it is a folder/);
  await expect(readJobFile(path, { varFiles: ["/no/such"] })).rejects.toThrow(
    /variable file \/no\/such: there is no such/,
  );
  await expect(readJobFile(path, { vars: ["a"] })).rejects.toThrow('--var takes name=value, not "a".');
});
