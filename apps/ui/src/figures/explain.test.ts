import { expect, test } from "vitest";
import { explain } from "./explain.ts";

const nowMs = 1e9;
const running = { State: "running", Failed: false, Events: [] };
const history = (figures, seconds = 120) => ({
  nowMs,
  points: Array.from({ length: seconds }, (_, at) => ({
    atMs: nowMs - (seconds - 1 - at) * 1000,
    seconds: 1,
    ...figures,
  })),
});
const killed = (agoMs, peak, oom_killed = "true") => {
  const Time = (nowMs - agoMs) * 1e6;
  const Details = { memory_limit_bytes: `${2 ** 25}`, memory_peak_bytes: `${peak}` };
  return [
    { Type: "Out Of Memory", Time, Details },
    { Type: "Terminated", Time, Details: { oom_killed } },
  ];
};

test.each([
  [{ throttledPercent: 62, cpuPressurePercent: 70 }, "Held back by its CPU limit for 62% of the last minute."],
  [{ throttledPercent: 5, cpuPressurePercent: 45 }, "Waited for a free CPU for 40% of the last minute."],
  [{ memoryPressurePercent: 30, memoryLimitHits: 1 }, "Held back by its memory limit for 30% of the last minute."],
  [{ memoryPressurePercent: 30, ioPressurePercent: 20 }, "Waited for memory for 30% of the last minute."],
  [{ ioPressurePercent: 20 }, "Waited for a disk for 20% of the last minute."],
  [{ forksRefused: 1 }, "Refused a new process 60 times in the last minute, by a limit on their number."],
  [{ workingSetBytes: 1000, memoryLimitBytes: 1024 }, "Uses 1000 B of its memory limit of 1 KiB."],
  [{ cpuPressurePercent: 1 }, "The kernel has hardly held it back in the last minute."],
  [{ cpuPercent: 100 }, undefined],
])("%j is told as %s", (figures, sentence) => {
  expect(explain(history(figures), running)?.sentence).toBe(sentence);
});

test("it speaks only of the time that it has seen", () => {
  expect(explain(history({ throttledPercent: 50 }, 2), running)).toBeUndefined();
  expect(explain(history({ throttledPercent: 50 }, 9), running)?.sentence).toContain("of the last 9 seconds");
});

test("a kill is blamed on the limit only if the task reached it, and is forgotten once the task has long run again", () => {
  const said = (Events, State = "running") => explain(history({}), { ...running, State, Events })?.sentence;
  expect(said(killed(5000, 2 ** 25))).toBe("Killed for lack of memory 5 seconds ago, at its limit of 32 MiB.");
  expect(said(killed(5000, 2 ** 20))).toContain("though below its limit");
  expect(said(killed(5000, 2 ** 25, "false"))).toMatch(/^One of its processes was killed/);
  expect(said(killed(3_600_000, 2 ** 25))).toBeUndefined();
  expect(said(killed(3_600_000, 2 ** 25), "dead")).toContain("1 hour ago");
});
