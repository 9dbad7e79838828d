import assert from "node:assert/strict";
import { InvalidInputError, type Limits, parseDeviceRule, UnsupportedLimitError } from "@cgwarden/core";
import { type Cases, MiB } from "./context.ts";

const rules = (...texts: string[]): Limits => ({ devices: texts.map(parseDeviceRule) });

const TYPICAL = {
  cpu: { weight: 250, quota: 0.5, periodMicros: 50_000 },
  memory: { maxBytes: 64 * MiB, lowBytes: 16 * MiB, swapBytes: 0 },
  pids: { max: 40 },
} satisfies Limits;

export const limitCases: Cases = {
  async "limits read back as they were given"({ cgroups }) {
    const { cpu, memory, pids } = await (await cgroups.create("a", TYPICAL)).limits();
    assert.deepEqual({ cpu, pids }, { cpu: TYPICAL.cpu, pids: TYPICAL.pids });
    assert.deepEqual([memory?.maxBytes, memory?.swapBytes ?? 0], [64 * MiB, 0]);
    if (cgroups.version === 2) assert.equal(memory?.lowBytes, 16 * MiB);
  },

  async "an update changes the fields that it names and no other"({ cgroups }) {
    const group = await cgroups.create("a", { ...TYPICAL, cores: 1, ...rules("c 1:3 rw") });
    const before = await group.limits();
    await group.update({});
    await group.update({ cpu: { periodMicros: 200_000 }, memory: { maxBytes: 128 * MiB } });
    assert.deepEqual(await group.limits(), {
      ...before,
      cpu: { ...before.cpu, periodMicros: 200_000 },
      memory: { ...before.memory, maxBytes: 128 * MiB },
    });
  },

  async '"max" lifts a limit'({ cgroups }) {
    const group = await cgroups.create("a", TYPICAL);
    await group.update({ cpu: { quota: "max" }, memory: { maxBytes: "max", swapBytes: "max" }, pids: { max: "max" } });
    const { cpu, memory, pids } = await group.limits();
    assert.deepEqual([cpu?.quota, memory?.maxBytes, pids?.max], ["max", "max", "max"]);
  },

  async "memory and swap change together in either direction"({ cgroups }) {
    const group = await cgroups.create("a");
    for (const [max, swap] of [
      [32, 8],
      [256, 64],
      [16, 0],
      [16, 300],
      [400, 0],
    ] as const) {
      await group.update({ memory: { maxBytes: max * MiB, swapBytes: swap * MiB } });
      const { memory } = await group.limits();
      assert.deepEqual([memory?.maxBytes, memory?.swapBytes ?? swap * MiB], [max * MiB, swap * MiB]);
    }
  },

  async "a memory limit is enforced, and the kill is counted and announced"({ cgroups, start, until }) {
    const group = await cgroups.create("a", { memory: { maxBytes: 16 * MiB, swapBytes: 0 } });
    let announced = 0;
    group.on("oomKill", () => announced++);
    const shell = await start(group);
    assert.equal(await group.oomKills(), 0);
    await shell.exhaustMemory();
    await until("the kill is announced", () => announced > 0);
    const { memory } = await group.stats();
    assert.ok((memory?.oomKills ?? 0) >= 1);
    assert.equal(await group.oomKills(), memory?.oomKills);
    assert.ok((memory?.peakBytes ?? 0) <= 17 * MiB, `the peak was ${memory?.peakBytes}`);
  },

  async "a pids limit is enforced"({ cgroups, start }) {
    const group = await cgroups.create("a", { pids: { max: 10 } });
    const shell = await start(group);
    assert.equal(await shell.daemonize(), true);
    await group.update({ pids: { max: 2 } });
    assert.equal(await shell.daemonize(), false);
  },

  async "I/O limits change one rate at a time"({ cgroups, disk }) {
    const group = await cgroups.create("a", {
      io: { devices: [{ ...disk, readBytesPerSecond: MiB, writeOpsPerSecond: 50 }] },
    });
    await group.update({ io: { devices: [{ ...disk, writeOpsPerSecond: "max", readOpsPerSecond: 70 }] } });
    const rates = {
      readBytesPerSecond: MiB,
      writeBytesPerSecond: "max",
      readOpsPerSecond: 70,
      writeOpsPerSecond: "max",
    } as const;
    assert.deepEqual((await group.limits()).io?.devices, [{ ...disk, ...rates }]);
    assert.deepEqual(await group.ensure({ io: { devices: [{ ...disk, ...rates }] } }), []);
  },

  async "a limit that not every host has is either in force or refused by name"({ cgroups }) {
    const optional = [
      ["memory", "highBytes", 32 * MiB],
      ["memory", "oomKillGroup", true],
      ["io", "weight", 300],
      ["hugetlb", "2MB", 4 * MiB],
      ["hugetlb", "3MB", 3 * MiB],
    ] as const;
    for (const [section, key, value] of optional) {
      const limits = { [section]: { [key]: value } };
      const unsupported = cgroups.unsupported(limits);
      if (unsupported.length > 0) {
        assert.deepEqual(
          unsupported.map(({ limit }) => limit),
          [`${section}.${key}`],
        );
        await assert.rejects(cgroups.create("a", limits), UnsupportedLimitError);
        assert.deepEqual(await cgroups.list(), []);
        continue;
      }
      const group = await cgroups.create("a", limits);
      assert.equal(((await group.limits())[section] as Record<string, unknown>)[key], value);
      assert.deepEqual(await group.ensure(limits), []);
      await group.destroy();
    }
  },

  async "bad input is refused before anything is written"({ cgroups }) {
    for (const name of ["", "..", "../a", "a/b", "a\nb", "a..b", "tasks", "x".repeat(300)]) {
      await assert.rejects(cgroups.create(name), InvalidInputError);
      await assert.rejects(cgroups.open(name), InvalidInputError);
    }
    const group = await cgroups.create("a", TYPICAL);
    const before = await group.limits();
    const bad = [{ cores: "3-1" }, { memory: { maxBytes: -1 } }, { cpu: { quota: 0.000_01 } }, { memory: { max: 1 } }];
    for (const limits of bad as Limits[]) {
      await assert.rejects(cgroups.create("b", limits), InvalidInputError);
      await assert.rejects(group.update({ pids: { max: 7 }, ...limits }), InvalidInputError);
    }
    await assert.rejects(group.addProcess(0), InvalidInputError);
    assert.deepEqual(await cgroups.list(), ["a"]);
    assert.deepEqual(await group.limits(), before);
  },

  async "a limit that the kernel rejects fails by name and leaves nothing behind"({ cgroups, all }) {
    const noSuchDisk = { major: 4000, minor: 77, readBytesPerSecond: MiB };
    await assert.rejects(cgroups.create("a", { cores: 1, io: { devices: [noSuchDisk] } }), /io\.devices.*ENODEV/);
    assert.deepEqual(await cgroups.list(), []);
    assert.deepEqual((await cgroups.cores())?.shared, all);
  },

  async "device rules allow, deny all and lift, under a live process"({ cgroups, start }) {
    const group = await cgroups.create("a", rules("c 1:3 rw", "c 1:5 r"));
    const shell = await start(group);
    const reach = async (): Promise<boolean[]> => [
      await shell.canOpen("null"),
      await shell.canOpen("zero"),
      await shell.canOpen("full"),
    ];
    assert.deepEqual(await reach(), [true, true, false]);
    const steps: [Limits, boolean[]][] = [
      [rules("c 1:3 rw", "c 1:7 r"), [true, false, true]],
      [rules(), [false, false, false]],
      [rules("a", "deny c 1:5 rwm"), [true, false, true]],
      [rules("a", "deny c 1:7 rwm"), [true, true, false]],
      [{ devices: "unrestricted" }, [true, true, true]],
      [rules("c 1:* r"), [true, true, true]],
    ];
    for (const [limits, expected] of steps) {
      await group.update(limits);
      assert.deepEqual(await reach(), expected);
      assert.deepEqual(await group.ensure(limits), []);
    }
  },

  async "a group keeps its devices while cores come and go, its own included"({ cgroups, start }) {
    const group = await cgroups.create("a", rules("c 1:3 rw"));
    const shell = await start(group);
    const changes = [
      async () => (await cgroups.create("b", { cores: 1 })).destroy(),
      () => group.update({ cores: 1 }),
      () => group.update({ cores: 0 }),
    ];
    for (const change of changes) {
      await change();
      assert.deepEqual([await shell.canOpen("null"), await shell.canOpen("zero")], [true, false]);
    }
  },

  async "many device updates at once end with the last"({ cgroups, start }) {
    const group = await cgroups.create("a");
    const shell = await start(group);
    const updates = Array.from({ length: 70 }, (_, index) =>
      group.update(rules("c 1:3 rw", index % 2 ? "c 1:5 r" : "c 1:7 r")),
    );
    await Promise.all(updates);
    assert.deepEqual([await shell.canOpen("zero"), await shell.canOpen("full")], [true, false]);
  },

  async "ensure puts back what differs, and only that"({ cgroups }) {
    const wanted = {
      ...TYPICAL,
      memory: { maxBytes: 50_000_001, lowBytes: MiB, swapBytes: 0 },
      cores: 1,
      ...rules("c 1:3 rw"),
    };
    const group = await cgroups.create("a", wanted);
    const before = await group.limits();
    assert.deepEqual(await group.ensure(wanted), []);
    await group.update({ cpu: { weight: 5 }, pids: { max: "max" }, cores: 2, devices: "unrestricted" });
    const drift = await group.ensure(wanted);
    assert.deepEqual(drift.map(({ limit }) => limit).sort(), ["cores", "cpu.weight", "devices", "pids.max"]);
    assert.deepEqual(await group.limits(), before);
  },
};
