import { expect, test } from "vitest";
import { harness, job, ref } from "./harness.ts";

const update = (...lines: string[]) => `update {\n${lines.join("\n")}\n}`;

/** Version 0 is healthy, and version 1 has just been submitted. */
async function releasing(options: Parameters<typeof job>[0], change: Parameters<typeof job>[0] = { arg: "2" }) {
  const h = await harness();
  const deployment = () => h.scheduler.state.deployments(ref())[0];
  await h.scheduler.register(job(options));
  await h.judge(h.running());
  const first = h.running();
  await h.scheduler.register(job({ ...options, ...change }));
  return Object.assign(h, {
    first,
    deployment,
    at: (version: number) => h.running().filter(({ Job }) => Job.Version === version),
    steer: (kind: "promote" | "fail" | "pause" | "resume") =>
      h.scheduler.steerDeployment(deployment()?.ID ?? "", { kind }),
  });
}

test("canaries run beside the old version for as long as nobody promotes them, and then take its slots", async () => {
  const h = await releasing({ count: 3, group: update("canary = 1") });
  expect(h.at(1)).toMatchObject([{ Name: "web.g[0]", isCanary: true, PreviousAllocation: undefined }]);
  await expect(h.steer("promote")).rejects.toThrow('Task group "g" has 0/1 healthy allocations');
  await h.judge(h.at(1));
  await h.clock.advance(86_400_000);
  await h.restart();
  expect(h.at(0)).toHaveLength(3);
  expect(h.deployment()).toMatchObject({
    StatusDescription: "Deployment is running but requires manual promotion",
    TaskGroups: { g: { DesiredCanaries: 1, PlacedCanaries: [h.at(1)[0]?.ID], HealthyAllocs: 1 } },
  });
  await expect(h.scheduler.scale(ref(), { group: "g", count: 4 })).rejects.toThrow(/active deployment/);

  await h.steer("promote");
  expect(h.stopping().map(({ Name }) => Name)).toEqual(["web.g[0]", "web.g[1]"]);
  expect(h.at(1).map(({ isCanary }) => Boolean(isCanary))).toEqual([false, false]);
  await expect(h.steer("promote")).rejects.toThrow("no canaries to promote");
  await h.judge(h.at(1));
  await h.judge(h.at(1));
  expect([h.deployment()?.Status, h.at(1).length, h.at(0).length]).toEqual(["successful", 3, 0]);
  await expect(h.steer("fail")).rejects.toThrow("can't fail terminal deployment");
});

test.each([2, 3])("auto_promote waits for all of %i canaries, and keeps only the count", async (canaries) => {
  const h = await releasing({ count: 2, group: update(`canary = ${canaries}`, "auto_promote = true") });
  await h.judge(h.at(1).slice(1));
  expect(h.at(0)).toHaveLength(2);
  await h.judge(h.at(1));
  expect([h.deployment()?.Status, h.at(1).length, h.at(0).length]).toEqual(["successful", 2, 0]);
});

test("groups are promoted one by one, and auto_promote needs all of them to have it", async () => {
  const both = (arg: string) => {
    const [manual, automatic] = ["", "auto_promote = true"].map((line) =>
      job({ arg, group: update("canary = 1", line) }),
    );
    const second = automatic?.TaskGroups.map((group) => ({ ...group, Name: "h" })) ?? [];
    return { ...job(), TaskGroups: [...(manual?.TaskGroups ?? []), ...second] };
  };
  const h = await harness();
  for (const arg of ["1", "2"]) {
    await h.scheduler.register(both(arg));
    await h.judge(h.running());
  }
  const promote = (...groups: string[]) =>
    h.scheduler.steerDeployment(h.scheduler.state.deployments()[0]?.ID ?? "", { kind: "promote", groups });
  await expect(promote("h", "x")).rejects.toThrow('no group "x"');
  expect(h.stopping()).toEqual([]);
  await promote("h");
  expect(h.stopping().map(({ Name }) => Name)).toEqual(["web.h[0]"]);
  await promote("g");
  expect([h.stopping().length, h.scheduler.state.deployments()[0]?.Status]).toEqual([2, "successful"]);
});

test("new limits are tried on a canary, and reach the rest in place", async () => {
  const h = await releasing({ count: 2, group: update("canary = 1") }, { memory: 200 });
  await h.judge(h.at(1));
  expect(h.at(0)).toHaveLength(2);
  await h.steer("promote");
  expect(h.at(1).map(({ ID }) => ID)).toContain(h.first[1]?.ID);
});

test("a change that disturbs no task needs no canary", async () => {
  const h = await releasing({ group: update("canary = 1") }, { count: 2 });
  await h.judge(h.running());
  expect([h.deployment()?.Status, h.at(1).length]).toEqual(["successful", 2]);
});

test("what is lost before a promotion, or after a failed canary, comes back as the old version", async () => {
  const h = await releasing({ count: 2, group: update("canary = 1") }, { arg: "2", count: 3 });
  await h.end(h.first.slice(1), "failed");
  expect(h.at(0)).toHaveLength(1);
  await h.clock.advance(30_000);
  expect([h.at(0).length, h.at(1).length]).toEqual([2, 1]);

  await h.judge(h.at(1), false);
  expect([h.deployment()?.Status, h.at(1).length]).toEqual(["failed", 0]);
  await h.scheduler.setDrain({ spec: { Deadline: -1, IgnoreSystemJobs: false } });
  await h.end(h.stopping());
  await h.scheduler.collectGarbage();
  await h.restart();
  await h.scheduler.setEligibility(true);
  expect(h.running().map(({ Job }) => Job.Version)).toEqual([0, 0]);
});

test("a canary that dies after it was healthy cannot be promoted, and its successor has the whole deadline", async () => {
  const h = await releasing({ group: update("canary = 1") });
  await h.judge(h.at(1));
  await h.clock.advance(3_600_000);
  await h.end(h.at(1), "failed");
  await expect(h.steer("promote")).rejects.toThrow("0/1 healthy");
  await h.clock.advance(30_000);
  expect([h.deployment()?.Status, h.at(1)[0]?.isCanary]).toEqual(["running", true]);
});

test("a newer version replaces the canaries and nothing else", async () => {
  const options = { count: 2, group: update("canary = 1") };
  const h = await releasing(options);
  await h.scheduler.register(job({ ...options, arg: "3" }));
  expect([0, 1, 2].map((version) => h.at(version).length)).toEqual([2, 0, 1]);
});

test("a canary that has no room waits, and stops nothing", async () => {
  const h = await releasing({ memory: 600, group: update("canary = 1") });
  expect([h.at(0).length, h.at(1).length]).toEqual([1, 0]);
  expect(h.scheduler.progress(ref())?.blocked[0]).toMatch(/needs 600 MiB/);
});

test("failing a deployment with auto_revert stops the canary and keeps the old allocations", async () => {
  const h = await releasing({ count: 2, group: update("canary = 1", "auto_revert = true") });
  expect(await h.steer("fail")).toMatchObject({ RevertedJobVersion: 0 });
  expect(h.running()).toMatchObject(h.first.map(({ ID }) => ({ ID, Job: { Version: 2 } })));
  expect(h.scheduler.state.deployments()[1]?.StatusDescription).toBe(
    "Deployment marked as failed - rolling back to job version 0",
  );
});

test("a paused deployment replaces nothing and misses no deadline", async () => {
  const h = await releasing({ count: 3 });
  await h.steer("pause");
  await h.judge(h.at(1));
  await h.clock.advance(3_600_000);
  await h.restart();
  await h.clock.advance(3_600_000);
  expect([h.deployment()?.Status, h.deployment()?.TaskGroups.g?.HealthyAllocs, h.at(1).length]).toEqual([
    "paused",
    1,
    1,
  ]);
  await h.steer("resume");
  expect([h.deployment()?.Status, h.at(1).length]).toEqual(["running", 2]);
});

test("an operator's verdict outlasts the runner's reports, and moves the deployment on or fails it", async () => {
  const h = await releasing({ count: 3, group: update('health_check = "manual"') });
  const set = (healthy: string[], unhealthy: string[] = []) =>
    h.scheduler.steerDeployment(h.deployment()?.ID ?? "", { kind: "health", healthy, unhealthy });
  const id = h.at(1)[0]?.ID ?? "";
  await expect(set([id, h.at(0)[0]?.ID ?? ""])).rejects.toThrow("is not part of deployment");
  expect(h.at(1)).toHaveLength(1);
  await set([id]);
  h.report(id, { ClientStatus: "running" });
  await h.restart();
  expect([h.deployment()?.TaskGroups.g?.HealthyAllocs, h.at(1).length]).toEqual([1, 2]);
  await set([], [h.at(1)[1]?.ID ?? ""]);
  expect(h.deployment()?.Status).toBe("failed");
});

test("a revert is a new version, and a bad one changes nothing", async () => {
  const h = await releasing({});
  const before = [h.scheduler.state.index(), h.disk.writes];
  await expect(h.scheduler.revert(ref(), { version: 7 })).rejects.toThrow(/version 7 not found; its versions are 1, 0/);
  await expect(h.scheduler.revert(ref(), { version: 1 })).rejects.toThrow("can't revert to current version");
  await expect(h.scheduler.revert(ref(), { version: 0, enforcePriorVersion: 0 })).rejects.toThrow(
    "enforcing version 0",
  );
  expect([h.scheduler.state.index(), h.disk.writes]).toEqual(before);
  await h.scheduler.revert(ref(), { version: 0 });
  expect(h.at(2)[0]?.Job.TaskGroups[0]?.Tasks[0]?.Config?.args).toEqual(["1"]);
});

test("a scaling block bounds a scale and a job's own count", async () => {
  const h = await harness();
  const group = "scaling { max = 3 }";
  await expect(h.scheduler.register(job({ count: 4, group: "scaling {\nmin = 1\nmax = 3\n}" }))).rejects.toThrow(
    "4 > 3",
  );
  await h.scheduler.register(job({ count: 2, group }));
  await h.scheduler.scale(ref(), { group: "g", count: 3 });
  await expect(h.scheduler.scale(ref(), { group: "g", count: 4 })).rejects.toThrow("maximum: 4 > 3");
  await expect(h.scheduler.scale(ref(), { group: "g", count: 1 })).rejects.toThrow("minimum: 1 < 2");
  expect(h.running()).toHaveLength(3);
});

test("a forced evaluation replaces a failed allocation before its delay is over", async () => {
  const h = await harness();
  await h.scheduler.register(job());
  await h.end(h.running(), "failed");
  await h.scheduler.evaluate(ref());
  expect(h.running()).toHaveLength(0);
  await h.scheduler.evaluate(ref(), { forceReschedule: true });
  expect(h.running()).toHaveLength(1);
});

test.each([{ type: "system", group: update("canary = 50") }, { group: update("canary = 1", "max_parallel = 0") }])(
  "canaries that cannot be had are refused by name: %o",
  async (options) => {
    await expect((await harness()).scheduler.register(job(options))).rejects.toThrow(/update\.canary/);
  },
);
