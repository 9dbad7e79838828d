import { expect, test } from "vitest";
import { bench, job, ref } from "./bench.ts";

const reschedule = (...lines: string[]) => `reschedule {\n${lines.join("\n")}\n}`;
const once = reschedule(
  "attempts = 1",
  'interval = "1h"',
  'delay = "5s"',
  'delay_function = "constant"',
  "unlimited = false",
);

test.each(["batch", "sysbatch"])("a %s job that has completed is not run again, also after a restart", async (type) => {
  const b = await bench();
  await b.scheduler.register(job({ type }));
  await b.end(b.running());
  await b.restart();
  await b.scheduler.register(job({ type }));
  expect(b.applied).toHaveLength(1);
  expect(b.scheduler.progress(ref())).toMatchObject({ outcome: "complete" });
  expect(b.scheduler.state.job(ref())?.Status).toBe("dead");
  await b.scheduler.register(job({ type, arg: "2" }));
  expect(b.running()).toHaveLength(1);
});

test("a failed allocation is replaced after its delay, across a restart, until the attempts are spent", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch", group: once }));
  const [first] = b.running();
  await b.end(b.running(), "failed");
  expect(b.scheduler.progress(ref())).toEqual({ live: 0, blocked: [], rescheduleAtMs: b.clock.now() + 5000 });
  await b.clock.advance(4999);
  await b.restart();
  expect(b.running()).toEqual([]);
  await b.clock.advance(1);
  expect(b.running()).toMatchObject([{ PreviousAllocation: first?.ID }]);
  await b.end(b.running(), "failed");
  expect(b.scheduler.progress(ref())?.outcome).toBe("failed");
  expect(b.scheduler.state.evaluations().every(({ Status }) => Status === "complete")).toBe(true);
});

test.each([
  ["exponential", [5, 10, 20, 30, 30]],
  ["fibonacci", [5, 5, 10, 15, 25, 30]],
])("%s delays grow up to max_delay", async (name, expected) => {
  const b = await bench({ oneShot: true });
  await b.scheduler.register(
    job({ group: reschedule('delay = "5s"', `delay_function = "${name}"`, 'max_delay = "30s"') }),
  );
  const delays = [];
  for (const _ of expected) {
    await b.end(b.running(), "failed");
    const delayMs = (b.scheduler.progress(ref())?.rescheduleAtMs ?? 0) - b.clock.now();
    delays.push(delayMs / 1000);
    await b.clock.advance(delayMs);
  }
  expect(delays).toEqual(expected);
});

test("stopping a job cancels its reschedule", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch", group: once }));
  await b.end(b.running(), "failed");
  await b.scheduler.deregister(ref());
  await b.clock.advance(10_000);
  expect(b.applied).toHaveLength(1);
  expect(b.scheduler.progress(ref())?.outcome).toBe("stopped");
});

test("a failed system job is retried only by running it again", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "system" }));
  await b.end(b.running(), "failed");
  await b.clock.advance(24 * 3_600_000);
  expect(b.scheduler.progress(ref())?.outcome).toBe("failed");
  await b.scheduler.register(job({ type: "system" }));
  expect(b.running()).toHaveLength(1);
});

test("what ended while the agent was away is learnt at the next start", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch" }));
  await b.scheduler.close();
  await b.end(b.running());
  await b.restart();
  expect(b.scheduler.progress(ref())?.outcome).toBe("complete");
});

test("a batch job cut short by a drain runs again at the next start", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch" }));
  await b.scheduler.drain();
  await b.end(b.stopping());
  expect(b.running()).toEqual([]);
  await b.restart();
  expect(b.running()).toHaveLength(1);
});

test("on a full disk a request changes nothing, and reports are stored once there is room", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch" }));
  b.disk.full = true;
  await expect(b.scheduler.register(job({ id: "new", memory: 900 }))).rejects.toThrow("disk full");
  await b.end(b.running());
  expect([b.scheduler.state.jobs().length, b.applied.length, b.errors.length]).toEqual([1, 1, 1]);
  b.disk.full = false;
  await b.clock.advance(1000);
  expect(b.scheduler.progress(ref())?.outcome).toBe("complete");
  await b.scheduler.register(job({ id: "new", memory: 1000 }));
  expect(b.running("new")).toHaveLength(1);
});

test("a batch larger than the node runs each slot once, while old folders go", async () => {
  const b = await bench({ collection: { maxAllocations: 5, intervalMs: 60_000 } });
  await b.scheduler.register(job({ type: "batch", count: 95 }));
  while (b.running().length > 0) {
    await b.end(b.running());
    await b.clock.advance(61_000);
    expect(b.known.size).toBeLessThanOrEqual(15);
  }
  expect(new Set(b.applied.map(({ Name }) => Name)).size).toBe(95);
  expect(b.applied).toHaveLength(95);
  expect(b.scheduler.state.summary(ref())?.Summary.g?.Complete).toBe(95);
});

test("finished jobs are bounded in number and age, and then no timer is left", async () => {
  const b = await bench();
  for (let round = 0; round < 40; round++) {
    const ids = Array.from({ length: 10 }, (_, index) => `j${round}-${index}`);
    await Promise.all(ids.map((id) => b.scheduler.register(job({ id, type: "batch" }))));
    await b.end(b.running());
  }
  await b.clock.advance(120_000);
  expect(b.scheduler.state.jobs()).toHaveLength(250);
  await b.clock.advance(5 * 3_600_000);
  const tables = ["jobs", "versions", "allocations", "evaluations", "deployments"] as const;
  expect(tables.flatMap((table) => b.store.values(table))).toEqual([]);
  expect([b.known.size, b.clock.pending]).toEqual([0, 0]);
});

test("a job that is updated for ever keeps a bounded history and its totals", async () => {
  const b = await bench({ collection: { maxAllocations: 2, intervalMs: 60_000 } });
  for (let version = 0; version < 30; version++) {
    await b.scheduler.register(job({ arg: `${version}` }));
    await b.end(b.stopping());
    await b.judge(b.running());
  }
  await b.clock.advance(180_000);
  await b.restart();
  const { state } = b.scheduler;
  const sizes = [state.versions(ref()), state.allocations(), state.evaluations(), state.deployments()];
  expect(sizes.map(({ length }) => length)).toEqual([6, 3, 10, 10]);
  expect(state.summary(ref())?.Summary.g).toMatchObject({ Complete: 29, Running: 1 });
});

test("collecting on request removes what has ended and nothing that runs", async () => {
  const b = await bench();
  await b.scheduler.register(job({ id: "done", type: "batch" }));
  await b.end(b.running());
  await b.scheduler.register(job());
  await b.scheduler.collectGarbage();
  expect(b.scheduler.state.jobs().map(({ ID }) => ID)).toEqual(["web"]);
  expect(b.known.size).toBe(1);
});

test("an ended allocation whose collection was cut short is not handed back to run", async () => {
  const b = await bench();
  await b.scheduler.register(job({ type: "batch" }));
  await b.end(b.running());
  b.known.clear();
  await b.restart();
  expect(b.running()).toEqual([]);
  expect(b.scheduler.progress(ref())?.outcome).toBe("complete");
});
