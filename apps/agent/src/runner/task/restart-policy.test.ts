import { expect, test } from "vitest";
import { decideRestart } from "./restart-policy.ts";

const policy = { Attempts: 2, Interval: 60e9, Delay: 4e9, Mode: "delay" };

test("jitter adds up to a quarter of the delay", () => {
  const delays = [0, 0.5, 1].map((random) => decideRestart(policy, { sinceMs: 0, count: 0 }, 0, random).delayMs);
  expect(delays).toEqual([4000, 4500, 5000]);
});

test("past its attempts, mode delay waits for the end of the interval and mode fail gives up", () => {
  const spent = { sinceMs: 0, count: 2 };
  expect(decideRestart(policy, spent, 10_000, 0)).toMatchObject({ restart: true, delayMs: 50_000 });
  expect(decideRestart({ ...policy, Mode: "fail" }, spent, 10_000, 0).restart).toBe(false);
});

test("a new interval has its attempts again", () => {
  const decision = decideRestart({ ...policy, Mode: "fail" }, { sinceMs: 0, count: 2 }, 60_000, 0);
  expect(decision).toMatchObject({ restart: true, window: { sinceMs: 60_000, count: 1 } });
});
