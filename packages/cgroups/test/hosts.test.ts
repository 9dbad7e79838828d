import { createFakeKernel } from "@cgwarden/fake-fs";
import { describe, expect, test } from "vitest";
import { InvalidInputError, openCgroups, UnsupportedLimitError, withoutUnsupported } from "../src/index.ts";
import { openFakeCgroups } from "../src/testing.ts";

const ROOT = "/sys/fs/cgroup";
const MiB = 2 ** 20;
const names = (unsupported) => unsupported.map(({ limit }) => limit);

describe.each(["v1", "v2"])("%s", (layout) => {
  test("with the memory controller off, opening names it and the boot option, and makes nothing", async () => {
    const kernel = createFakeKernel({ layout, disabledControllers: ["memory"] });
    await expect(openCgroups({ ports: kernel.ports })).rejects.toMatchObject({
      reason: "missing-controller",
      message: expect.stringMatching(/memory controller.*cgroup_enable=memory/),
    });
    expect(kernel.writes).toEqual([]);
  });

  test.each([
    [["memory"], ["memory.maxBytes"]],
    [
      ["cpuset", "pids"],
      ["cores", "pids.max"],
    ],
    [
      ["cpu", "cpuacct", "cpuset", "memory", "pids", "io", "hugetlb"],
      ["memory.maxBytes", "cpu.weight", "cores", "pids.max"],
    ],
  ])("best effort without %j names what is lost, and enforces the rest", async (disabledControllers, lost) => {
    const { cgroups, kernel } = await openFakeCgroups({ layout, disabledControllers, bestEffort: true, cores: "0-2" });
    const limits = { memory: { maxBytes: 64 * MiB }, cpu: { weight: 7 }, cores: 1, pids: { max: 5 } };
    expect(names(cgroups.unsupported(limits))).toEqual(lost);
    await expect(cgroups.create("a", limits)).rejects.toThrow(UnsupportedLimitError);
    const kept = withoutUnsupported(limits, cgroups.unsupported(limits));
    const group = await cgroups.create("a", kept);
    const task = kernel.spawn({ cgroup: group.membership });
    expect(await group.ensure(kept)).toEqual([]);
    expect("memory" in (await group.stats())).toBe(!disabledControllers.includes("memory"));
    expect("memory" in (await group.limits())).toBe(!disabledControllers.includes("memory"));
    await group.destroy();
    expect([task.alive, await cgroups.list(), await cgroups.removeStale()]).toEqual([false, [], []]);
  });

  test("a core set cannot be kept without the cpuset controller", async () => {
    await expect(openFakeCgroups({ layout, disabledControllers: ["cpuset"], cores: "0" })).rejects.toThrow(
      /cpuset controller/,
    );
  });

  test("a read-only mount and a user without rights are each refused with the reason", async () => {
    const kernel = createFakeKernel({ layout });
    await expect(openCgroups({ ports: kernel.connect({ readOnly: true }).ports })).rejects.toMatchObject({
      reason: "read-only",
    });
    await expect(openCgroups({ ports: kernel.connect({ uid: 1000 }).ports })).rejects.toMatchObject({
      reason: "permission",
    });
    expect(kernel.writes).toEqual([]);
  });

  test("a second start finds the tree and writes nothing", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout, cores: "0-2" });
    await cgroups.create("a", { cores: 1 });
    kernel.clearWrites();
    await openCgroups({ ports: kernel.connect().ports, cores: "0-2" });
    expect(kernel.writes).toEqual([]);
  });

  test("a nested parent is made all the way down", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout, parent: "/a/b/c" });
    const group = await cgroups.create("g", { cores: "2" });
    expect(group.path).toContain("/a/b/c/");
    expect(kernel.spawn({ cgroup: group.membership }).cpus()).toEqual([2]);
  });

  test.each([
    { parent: "" },
    { parent: "/" },
    { parent: "../a" },
    { parent: "a/../b" },
    { parent: "a\nb" },
    { parent: `${ROOT}/a` },
    { cores: "3-1" },
    { cores: "" },
    { core: "0" },
  ])("%j is refused before anything is written", async (options) => {
    const kernel = createFakeKernel({ layout });
    await expect(openCgroups({ ports: kernel.ports, ...options })).rejects.toThrow(InvalidInputError);
    expect(kernel.writes).toEqual([]);
  });

  test("cores that the host lacks are refused before anything is written", async () => {
    const kernel = createFakeKernel({ layout });
    await expect(openCgroups({ ports: kernel.ports, cores: "2-7" })).rejects.toThrow("only 0-3 are available");
    expect(kernel.writes).toEqual([]);
  });

  test("without swap accounting, no swap is refused only if the host has some", async () => {
    const limits = { memory: { maxBytes: 64 * MiB, swapBytes: 0 } };
    const without = await openFakeCgroups({ layout, swapAccounting: false, swapBytes: 0 });
    expect(await (await without.cgroups.create("a", limits)).ensure(limits)).toEqual([]);
    const { cgroups } = await openFakeCgroups({ layout, swapAccounting: false, swapBytes: 2 ** 30 });
    await expect(cgroups.create("a", limits)).rejects.toThrow(/memory.swapBytes.*swapaccount=1/);
  });

  test("memory nodes come from the parent, and others are refused", async () => {
    const { cgroups } = await openFakeCgroups({ layout, memoryNodes: "0,2" });
    const group = await cgroups.create("a", { cpuset: { mems: "2" } });
    await group.update({ cores: 1 });
    expect((await group.limits()).cpuset.mems).toBe("2");
    await expect(group.update({ cpuset: { mems: "1" } })).rejects.toThrow("only memory nodes 0,2");
  });
});

test("a host with no cgroup mount is told how to get one", async () => {
  await expect(openFakeCgroups({ layout: "none", bestEffort: true })).rejects.toMatchObject({ reason: "no-mount" });
});

test("Linux 6.12 in hybrid mode is refused with the boot option", async () => {
  await expect(openFakeCgroups({ layout: "hybrid", version: "6.12" })).rejects.toThrow(/unified_cgroup_hierarchy=1/);
});

test("one stray v1 controller does not make a v2 host v1", async () => {
  const layout = [
    { path: ROOT, type: "cgroup2" },
    { path: "/mnt/net_cls", type: "cgroup", options: ["net_cls"] },
  ];
  expect((await openFakeCgroups({ layout })).cgroups.version).toBe(2);
});

test("an outside backend is given the ports and the host, whatever the host is", async () => {
  const { ports } = createFakeKernel({ layout: "none" });
  const backend = { open: async (options) => options };
  expect(await openCgroups({ backend, ports, parent: "p" })).toMatchObject({
    ports,
    parent: "p",
    host: { hierarchies: [] },
  });
});

describe("without root", () => {
  const UNIT = `${ROOT}/system.slice/app.service`;
  function delegated() {
    const kernel = createFakeKernel({ layout: "systemd" });
    kernel.delegate(UNIT, 1000);
    kernel.clearWrites();
    return { kernel, client: kernel.connect({ uid: 1000, cgroup: UNIT }) };
  }

  test("the processes of a delegated cgroup move to a leaf, and nothing outside it is written", async () => {
    const { kernel, client } = delegated();
    const shell = kernel.spawn({ uid: 1000, cgroup: UNIT });
    await openCgroups({ ports: client.ports });
    const cgroups = await openCgroups({ ports: client.ports });
    const group = await cgroups.create("a", { memory: { maxBytes: 64 * MiB, lowBytes: MiB }, cores: 1 });
    expect(group.path).toBe(`${UNIT}/nomad.slice/reserve.slice/a.scope`);
    expect([client.process.cgroup(), shell.cgroup()]).toEqual([`${UNIT}/cgwarden.scope`, `${UNIT}/cgwarden.scope`]);
    expect(kernel.writes.filter(({ path, error }) => error || !path.startsWith(UNIT))).toEqual([]);
  });

  test("device filters are said to need root", async () => {
    const cgroups = await openCgroups({ ports: delegated().client.ports });
    await expect(cgroups.create("a", { devices: [] })).rejects.toThrow(/devices.*needs root/);
    await cgroups.create("a", { devices: "unrestricted" });
  });

  test("a process outside the delegated cgroup manages a tree inside it by its path", async () => {
    const { kernel, client } = delegated();
    await openCgroups({ ports: client.ports });
    const { ports } = kernel.connect({ uid: 1000 });
    const cgroups = await openCgroups({ ports, parent: "system.slice/app.service/nomad.slice" });
    expect((await cgroups.create("a", { cores: 1 })).path).toBe(`${UNIT}/nomad.slice/reserve.slice/a.scope`);
  });

  test("a container's root cgroup is cleared of its processes first", async () => {
    const kernel = createFakeKernel();
    kernel.delegate(`${ROOT}/container`, 0);
    const client = kernel.connect({ cgroup: `${ROOT}/container`, cgroupNamespace: true });
    const group = await (await openCgroups({ ports: client.ports })).create("a", { memory: { maxBytes: MiB } });
    expect([group.path, client.process.cgroup()]).toEqual([
      `${ROOT}/nomad.slice/share.slice/a.scope`,
      `${ROOT}/container/cgwarden.scope`,
    ]);
  });
});

test("a stranger's cgroup with processes is not taken as the parent", async () => {
  const kernel = createFakeKernel();
  kernel.ports.files.mkdir(`${ROOT}/db.service`);
  const stranger = kernel.spawn({ cgroup: `${ROOT}/db.service`, command: "postgres" });
  await expect(openCgroups({ ports: kernel.ports, parent: "db.service" })).rejects.toThrow(/postgres/);
  expect(stranger.cgroup()).toBe(`${ROOT}/db.service`);
});
