import { expect, test } from "vitest";
import { harness, job, ref } from "./harness.ts";

const update = (...lines: string[]) => `update {\n${lines.join("\n")}\n}`;

async function deployed(options: Parameters<typeof job>[0]) {
  const h = await harness();
  await h.scheduler.register(job(options));
  await h.judge(h.running());
  return Object.assign(h, {
    deployment: () => h.scheduler.state.deployments(ref())[0],
    at: (version: number) => h.running().filter(({ Job }) => Job.Version === version),
  });
}

test("an update replaces max_parallel at a time, each batch once the last is healthy", async () => {
  const options = { count: 5, group: update("max_parallel = 2") };
  const h = await deployed(options);
  await h.scheduler.register(job({ ...options, arg: "2" }));
  for (const replaced of [2, 4, 5]) {
    await h.end(h.stopping());
    await h.restart();
    expect([h.at(1).length, h.at(0).length, h.deployment()?.Status]).toEqual([replaced, 5 - replaced, "running"]);
    await h.judge(h.at(1));
  }
  expect(h.deployment()).toMatchObject({
    Status: "successful",
    TaskGroups: { g: { PlacedAllocs: 5, HealthyAllocs: 5 } },
  });
  expect(h.scheduler.state.job(ref())?.Stable).toBe(true);
});

test("on a full node an update goes one by one through the room that each stop frees", async () => {
  const h = await deployed({ count: 2, memory: 500 });
  await h.scheduler.register(job({ count: 2, memory: 500, arg: "2" }));
  await h.restart();
  expect([h.stopping().length, h.at(0).length, h.at(1).length]).toEqual([1, 1, 0]);
  await h.end(h.stopping());
  await h.judge(h.at(1));
  await h.end(h.stopping());
  await h.judge(h.at(1));
  expect(h.deployment()?.Status).toBe("successful");
});

test.each([{ memory: 200 }, { cpu: "cores = 1" }, { config: "pids_limit = 9" }])(
  "a change to limits alone keeps the allocation: %o",
  async (change) => {
    const h = await deployed({});
    const [before] = h.running();
    await h.scheduler.register(job(change));
    expect(h.running()).toMatchObject([{ ID: before?.ID, Job: { Version: 1 }, DeploymentID: h.deployment()?.ID }]);
    expect(h.running()[0]?.AllocatedResources.Tasks.t?.Memory.MemoryMB).toBe(change.memory ?? 100);
    expect(h.deployment()?.Status).toBe("running");
    await h.judge(h.running());
    expect(h.deployment()?.Status).toBe("successful");
  },
);

test.each([{}, { arg: "2" }])("the old allocation runs on until its update fits: %o", async (change) => {
  const h = await deployed({});
  await h.scheduler.register(job({ id: "other", type: "batch", memory: 800 }));
  await h.scheduler.register(job({ ...change, memory: 500 }));
  expect([h.stopping().length, h.running("web")[0]?.Job.Version]).toEqual([0, 0]);
  await h.end(h.running("other"));
  expect(h.running("web")).toMatchObject([{ Job: { Version: 1 } }]);
});

test("a limit lowered in place lets a waiting job start", async () => {
  const h = await deployed({ memory: 900 });
  await h.scheduler.register(job({ id: "next", memory: 500 }));
  await h.scheduler.register(job({ memory: 500 }));
  expect(h.running("next")).toHaveLength(1);
});

test("an unhealthy allocation halts the update and spares the rest", async () => {
  const h = await deployed({ count: 3 });
  await h.scheduler.register(job({ count: 3, arg: "2" }));
  await h.judge(h.at(1), false);
  expect(h.deployment()).toMatchObject({ Status: "failed", StatusDescription: "Failed due to unhealthy allocations" });
  expect(h.at(0)).toHaveLength(2);
});

test("auto_revert goes back to the stable version, once", async () => {
  const options = { count: 2, group: update("auto_revert = true") };
  const h = await deployed(options);
  await h.scheduler.register(job({ ...options, arg: "bad" }));
  await h.end(h.at(1), "failed");
  expect(h.scheduler.state.deployments(ref())[1]?.StatusDescription).toMatch(/rolling back to job version 0$/);
  expect(h.at(2).map(({ Job }) => Job.TaskGroups[0]?.Tasks[0]?.Config?.args)).toEqual([["1"], ["1"]]);
  await h.judge(h.at(2), false);
  expect(h.deployment()?.StatusDescription).toMatch(/not rolling back/);
  expect(h.scheduler.state.job(ref())?.Version).toBe(2);
});

test("a failed allocation may be rescheduled within its deployment, until the progress deadline", async () => {
  const h = await harness();
  await h.scheduler.register(job());
  await h.end(h.running(), "failed");
  await h.clock.advance(30_000);
  expect(h.running()).toMatchObject([{ DeploymentID: h.scheduler.state.deployments()[0]?.ID }]);
  await h.clock.advance(570_000);
  expect(h.scheduler.state.deployments()[0]?.StatusDescription).toBe("Failed due to progress deadline");
});

test("the agent's own downtime fails no deployment", async () => {
  const h = await harness();
  await h.scheduler.register(job());
  await h.scheduler.close();
  await h.clock.advance(3_600_000);
  await h.restart();
  await h.judge(h.running());
  expect(h.scheduler.state.deployments()[0]?.Status).toBe("successful");
});

test("a newer version cancels the deployment, and max_parallel = 0 replaces all at once", async () => {
  const h = await harness();
  await h.scheduler.register(job({ count: 3 }));
  await h.scheduler.register(job({ count: 3, arg: "2", group: update("max_parallel = 0") }));
  expect(h.scheduler.state.deployments().map(({ Status }) => Status)).toEqual(["cancelled"]);
  expect(h.stopping()).toHaveLength(3);
});
