import { DEFAULT_DEVICE_RULES } from "@cgwarden/core";
import { expect, test } from "vitest";
import { migrateCgroups, openCgroups, openFakeCgroups } from "./support.ts";

test.each(["v2", "v1", "comount"])("on %s, ensure finishes a move out of reserve that failed", async (layout) => {
  const { cgroups, kernel } = await openFakeCgroups({ layout });
  const group = await cgroups.create("a", { cores: 2 });
  const task = kernel.spawn({ cgroup: group.membership });
  kernel.inject({ code: "ENOMEM", operation: "write", path: "cgroup.procs" });
  await expect(group.update({ cores: 0 })).rejects.toMatchObject({ code: "ENOMEM" });
  await group.ensure({ cores: 0 });
  expect([task.cpus(), (await cgroups.cores()).reserved.size]).toEqual([[0, 1, 2, 3], 0]);
});

test.each(["v2", "v1", "comount"])("on %s, a group halfway out of reserve counts as a sharer", async (layout) => {
  const { cgroups, kernel } = await openFakeCgroups({ layout });
  const group = await cgroups.create("a", { cores: 3 });
  const task = kernel.spawn({ cgroup: group.membership });
  kernel.inject({ code: "ENOMEM", operation: "rmdir" });
  await expect(group.update({ cores: 0 })).rejects.toMatchObject({ code: "ENOMEM" });
  await expect(cgroups.create("b", { cores: 1 })).rejects.toThrow(`last shared core: pid ${task.pid}`);
});

test.each(["v2", "v1"])("on %s, a crash while the last cores are given back blocks no migration", async (layout) => {
  for (let writes = 1; writes < 16; writes++) {
    const { kernel } = await openFakeCgroups({ layout });
    const client = kernel.connect();
    const group = await (await openCgroups({ ports: client.ports })).create("a", { cores: 4 });
    const task = kernel.spawn({ cgroup: group.membership });
    client.crashAfterWrites(writes);
    await Promise.race([group.update({ cores: 0 }).catch(() => {}), client.process.exited]);
    client.crash();
    await migrateCgroups({ ports: kernel.ports, cores: "0-3" });
    const reopened = await (await openCgroups({ ports: kernel.ports })).open("a");
    await reopened.ensure({ cores: 0 });
    expect(task.cgroup("cpuset")).toContain("/share");
  }
});

test("a first v1 device filter that fails halfway takes no device from the group", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "v1" });
  const group = await cgroups.create("a");
  const task = kernel.spawn({ cgroup: group.membership });
  kernel.inject({ code: "ENOMEM", operation: "write", path: "devices.allow" });
  await expect(group.update({ devices: DEFAULT_DEVICE_RULES })).rejects.toMatchObject({ code: "ENOMEM" });
  expect([task.frozen, (await group.limits()).devices]).toEqual([false, "unrestricted"]);
});

test("a co-mounted cpuset that a crash left without memory nodes is not taken for a group", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "comount" });
  const client = kernel.connect();
  const doomed = await openCgroups({ ports: client.ports });
  client.crashAfterWrites(1);
  await expect(doomed.create("a")).rejects.toMatchObject({ code: "ECRASHED" });
  await cgroups.create("b", { cores: 1 });
  expect(await cgroups.open("a")).toBeUndefined();
});
