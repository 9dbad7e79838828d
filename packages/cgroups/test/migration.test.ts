import { createFakeKernel } from "@cgwarden/fake-fs";
import { describe, expect, test } from "vitest";
import { CoresUnavailableError, migrateCgroups, openCgroups, parseCpuSet } from "../src/index.ts";
import { allocOf, NOMAD_TREES } from "./nomad-trees.ts";
import { snapshot } from "./snapshot.ts";

/** A host with six cores, on four of which Nomad has left `tree`. */
async function leftBy(tree, { version = "6.1", environments = true } = {}) {
  const kernel = createFakeKernel({ layout: `v${tree.version}`, version, cpus: 6 });
  const environ = new Map();
  const spawn = (command, env) => {
    const { pid } = kernel.spawn({ command });
    const text = Object.entries(env).map(([key, value]) => `${key}=${value}\0`);
    if (environments) environ.set(`/proc/${pid}/environ`, text.join(""));
    return pid;
  };
  const withEnvironments = (ports) => ({
    ...ports,
    files: Object.assign(Object.create(ports.files), { read: (path) => environ.get(path) ?? ports.files.read(path) }),
  });
  const tasks = await tree.build({ files: kernel.ports.files, spawn });
  const cpusOf = (pid) => kernel.process(pid)?.cpus();
  return { kernel, tasks, cpusOf, withEnvironments, ports: withEnvironments(kernel.ports) };
}

function expectPlaced({ tasks, cpusOf }, shared) {
  const sharers = [tasks.raw, tasks.exe, ...tasks.helpers.slice(0, 1)];
  expect(sharers.map(cpusOf)).toEqual(sharers.map(() => shared));
  expect([cpusOf(tasks.rawcore), cpusOf(tasks.execore)]).toEqual([[0], [1]]);
}

const HOSTS = NOMAD_TREES.flatMap((tree) =>
  (tree.version === 2 ? ["6.1", "5.10"] : ["6.1"]).map((version) => [tree.name, version, tree]),
);

describe.each(HOSTS)("%s, Linux %s", (_, version, tree) => {
  test.each([
    ["a smaller", "0-2"],
    ["a larger", "0-5"],
    ["a shifted", "0-1,4-5"],
  ])("tasks live through a move to %s core set, and it is done once", async (_, cores) => {
    const host = await leftBy(tree, { version });
    await migrateCgroups({ ports: host.ports, cores });
    expectPlaced(host, parseCpuSet(cores).slice(2));
    expect(host.kernel.writes.filter(({ error }) => error)).toEqual(
      expect.not.arrayContaining([expect.objectContaining({ operation: "write" })]),
    );
    expect(await migrateCgroups({ ports: host.ports, cores })).toEqual({ steps: [] });
  });

  test("a dry run changes nothing and names the steps of the real one", async () => {
    const { kernel, ports } = await leftBy(tree, { version });
    kernel.clearWrites();
    const plan = await migrateCgroups({ ports, cores: "0-2", dryRun: true });
    expect(kernel.writes).toEqual([]);
    expect(await migrateCgroups({ ports, cores: "0-2" })).toEqual(plan);
  });

  test.each([true, false])(
    "after a crash at any write, the next run ends the same (environments: %s)",
    async (environments) => {
      const cores = "0-1,4";
      const whole = await leftBy(tree, { version, environments });
      whole.kernel.clearWrites();
      await migrateCgroups({ ports: whole.ports, cores });
      for (let writes = 1; writes <= whole.kernel.writes.length; writes++) {
        const host = await leftBy(tree, { version, environments });
        const client = host.kernel.connect();
        client.crashAfterWrites(writes);
        const attempt = migrateCgroups({ ports: host.withEnvironments(client.ports), cores }).catch(() => undefined);
        await Promise.race([attempt, client.process.exited]);
        client.crash();
        await migrateCgroups({ ports: host.ports, cores });
        expect(snapshot(host.kernel), `crash after ${writes} writes`).toEqual(snapshot(whole.kernel));
      }
    },
  );

  test("a core set without an owned core is refused, naming the task, before any change", async () => {
    const { kernel, ports, tasks } = await leftBy(tree, { version });
    kernel.clearWrites();
    const error = await migrateCgroups({ ports, cores: "1-3" }).catch((error) => error);
    expect(error).toBeInstanceOf(CoresUnavailableError);
    expect(error.message).toMatch(new RegExp(`${allocOf("rawcore")}.rawcore \\(.*pid ${tasks.rawcore} sleep.* owns 0`));
    await expect(migrateCgroups({ ports, cores: "0-1" })).rejects.toThrow(
      new RegExp(`leaving none for .*pid ${tasks.exe} `),
    );
    await expect(migrateCgroups({ ports, cores: "0-9" })).rejects.toThrow("only 0-5 are available");
    expect(kernel.writes).toEqual([]);
  });

  test("old tasks stay off the cores that we give out, and their cgroups go once they have", async () => {
    const host = await leftBy(tree, { version });
    const { kernel, ports, tasks } = host;
    await migrateCgroups({ ports, cores: "0-3" });
    const cgroups = await openCgroups({ ports });
    const group = await cgroups.create("new", { cores: 1 });
    expect((await group.limits()).cores).toBe("2");
    expect(await cgroups.removeStale()).toEqual([]);
    expectPlaced(host, [3]);
    await group.destroy();
    expectPlaced(host, [2, 3]);

    kernel.process(tasks.execore).exit();
    await cgroups.removeStale();
    expect(host.cpusOf(tasks.exe)).toEqual([1, 2, 3]);
    for (const process of kernel.processes()) process.exit();
    await cgroups.removeStale();
    expect([await cgroups.list(), (await cgroups.cores()).shared]).toEqual([[], [0, 1, 2, 3]]);
    expect(Object.keys(snapshot(kernel)).filter((path) => /\d{8}-/.test(path))).toEqual([]);
  });

  test("with its tasks gone, the tree moves to a disjoint core set", async () => {
    const { kernel, ports } = await leftBy(tree, { version });
    for (const process of kernel.processes()) process.exit();
    const cgroups = await openCgroups({ ports, cores: "4-5" });
    expect(await cgroups.cores()).toEqual({ all: [4, 5], shared: [4, 5], reserved: new Map() });
  });
});

test.each(NOMAD_TREES.filter(({ name }) => !name.includes("1.11")))(
  "$name: opening says to migrate, and changes nothing",
  async (tree) => {
    const { kernel, ports } = await leftBy(tree);
    kernel.clearWrites();
    await expect(openCgroups({ ports })).rejects.toMatchObject({
      reason: "needs-migration",
      remedy: expect.stringContaining("cgwarden migrate"),
    });
    expect(kernel.writes).toEqual([]);
  },
);

test("an empty old cpuset keeps its core while a task that cannot be identified lives", async () => {
  const { kernel, ports, tasks, cpusOf } = await leftBy(NOMAD_TREES[0], { environments: false });
  await migrateCgroups({ ports });
  const cgroups = await openCgroups({ ports });
  expect(await cgroups.removeStale()).toEqual([]);
  expect((await cgroups.cores()).shared).toEqual([2, 3]);
  expect(cpusOf(tasks.execore)).toEqual([1]);
  for (const pid of [tasks.raw, tasks.rawcore, tasks.exe, ...tasks.helpers]) kernel.process(pid).exit();
  expect(await cgroups.removeStale()).toContain(`${allocOf("rawcore")}-rawcore`);
});

test("the executor of a pinned raw_exec task is kept off the task's core", async () => {
  const { ports, tasks, cpusOf } = await leftBy(NOMAD_TREES[0]);
  await migrateCgroups({ ports });
  expect(tasks.helpers.map(cpusOf)).toEqual([
    [2, 3],
    [2, 3],
  ]);
});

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
