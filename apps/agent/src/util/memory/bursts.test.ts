import { createVirtualClock } from "@cgwarden/fake-fs";
import { expect, test, vi } from "vitest";
import { BurstWatch } from "./bursts.ts";

test("a burst is over at the first lull, which a trickle does not put off, and is told once", async () => {
  const [clock, onOver] = [createVirtualClock(), vi.fn()];
  const bursts = new BurstWatch(100, onOver, clock);
  const workFor = async (seconds, perSecond) => {
    for (let second = 0; second < seconds; second++) {
      bursts.count(perSecond);
      await clock.advance(1000);
    }
  };
  await workFor(60, 1);
  await workFor(60, 50);
  expect(onOver).not.toHaveBeenCalled();
  await workFor(60, 1);
  expect([onOver.mock.calls.length, clock.pending]).toEqual([1, 0]);
});
