import { appendFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "@cgwarden/core";
import { expect, onTestFinished, test } from "vitest";
import { LogCopy } from "./log-copy.ts";
import { tailLogFile } from "./podman-file.ts";

const line = (nanos, text) => `2026-01-01T00:00:00.00000000${nanos}+00:00 ${text}\n`;

test("half a line waits for its rest, a rotated file is read to its end, and a later agent repeats nothing", async () => {
  const directory = mkdtempSync(join(tmpdir(), "tail-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "ctr.log");
  const output = (stream) => readFileSync(join(directory, `t.${stream}.0`), "utf8");
  let saved = null;
  const tail = (ended) => {
    const parts = { saved, save: (cursor) => (saved = cursor), notify() {} };
    const copy = new LogCopy({ directory, name: "t", maxFiles: 2, maxFileBytes: 1000 }, parts);
    return tailLogFile(path, copy, { clock: systemClock, ended, closed: new AbortController().signal });
  };
  expect(await tail(AbortSignal.abort())).toBe(false);

  writeFileSync(path, line(1, "stdout F one") + line(1, "stdout P tw") + line(2, "stdout F o").slice(0, 40));
  const container = new AbortController();
  const tailing = tail(container.signal);
  await expect.poll(() => output("stdout")).toBe("one\ntw");
  appendFileSync(path, line(2, "stdout F o").slice(40) + line(3, "stderr F "));
  writeFileSync(`${path}.tmp`, line(4, "stdout F three"));
  renameSync(`${path}.tmp`, path);
  container.abort();
  await tailing;
  appendFileSync(path, line(4, "stdout F three"));
  await tail(AbortSignal.abort());
  expect([output("stdout"), output("stderr")]).toEqual(["one\ntwo\nthree\nthree\n", "\n"]);
});
