import assert from "node:assert/strict";
import { InvalidInputError, type Limits, type ManagedBackend, UnsupportedLimitError } from "@cgwarden/core";
import { type Cases, MiB } from "./context.ts";

export const extraCases: Cases<ManagedBackend> = {
  async "a refused fork is counted and announced"({ cgroups, start, until }) {
    const group = await cgroups.create("a", { pids: { max: 1 } });
    let announced = 0;
    group.on("pidsMax", () => announced++);
    await (await start(group)).daemonize();
    await until("it is announced", () => announced > 0);
    assert.ok(((await group.stats()).pids?.events?.max ?? 0) >= 1);
  },

  async "throttling at memory.highBytes is counted and announced, or refused by name"({ cgroups, start, until }) {
    const limits = { memory: { highBytes: 4 * MiB - 2 ** 17 } };
    if (cgroups.unsupported(limits).length > 0) {
      const group = await cgroups.create("a");
      return assert.throws(() => group.on("memoryHigh", () => {}), /memoryHigh/);
    }
    const group = await cgroups.create("a", limits);
    let announced = 0;
    group.on("memoryHigh", () => announced++);
    await (await start(group)).swell();
    await until("it is announced", () => announced > 0);
    assert.ok(((await group.stats()).memory?.events?.high ?? 0) >= 1);
  },

  async "a pressure trigger fires for a starved group, also after a move, or is refused by name"({
    cgroups,
    start,
    until,
  }) {
    const group = await cgroups.create("a", { cpu: { quota: 0.1 } });
    const trigger = { resource: "cpu", stallMs: 50, windowMs: 2000 } as const;
    assert.throws(() => group.onPressure({ ...trigger, stallMs: 3000 }, () => {}), /stallMs/);
    if (!(await group.stats()).pressure)
      return assert.throws(() => group.onPressure(trigger, () => {}), UnsupportedLimitError);
    const fired = { busy: 0, idle: 0 };
    group.onPressure(trigger, () => fired.busy++);
    (await cgroups.create("idle")).onPressure(trigger, () => fired.idle++);
    await group.update({ cores: 1 });
    const shell = await start(group);
    await until("it fires", async () => {
      await shell.strain();
      return fired.busy > 0;
    });
    assert.equal(fired.idle, 0);
  },

  async "stats have the working set, and count each time that the memory limit is hit"({ cgroups, start }) {
    const group = await cgroups.create("a", { memory: { maxBytes: 16 * MiB, swapBytes: 0 } });
    const shell = await start(group);
    await shell.work();
    const { usageBytes = 0, workingSetBytes = 0, events } = (await group.stats()).memory ?? {};
    assert.ok(workingSetBytes > 0 && workingSetBytes <= usageBytes, `${workingSetBytes} of ${usageBytes}`);
    assert.equal(events?.max, 0);
    await shell.exhaustMemory();
    assert.ok(((await group.stats()).memory?.events?.max ?? 0) >= 1);
  },

  async "burst, idleness and a memory floor are in force, also after a move, or refused by name"({ cgroups }) {
    const cases: [string, Limits, Limits][] = [
      ["cpu.burstMicros", { cpu: { quota: 0.5, burstMicros: 40_000 } }, { cpu: { quota: 0.1, burstMicros: 0 } }],
      ["cpu.idle", { cpu: { idle: true } }, { cpu: { idle: false, weight: 7 } }],
      ["memory.minBytes", { memory: { minBytes: 8 * MiB } }, { memory: { minBytes: 0 } }],
    ];
    for (const [path, limits, lifted] of cases) {
      const [section, key] = path.split(".") as ["cpu" | "memory", string];
      const fieldOf = (from: Limits): unknown => (from[section] as Record<string, unknown>)[key];
      if (cgroups.unsupported(limits).length > 0) {
        await assert.rejects(cgroups.create("a", limits), new RegExp(`cannot enforce ${path}`));
        continue;
      }
      const group = await cgroups.create("a", limits);
      await group.update({ cores: 1 });
      assert.deepEqual([fieldOf(await group.limits()), await group.ensure(limits)], [fieldOf(limits), []]);
      if (key === "minBytes") assert.equal((await cgroups.budget.limits()).memory?.minBytes, 8 * MiB);
      await group.update(lifted);
      assert.equal(fieldOf(await group.limits()), undefined);
      await group.destroy();
    }
    assert.equal((await cgroups.budget.limits()).memory?.minBytes, undefined);
  },

  async "any other file is written, kept and read, once its name has been checked"({ cgroups }) {
    const file = cgroups.version === 2 ? "cgroup.max.depth" : "memory.swappiness";
    const group = await cgroups.create("a", { files: { [file]: "0x7" } });
    await group.update({ cores: 1 });
    assert.deepEqual([await group.readFile(file), await group.ensure({ files: { [file]: "0x7" } })], ["7", []]);
    assert.equal((await group.ensure({ files: { [file]: "9" } }))[0]?.limit, `files.${file}`);
    for (const name of ["../x", "cgroup.procs", "cpuset.cpus", "freezer.state"])
      await assert.rejects(group.update({ files: { [name]: "1" } }), InvalidInputError);
    await assert.rejects(group.update({ files: { "memory.nonesuch": "1" } }), /cannot enforce files.memory.nonesuch/);
    await assert.rejects(group.update({ pids: { max: 5 }, files: { [file]: "x" } }), /EINVAL/);
    await assert.rejects(group.readFile("memory.nonesuch"), /no such file/);
    assert.deepEqual([await group.readFile(file), (await group.limits()).pids], ["9", { max: "max" }]);
  },
};
