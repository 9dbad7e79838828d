import { createVirtualClock } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { defaultTemplateConfig } from "../../config/template-settings.ts";
import { Quiet, waitOf } from "./quiet.ts";

test("changes that keep coming are held back for max at most, and a lone one for min", async () => {
  const clock = createVirtualClock();
  const [startMs, times] = [clock.now(), []];
  const quiet = new Quiet(clock, () => times.push(clock.now() - startMs));
  for (let round = 0; round < 7; round++) {
    quiet.touch("a", { minMs: 100, maxMs: 450 });
    await clock.advance(80);
  }
  await clock.advance(1000);
  expect(times).toEqual([450, 580]);
});

test("a template's wait keeps within the agent's bounds, and max is four times min by default", () => {
  const config = { ...defaultTemplateConfig, waitBounds: { minMs: 1000, maxMs: 9000 } };
  const wait = (Min, Max) => waitOf({ Wait: { Min, Max } }, config);
  expect([wait(0, 60e9), wait(2e9, null), waitOf({}, config)]).toEqual([
    { minMs: 1000, maxMs: 9000 },
    { minMs: 2000, maxMs: 8000 },
    { minMs: 5000, maxMs: 240_000 },
  ]);
});
