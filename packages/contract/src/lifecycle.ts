import assert from "node:assert/strict";
import { type Cases, MiB } from "./context.ts";

export const lifecycleCases: Cases = {
  async "a group is listed from its creation to its end, and its name is taken meanwhile"({ cgroups }) {
    const group = await cgroups.create("a b.é");
    await assert.rejects(cgroups.create("a b.é", { cores: 1 }), { code: "EEXIST" });
    assert.deepEqual(await cgroups.list(), ["a b.é"]);
    await group.destroy();
    await group.destroy();
    assert.deepEqual(await cgroups.list(), []);
    assert.equal(await cgroups.open("a b.é"), undefined);
  },

  async "a frozen process stands still until it is thawed"({ cgroups, start, until }) {
    const group = await cgroups.create("a");
    const shell = await start(group);
    await group.freeze();
    assert.equal(await shell.responds(), false);
    await group.thaw();
    await until("it runs again", () => shell.responds());
  },

  async "kill ends daemons and frozen processes, and the group can be used again"({ cgroups, start, until }) {
    const group = await cgroups.create("a");
    const shell = await start(group);
    await shell.daemonize();
    assert.equal((await group.processes()).length, 2);
    await group.freeze();
    await group.kill();
    assert.deepEqual(await group.processes(), []);
    await until("the shell is dead", () => !shell.isAlive());
    const next = await start(group);
    await until("the next one runs", () => next.responds());
  },

  async "destroy ends a fork storm and spares the neighbours"({ cgroups, start, until }) {
    const neighbour = await start(await cgroups.create("neighbour"));
    const group = await cgroups.create("a", { pids: { max: 150 } });
    const shell = await start(group);
    shell.storm();
    await until("the storm is up", async () => (await group.processes()).length > 15);
    await group.destroy();
    assert.deepEqual(await cgroups.list(), ["neighbour"]);
    await until("the shell is dead", () => !shell.isAlive());
    assert.equal(neighbour.isAlive(), true);
  },

  async "becoming empty is announced each time, until the listener leaves"({ cgroups, start, until }) {
    const group = await cgroups.create("a");
    let announced = 0;
    const stop = group.on("empty", () => announced++);
    for (let round = 0; round < 2; round++) {
      const shell = await start(group);
      const before = announced;
      shell.exit();
      await until("it is announced", () => announced > before);
      assert.deepEqual(await group.processes(), []);
    }
    stop();
    const before = announced;
    await start(group);
    await group.kill();
    assert.equal(announced, before);
  },

  async "a group that was readied for a container keeps its limits, and leaves nothing"({ cgroups, all }) {
    const group = await cgroups.create("a", { cores: 1, memory: { maxBytes: 64 * MiB } });
    const limits = await group.limits();
    const parent = await group.containerParent?.();
    if (parent !== undefined) assert.match(parent, /^\/.*\/a(\.scope)?$/);
    assert.equal(await group.containerParent?.(), parent);
    assert.deepEqual([await group.limits(), await cgroups.list()], [limits, ["a"]]);
    await group.destroy();
    assert.deepEqual([await cgroups.list(), (await cgroups.cores())?.shared], [[], all]);
  },

  async "stats come in one shape and one set of units"({ cgroups, start }) {
    const group = await cgroups.create("a", { cpu: { quota: 2 } });
    await (await start(group)).work();
    const { cpu, memory, pids, io } = await group.stats();
    const within = (value: number | undefined, least: number, most: number): void =>
      assert.ok(value !== undefined && value >= least && value <= most, `${value} is not from ${least} to ${most}`);
    within(cpu?.usageMicros, 1000, 60e6);
    for (const value of [cpu?.userMicros, cpu?.systemMicros, cpu?.throttledMicros, cpu?.periods])
      within(value, 0, 60e6);
    within(memory?.usageBytes, 4096, 64 * MiB);
    for (const value of [memory?.anonBytes, memory?.fileBytes, memory?.peakBytes ?? 0]) within(value, 0, 64 * MiB);
    assert.equal(pids?.current, 1);
    assert.ok(Array.isArray(io));
  },

  async "operations on a group take effect in the order of their calls"({ cgroups }) {
    const group = await cgroups.create("a");
    const [, first, , second] = await Promise.all([
      group.update({ memory: { maxBytes: 32 * MiB } }),
      group.limits(),
      group.update({ memory: { maxBytes: 16 * MiB } }),
      group.limits(),
      group.destroy(),
    ]);
    assert.deepEqual([first.memory?.maxBytes, second.memory?.maxBytes], [32 * MiB, 16 * MiB]);
  },

  async "a group outlives its owner, and the next finds it as it was"({ cgroups, openAgain, start, all }) {
    const group = await cgroups.create("a", { cores: 1, memory: { maxBytes: 64 * MiB } });
    const shell = await start(group);
    const limits = await group.limits();
    const second = await openAgain();
    await assert.rejects(second.open("a"), { code: "EBUSY" });
    assert.deepEqual(await second.listAbandoned(), []);
    await cgroups.close();
    assert.deepEqual(await second.listAbandoned(), ["a"]);
    const reopened = await second.open("a");
    assert.deepEqual([await reopened?.limits(), await reopened?.processes()], [limits, [shell.pid]]);
    await reopened?.destroy();
    assert.deepEqual([await second.list(), (await second.cores())?.shared], [[], all]);
  },

  async "only a group that is empty and has no live owner is stale"({ cgroups, openAgain, start, all }) {
    const leaver = await openAgain();
    await cgroups.create("held");
    await leaver.create("stale", { cores: 1 });
    await start(await leaver.create("busy"));
    await leaver.close();
    const tidier = await openAgain();
    assert.deepEqual(await tidier.list(), ["busy", "held", "stale"]);
    assert.deepEqual(await tidier.removeStale(), ["stale"]);
    assert.deepEqual([await tidier.list(), (await tidier.cores())?.shared], [["busy", "held"], all]);
  },
};
