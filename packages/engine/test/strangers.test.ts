import { createFakeKernel } from "@cgwarden/fake-fs";
import { snapshot } from "@cgwarden/trees/snapshot";
import { describe, expect, test } from "vitest";
import { migrateCgroups, openCgroups } from "./support.ts";

const ROOT = "/sys/fs/cgroup";
const foldersIn = (kernel) =>
  Object.keys(snapshot(kernel)).filter((path) => /share|reserve|confined|adopted/.test(path));

describe.each(["v2", "v1"])("%s", (layout) => {
  /** A parent with a pinned stranger that runs, one that is idle, and on v2 one that inherits its cores. */
  function crowded() {
    const kernel = createFakeKernel({ layout });
    const { files } = kernel.ports;
    const parent = layout === "v2" ? `${ROOT}/apps` : `${ROOT}/cpuset/apps`;
    const make = (directory, cpus) => {
      files.mkdir(directory);
      files.write(`${directory}/cpuset.mems`, "0");
      files.write(`${directory}/cpuset.cpus`, cpus);
    };
    if (layout === "v2") files.write(`${ROOT}/cgroup.subtree_control`, "+cpuset");
    make(parent, "0-3");
    if (layout === "v2") files.write(`${parent}/cgroup.subtree_control`, "+cpuset");
    make(`${parent}/db.service`, "0");
    make(`${parent}/idle.scope`, "1");
    make(`${parent}/plain.scope`, "\n");
    const stranger = kernel.spawn({ cgroup: `${parent}/db.service` });
    kernel.clearWrites();
    const touched = () => kernel.writes.filter(({ path }) => /apps\/(db\.service|(idle|plain)\.scope)/.test(path));
    return { kernel, stranger, touched, options: { ports: kernel.ports, parent: "/apps" } };
  }

  test("strangers' cgroups in the parent are never written to, listed or removed", async () => {
    const { stranger, touched, options } = crowded();
    await migrateCgroups(options);
    const cgroups = await openCgroups(options);
    const owner = await cgroups.create("owner", { cores: "0-1" });
    await cgroups.create("idle");
    expect([await cgroups.list(), await cgroups.removeStale(), await cgroups.listAbandoned()]).toEqual([
      ["idle", "owner"],
      [],
      [],
    ]);
    await owner.destroy();
    await cgroups.close();
    expect([touched(), stranger.cpus()]).toEqual([[], [0]]);
  });

  test("opening does not narrow a parent under strangers, even idle ones", async () => {
    const { stranger, touched, options } = crowded();
    stranger.exit();
    await expect(openCgroups({ ...options, cores: "2-3" })).rejects.toMatchObject({ reason: "needs-migration" });
    expect(touched()).toEqual([]);
  });

  test.each([undefined, "myapp.slice"])("the last to close the parent %s leaves no folder in it", async (parent) => {
    const kernel = createFakeKernel({ layout });
    const first = await openCgroups({ ports: kernel.ports, parent });
    const second = await openCgroups({ ports: kernel.connect().ports, parent });
    await (await first.create("a", { cpuset: { cpus: "1" } })).destroy();
    await first.close();
    expect(foldersIn(kernel)).toEqual([]);
    const group = await second.create("b", { cores: 1, cpu: { quota: 1 } });
    await second.close();
    expect(kernel.spawn({ cgroup: group.membership }).cpus()).toEqual([0]);
  });

  test("the folders that Nomad's own parent had already stay", async () => {
    const kernel = createFakeKernel({ layout });
    await migrateCgroups({ ports: kernel.ports });
    await (await openCgroups({ ports: kernel.ports })).close();
    expect(foldersIn(kernel)).toHaveLength(2);
  });
});
