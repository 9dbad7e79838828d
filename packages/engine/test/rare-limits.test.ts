import { describe, expect, test } from "vitest";
import { openFakeCgroups } from "./support.ts";

describe.each(["v2", "v1", "comount"])("%s", (layout) => {
  test("cores come from the NUMA node that is named, with its memory, until they are given up", async () => {
    const { cgroups } = await openFakeCgroups({ layout, cpus: 8, memoryNodes: "0-1" });
    const group = await cgroups.create("a", { cores: 2, numaNode: 1 });
    const placed = async () => group.limits().then(({ cores, cpuset }) => [cores, cpuset.mems]);
    expect(await placed()).toEqual(["4-5", "1"]);
    await expect(cgroups.create("b", { cores: 3, numaNode: 1 })).rejects.toThrow(
      "NUMA node 1: only 2 free (held by a)",
    );
    await expect(cgroups.create("b", { cores: "0", numaNode: 1 })).rejects.toThrow("only 4-7 on NUMA node 1");
    await expect(cgroups.create("b", { cores: 1, numaNode: 2 })).rejects.toThrow(/numaNode.*only memory nodes 0-1/);
    await expect(cgroups.create("b", { numaNode: 1 })).rejects.toThrow("give it with cores");
    await group.update({ cores: 3 });
    expect(await placed()).toEqual(["4-6", "1"]);
    await group.update({ cores: 3, numaNode: 0 });
    expect([await placed(), await group.ensure({ cores: 3, numaNode: 0 })]).toEqual([["0-2", "0"], []]);
    await group.update({ cores: 0 });
    expect(await placed()).toEqual([0, ""]);
  });

  test("a budget comes back with a parent that was tidied away, and a removed child with its limits", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    await cgroups.budget.update({ pids: { max: 30 } });
    const pool = await cgroups.create("pool");
    const child = await pool.children.create("a", { pids: { max: 5 } });
    const remove = (directory) => {
      for (const name of kernel.ports.files.listDirectories(directory)) remove(`${directory}/${name}`);
      if (directory.includes("/nomad")) kernel.ports.files.rmdir(directory);
    };
    remove("/sys/fs/cgroup");
    for (const group of [pool, child]) expect((await group.ensure({}))[0].limit).toBe("cgroup");
    expect([(await cgroups.budget.limits()).pids, (await child.limits()).pids]).toEqual([{ max: 30 }, { max: 5 }]);
  });
});

describe.each(["v2", "comount"])("%s", (layout) => {
  const host = { layout, rdmaDevices: ["mlx5_0"], miscResources: ["sev"] };
  const limits = { rdma: { mlx5_0: { handles: 2 } }, misc: { sev: 1 } };

  test("rdma and misc are set where they were asked for, and unknown names are refused", async () => {
    const { cgroups } = await openFakeCgroups({ ...host, controllers: ["rdma", "misc"] });
    const group = await cgroups.create("a", limits);
    await group.update({ rdma: { mlx5_0: { objects: 9 } }, cores: 1 });
    expect(await group.limits()).toMatchObject({ rdma: { mlx5_0: { handles: 2, objects: 9 } }, misc: { sev: 1 } });
    expect(await group.ensure(limits)).toEqual([]);
    await expect(group.update({ rdma: { mlx4_0: { handles: 1 } } })).rejects.toThrow(
      "rdma.mlx4_0: this host has only mlx5_0",
    );
  });

  test("otherwise the refusal says how to ask", async () => {
    const { cgroups } = await openFakeCgroups(host);
    await expect(cgroups.create("a", limits)).rejects.toThrow('open with controllers: ["rdma"]');
  });
});
