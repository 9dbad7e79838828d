import { expect, test } from "vitest";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const hook = (name, sidecar = false) => `lifecycle {\nhook = "${name}"\nsidecar = ${sidecar}\n}`;
const NO_RESTARTS = 'restart {\nattempts = 0\nmode = "fail"\n}\n';
const UPDATE = 'update {\nmin_healthy_time = "10s"\nhealthy_deadline = "1m"\n}\n';
const order = (rig, type) => rig.events.filter(({ Type }) => Type === type).map((event) => event.task);

const ALL_HOOKS =
  task("last", "exit 0", hook("poststop")) +
  task("after", "exit 0", hook("poststart")) +
  task("main", "exit 0 5000") +
  task("init", "exit 0 1000", hook("prestart")) +
  task("proxy", "sleep", hook("prestart", true));

test("tasks start in lifecycle order, and sidecars stop with the main tasks", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(ALL_HOOKS, { type: "batch" }), 900);
  expect(order(rig, "Started").sort()).toEqual(["init", "proxy"]);
  await rig.clock.advance(10_000);
  expect(order(rig, "Started").slice(2)).toEqual(["main", "after", "last"]);
  expect(order(rig, "Terminated")).toEqual(["init", "after", "main", "proxy", "last"]);
  expect([order(rig, "Main Tasks Dead"), rig.state().ClientStatus]).toEqual([["proxy"], "complete"]);
});

test("a restart of all tasks runs the finished hooks again, in order", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(ALL_HOOKS, { type: "batch" }), 2000);
  await rig.clock.run(rig.runner.get("a1").restart({ allTasks: true }));
  await rig.clock.advance(900);
  expect(order(rig, "Started").slice(4).sort()).toEqual(["init", "proxy"]);
  await rig.clock.advance(1000);
  expect(order(rig, "Started").slice(6)).toEqual(["main", "after"]);
});

test("a finished hook is not set up again until the store knows, as the next agent would not tidy after it", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(ALL_HOOKS, { type: "batch" }), 2000);
  rig.diskFull = true;
  await rig.clock.run(rig.runner.get("a1").restart({ allTasks: true }));
  await rig.clock.advance(900);
  expect(rig.runsOf("init")).toHaveLength(1);
  rig.diskFull = false;
  await rig.clock.advance(2000);
  expect(rig.runsOf("init")).toHaveLength(2);
});

test("a failed prestart task keeps the main task from starting, and poststop still runs", async () => {
  const rig = await createRig();
  const tasks =
    task("init", "exit 1", hook("prestart")) + task("main", "sleep") + task("last", "exit 0", hook("poststop"));
  await rig.apply(allocationOf(NO_RESTARTS + tasks), 1000);
  expect(order(rig, "Started")).toEqual(["init", "last"]);
  expect([rig.types("main"), rig.state().ClientStatus]).toEqual([["Received", "Sibling Task Failed"], "failed"]);
});

test("the leader's end stops the other tasks", async () => {
  const rig = await createRig();
  await rig.apply(
    allocationOf(task("lead", "exit 0 500", "leader = true") + task("other", "sleep"), { type: "batch" }),
    1000,
  );
  expect(rig.types("other").slice(3)).toEqual(["Leader Task Dead", "Killing", "Terminated", "Killed"]);
  expect(rig.state().ClientStatus).toBe("complete");
});

test("a stop goes from the leader to the sidecars, after the shutdown delays", async () => {
  const rig = await createRig();
  const tasks =
    task("proxy", "sleep", hook("prestart", true)) +
    task("main", "sleep") +
    task("lead", "sleep", 'leader = true\nshutdown_delay = "2s"');
  const allocation = allocationOf(`shutdown_delay = "3s"\n${tasks}`);
  await rig.apply(allocation);
  await rig.apply({ ...allocation, DesiredStatus: "stop" }, 4900);
  expect(order(rig, "Killing")).toEqual([]);
  await rig.clock.advance(1000);
  expect(order(rig, "Killing")).toEqual(["lead", "main", "proxy"]);
});

test("killAll waits for no delay, no kill_timeout and no poststop task", async () => {
  const rig = await createRig();
  await rig.apply(
    allocationOf(`shutdown_delay = "1h"\n${task("t", "stubborn")}${task("last", "sleep", hook("poststop"))}`),
  );
  const stopping = rig.runner.stopAll();
  rig.runner.killAll();
  await rig.clock.run(stopping, 1000);
  expect([rig.kernel.processes(), order(rig, "Started")]).toEqual([[], ["t"]]);
});

test("an allocation stopped before it began runs nothing", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(ALL_HOOKS, { DesiredStatus: "stop" }));
  expect([rig.host.runs, rig.state().ClientStatus]).toEqual([[], "complete"]);
});

test("a replacement waits until the allocation before it has ended", async () => {
  const rig = await createRig();
  const old = allocationOf(task("old", "stubborn"));
  await rig.apply(old);
  await rig.apply({ ...old, DesiredStatus: "stop" });
  await rig.apply(allocationOf(task("new", "sleep"), { ID: "a2", PreviousAllocation: "a1" }), 4000);
  expect(rig.state("a2").ClientStatus).toBe("pending");
  await rig.clock.advance(2000);
  expect(rig.state("a2").ClientStatus).toBe("running");
});

test("an allocation is healthy after min_healthy_time, for each deployment anew", async () => {
  const rig = await createRig();
  const allocation = allocationOf(UPDATE + task("t", "sleep"), { DeploymentID: "d1" });
  await rig.apply(allocation, 9900);
  expect(rig.state().health).toBeUndefined();
  await rig.clock.advance(200);
  expect(rig.state().health).toMatchObject({ deploymentId: "d1", healthy: true });
  await rig.apply({ ...allocation, DeploymentID: "d2" }, 10_100);
  expect(rig.state().health).toMatchObject({ deploymentId: "d2", healthy: true });
});

test("an allocation that keeps restarting is unhealthy at healthy_deadline", async () => {
  const rig = await createRig();
  const policy = 'restart {\nmode = "delay"\ndelay = "1s"\n}\n';
  await rig.apply(allocationOf(UPDATE + policy + task("t", "exit 1 5000"), { DeploymentID: "d1" }), 60_100);
  expect([rig.state().health.healthy, rig.types("t").at(-1)]).toEqual([false, "Alloc Unhealthy"]);
});

test("collecting an allocation removes its tasks, folder and cgroups", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(task("t", "sleep")));
  await rig.clock.run(rig.runner.collect("a1"));
  expect([rig.runner.list(), rig.kernel.processes(), rig.folders.files.size, await rig.cgroups.list()]).toEqual([
    [],
    [],
    0,
    [],
  ]);
});

test("a task found dead waits for leave to start again, and one found alive does not", async () => {
  const rig = await createRig();
  const allocation = allocationOf(task("dead", "sleep") + task("alive", "sleep"));
  await rig.apply(allocation);
  rig.crash();
  rig.processOf("dead").exit(1);
  const { promise, resolve } = Promise.withResolvers();
  await rig.boot([allocation], { mayRelaunch: promise });
  await rig.clock.advance(5000);
  rig.processOf("alive").exit(1);
  await rig.clock.advance(60_000);
  expect([rig.runsOf("dead").length, rig.runsOf("alive").length]).toEqual([1, 2]);
  resolve();
  await rig.clock.advance(100);
  expect(rig.runsOf("dead").length).toBe(2);
});

test("outside a deployment, health is judged by the migrate block when asked", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(task("t", "sleep"), { judgeByMigrate: true }), 10_100);
  expect(rig.state().health).toMatchObject({ deploymentId: "", healthy: true });
});

test("a burst of allocations begins over several turns, and one stopped meanwhile never starts", async () => {
  const rig = await createRig();
  const first = allocationOf(task("t", "sleep"));
  const burst = Array.from({ length: 120 }, (_, index) => ({ ...first, ID: `a${index}` }));
  for (const allocation of burst) rig.runner.apply(allocation);
  expect(rig.events.length).toBe(50);
  await rig.apply({ ...burst[119], DesiredStatus: "stop" }, 1000);
  expect([rig.host.runs.length, rig.state("a119").ClientStatus]).toEqual([119, "complete"]);
});
