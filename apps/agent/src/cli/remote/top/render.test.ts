import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { renderPlain, renderScreen } from "./render.ts";
import { SORT_KEYS } from "./sort-keys.ts";

const MIB = 2 ** 20;
const task = (job, cpuPercent, usageBytes) => ({
  allocationId: "5f3a9c1e-0000",
  job,
  namespace: "prod",
  group: "front",
  task: "main",
  state: "running",
  restarts: 2,
  oomKills: 1,
  memoryLimitBytes: 100 * MIB,
  stats: { memory: { usageBytes, peakBytes: 90 * MIB }, pids: { current: 3 } },
  rates: { cpuPercent },
});
const view = { columns: 160, rows: 10, sortKey: "cpu", reversed: false, skipped: 0 };

test("the plain table has one word a column, and a dash for what is unknown", () => {
  const rows = renderPlain([task("idle", 0, 60 * MIB), task("busy", 99.5, MIB)], "cpu")
    .trim()
    .split("\n");
  expect(rows.map((row) => row.split(/ +/).join(" "))).toEqual([
    "ALLOC JOB/TASK STATE CPU% THR% MEM LIMIT PEAK PIDS IO_R/W PSI_C/M/I OOM RESTARTS GROUP NAMESPACE",
    "5f3a9c1e busy/main running 99.5 - 1.0M 100M 90M 3 -/- -/-/- 1 2 front prod",
    "5f3a9c1e idle/main running 0.0 - 60M 100M 90M 3 -/- -/-/- 1 2 front prod",
  ]);
});

test("a bar shows memory against its limit, and rows follow the chosen order", () => {
  const tasks = [task("busy", 99, MIB), task("fat", 0, 60 * MIB)];
  expect(renderScreen(tasks, { ...view, sortKey: "memory" })[2]).toMatch(/fat\/main.* 100M \[\|{6} {4}\]/);
  expect(renderScreen(tasks, { ...view, sortKey: "memory", reversed: true })[2]).toContain("busy");
});

test("a narrow terminal keeps the name, CPU, memory, restarts and the sorted column", () => {
  const [, headings] = renderScreen([task("web", 1, MIB)], { ...view, columns: 36, sortKey: "pids" });
  expect(headings.split(/ +/)).toEqual(["JOB/TASK", "CPU%", "MEM", "PIDS", "RESTARTS"]);
});

test("80 columns have room for restarts, the group and the namespace", () => {
  const [, , row] = renderScreen([task("a-job-with-a-long-name", 1, MIB)], { ...view, columns: 80 });
  expect(row).toMatch(/^5f3a9c1e a-job.*\/main .* 2 front prod/);
});

test("a long name loses the end of its job, not its task", () => {
  expect(renderScreen([task("a".repeat(60), 1, MIB)], { ...view, columns: 50 })[2]).toContain("aa~/main ");
});

test("no name overflows a terminal of any size or puts a control character on it", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "界", "\x1b[2J", "\n", "\x9b", "é"), maxLength: 30 });
  const size = fc.record({
    columns: fc.integer({ min: 1, max: 200 }),
    rows: fc.integer({ min: 1, max: 12 }),
    sortKey: fc.constantFrom(...SORT_KEYS),
  });
  fc.assert(
    fc.property(fc.array(name, { maxLength: 5 }), size, (names, chosen) => {
      const lines = renderScreen(
        names.map((job) => task(job, 1234.5, MIB)),
        { ...view, ...chosen },
      );
      expect(lines).toHaveLength(chosen.rows);
      expect(lines.filter((line) => stringWidth(line) > chosen.columns || /\p{Cc}/u.test(line))).toEqual([]);
    }),
    { seed: 3, numRuns: 150 },
  );
});
