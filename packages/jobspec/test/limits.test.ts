import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadJob } from "../src/index.ts";
import { OVERSIZED } from "./oversized.ts";
import { jobWith } from "./support.ts";

test("each oversized job is refused with its limit, under a 256 MB heap", { timeout: 300_000 }, async () => {
  const child = fileURLToPath(new URL("oversized.child.ts", import.meta.url));
  const flags = ["--conditions=@cgwarden/source", "--max-old-space-size=256"];
  const lines = (await promisify(execFile)(process.execPath, [...flags, child])).stdout.trimEnd().split("\n");
  expect(lines).toHaveLength(Object.keys(OVERSIZED).length);
  expect(lines.filter((line) => !/the limit of|too large/.test(line))).toEqual([]);
});

test("long chains of locals and of operators cost no stack", () => {
  const chain = Array.from({ length: 10_000 }, (_, index) => `v${index} = local.v${index + 1}`).join(";");
  const top = `locals {;${chain};v10000 = 0${" + 1".repeat(20_000)};}`;
  expect(loadJob(jobWith({ top, job: "meta { sum = local.v0 }" })).Meta).toEqual({ sum: "20000" });
});

test("each stated limit lets through what is just below it and refuses what is just above, in a minute of CPU and 256 MB", {
  timeout: 300_000,
}, async () => {
  const child = fileURLToPath(new URL("edges.child.ts", import.meta.url));
  const argv = [process.execPath, "--conditions=@cgwarden/source", "--max-old-space-size=256", child];
  const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -t 60; exec "$@"', "sh", ...argv]);
  const rows = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const refusal = expect.stringMatching(/limit of|at most|longer than/);
  expect(rows).toEqual(rows.map(([name]) => [name, "accepted", refusal]));
  expect(rows).toHaveLength(13);
});
