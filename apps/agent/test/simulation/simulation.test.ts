import { expect, test } from "vitest";
import { describeFailure, playHistory } from "./history.ts";

const SEEDS = Array.from({ length: 42 }, (_, index) => index + 1);

test.each(SEEDS)("the random history of seed %i keeps every invariant", async (seed) => {
  const outcome = await playHistory(seed);
  const failure = `${describeFailure(seed, outcome)}\nSee it with: pnpm simulate --seed ${seed}`;
  expect(outcome.violation, failure).toBeUndefined();
});

test("a seed replays the same history, in which tasks run", async () => {
  const outcome = await playHistory(7, true);
  expect(outcome.launches).toBeGreaterThan(0);
  expect(await playHistory(7, true)).toEqual(outcome);
});

test("the first histories come to canaries, a promotion, a drain and periodic launches", async () => {
  const missing = new Set(["gated", "promoted", "drained", "launched"]);
  for (const seed of SEEDS) {
    if (missing.size === 0) break;
    for (const [name, count] of Object.entries((await playHistory(seed)).tally)) if (count > 0) missing.delete(name);
  }
  expect([...missing]).toEqual([]);
});
