import { sleep } from "@cgwarden/core";
import { describe, expect, test } from "vitest";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const RESTARTS = 'restart {\nattempts = 5\ndelay = "1s"\n}\n';
const withConfig = (config, body = "") => allocationOf(RESTARTS + task("t", "stubborn", body, config));

describe.each(["v2", "v1"])("on %s", (layout) => {
  test("after a crash at any write of a start, the next agent runs the task once", async () => {
    const allocation = withConfig("", "resources { cores = 1 }");
    for (let writes = 1; writes < 16; writes++) {
      const rig = await createRig({ layout });
      rig.client.crashAfterWrites(writes);
      await rig.apply(allocation);
      rig.crash();
      await rig.boot([allocation]);
      expect(rig.kernel.processes().map((process) => process.cpus().length)).toEqual([1]);
    }
  });

  test("after a crash at any write of an update, a limit that the job has since dropped is lifted", async () => {
    const plain = withConfig("");
    for (let writes = 1; writes < 10; writes++) {
      const rig = await createRig({ layout });
      await rig.apply(plain);
      rig.client.crashAfterWrites(writes);
      await rig.apply(withConfig('pids_limit = 5\ndevice_rules = ["c 60:0 r"]'));
      rig.crash();
      await rig.boot([plain]);
      await rig.clock.run(rig.runner.repairDrift());
      expect(await rig.limitsOf("t")).toMatchObject({ pids: { max: "max" }, devices: "unrestricted" });
      expect([rig.host.runs.length, rig.processOf("t").frozen]).toEqual([1, false]);
    }
  });

  test("a group that a crash left half removed is mended for new limits, and its task is not run again", async () => {
    const batch = (memory) => allocationOf(task("t", "sleep", `resources { memory = ${memory} }`), { type: "batch" });
    for (let writes = 1; writes < 10; writes++) {
      const rig = await createRig({ layout });
      await rig.apply(batch(64));
      rig.diskFull = true;
      rig.client.crashAfterWrites(writes);
      rig.processOf("t").exit(0);
      await rig.clock.advance(100);
      rig.crash();
      rig.diskFull = false;
      // A kept exit takes a moment to arrive, and until then the task seems to run.
      const { recover } = rig.host;
      const late = (found) => found && { ...found, exited: sleep(rig.clock, 20).then(() => found.exited) };
      rig.host.recover = (...args) => recover(...args).then(late);
      await rig.boot([batch(128)]);
      expect([rig.host.runs.length, rig.state().ClientStatus, await rig.cgroups.list()]).toEqual([1, "complete", []]);
      expect(rig.types("t")).not.toContain("Limits Not Updated");
    }
  });

  test("cores that are given up while the task starts do not take its cgroup from under it", async () => {
    const rig = await createRig({ layout });
    const { start } = rig.host;
    rig.host.start = (launch) => sleep(rig.clock, 50).then(() => start(launch));
    rig.crash();
    await rig.boot();
    await rig.apply(withConfig("", "resources { cores = 1 }"), 10);
    await rig.apply(withConfig(""));
    expect([rig.types("t").includes("Driver Failure"), rig.processOf("t").cpus()]).toEqual([false, [0, 1, 2, 3]]);
  });

  test("a group that a failed start could not remove is used by the next start", async () => {
    const rig = await createRig({ layout });
    rig.kernel.inject({ code: "ENOMEM", path: layout === "v2" ? "PROG_ATTACH" : "devices.deny" });
    rig.kernel.inject({ code: "ENOMEM", operation: "rmdir" });
    await rig.apply(withConfig('device_rules = ["c 60:0 r"]'), 5000);
    expect(rig.types("t").filter((type) => /Failure|Started/.test(type))).toEqual(["Setup Failure", "Started"]);
    expect(() => rig.processOf("t").openDevice("c", 60, 1)).toThrow("EPERM");
  });
});

test("a run that began while the disk was full is taken up, even after a second crash", async () => {
  const rig = await createRig();
  const allocation = withConfig("");
  await rig.apply(allocation);
  rig.diskFull = true;
  for (const code of [1, 2]) {
    rig.processOf("t").exit(code);
    await rig.clock.advance(2000);
  }
  for (const _ of [1, 2]) {
    rig.crash();
    await rig.boot([allocation]);
  }
  expect([rig.host.runs.length, rig.processOf("t").alive]).toEqual([3, true]);
  rig.processOf("t").exit(7);
  await rig.clock.advance(100);
  expect(rig.eventsOf("t").findLast(({ Type }) => Type === "Terminated").Details.exit_code).toBe("7");
});

test("a group that a failed start left without its cores is made anew", async () => {
  const rig = await createRig();
  rig.kernel.inject({ code: "ENOMEM", operation: "write", path: ".scope/cpuset.cpus" });
  rig.kernel.inject({ code: "ENOMEM", operation: "rmdir" });
  await rig.apply(withConfig("", "resources { cores = 1 }"), 5000);
  expect(rig.types("t").filter((type) => /Failure|Started/.test(type))).toEqual(["Setup Failure", "Started"]);
});

test("a task that was started before no_cgroups was switched on is still stopped by its cgroup", async () => {
  const config = {};
  const rig = await createRig({ config });
  const allocation = withConfig("");
  await rig.apply(allocation);
  rig.processOf("t").fork();
  rig.crash();
  Object.assign(config, { rawExec: { enabled: true, noCgroups: true } });
  await rig.boot([allocation]);
  await rig.apply({ ...allocation, DesiredStatus: "stop" }, 10_000);
  expect([rig.kernel.processes(), await rig.cgroups.list()]).toEqual([[], []]);
});
