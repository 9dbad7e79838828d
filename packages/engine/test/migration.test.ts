import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { migrateCgroups, openCgroups } from "./support.ts";

test.each(["v1", "v2", "comount"])(
  "%s: our own groups move to a disjoint core set, and empty ones wait for their owner",
  async (layout) => {
    const kernel = createFakeKernel({ layout });
    const { ports } = kernel;
    const cgroups = await openCgroups({ ports, cores: "0-1" });
    const sharer = kernel.spawn({ cgroup: (await cgroups.create("sharer")).membership });
    const confined = kernel.spawn({ cgroup: (await cgroups.create("confined", { cpuset: { cpus: "1" } })).membership });
    await cgroups.create("between-restarts");
    await cgroups.close();
    await migrateCgroups({ ports, cores: "2-3" });
    expect([sharer.cpus(), confined.cpus()]).toEqual([
      [2, 3],
      [2, 3],
    ]);
    expect(await (await openCgroups({ ports, cores: "2-3" })).list()).toEqual([
      "between-restarts",
      "confined",
      "sharer",
    ]);
  },
);

test.each(["v1", "v2"])("%s: a write that fails names the cgroup and the processes in it", async (layout) => {
  const kernel = createFakeKernel({ layout });
  const cgroups = await openCgroups({ ports: kernel.ports });
  const { pid } = kernel.spawn({ cgroup: (await cgroups.create("a")).membership, command: "postgres" });
  kernel.inject({ code: "EBUSY", operation: "write", path: /share[^/]*\/cpuset.cpus$/ });
  await expect(migrateCgroups({ ports: kernel.ports, cores: "0" })).rejects.toThrow(
    new RegExp(`share.*EBUSY.*pid ${pid} postgres`),
  );
});

test.each(["v1", "v2"])("%s: a host with no tree gets one, but not from a dry run", async (layout) => {
  const kernel = createFakeKernel({ layout });
  const { ports } = kernel;
  expect((await migrateCgroups({ ports, cores: "1-2", dryRun: true })).steps).not.toEqual([]);
  expect(kernel.writes).toEqual([]);
  await migrateCgroups({ ports, cores: "1-2" });
  expect(await migrateCgroups({ ports })).toEqual({ steps: [] });
  expect((await (await openCgroups({ ports })).cores()).shared).toEqual([1, 2]);
});

test.each(["v1", "v2", "comount"])("%s: an empty sharing group goes when its last core does", async (layout) => {
  const kernel = createFakeKernel({ layout });
  const { ports } = kernel;
  const cgroups = await openCgroups({ ports });
  const { membership } = await cgroups.create("sharer");
  kernel.spawn({ cgroup: (await cgroups.create("owner", { cores: "0" })).membership });
  await cgroups.close();
  await migrateCgroups({ ports, cores: "0" });
  expect(() => kernel.spawn({ cgroup: membership })).toThrow();
  expect(await (await openCgroups({ ports })).list()).toEqual(["owner"]);
});
