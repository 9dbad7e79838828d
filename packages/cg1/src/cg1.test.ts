import { parseDeviceRule } from "@cgwarden/core";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { cg1 } from "./index.ts";

const ROOT = "/sys/fs/cgroup";
const MiB = 2 ** 20;
const hierarchies = ["cpu,cpuacct", "cpuset", "memory", "freezer", "devices", "pids", "blkio"].map((name) => ({
  mountPoint: `${ROOT}/${name}`,
  controllers: name.split(","),
  readOnly: false,
}));
const rules = (...texts) => ({ devices: texts.map(parseDeviceRule) });

async function open(options = {}) {
  const kernel = createFakeKernel({ layout: "v1", ...options });
  const writesOf = async (action) => {
    kernel.clearWrites();
    await action();
    return kernel.writes.map(({ path, text }) => `${path.split("/").at(-1)} ${text}`);
  };
  return { kernel, writesOf, cgroups: await cg1.open({ ports: kernel.ports, host: { hierarchies } }) };
}

test("sharing groups have Nomad's one cpuset, and an owner has its own", async () => {
  const { cgroups, kernel } = await open();
  const cpusetOf = async (name, cores) =>
    kernel.spawn({ cgroup: (await cgroups.create(name, { cores })).membership }).cgroup("cpuset");
  expect(await cpusetOf("a", 0)).toBe(`${ROOT}/cpuset/nomad/share`);
  expect(await cpusetOf("b", 1)).toBe(`${ROOT}/cpuset/nomad/reserve/b`);
});

test("memory and swap are written in the order that their direction needs", async () => {
  const { cgroups, writesOf } = await open();
  const group = await cgroups.create("a", { memory: { maxBytes: 8 * MiB, swapBytes: MiB } });
  const resize = (size) => writesOf(() => group.update({ memory: { maxBytes: size * MiB } }));
  expect(await resize(64)).toEqual([`memory.memsw.limit_in_bytes ${65 * MiB}`, `memory.limit_in_bytes ${64 * MiB}`]);
  expect(await resize(4)).toEqual([`memory.limit_in_bytes ${4 * MiB}`, `memory.memsw.limit_in_bytes ${5 * MiB}`]);
});

test("what v1 cannot express is refused by name", async () => {
  const { cgroups } = await open({ swapBytes: 2 ** 30 });
  const memory = { maxBytes: "max", highBytes: MiB, oomKillGroup: true, swapBytes: 0 };
  expect(cgroups.unsupported({ memory }).map(({ limit }) => limit)).toEqual([
    "memory.highBytes",
    "memory.oomKillGroup",
    "memory.swapBytes",
  ]);
  expect(cgroups.unsupported({ memory: { highBytes: "max", oomKillGroup: false, swapBytes: "max" } })).toEqual([]);
  await expect(cgroups.create("a", { memory: { swapBytes: 0 } })).rejects.toThrow(/memory.swapBytes/);
  expect(await cgroups.list()).toEqual([]);
});

test("a device update writes only the difference, allowances first", async () => {
  const { cgroups, writesOf } = await open();
  const group = await cgroups.create("a", rules("c 1:3 rwm", "c 1:5 rw", "c 1:7 r"));
  expect(await writesOf(() => group.update(rules("c 1:3 rwm", "c 1:5 r", "c 1:8 r")))).toEqual([
    "devices.allow c 1:8 r",
    "devices.deny c 1:5 w",
    "devices.deny c 1:7 r",
  ]);
});

test("a running group is frozen while it switches to denying by default", async () => {
  const { cgroups, kernel, writesOf } = await open();
  const group = await cgroups.create("a");
  kernel.spawn({ cgroup: group.membership });
  expect(await writesOf(() => group.update(rules("c 1:3 r")))).toEqual([
    "freezer.state FROZEN",
    "devices.deny a",
    "devices.allow c 1:3 r",
    "freezer.state THAWED",
  ]);
});

test("a soft limit is set where the kernel keeps it, and is no drift where it does not", async () => {
  const limits = { memory: { lowBytes: 4 * MiB } };
  for (const [version, kept] of [
    ["5.10", 4 * MiB],
    ["6.1", 0],
  ]) {
    const group = await (await open({ version })).cgroups.create("a", limits);
    expect([(await group.limits()).memory.lowBytes, await group.ensure(limits)]).toEqual([kept, []]);
  }
});

test("counters come in microseconds and bytes", async () => {
  const { cgroups, kernel } = await open();
  const group = await cgroups.create("a");
  const task = kernel.spawn({ cgroup: group.membership });
  task.allocate(4 * MiB);
  task.consume({ userMicros: 30_000, systemMicros: 20_000, throttledMicros: 7000, cacheBytes: MiB, readBytes: 512 });
  expect(await group.stats()).toMatchObject({
    cpu: { usageMicros: 50_000, userMicros: 30_000, systemMicros: 20_000, throttledMicros: 7000 },
    memory: { usageBytes: 5 * MiB, anonBytes: 4 * MiB, fileBytes: MiB },
    io: [{ major: 8, minor: 0, readBytes: 512, readOps: 1, writeBytes: 0 }],
  });
});
