import { expect, test } from "vitest";
import { rawExec } from "../../src/drivers/process/entries.ts";
import { FEATURES } from "../../src/node/features.ts";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

/** A node with one more row in its table: a driver that runs processes, and differs by `changes`. */
async function withDriver(changes = {}, entryChanges = {}) {
  const loads = [];
  const extra = {
    ...rawExec,
    name: "extra",
    loadsAtStart: undefined,
    readConfig: (given, fill) => rawExec.readConfig({ ...given, Driver: "raw_exec" }, fill),
    load: async (context) => loads.push(1) && { ...(await rawExec.load(context)), ...changes },
    ...entryChanges,
  };
  const rig = await createRig({ features: { ...FEATURES, drivers: [...FEATURES.drivers, extra] } });
  return Object.assign(rig, { loads });
}

function ofExtra(ID, command = "sleep", type = "service") {
  const allocation = allocationOf(task("t", command), { ID, type });
  allocation.Job.TaskGroups[0].Tasks[0].Driver = "extra";
  return allocation;
}

test("a row in the table is all that a driver needs, and it is loaded only for a live task that names it", async () => {
  const rig = await withDriver();
  const [plain, done, live] = [allocationOf(task("p", "sleep")), ofExtra("done", "exit 0", "batch"), ofExtra("live")];
  await rig.apply(plain);
  expect([rig.loads.length, rig.runner.refusals(live.Job)]).toEqual([0, []]);
  await rig.apply(done);
  rig.crash();
  await rig.boot([plain, done]);
  expect([rig.loads.length, rig.state("done").ClientStatus]).toEqual([1, "complete"]);
  await rig.apply(live);
  rig.crash();
  await rig.boot([plain, done, live]);
  expect([rig.loads.length, rig.runsOf("t").length, rig.state("live").ClientStatus]).toEqual([3, 2, "running"]);
  expect(await rig.limitsOf("t", "live")).toMatchObject({ memory: { maxBytes: 300 * 2 ** 20 } });
});

test("a driver that the table lacks is refused by name, also after a restart", async () => {
  const rig = await createRig();
  rig.crash();
  await rig.boot([ofExtra("a1")]);
  expect(rig.state().ClientStatus).toBe("failed");
  expect(rig.eventsOf("t").at(-1).DisplayMessage).toMatch(
    /the "extra" driver is not supported. Use raw_exec, exec, java, qemu, docker or podman/,
  );
});

test("slow preparation holds up no other start, and a stop aborts it", async () => {
  const prepare = (_run, signal) =>
    new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const rig = await withDriver({ prepare });
  const pulling = [..."abcdef"].map((id) => ofExtra(id));
  for (const allocation of pulling) await rig.apply(allocation);
  await rig.apply(allocationOf(task("q", "sleep")));
  expect(rig.state().ClientStatus).toBe("running");
  for (const allocation of pulling) await rig.apply({ ...allocation, DesiredStatus: "stop" });
  expect(pulling.map(({ ID }) => rig.state(ID).ClientStatus)).toEqual(Array(6).fill("complete"));
  expect([new Set(rig.types("t")), await rig.cgroups.list()]).toEqual([new Set(["Received", "Task Setup"]), ["a1.q"]]);
});

test("a driver whose file an upgrade has removed fails its task with the way out, and is tried again", async () => {
  const failures = [Object.assign(new Error("Cannot find module"), { code: "ERR_MODULE_NOT_FOUND" })];
  const load = (context) => (failures.length > 0 ? Promise.reject(failures.pop()) : rawExec.load(context));
  const rig = await withDriver({}, { load });
  for (const id of ["a1", "a2"]) await rig.apply(ofExtra(id));
  const failure = rig.eventsOf("t").find(({ Type }) => Type === "Setup Failure");
  expect(failure.DisplayMessage).toMatch(/cannot load the extra driver.*Restart the agent/);
  expect([rig.state("a1").ClientStatus, rig.state("a2").ClientStatus]).toEqual(["failed", "running"]);
});
