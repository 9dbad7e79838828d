import { expect, test } from "vitest";
import { bench, job, ref } from "./bench.ts";

const update = (...lines: string[]) => `update {\n${lines.join("\n")}\n}`;

async function deployed(options: Parameters<typeof job>[0]) {
  const b = await bench();
  await b.scheduler.register(job(options));
  await b.judge(b.running());
  return Object.assign(b, {
    deployment: () => b.scheduler.state.deployments(ref())[0],
    at: (version: number) => b.running().filter(({ Job }) => Job.Version === version),
  });
}

test("an update replaces max_parallel at a time, each batch once the last is healthy", async () => {
  const options = { count: 5, group: update("max_parallel = 2") };
  const b = await deployed(options);
  await b.scheduler.register(job({ ...options, arg: "2" }));
  for (const replaced of [2, 4, 5]) {
    await b.end(b.stopping());
    await b.restart();
    expect([b.at(1).length, b.at(0).length, b.deployment()?.Status]).toEqual([replaced, 5 - replaced, "running"]);
    await b.judge(b.at(1));
  }
  expect(b.deployment()).toMatchObject({
    Status: "successful",
    TaskGroups: { g: { PlacedAllocs: 5, HealthyAllocs: 5 } },
  });
  expect(b.scheduler.state.job(ref())?.Stable).toBe(true);
});

test("on a full node an update goes one by one through the room that each stop frees", async () => {
  const b = await deployed({ count: 2, memory: 500 });
  await b.scheduler.register(job({ count: 2, memory: 500, arg: "2" }));
  await b.restart();
  expect([b.stopping().length, b.at(0).length, b.at(1).length]).toEqual([1, 1, 0]);
  await b.end(b.stopping());
  await b.judge(b.at(1));
  await b.end(b.stopping());
  await b.judge(b.at(1));
  expect(b.deployment()?.Status).toBe("successful");
});

test.each([{ memory: 200 }, { cpu: "cores = 1" }, { config: "pids_limit = 9" }])(
  "a change to limits alone keeps the allocation: %o",
  async (change) => {
    const b = await deployed({});
    const [before] = b.running();
    await b.scheduler.register(job(change));
    expect(b.running()).toMatchObject([{ ID: before?.ID, Job: { Version: 1 }, DeploymentID: b.deployment()?.ID }]);
    expect(b.running()[0]?.AllocatedResources.Tasks.t?.Memory.MemoryMB).toBe(change.memory ?? 100);
    expect(b.deployment()?.Status).toBe("running");
    await b.judge(b.running());
    expect(b.deployment()?.Status).toBe("successful");
  },
);

test.each([{}, { arg: "2" }])("the old allocation runs on until its update fits: %o", async (change) => {
  const b = await deployed({});
  await b.scheduler.register(job({ id: "other", type: "batch", memory: 800 }));
  await b.scheduler.register(job({ ...change, memory: 500 }));
  expect([b.stopping().length, b.running("web")[0]?.Job.Version]).toEqual([0, 0]);
  await b.end(b.running("other"));
  expect(b.running("web")).toMatchObject([{ Job: { Version: 1 } }]);
});

test("a limit lowered in place lets a waiting job start", async () => {
  const b = await deployed({ memory: 900 });
  await b.scheduler.register(job({ id: "next", memory: 500 }));
  await b.scheduler.register(job({ memory: 500 }));
  expect(b.running("next")).toHaveLength(1);
});

test("an unhealthy allocation halts the update and spares the rest", async () => {
  const b = await deployed({ count: 3 });
  await b.scheduler.register(job({ count: 3, arg: "2" }));
  await b.judge(b.at(1), false);
  expect(b.deployment()).toMatchObject({ Status: "failed", StatusDescription: "Failed due to unhealthy allocations" });
  expect(b.at(0)).toHaveLength(2);
});

test("auto_revert goes back to the stable version, once", async () => {
  const options = { count: 2, group: update("auto_revert = true") };
  const b = await deployed(options);
  await b.scheduler.register(job({ ...options, arg: "bad" }));
  await b.end(b.at(1), "failed");
  expect(b.scheduler.state.deployments(ref())[1]?.StatusDescription).toMatch(/rolling back to job version 0$/);
  expect(b.at(2).map(({ Job }) => Job.TaskGroups[0]?.Tasks[0]?.Config?.args)).toEqual([["1"], ["1"]]);
  await b.judge(b.at(2), false);
  expect(b.deployment()?.StatusDescription).toMatch(/not rolling back/);
  expect(b.scheduler.state.job(ref())?.Version).toBe(2);
});

test("a failed allocation may be rescheduled within its deployment, until the progress deadline", async () => {
  const b = await bench();
  await b.scheduler.register(job());
  await b.end(b.running(), "failed");
  await b.clock.advance(30_000);
  expect(b.running()).toMatchObject([{ DeploymentID: b.scheduler.state.deployments()[0]?.ID }]);
  await b.clock.advance(570_000);
  expect(b.scheduler.state.deployments()[0]?.StatusDescription).toBe("Failed due to progress deadline");
});

test("the agent's own downtime fails no deployment", async () => {
  const b = await bench();
  await b.scheduler.register(job());
  await b.scheduler.close();
  await b.clock.advance(3_600_000);
  await b.restart();
  await b.judge(b.running());
  expect(b.scheduler.state.deployments()[0]?.Status).toBe("successful");
});

test("a newer version cancels the deployment, and max_parallel = 0 replaces all at once", async () => {
  const b = await bench();
  await b.scheduler.register(job({ count: 3 }));
  await b.scheduler.register(job({ count: 3, arg: "2", group: update("max_parallel = 0") }));
  expect(b.scheduler.state.deployments().map(({ Status }) => Status)).toEqual(["cancelled"]);
  expect(b.stopping()).toHaveLength(3);
});

test("canaries are refused by name", async () => {
  const b = await bench();
  await expect(b.scheduler.register(job({ group: update("canary = 1") }))).rejects.toThrow(/update\.canary/);
});
