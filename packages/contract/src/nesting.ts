import assert from "node:assert/strict";
import { type Limits, type ManagedBackend, parseDeviceRule } from "@cgwarden/core";
import { type Cases, MiB } from "./context.ts";

export const nestingCases: Cases<ManagedBackend> = {
  async "children share their parent's limits and cores, and go with it"({ cgroups, start, all, until }) {
    const pool = await cgroups.create("pool", { cores: 2, pids: { max: 3 } });
    const [a, b] = [await pool.children.create("a", { pids: { max: 3 } }), await pool.children.create("b")];
    const [first, second] = [await start(a), await start(await b.children.create("deep"))];
    assert.deepEqual([first.cpus(), second.cpus()], [all.slice(0, 2), all.slice(0, 2)]);
    assert.deepEqual([await pool.children.list(), await cgroups.list()], [["a", "b"], ["pool"]]);
    assert.deepEqual([(await pool.stats()).pids?.current, await a.processes()], [2, [first.pid]]);
    await pool.update({ pids: { max: 2 }, cores: `${all[2]}` });
    assert.deepEqual([await first.daemonize(), second.cpus()], [false, [all[2]]]);
    await pool.destroy();
    await until("both are dead", () => !first.isAlive() && !second.isAlive());
    await assert.rejects(a.stats(), /destroyed/);
    assert.deepEqual([await cgroups.list(), (await cgroups.cores())?.shared], [[], all]);
  },

  async "a child has its own memory limit and devices, and its end spares its sibling"({ cgroups, start }) {
    const pool = await cgroups.create("pool", { memory: { maxBytes: 128 * MiB, swapBytes: 0 } });
    const sibling = await start(await pool.children.create("b"));
    const limits = { memory: { maxBytes: 16 * MiB }, devices: ["c 1:3 rw", "c 1:5 r"].map(parseDeviceRule) };
    const job = await pool.children.create("a", limits);
    const shell = await start(job);
    await shell.exhaustMemory();
    assert.ok(((await job.oomKills()) ?? 0) >= 1);
    assert.deepEqual(
      [await shell.canOpen("full"), await sibling.canOpen("full"), await job.ensure(limits)],
      [false, true, []],
    );
    await job[Symbol.asyncDispose]();
    assert.deepEqual([await pool.children.list(), sibling.isAlive()], [["b"], true]);
  },

  async "a child that asks for more than its parent is refused by name, and changes nothing"({ cgroups, all }) {
    const pool = await cgroups.create("pool", {
      cores: 1,
      cpu: { quota: 0.5 },
      memory: { maxBytes: 64 * MiB },
      pids: { max: 9 },
    });
    const child = await pool.children.create("a");
    const before = await child.limits();
    const greedy: [string, Limits][] = [
      ["memory.maxBytes", { memory: { maxBytes: 65 * MiB } }],
      ["cpu.quota", { cpu: { quota: 0.6 } }],
      ["pids.max", { pids: { max: 10 } }],
      ["cpuset.cpus", { cpuset: { cpus: `${all[1]}` } }],
      ["cores", { cores: 1 }],
    ];
    for (const [field, limits] of greedy) {
      await assert.rejects(pool.children.create("b", limits), { field });
      await assert.rejects(child.children.create("c", limits), { field });
      await assert.rejects(child.update({ ...limits, cpu: { weight: 7, ...limits.cpu } }), { field });
    }
    await assert.rejects(pool.children.create("a"), { code: "EEXIST" });
    await assert.rejects(pool.update({ cores: 0 }), /child groups/);
    assert.deepEqual(
      [await pool.children.list(), await child.children.list(), await child.limits()],
      [["a"], [], before],
    );
  },

  async "a child is confined to some of its parent's cores, and let out again"({ cgroups, start, all }) {
    const pool = await cgroups.create("pool", { cores: 2 });
    const child = await pool.children.create("a", { cpuset: { cpus: `${all[1]}` } });
    const shell = await start(child);
    assert.deepEqual([shell.cpus(), (await child.limits()).cpuset?.cpus], [[all[1]], `${all[1]}`]);
    await child.update({ cpuset: { cpus: "" } });
    assert.deepEqual([shell.cpus(), await child.ensure({ cpuset: { cpus: "" } })], [all.slice(0, 2), []]);
  },

  async "a group has processes or children, and may have each in turn"({ cgroups, start }) {
    const group = await cgroups.create("a");
    await (await group.children.create("child")).destroy();
    const shell = await start(group);
    await assert.rejects(group.children.create("child"), new RegExp(`EBUSY.*pid ${shell.pid}`));
    assert.deepEqual(await group.children.list(), []);
  },

  async "the next owner of a group finds its children"({ cgroups, openAgain, start }) {
    const shell = await start(await (await cgroups.create("pool")).children.create("a", { pids: { max: 7 } }));
    await cgroups.close();
    const pool = await (await openAgain()).open("pool");
    const child = await pool?.children.open("a");
    assert.deepEqual([(await child?.limits())?.pids, await child?.processes()], [{ max: 7 }, [shell.pid]]);
    assert.equal(await pool?.children.open("b"), undefined);
  },

  async "a budget holds all groups together"({ cgroups, start }) {
    const shells = [await start(await cgroups.create("a")), await start(await cgroups.create("b", { cores: 1 }))];
    await cgroups.budget.update({ pids: { max: 2 } });
    try {
      assert.deepEqual(
        [(await cgroups.budget.limits()).pids, (await cgroups.budget.stats()).pids?.current],
        [{ max: 2 }, 2],
      );
      assert.equal(await shells[0]?.daemonize(), false);
      await assert.rejects(cgroups.create("c", { pids: { max: 3 } }), /pids.max 3.*budget/);
      await assert.rejects(cgroups.budget.update({ cores: 1 }), /cores/);
    } finally {
      await cgroups.budget.update({ pids: { max: "max" } });
    }
  },
};
