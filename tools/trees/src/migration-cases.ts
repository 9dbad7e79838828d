import { CoresUnavailableError, parseCpuSet } from "@cgwarden/core";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { describe, expect, test } from "vitest";
import { allocOf, NOMAD_TREES } from "./nomad-trees.ts";
import { snapshot } from "./snapshot.ts";

/** A host with six cores, on four of which Nomad has left `tree`. */
export async function leftBy(tree, { version = "6.1", environments = true } = {}) {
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

/** `openCgroups` and `migrateCgroups`, as `@cgwarden/cgroups` has them, for the backend that `choose` gives. */
export function callsOf(choose) {
  const call = (name) => (options) => {
    const host = detectCgroups(options.ports.files);
    return choose(host)[name]({ ...options, host });
  };
  return { openCgroups: call("open"), migrateCgroups: call("migrate") };
}

/** Declares the tests of a backend on each tree that Nomad leaves on its cgroup version. */
export function describeMigration(backend, cgroupVersion) {
  const { openCgroups, migrateCgroups } = callsOf(() => backend);
  const trees = NOMAD_TREES.filter((tree) => tree.version === cgroupVersion);
  const hosts = trees.flatMap((tree) =>
    (tree.version === 2 ? ["6.1", "5.10"] : ["6.1"]).map((version) => [tree.name, version, tree]),
  );

  describe.each(hosts)("%s, Linux %s", (_, version, tree) => {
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
      expect(error.message).toMatch(
        new RegExp(`${allocOf("rawcore")}.rawcore \\(.*pid ${tasks.rawcore} sleep.* owns 0`),
      );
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

  test.each(trees.filter(({ name }) => !name.includes("1.11")))(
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
}
