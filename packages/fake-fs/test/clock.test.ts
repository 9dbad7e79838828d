import { sleep } from "@cgwarden/core";
import { expect, test } from "vitest";
import { createVirtualClock } from "../src/index.ts";

test("advance fires timers in order, those set on the way included", async () => {
  const clock = createVirtualClock({ start: 0 });
  const times: number[] = [];
  const note = () => times.push(clock.now());
  clock.after(25, note);
  clock.after(5, note)();
  clock.after(31, note);
  void sleep(clock, 10)
    .then(note)
    .then(() => sleep(clock, 10))
    .then(note);
  await clock.advance(30);
  expect([times, clock.now(), clock.pending]).toEqual([[10, 20, 25], 30, 1]);
});

test("run takes as long as the work does, and gives up at its limit", async () => {
  const clock = createVirtualClock({ start: 0 });
  expect(await clock.run(sleep(clock, 5000).then(clock.now))).toBe(5000);
  await expect(clock.run(sleep(clock, 5000), 100)).rejects.toThrow("unsettled after 100 ms");
});

test("an automatic clock needs no driving", async () => {
  const clock = createVirtualClock({ start: 0, auto: true });
  await sleep(clock, 3_600_000);
  expect(clock.now()).toBe(3_600_000);
});
