import { sleep } from "@cgwarden/core";
import { expect, test } from "vitest";
import { FEATURES } from "../../src/node/features.ts";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const RESTARTS = 'restart {\nattempts = 2\ndelay = "1s"\n}\n';
const stopped = (allocation) => ({ ...allocation, DesiredStatus: "stop" });
const untilAborted = (_earlier, signal) =>
  new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** A node whose hooks note each call. `shared` and `own` give, by hook name, what differs from doing nothing. */
async function withHooks({ shared = {}, own = {} }) {
  const calls = [];
  const entry = ([name, { wanted = () => true, blocks = [], make = () => ({}) }]) => ({
    ...{ name, wanted, blocks },
    async load() {
      calls.push(`${name} load`);
      return (scope, saved) => {
        const hook = make(scope, saved, rig);
        const steps = ["prestart", "restore", "running", "update", "prekill", "stop"].map((step) => [
          step,
          (...args) => {
            calls.push(`${name} ${step}`);
            if (step === "running") args[0].addEventListener("abort", () => calls.push(`${name} aborted`));
            return hook[step]?.(...args);
          },
        ]);
        return Object.fromEntries(steps);
      };
    },
  });
  const { beforeCgroup, afterCgroup } = FEATURES.taskHooks;
  const taskHooks = { beforeCgroup, afterCgroup: [...Object.entries(own).map(entry), ...afterCgroup] };
  const allocationHooks = Object.entries(shared).map(entry);
  const rig = await createRig({ features: { ...FEATURES, allocationHooks, taskHooks } });
  return Object.assign(rig, { calls: () => calls.splice(0).join(", ") });
}

test("hooks start in order, once for an allocation and before each run of a task, and stop in reverse", async () => {
  const rig = await withHooks({ shared: { net: {}, vol: {} }, own: { one: {}, two: {} } });
  const allocation = allocationOf(RESTARTS + task("t", "sleep"));
  await rig.apply(allocation);
  expect(rig.calls()).toBe(
    "net load, net prestart, vol load, vol prestart, net running, vol running, " +
      "one load, one prestart, two load, two prestart, one running, two running",
  );
  rig.processOf("t").exit(1);
  await rig.clock.advance(2000);
  expect(rig.calls()).toBe("one aborted, two aborted, one prestart, two prestart, one running, two running");
  await rig.apply({ ...allocation });
  expect(rig.calls()).toBe("one update, two update, net update, vol update");
  await rig.apply(stopped(allocation));
  expect(rig.calls()).toBe(
    "net prekill, vol prekill, one prekill, two prekill, one aborted, two aborted, two stop, one stop, " +
      "net aborted, vol aborted, vol stop, net stop",
  );
  expect(rig.state().ClientStatus).toBe("complete");
});

test("a hook is loaded once, by the first task that wants it, and on restore only for a live one", async () => {
  const rig = await withHooks({ own: { rare: { wanted: ({ task }) => task.Name === "special" } } });
  const plain = allocationOf(task("plain", "sleep"));
  await rig.apply(plain);
  expect(rig.calls()).toBe("");
  const done = ["b", "c"].map((ID) => allocationOf(task("special", "exit 0"), { ID, type: "batch" }));
  for (const allocation of done) await rig.apply(allocation);
  expect(rig.calls().match(/load/g)).toHaveLength(1);
  rig.crash();
  await rig.boot([plain, ...done]);
  expect(rig.calls()).toBe("");
});

test("what a hook adds reaches later hooks, the arguments and the environment, and is never stored", async () => {
  const adding = (name, value) => ({ make: () => ({ prestart: async () => ({ env: new Map([[name, value]]) }) }) });
  const rig = await withHooks({
    shared: { net: adding("ADDRESS", "here") },
    own: { vault: adding("TOKEN", "hunter2") },
  });
  const template = 'template {\ndestination = "f"\ndata = "{{ env `ADDRESS` }} {{ env `TOKEN` }}"\n}';
  await rig.apply(allocationOf(task("t", "echo ${TOKEN}", template)));
  expect(rig.host.runs[0].launch).toMatchObject({ argv: ["echo", "hunter2"], env: { ADDRESS: "here" } });
  expect(rig.folders.files.get("a1")[0].content).toBe("here hunter2");
  expect(JSON.stringify(rig.store.values("runner"))).not.toContain("hunter2");
});

test.each(["shared", "own"])("a slow %s hook holds up no other start, and a stop aborts it", async (kind) => {
  const slow = { wanted: ({ allocation }) => allocation.ID !== "quick", make: () => ({ prestart: untilAborted }) };
  const rig = await withHooks({ [kind]: { slow } });
  const waiting = [..."abcdef"].map((ID) => allocationOf(task("t", "sleep") + task("u", "sleep"), { ID }));
  for (const allocation of waiting) await rig.apply(allocation);
  await rig.apply(allocationOf(task("q", "sleep"), { ID: "quick" }));
  expect(rig.state("quick").ClientStatus).toBe("running");
  for (const allocation of waiting) await rig.apply(stopped(allocation));
  expect(waiting.map(({ ID }) => rig.state(ID).ClientStatus)).toEqual(Array(6).fill("complete"));
  expect([rig.host.runs.length, await rig.cgroups.list()]).toEqual([1, ["quick.q"]]);
  expect(rig.types("t").filter((type) => /Fail/.test(type))).toEqual([]);
  expect(rig.calls().match(/stop/g)).toHaveLength(kind === "own" ? 12 : 6);
});

test("a cgroup that is tidied away during a slow hook is made again for the start", async () => {
  const make = (_scope, _saved, { clock }) => ({ prestart: () => sleep(clock, 60_000) });
  const rig = await withHooks({ own: { download: { make } } });
  await rig.apply(allocationOf(task("t", "sleep")));
  const { path } = await rig.clock.run(rig.runner.get("a1").cgroup("t"));
  rig.kernel.ports.files.rmdir(path);
  await rig.clock.advance(60_000);
  expect([rig.types("t"), rig.processOf("t").cgroup("memory")]).toEqual([["Received", "Task Setup", "Started"], path]);
});

test.each([
  ["shared", "ETIMEDOUT", "running"],
  ["own", "ETIMEDOUT", "running"],
  ["shared", "ENOENT", "failed"],
  ["own", "ENOENT", "failed"],
])("after a %s hook fails once with %s, the allocation is %s", async (kind, code, status) => {
  const failures = [Object.assign(new Error("no luck"), { code })];
  const prestart = async () => (failures.length > 0 ? Promise.reject(failures.pop()) : {});
  const rig = await withHooks({ [kind]: { flaky: { make: () => ({ prestart }) } } });
  await rig.apply(allocationOf(RESTARTS + task("t", "sleep")), 2000);
  expect(rig.eventsOf("t")).toContainEqual(
    expect.objectContaining({ Type: "Setup Failure", DisplayMessage: "no luck" }),
  );
  expect([rig.state().ClientStatus, rig.calls().includes("flaky stop")]).toEqual([status, status === "failed"]);
});

test.each(["shared", "own"])("until a %s hook has stopped, nothing has ended and a successor waits", async (kind) => {
  let isStuck = true;
  const stop = async () => (isStuck ? Promise.reject(new Error("device busy")) : undefined);
  const rig = await withHooks({ [kind]: { mount: { make: () => ({ stop }) } } });
  const old = allocationOf(task("t", "sleep"));
  const next = allocationOf(task("n", "sleep"), { ID: "a2", PreviousAllocation: "a1" });
  const statuses = () => ["a1", "a2"].map((id) => rig.state(id).ClientStatus);
  await rig.apply(old);
  await rig.apply(stopped(old));
  await rig.apply(next, 10_000);
  expect(statuses()).toEqual(["running", "pending"]);
  expect(rig.eventsOf("t").at(-1).DisplayMessage).toBe("device busy; trying again");
  rig.crash();
  await rig.boot([stopped(old), next]);
  expect(statuses()).toEqual(["running", "pending"]);
  isStuck = false;
  await rig.clock.advance(30_000);
  expect(statuses()).toEqual(["complete", "running"]);
});

test("an exiting agent aborts watches and stops nothing, and the next restores them with their saved state", async () => {
  const seen = [];
  const make = (_scope, saved) => ({
    prestart: () => saved.set({ made: 1 }),
    restore: async () => void seen.push(saved.get()),
  });
  const rig = await withHooks({ shared: { net: { make } }, own: { one: { make } } });
  const allocation = allocationOf(RESTARTS + task("t", "sleep"));
  await rig.apply(allocation);
  rig.calls();
  await rig.clock.run(rig.runner.detach());
  expect(rig.calls()).toBe("net aborted, one aborted");
  rig.crash();
  await rig.boot([allocation]);
  expect(rig.calls()).toBe("net load, net restore, one load, one restore, net running, one running");
  expect([seen, rig.host.runs.length]).toEqual([[{ made: 1 }, { made: 1 }], 1]);
  // The host may have rebooted, so a new run trusts nothing that was only restored.
  rig.processOf("t").exit(1);
  await rig.clock.advance(2000);
  expect(rig.calls()).toBe("one aborted, net prestart, one prestart, one running");
  await rig.apply(stopped(allocation));
  expect(JSON.stringify(rig.store.get("runner", "a1"))).not.toContain("made");
});

test("state that cannot be stored fails the start before anything is made", async () => {
  let made = 0;
  const make = (_scope, saved) => ({ prestart: () => saved.set(true).then(() => void made++) });
  const rig = await withHooks({ own: { net: { make } } });
  rig.diskFull = true;
  await rig.apply(allocationOf(RESTARTS + task("t", "sleep")));
  expect([made, rig.types("t").slice(-2)]).toEqual([0, ["Setup Failure", "Restarting"]]);
  rig.diskFull = false;
  await rig.clock.advance(2000);
  expect([made, rig.state().ClientStatus]).toEqual([1, "running"]);
});

test("a hook that cannot be restored is logged, and its task is still found", async () => {
  const broken = { make: () => ({ restore: () => Promise.reject(new Error("file is gone")) }) };
  const rig = await withHooks({ shared: { net: broken }, own: { one: broken } });
  const allocation = allocationOf(task("t", "sleep"));
  await rig.apply(allocation);
  rig.crash();
  await rig.boot([allocation]);
  expect(rig.warnings).toEqual(["cannot restore net in a1: file is gone", "cannot restore one in a1: file is gone"]);
  expect([rig.host.runs.length, rig.state().ClientStatus]).toEqual([1, "running"]);
});

test("prekill comes before the shutdown delay, and one that hangs or fails holds up no stop", async () => {
  const hanging = { make: () => ({ prekill: () => new Promise(() => {}) }) };
  const failing = { make: () => ({ prekill: () => Promise.reject(new Error("away")) }) };
  const rig = await withHooks({ shared: { hanging }, own: { failing } });
  const allocation = allocationOf(task("t", "sleep", 'shutdown_delay = "1s"'));
  await rig.apply(allocation);
  await rig.apply(stopped(allocation), 6100);
  expect(rig.types("t").slice(3, 6)).toEqual(["Task hook failed", "Waiting for shutdown delay", "Killing"]);
  expect([rig.eventsOf("t")[3].DisplayMessage, rig.state().ClientStatus]).toEqual([
    "failing: prekill failed: away",
    "complete",
  ]);
});

test("an allocation that is to stop starts nothing while its hooks are restored", async () => {
  const slow = { make: (_scope, _saved, { clock }) => ({ prekill: () => sleep(clock, 50) }) };
  const rig = await withHooks({ shared: { slow } });
  const allocation = allocationOf(RESTARTS + task("t", "exit 1"));
  await rig.apply(allocation);
  rig.crash();
  await rig.clock.advance(5000);
  await rig.boot([stopped(allocation)]);
  expect([rig.host.runs.length, rig.state().ClientStatus]).toEqual([1, "complete"]);
});

test("a hook can signal and restart its task, and an allocation's hook all of them", async () => {
  const scopes = {};
  const keeping = (name) => ({ make: (scope) => Object.assign(scopes, { [name]: scope }) && {} });
  const rig = await withHooks({ shared: { net: keeping("net") }, own: { one: keeping("one") } });
  const allocation = allocationOf(task("t", "sleep") + task("u", "stubborn", 'kill_timeout = "1s"'));
  await rig.apply(allocation);
  await scopes.one.signal("SIGTERM");
  expect([scopes.one.task.Name, rig.processOf("u").signals]).toEqual(["u", ["SIGTERM"]]);
  const reason = { Type: "Restart Signaled", DisplayMessage: "changed", Details: {} };
  const runs = () => ["t", "u"].map((name) => rig.runsOf(name).length);
  scopes.one.restart(reason);
  await rig.clock.advance(2000);
  expect(runs()).toEqual([1, 2]);
  scopes.net.restart(reason);
  await rig.clock.advance(2000);
  expect(runs()).toEqual([2, 3]);
  await rig.apply(stopped(allocation), 2000);
  await expect(scopes.one.signal("SIGHUP")).rejects.toThrow('task "u" is not running');
});

test("a block is refused by name until a hook of the table names it", async () => {
  const { Job } = allocationOf(task("t", "sleep"));
  const [group] = Job.TaskGroups;
  const job = { ...Job, TaskGroups: [{ ...group, Tasks: [{ ...group.Tasks[0], Schedule: {}, CSIPluginConfig: {} }] }] };
  const rig = await withHooks({ own: { schedule: { blocks: ["task.schedule", "group.csi_plugin"] } } });
  expect((await createRig()).runner.refusals(job)).toHaveLength(2);
  expect(rig.runner.refusals(job)).toEqual([expect.stringContaining('the "csi_plugin" block is not supported')]);
});

test("a hook can fail its task for good, whatever the restart policy", async () => {
  const make = (scope) => ({ running: () => scope.fail({ Type: "Killing", DisplayMessage: "no use", Details: {} }) });
  const rig = await withHooks({ own: { fatal: { make } } });
  await rig.apply(allocationOf(task("t", "sleep")), 60_000);
  expect([rig.state().ClientStatus, rig.host.runs.length]).toEqual(["failed", 1]);
});
