import { expect, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { toWireTaskStates } from "../../src/wire/tasks.ts";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const HOUR_MS = 3_600_000;
const NO_RESTARTS = 'restart {\nattempts = 0\nmode = "fail"\n}';

test.each([
  ["was never recorded", (rig) => rig.host.forgetAll()],
  ["was recorded during the shutdown", () => {}],
])("a reboot spends no attempt, where the task's end %s, and the next failure does", async (_name, lose) => {
  const rig = await createRig();
  const allocation = allocationOf(NO_RESTARTS + task("t", "serve").replace(/^/, "\n"));
  await rig.apply(allocation);
  rig.crash();
  rig.processOf("t").kill("SIGTERM");
  await rig.clock.advance(100);
  lose(rig);
  rig.bootId = "second";
  await rig.boot([allocation]);
  expect([rig.state().ClientStatus, rig.runsOf("t").length]).toEqual(["running", 2]);
  rig.processOf("t").exit(1);
  await rig.clock.advance(100);
  expect(rig.state().ClientStatus).toBe("failed");
});

test("a clock that is set back delays no verdict of health, and times are shown as the host showed them", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(`update { min_healthy_time = "5s" }\n${task("t", "serve")}`, { DeploymentID: "d" }));
  rig.clockOffsetMs = -HOUR_MS;
  await rig.clock.advance(5000);
  expect(rig.state().health?.healthy).toBe(true);
  await rig.runner.get("a1").signal("HUP");
  const agesMs = toWireTaskStates(rig.state().TaskStates).t.Events.map(({ Time }) => rig.clock.now() - Time / 1e6);
  expect([agesMs[0], agesMs.find((ageMs) => ageMs > 6000)]).toEqual([5100, HOUR_MS]);
});

test("a clock that is set back while the agent is down delays no restart", async () => {
  const rig = await createRig();
  rig.clockOffsetMs = 2 * HOUR_MS;
  const allocation = allocationOf(`restart { delay = "10s" }\n${task("t", "exit 1")}`);
  await rig.apply(allocation);
  rig.crash();
  rig.clockOffsetMs = HOUR_MS;
  await rig.boot([allocation]);
  await rig.clock.advance(10_000);
  expect(rig.runsOf("t")).toHaveLength(2);
});

test("max_run_duration ends a batch allocation as complete, across a restart of the agent, with no poststop task", async () => {
  const rig = await createRig();
  const tasks = task("t", "serve") + task("after", "exit 0", 'lifecycle { hook = "poststop" }');
  const allocation = allocationOf(tasks, { type: "batch", createdAtMs: rig.clock.now() });
  Object.assign(allocation.Job.TaskGroups[0], { MaxRunDuration: 60e9 });
  await rig.apply(allocation, 30_000);
  rig.crash();
  await rig.boot([allocation]);
  await rig.clock.advance(29_000);
  expect(rig.state().ClientStatus).toBe("running");
  await rig.clock.advance(2000);
  expect(rig.state()).toMatchObject({ ClientStatus: "complete", ClientDescription: expect.stringMatching(/max_run/) });
  expect([rig.processOf("t").alive, rig.runsOf("after")]).toEqual([false, []]);
});

test("a setting that only newer servers know is named in an event", async () => {
  const rig = await createRig();
  const allocation = allocationOf(task("t", "serve"));
  Object.assign(allocation.Job.TaskGroups[0].Tasks[0].Resources, { Gpus: 1, Unset: 0 });
  await rig.apply(allocation);
  expect(rig.eventsOf("t").find(({ Type }) => Type === "Settings Ignored").DisplayMessage).toMatch(
    /: Tasks.Resources.Gpus$/,
  );
});

test("so is an identity that the servers gave a service", async () => {
  const rig = await createRig();
  const allocation = allocationOf(`service {\nname = "plain"\n}\nservice {\nname = "web"\n}\n${task("t", "serve")}`);
  allocation.Job.TaskGroups[0].Services[1].Identity = { Name: "consul-service_web", Audience: ["consul.io"] };
  await rig.apply(allocation);
  expect(rig.eventsOf("t").find(({ Type }) => Type === "Settings Ignored").DisplayMessage).toMatch(/identity: web$/);
});

test.each([
  ["exec", "root:root", {}, true],
  ["exec", "0:0", {}, true],
  ["exec", "00", {}, true],
  ["exec", "root", { userDenylist: ["0"] }, true],
  ["exec", "nobody:root", {}, false],
  ["raw_exec", "root", {}, false],
  ["raw_exec", "root", { userCheckedDrivers: ["raw_exec"] }, true],
  ["exec", "root", { userCheckedDrivers: ["raw_exec"] }, false],
  ["raw_exec", "65534", { userCheckedDrivers: ["raw_exec"], userDenylist: ["nobody"] }, true],
])("under %s the user %s with %j is denied: %s", async (driver, user, rules, isDenied) => {
  const rig = await createRig({ config: { client: { ...defaultAgentConfig.client, ...rules } } });
  await rig.apply(allocationOf(task("t", "serve", `user = "${user}"`).replace("raw_exec", driver)));
  const named = rig.events.some(({ DisplayMessage }) => DisplayMessage.includes("user.denylist"));
  expect([named, rig.runsOf("t").length]).toEqual([isDenied, isDenied ? 0 : 1]);
});

test.each([
  [0, 2, 64],
  [128, 130, 128],
  [-1, 1, "max"],
  [128, 0, 64],
])("memory_max %d, which servers send as %d beside secrets, is a limit of %s MiB", async (asked, sent, limit) => {
  const rig = await createRig();
  const allocation = allocationOf(
    task("t", "serve", `resources {\nmemory = 64\nmemory_max = ${asked}\nsecrets = 2\n}`),
  );
  allocation.AllocatedResources.Tasks.t.Memory = { MemoryMB: 66, MemoryMaxMB: sent };
  await rig.apply(allocation);
  expect((await rig.limitsOf("t")).memory.maxBytes).toBe(limit === "max" ? limit : limit * 2 ** 20);
});

test("a signal with no name is SIGINT, and a dispatched job's optional meta is empty when unset", async () => {
  const rig = await createRig();
  const allocation = allocationOf(task("t", "stubborn [$${NOMAD_META_a}|$${NOMAD_META_B}]", 'meta { b = "given" }'));
  Object.assign(allocation.Job, { Dispatched: true, ParameterizedJob: { MetaOptional: ["a", "b"] } });
  await rig.apply(allocation);
  await rig.runner.get("a1").signal("");
  expect([rig.runsOf("t")[0].launch.argv[1], rig.processOf("t").signals]).toEqual(["[|given]", ["SIGINT"]]);
});

test("a preemptor waits for its victim, and a successor for what a never-started predecessor waited for", async () => {
  const rig = await createRig();
  const of = (ID, more) => allocationOf(task(ID, "stubborn", 'kill_timeout = "5s"'), { ID, ...more });
  await rig.apply(of("old"));
  await rig.apply(of("old", { DesiredStatus: "evict" }));
  await rig.apply(of("skipped", { PreviousAllocation: "old" }));
  await rig.apply(of("skipped", { PreviousAllocation: "old", DesiredStatus: "stop" }));
  await rig.apply(of("heir", { PreviousAllocation: "skipped" }));
  await rig.apply(of("preemptor", { PreemptedAllocations: ["old"] }), 4000);
  expect([rig.host.runs.length, rig.runner.isAwaited("old")]).toEqual([1, true]);
  await rig.clock.advance(1000);
  expect([rig.host.runs.length, rig.runner.isAwaited("old")]).toEqual([3, false]);
});
