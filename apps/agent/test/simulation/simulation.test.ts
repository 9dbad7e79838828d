import { expect, test } from "vitest";
import { describeFailure, playHistory } from "./history.ts";

const BATCH = 10;

test.each([1, 11, 21, 31])("random histories from seed %i keep every invariant", async (first) => {
  let launches = 0;
  for (let seed = first; seed < first + BATCH; seed++) {
    const outcome = await playHistory(seed);
    if (outcome.violation) expect.fail(`${describeFailure(seed, outcome)}\nSee it with: pnpm simulate --seed ${seed}`);
    launches += outcome.launches;
  }
  expect(launches).toBeGreaterThan(3 * BATCH);
});

test("a seed replays the same history", async () => {
  expect(await playHistory(7, true)).toEqual(await playHistory(7, true));
});
