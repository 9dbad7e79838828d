import fc from "fast-check";
import { expect, test } from "vitest";
import { SteadyClock } from "./steady-clock.ts";

const NOISE_MS = 499;

test("through any steps and restarts it never falls behind real time, and still tells what the host showed", () => {
  const step = fc.record({
    waitMs: fc.integer({ min: 1, max: 5 }).map((seconds) => seconds * 1000),
    setMs: fc.constantFrom(0, 0, -2000, -3_600_000, 2000, 7_200_000),
    restarts: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      let [realMs, offsetMs] = [0, 1e12];
      const wall = { now: () => realMs + offsetMs };
      let clock = new SteadyClock(wall, () => realMs);
      const stamps = [[clock.now(), wall.now()]];
      for (const { waitMs, setMs, restarts } of steps) {
        const { state } = clock;
        realMs += waitMs;
        offsetMs += setMs;
        if (restarts) clock = new SteadyClock(wall, () => realMs, state);
        expect(clock.now() - state.latestMs).toBeGreaterThanOrEqual(restarts ? 0 : waitMs - NOISE_MS);
        if (clock.now() > state.latestMs) stamps.push([clock.now(), wall.now()]);
      }
      for (const [atMs, shownMs] of stamps) expect(clock.wallTime(atMs)).toBe(shownMs);
    }),
    { seed: 1, numRuns: 500 },
  );
});
