import { expect, test } from "vitest";
import { harness, job, ref } from "./harness.ts";

const reschedule = (...lines: string[]) => `reschedule {\n${lines.join("\n")}\n}`;
const once = reschedule(
  "attempts = 1",
  'interval = "1h"',
  'delay = "5s"',
  'delay_function = "constant"',
  "unlimited = false",
);

test.each(["batch", "sysbatch"])("a %s job that has completed is not run again, also after a restart", async (type) => {
  const h = await harness();
  await h.scheduler.register(job({ type }));
  await h.end(h.running());
  await h.restart();
  await h.scheduler.register(job({ type }));
  expect(h.applied).toHaveLength(1);
  expect(h.scheduler.progress(ref())).toMatchObject({ outcome: "complete" });
  expect(h.scheduler.state.job(ref())?.Status).toBe("dead");
  await h.scheduler.register(job({ type, arg: "2" }));
  expect(h.running()).toHaveLength(1);
});

test("a failed allocation is replaced after its delay, across a restart, until the attempts are spent", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch", group: once }));
  const [first] = h.running();
  await h.end(h.running(), "failed");
  expect(h.scheduler.progress(ref())).toEqual({ live: 0, blocked: [], rescheduleAtMs: h.clock.now() + 5000 });
  await h.clock.advance(4999);
  await h.restart();
  expect(h.running()).toEqual([]);
  await h.clock.advance(1);
  expect(h.running()).toMatchObject([{ PreviousAllocation: first?.ID }]);
  await h.end(h.running(), "failed");
  expect(h.scheduler.progress(ref())?.outcome).toBe("failed");
  expect(h.scheduler.state.evaluations().every(({ Status }) => Status === "complete")).toBe(true);
});

test.each([
  ["exponential", [5, 10, 20, 30, 30]],
  ["fibonacci", [5, 5, 10, 15, 25, 30]],
])("%s delays grow up to max_delay", async (name, expected) => {
  const h = await harness({ oneShot: true });
  await h.scheduler.register(
    job({ group: reschedule('delay = "5s"', `delay_function = "${name}"`, 'max_delay = "30s"') }),
  );
  const delays = [];
  for (const _ of expected) {
    await h.end(h.running(), "failed");
    const delayMs = (h.scheduler.progress(ref())?.rescheduleAtMs ?? 0) - h.clock.now();
    delays.push(delayMs / 1000);
    await h.clock.advance(delayMs);
  }
  expect(delays).toEqual(expected);
});

test("stopping a job cancels its reschedule", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch", group: once }));
  await h.end(h.running(), "failed");
  await h.scheduler.deregister(ref());
  await h.clock.advance(10_000);
  expect(h.applied).toHaveLength(1);
  expect(h.scheduler.progress(ref())?.outcome).toBe("stopped");
});

test("a failed system job is retried only by running it again", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "system" }));
  await h.end(h.running(), "failed");
  await h.clock.advance(24 * 3_600_000);
  expect(h.scheduler.progress(ref())?.outcome).toBe("failed");
  await h.scheduler.register(job({ type: "system" }));
  expect(h.running()).toHaveLength(1);
});

test("what ended while the agent was away is learnt at the next start", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch" }));
  await h.scheduler.close();
  await h.end(h.running());
  await h.restart();
  expect(h.scheduler.progress(ref())?.outcome).toBe("complete");
});

test("a batch job cut short by a drain runs again at the next start", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch" }));
  await h.scheduler.drain();
  await h.end(h.stopping());
  expect(h.running()).toEqual([]);
  await h.restart();
  expect(h.running()).toHaveLength(1);
});

test("on a full disk a request changes nothing, and reports are stored once there is room", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch" }));
  h.disk.full = true;
  await expect(h.scheduler.register(job({ id: "new", memory: 900 }))).rejects.toThrow("disk full");
  await h.end(h.running());
  expect([h.scheduler.state.jobs().length, h.applied.length, h.errors.length]).toEqual([1, 1, 1]);
  h.disk.full = false;
  await h.clock.advance(1000);
  expect(h.scheduler.progress(ref())?.outcome).toBe("complete");
  await h.scheduler.register(job({ id: "new", memory: 1000 }));
  expect(h.running("new")).toHaveLength(1);
});

test("a batch larger than the node runs each slot once, while old folders go", async () => {
  const h = await harness({ collection: { maxAllocations: 5, intervalMs: 60_000 } });
  await h.scheduler.register(job({ type: "batch", count: 95 }));
  while (h.running().length > 0) {
    await h.end(h.running());
    await h.clock.advance(61_000);
    expect(h.known.size).toBeLessThanOrEqual(15);
  }
  expect(new Set(h.applied.map(({ Name }) => Name)).size).toBe(95);
  expect(h.applied).toHaveLength(95);
  expect(h.scheduler.state.summary(ref())?.Summary.g?.Complete).toBe(95);
});

test("finished jobs are bounded in number and age, and then no timer is left", async () => {
  const h = await harness();
  for (let round = 0; round < 40; round++) {
    const ids = Array.from({ length: 10 }, (_, index) => `j${round}-${index}`);
    await Promise.all(ids.map((id) => h.scheduler.register(job({ id, type: "batch" }))));
    await h.end(h.running());
  }
  await h.clock.advance(120_000);
  expect(h.scheduler.state.jobs()).toHaveLength(250);
  await h.clock.advance(5 * 3_600_000);
  const tables = ["jobs", "versions", "allocations", "evaluations", "deployments"] as const;
  expect(tables.flatMap((table) => h.store.values(table))).toEqual([]);
  expect([h.known.size, h.clock.pending]).toEqual([0, 0]);
});

test("a job that is updated for ever keeps a bounded history and its totals", async () => {
  const h = await harness({ collection: { maxAllocations: 2, intervalMs: 60_000 } });
  for (let version = 0; version < 30; version++) {
    await h.scheduler.register(job({ arg: `${version}` }));
    await h.end(h.stopping());
    await h.judge(h.running());
  }
  await h.clock.advance(180_000);
  await h.restart();
  const { state } = h.scheduler;
  const sizes = [state.versions(ref()), state.allocations(), state.evaluations(), state.deployments()];
  expect(sizes.map(({ length }) => length)).toEqual([6, 3, 10, 10]);
  expect(state.summary(ref())?.Summary.g).toMatchObject({ Complete: 29, Running: 1 });
});

test("collecting on request removes what has ended and nothing that runs", async () => {
  const h = await harness();
  await h.scheduler.register(job({ id: "done", type: "batch" }));
  await h.end(h.running());
  await h.scheduler.register(job());
  await h.scheduler.collectGarbage();
  expect(h.scheduler.state.jobs().map(({ ID }) => ID)).toEqual(["web"]);
  expect(h.known.size).toBe(1);
});

test("an ended allocation whose collection was cut short is not handed back to run", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "batch" }));
  await h.end(h.running());
  h.known.clear();
  await h.restart();
  expect(h.running()).toEqual([]);
  expect(h.scheduler.progress(ref())?.outcome).toBe("complete");
});
