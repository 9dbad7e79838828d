import { expect, test } from "vitest";
import { harness, job, ref, testNode } from "./harness.ts";

const port = (body: string) => `network {\n port "http" { ${body} }\n }`;

test("a job is placed with one durable write, before the runner hears of it", async () => {
  const h = await harness();
  const { EvalID } = await h.scheduler.register(job({ count: 3 }));
  expect(h.disk.writes).toBe(1);
  expect(h.running().map(({ Name }) => Name)).toEqual(["web.g[0]", "web.g[1]", "web.g[2]"]);
  expect(h.scheduler.state.evaluation(EvalID)).toMatchObject({ Status: "complete", TriggeredBy: "job-register" });
  expect(h.scheduler.state.summary(ref())?.Summary.g).toMatchObject({ Starting: 3, Queued: 0 });
});

test("requests that arrive together share a write, and a bad one spoils no other", async () => {
  const h = await harness();
  const results = await Promise.allSettled([
    h.scheduler.register(job({ id: "a" })),
    h.scheduler.register(job({ id: "b" }), { enforceIndex: 7 }),
    h.scheduler.register(job({ id: "c" })),
  ]);
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(h.disk.writes).toBe(1);
  expect(h.scheduler.state.jobs().map(({ ID }) => ID)).toEqual(["c", "a"]);
});

test("registering the same job again changes nothing", async () => {
  const h = await harness();
  await h.scheduler.register(job());
  await h.restart();
  await h.scheduler.register(job());
  expect(h.scheduler.state.job(ref())?.Version).toBe(0);
  expect(h.applied).toHaveLength(1);
});

test("an index check refuses a stale or a supposedly new job", async () => {
  const h = await harness();
  const { JobModifyIndex } = await h.scheduler.register(job(), { enforceIndex: 0 });
  await expect(h.scheduler.register(job(), { enforceIndex: 0 })).rejects.toThrow(
    /^Enforcing job modify index 0: job already/,
  );
  await h.scheduler.register(job({ count: 2 }), { enforceIndex: JobModifyIndex });
  await expect(h.scheduler.register(job(), { enforceIndex: JobModifyIndex })).rejects.toThrow(/conflicting/);
});

test("a job that does not fit waits with the reason, and starts once room is really free", async () => {
  const h = await harness();
  await h.scheduler.register(job({ id: "big", memory: 800 }));
  const { EvalID } = await h.scheduler.register(job({ memory: 300 }));
  const evaluation = h.scheduler.state.evaluation(EvalID);
  expect(evaluation?.FailedTGAllocs?.g?.DimensionExhausted).toEqual({ memory: 1 });
  expect(h.scheduler.progress(ref())?.blocked).toEqual([
    'Group "g" cannot be placed: it needs 300 MiB of memory, and 200 of 1000 are free.',
  ]);
  expect(h.scheduler.state.job(ref())?.Status).toBe("pending");

  await h.scheduler.deregister(ref("big"));
  expect(h.running()).toEqual([]);
  await h.end(h.stopping());
  expect(h.running("web")).toHaveLength(1);
  expect(h.scheduler.state.evaluation(evaluation?.BlockedEval ?? "")?.Status).toBe("complete");
});

test("freed room goes to the higher priority", async () => {
  const h = await harness();
  await h.scheduler.register(job({ id: "first", type: "batch", memory: 900 }));
  await h.scheduler.register(job({ id: "low", memory: 900 }));
  await h.scheduler.register(job({ id: "high", memory: 900, top: "priority = 80" }));
  await h.end(h.running());
  expect(h.running().map(({ JobID }) => JobID)).toEqual(["high"]);
});

test("a static port is never given out while its holder is still stopping", async () => {
  const h = await harness();
  await h.scheduler.register(job({ id: "old", group: port("static = 8080") }));
  await h.scheduler.deregister(ref("old"));
  const { EvalID } = await h.scheduler.register(job({ group: port("static = 8080") }));
  expect(h.scheduler.state.evaluation(EvalID)?.Status).toBe("pending");
  expect(h.running()).toEqual([]);
  await h.end(h.stopping());
  expect(h.scheduler.state.evaluation(EvalID)).toMatchObject({ Status: "complete", FailedTGAllocs: undefined });
  expect(h.running()).toMatchObject([{ EvalID }]);
});

test("dynamic ports are distinct, avoid the reserved ones and can run out", async () => {
  const reserved = { ...testNode().resources.reserved, ports: [20_001] };
  const h = await harness({ node: testNode({ maxDynamicPort: 20_002, reserved }) });
  await h.scheduler.register(job({ count: 3, group: port("") }));
  const ports = h.running().map(({ AllocatedResources }) => AllocatedResources.Shared.Ports?.[0]?.Value);
  expect(ports.sort()).toEqual([20_000, 20_002]);
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/every dynamic port is taken/);
});

test.each([
  ['datacenters = ["eu-*"]', /datacenters \["eu-\*"\], and the node is in "dc1"/],
  ['node_pool = "gpu"', /node pool "gpu"/],
  ['constraint {\n attribute = "${meta.rack}"\n value = "r2"\n }', /meta\.rack.*r2.*it has "r1"/],
])("a job with %s waits, and says why", async (top, reason) => {
  const h = await harness();
  await h.scheduler.register(job({ top }));
  expect(h.running()).toEqual([]);
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(reason);
});

test.each([
  ["distinct_hosts = true", 1],
  ['distinct_property = "${meta.rack}"\n value = "2"', 2],
])("%s limits how many run on the one node", async (body, placed) => {
  const h = await harness();
  await h.scheduler.register(job({ count: 3, top: 'datacenters = ["d*1"]', group: `constraint {\n${body}\n}` }));
  expect(h.running()).toHaveLength(placed);
  expect(h.scheduler.state.summary(ref())?.Summary.g?.Queued).toBe(3 - placed);
});

test("the last shared core is not reserved while tasks share it", async () => {
  const h = await harness({ node: testNode({ cpuMHz: 100_000, reservableCores: [0, 1] }) });
  await h.scheduler.register(job({ id: "sharer" }));
  await h.scheduler.register(job({ count: 2, cpu: "cores = 1" }));
  expect(h.running("web")).toHaveLength(1);
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/last shared core/);
});

test("a sharing task waits while every core is reserved", async () => {
  const h = await harness({ node: testNode({ cpuMHz: 100_000, reservableCores: [0, 1] }) });
  await h.scheduler.register(job({ id: "pinned", type: "batch", cpu: "cores = 2" }));
  await h.scheduler.register(job());
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/every core is reserved/);
  await h.end(h.running("pinned"));
  expect(h.running("web")).toHaveLength(1);
});

test("cores that a stranger holds in the tree are not counted on until it lets go", async () => {
  const reserved = new Map([["other.t", [0, 1, 2]]]);
  const cores = async () => ({ all: [0, 1, 2, 3], shared: [], reserved });
  const h = await harness({ cgroups: { cores, list: async () => [...reserved.keys()] } });
  await h.scheduler.register(job({ cpu: "cores = 2" }));
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/1 of 4 are free \(other programs .* hold 3\)/);
  await h.clock.advance(10_000);
  reserved.clear();
  await h.clock.advance(2000);
  expect(h.running()).toHaveLength(1);
});

test("a task that requires one NUMA node waits until one has its cores free", async () => {
  const reserved = new Map([["other.t", [0, 4]]]);
  const all = [0, 1, 2, 3, 4, 5, 6, 7];
  const numaNodes = [0, 1].map((node) => ({ node, cores: all.slice(4 * node, 4 * node + 4) }));
  const h = await harness({
    node: testNode({ totalCores: 8, reservableCores: all, numaNodes }),
    cgroups: { cores: async () => ({ all, shared: [], reserved }), list: async () => [...reserved.keys()] },
  });
  await h.scheduler.register(job({ cpu: 'cores = 4\nnuma { affinity = "require" }' }));
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/4 cores on one NUMA node, and none has more than 3 free/);
  reserved.set("other.t", [0, 1]);
  await h.clock.advance(2000);
  expect(h.running()).toHaveLength(1);
});

test("scaling adds and removes the highest slots, and restarts nothing", async () => {
  const h = await harness();
  await h.scheduler.register(job({ count: 2 }));
  const [first] = h.running();
  await h.scheduler.scale(ref(), { group: "g", count: 4 });
  expect(h.running()).toHaveLength(4);
  await h.scheduler.scale(ref(), { group: "g", count: 1, message: "quiet" });
  expect(h.running()).toMatchObject([{ ID: first?.ID, Job: { Version: 2 } }]);
  expect(h.scheduler.state.scalingEvents(ref())[0]).toMatchObject({ Count: 1, PreviousCount: 4, Message: "quiet" });
  await expect(h.scheduler.scale(ref(), { group: "g", count: -1 })).rejects.toThrow(/whole number/);
  await expect(h.scheduler.scale(ref(), { group: "x", count: 1 })).rejects.toThrow(/does not exist/);
});

test("a stopped allocation's successor names it", async () => {
  const h = await harness();
  await h.scheduler.register(job({ type: "system" }));
  const id = h.running()[0]?.ID ?? "";
  await h.scheduler.stopAllocation(id, { noShutdownDelay: true });
  expect(h.stopping()).toMatchObject([{ ID: id, DesiredTransition: { NoShutdownDelay: true } }]);
  expect(h.running()).toMatchObject([{ PreviousAllocation: id }]);
});

test("a purged job is gone at once, and its name starts again at version 0", async () => {
  const h = await harness();
  await h.scheduler.register(job());
  const { EvalID } = await h.scheduler.deregister(ref(), { purge: true });
  expect(h.scheduler.state.job(ref())).toBeUndefined();
  expect(h.scheduler.state.evaluation(EvalID)?.Status).toBe("complete");
  await expect(h.scheduler.deregister(ref())).rejects.toThrow("job not found");
  await h.scheduler.register(job({ type: "batch" }));
  await h.restart();
  expect(h.scheduler.state.versions(ref()).map((version) => version.job.Version)).toEqual([0]);
  expect([h.running().length, h.stopping().length]).toEqual([1, 1]);
});

test("a plan says what would happen and changes nothing", async () => {
  const h = await harness();
  await h.scheduler.register(job({ count: 2 }));
  const index = h.scheduler.state.index();
  const plan = await h.scheduler.plan(job({ count: 3, arg: "2" }));
  expect(plan.DesiredTGUpdates.g).toMatchObject({ Place: 1, DestructiveUpdate: 2 });
  expect([h.scheduler.state.index(), h.applied.length, h.scheduler.state.allocations().length]).toEqual([index, 2, 2]);
});

test("a blocking query returns on a change to its topic, or when it is aborted", async () => {
  const h = await harness();
  const { state } = h.scheduler;
  const abort = new AbortController();
  const seen: string[] = [];
  for (const topic of ["jobs", "deployments"] as const) {
    void state.changed(state.index(topic), abort.signal, topic).then(() => seen.push(topic));
  }
  await h.scheduler.register(job({ type: "batch" }));
  expect(seen).toEqual(["jobs"]);
  abort.abort();
  await h.clock.advance(0);
  expect(seen).toEqual(["jobs", "deployments"]);
});
