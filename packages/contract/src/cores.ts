import assert from "node:assert/strict";
import { CoresUnavailableError, formatCpuSet, UnfitHostError } from "@cgwarden/core";
import { type Cases, MiB } from "./context.ts";

export const coreCases: Cases = {
  async "an owner has exactly its cores, and sharers have the rest, live"({ cgroups, start, all }) {
    const sharer = await start(await cgroups.create("sharer"));
    assert.deepEqual(sharer.cpus(), all);
    const group = await cgroups.create("owner", { cores: `${all[1]}` });
    const owner = await start(group);
    const rest = all.filter((core) => core !== all[1]);
    assert.deepEqual([owner.cpus(), sharer.cpus()], [[all[1]], rest]);
    assert.deepEqual(await cgroups.cores(), { all, shared: rest, reserved: new Map([["owner", [all[1]]]]) });
    await group.destroy();
    assert.deepEqual(sharer.cpus(), all);
  },

  async "a core that is held is refused, naming its holder"({ cgroups, all }) {
    await cgroups.create("first", { cores: `${all[0]}` });
    await assert.rejects(cgroups.create("second", { cores: `${all[0]},${all[1]}` }), { holders: ["first"] });
    await assert.rejects(cgroups.create("second", { cores: all.length }), CoresUnavailableError);
    await assert.rejects(cgroups.create("second", { cores: "8000" }), CoresUnavailableError);
    assert.deepEqual(await cgroups.list(), ["first"]);
  },

  async "the last shared core is refused while a group shares it"({ cgroups, all }) {
    await cgroups.create("sharer");
    await assert.rejects(cgroups.create("owner", { cores: all.length }), {
      name: "CoresUnavailableError",
      holders: ["sharer"],
    });
  },

  async "a sharing group is refused while every core is reserved"({ cgroups, start, all }) {
    const owner = await cgroups.create("owner", { cores: all.length });
    await assert.rejects(cgroups.create("sharer"), { name: "CoresUnavailableError", holders: ["owner"] });
    await owner.destroy();
    assert.deepEqual((await start(await cgroups.create("sharer"))).cpus(), all);
  },

  async "a live group goes from sharing to owning and back, with its limits and totals"({ cgroups, start, all }) {
    const other = await start(await cgroups.create("other"));
    const group = await cgroups.create("a", { memory: { maxBytes: 64 * MiB }, cpu: { weight: 70 } });
    const shell = await start(group);
    await shell.work();
    const used = (await group.stats()).cpu?.usageMicros ?? 0;
    const steps = [
      [1, [all[0]]],
      [2, [all[0], all[1]]],
      [`${all[2]}`, [all[2]]],
      [0, []],
    ] as const;
    for (const [cores, owned] of steps) {
      await group.update({ cores });
      const shared = all.filter((core) => !(owned as readonly number[]).includes(core));
      assert.deepEqual([shell.cpus(), other.cpus()], [cores === 0 ? shared : owned, shared]);
      const { memory, cpu } = await group.limits();
      assert.deepEqual([memory?.maxBytes, cpu?.weight, await group.processes()], [64 * MiB, 70, [shell.pid]]);
      assert.ok(((await group.stats()).cpu?.usageMicros ?? 0) >= used);
    }
    assert.deepEqual(await cgroups.list(), ["a", "other"]);
  },

  async "the only group may take every core and give them back"({ cgroups, start, all }) {
    const group = await cgroups.create("a");
    const shell = await start(group);
    await group.update({ cores: all.length });
    assert.deepEqual((await cgroups.cores())?.shared, []);
    await group.update({ cores: 0 });
    assert.deepEqual([shell.cpus(), (await cgroups.cores())?.shared], [all, all]);
  },

  async "a confined group keeps its cores from being reserved until it is let out"({ cgroups, start, all }) {
    const group = await cgroups.create("confined", { cpuset: { mems: "0" } });
    const shell = await start(group);
    await group.update({ cpuset: { cpus: `${all[0]}` } });
    await assert.rejects(cgroups.create("owner", { cores: `${all[0]}` }), { holders: ["confined"] });
    const owner = await cgroups.create("owner", { cores: 1 });
    assert.deepEqual([shell.cpus(), (await owner.limits()).cores], [[all[0]], `${all[1]}`]);
    await assert.rejects(group.update({ cpuset: { cpus: `${all[1]}` } }), { holders: ["owner"] });
    await group.update({ cpuset: { cpus: "" } });
    await owner.update({ cores: `${all[0]}` });
    assert.deepEqual(shell.cpus(), all.slice(1));
    await owner.destroy();
    assert.deepEqual(shell.cpus(), all);
    assert.deepEqual(await group.ensure({ cores: 0, cpuset: { cpus: "" } }), []);
  },

  async "two owners of one parent never get the same core"({ cgroups, openAgain, all }) {
    const second = await openAgain();
    const attempts = [...all, ...all].map((_, index) =>
      (index % 2 ? second : cgroups).create(`g${index}`, { cores: 1 }),
    );
    const outcomes = await Promise.allSettled(attempts);
    assert.equal(outcomes.filter(({ status }) => status === "fulfilled").length, all.length);
    assert.deepEqual(
      [...((await second.cores())?.reserved.values() ?? [])].flat().sort((a, b) => a - b),
      all,
    );
  },

  async "opening resizes a parent only while nothing uses it"({ cgroups, openAgain, all }) {
    const fewer = all.slice(1);
    const group = await cgroups.create("a");
    await assert.rejects(
      openAgain({ cores: formatCpuSet(fewer) }),
      (error) => error instanceof UnfitHostError && /migrate/.test(error.message),
    );
    assert.deepEqual((await cgroups.cores())?.all, all);
    await group.destroy();
    assert.deepEqual((await (await openAgain({ cores: formatCpuSet(fewer) })).cores())?.shared, fewer);
    await openAgain({ cores: formatCpuSet(all) });
  },
};
