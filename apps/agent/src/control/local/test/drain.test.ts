import { expect, test } from "vitest";
import { harness, job, ref } from "./harness.ts";

const HOUR = { Deadline: 3600e9, IgnoreSystemJobs: false };

async function busy() {
  const h = await harness();
  await h.scheduler.register(job({ count: 3, group: "migrate { max_parallel = 2 }" }));
  await h.scheduler.register(job({ id: "batch", type: "batch" }));
  await h.scheduler.register(job({ id: "system", type: "system" }));
  await h.judge(h.running());
  return Object.assign(h, {
    leaving: () => h.stopping().map(({ JobID }) => JobID),
    standing: () => h.scheduler.state.standing?.(),
  });
}

test("a drain stops services in batches, lets batch work finish, and stops system jobs last", async () => {
  const h = await busy();
  await h.scheduler.setDrain({ spec: HOUR, meta: { message: "new disk" } });
  for (const expected of [["web", "web"], ["web"], []]) {
    await h.restart();
    expect(h.leaving()).toEqual(expected);
    await h.end(h.stopping());
  }
  await expect(h.scheduler.setEligibility(true)).rejects.toThrow("while it is draining");
  await h.end(h.running("batch"));
  expect(h.leaving()).toEqual(["system"]);
  await h.end(h.stopping());
  await h.restart();
  expect(h.standing()).toMatchObject({
    isEligible: false,
    lastDrain: { Status: "complete", Meta: { message: "new disk" } },
  });
  expect([h.standing()?.drain, h.running()]).toEqual([undefined, []]);
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/ineligible/);

  expect((await h.scheduler.setEligibility(true)).EvalIDs).toHaveLength(2);
  expect(h.running().map(({ JobID }) => JobID)).toEqual(["web", "web", "web", "system"]);
});

test.each([0, 7_200_000])("the deadline stops the rest, after %i ms with no agent too", async (downMs) => {
  const h = await busy();
  await h.scheduler.setDrain({ spec: { ...HOUR, IgnoreSystemJobs: true } });
  await h.scheduler.close();
  await h.clock.advance(downMs);
  await h.restart();
  if (downMs === 0) await h.clock.advance(3_600_000);
  expect(h.running().map(({ JobID }) => JobID)).toEqual(["system"]);
  await h.end(h.stopping());
  expect(h.standing()?.lastDrain?.Status).toBe("complete");
  await h.scheduler.setDrain({ markEligible: true });
  expect(h.running("batch")).toHaveLength(1);
});

test("a drain with no deadline waits for batch work for ever, until it is forced", async () => {
  const h = await busy();
  await h.scheduler.setDrain({ spec: { ...HOUR, Deadline: 0 } });
  await h.clock.advance(86_400_000);
  expect(h.running("batch")).toHaveLength(1);
  await h.scheduler.setDrain({ spec: { ...HOUR, Deadline: -1 } });
  expect(h.running()).toEqual([]);
});

test("a cancelled drain stops no more, and may leave the node ineligible", async () => {
  const h = await busy();
  await h.scheduler.setDrain({ spec: HOUR });
  await h.scheduler.setDrain({});
  await h.end(h.stopping());
  await h.clock.advance(7_200_000);
  expect(h.running()).toHaveLength(3);
  expect(h.standing()).toMatchObject({ isEligible: false, lastDrain: { Status: "canceled" } });
});

test("an ineligible node keeps what it runs, and the wait fails no deployment", async () => {
  const h = await busy();
  await h.scheduler.setEligibility(false);
  await h.scheduler.register(job({ count: 3, arg: "2" }));
  await h.scheduler.register(job({ id: "new" }));
  expect([h.leaving(), h.running("new")]).toEqual([[], []]);
  await h.scheduler.setEligibility(true);
  expect([h.leaving(), h.running("new").length]).toEqual([["web"], 1]);
  await h.scheduler.setEligibility(false);
  await h.clock.advance(3_600_000);
  await h.scheduler.setEligibility(true);
  expect(h.scheduler.state.deployments(ref())[0]?.Status).toBe("running");
  await h.clock.advance(600_000);
  expect(h.scheduler.state.deployments(ref())[0]?.Status).toBe("failed");
});

test("a request that changes nothing names an index that exists", async () => {
  const h = await busy();
  expect((await h.scheduler.setEligibility(true)).Index).toBe(h.scheduler.state.index());
});
