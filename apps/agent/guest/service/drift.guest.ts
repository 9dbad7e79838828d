// full: v2 v1
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { cgroupRoot, cgroupVersion, run, sh, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, coresOf, memoryLimitFile, pidsOf, taskCgroups } from "./agent-support.ts";

const agent = new Agent();
const read = (path: string): string => readFileSync(path, "utf8").trim();

before(() => agent.start());
after(() => agent.kill());

test("a rewritten limit is put back with an event, and a setting that is not ours is left", async () => {
  const pid = await agent.runIdle("limit");
  const foreign = `${cgroupOf(pid)}/${cgroupVersion === 2 ? "cgroup.max.depth" : "notify_on_release"}`;
  writeFileSync(foreign, "1");
  if (cgroupVersion === 1) writeFileSync(`${cgroupOf(pid)}/memory.memsw.limit_in_bytes`, "-1");
  writeFileSync(memoryLimitFile(pid), `${2 ** 30}`);
  await agent.waitForEvent("limit", /^Drift Repaired: .*memory\.maxBytes/);
  assert.deepEqual([read(memoryLimitFile(pid)), read(foreign)], [`${32 * 2 ** 20}`, "1"]);
});

test("rewritten cpusets are put back, reserved and shared", async () => {
  const pinned = await agent.runIdle("pinned", { resources: { Cores: 1 } });
  const sharer = await agent.runIdle("sharer");
  const before = [coresOf(pinned), coresOf(sharer)];
  const shareFolder = cgroupVersion === 2 ? `${cgroupOf(sharer)}/..` : cgroupOf(sharer, "cpuset");
  writeFileSync(`${shareFolder}/cpuset.cpus`, "0-3");
  await waitFor(() => coresOf(sharer) === before[1], "the shared cores to be narrowed again");

  if (cgroupVersion === 1) writeFileSync(`${cgroupOf(pinned, "cpuset")}/../cpuset.cpus`, "0-3");
  writeFileSync(`${cgroupOf(pinned, "cpuset")}/cpuset.cpus`, "0-3");
  await agent.waitForEvent("pinned", /^Drift Repaired: .*cores/);
  assert.deepEqual([coresOf(pinned), coresOf(sharer)], before);
});

test("a device filter that was taken away is put back", async () => {
  const pid = await agent.runIdle("devices", { driver: "exec" });
  const folder = cgroupOf(pid, "devices");
  // The kernel log is outside the default set.
  const mayOpen = async () => (await run(["sh", "-c", `echo $$ >${folder}/cgroup.procs && : </dev/kmsg`])).code === 0;
  assert.equal(await mayOpen(), false);
  if (cgroupVersion === 1) writeFileSync(`${folder}/devices.allow`, "c 1:11 rwm");
  else {
    const [{ id }] = JSON.parse(await sh(`bpftool -j cgroup show ${folder}`));
    await sh(`bpftool cgroup detach ${folder} device id ${id}`);
  }
  await agent.waitForEvent("devices", /^Drift Repaired: .*devices/);
  assert.equal(await mayOpen(), false);
});

test("a task whose cgroup was emptied and removed lives on, back in it and under its limits", async () => {
  const pid = await agent.runIdle("removed");
  const folder = cgroupOf(pid);
  const root = cgroupVersion === 2 ? cgroupRoot : `${cgroupRoot}/memory`;
  await sh(`echo ${pid} >${root}/cgroup.procs; rmdir ${folder}`);
  await agent.waitForEvent("removed", /^Drift Repaired/);
  assert.deepEqual([pidsOf("removed"), cgroupOf(pid)], [[pid], folder]);
  assert.equal(read(memoryLimitFile(pid)), `${32 * 2 ** 20}`);
});

test("a task that someone has frozen can still be stopped", async () => {
  const folder = cgroupOf(await agent.runIdle("frozen"), "freezer");
  if (cgroupVersion === 2) writeFileSync(`${folder}/cgroup.freeze`, "1");
  else writeFileSync(`${folder}/freezer.state`, "FROZEN");
  await agent.stop("frozen");
  await agent.waitForStatus("frozen", "complete");
  assert.deepEqual(pidsOf("frozen"), []);
});

test("a repair is made once, and nothing is left at the end", async () => {
  const repairs = (await agent.events("limit")).filter(({ DisplayMessage }) => /memory\.maxBytes/.test(DisplayMessage));
  assert.equal(repairs.length, 1);
  await agent.finish();
  assert.deepEqual(await taskCgroups(), []);
});
