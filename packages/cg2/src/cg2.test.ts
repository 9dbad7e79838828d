import { parseDeviceRule } from "@cgwarden/core";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { parseIoStats } from "./controllers/io.ts";
import { parsePressure } from "./controllers/pressure.ts";
import { cg2 } from "./index.ts";

const ROOT = "/sys/fs/cgroup";
const SLICE = `${ROOT}/nomad.slice`;
const MiB = 2 ** 20;

async function open(options = {}, before = (_) => {}) {
  const kernel = createFakeKernel(options);
  const { ports } = kernel;
  const read = (path) => ports.files.read(path).trim();
  const unified = { mountPoint: ROOT, controllers: read(`${ROOT}/cgroup.controllers`).split(" "), readOnly: false };
  before(kernel);
  return {
    kernel,
    read,
    cgroups: await cg2.open({ ports, host: { unified, hierarchies: [] }, bestEffort: options.bestEffort }),
  };
}

test("a new group is Nomad's scope, and only the limits that are named are written", async () => {
  const { cgroups, kernel } = await open();
  kernel.clearWrites();
  await cgroups.create("a.web", { cpu: { quota: 1.5 }, memory: { maxBytes: 0 } });
  expect(kernel.writes.map(({ path, text }) => [path.replace(`${SLICE}/share.slice/a.web.scope`, ""), text])).toEqual([
    ["", undefined],
    ["/cpu.max", "150000 100000"],
    ["/memory.max", "0"],
  ]);
});

test("only the controllers that the root lacks are written to it", async () => {
  const { kernel } = await open({}, (kernel) => {
    kernel.ports.files.write(`${ROOT}/cgroup.subtree_control`, "+cpuset +cpu +memory +hugetlb +pids");
    kernel.clearWrites();
  });
  expect(kernel.writes.filter(({ path }) => path === `${ROOT}/cgroup.subtree_control`).map(({ text }) => text)).toEqual(
    ["+io"],
  );
});

test.each(["EPERM", "EINVAL"])(
  "a controller that cannot be enabled (%s) is refused by name, and the rest work",
  async (code) => {
    const { cgroups } = await open({}, (kernel) =>
      kernel.inject({ code, operation: "write", path: "subtree_control", times: 2 }),
    );
    await expect(cgroups.create("a", { cores: 1 })).rejects.toThrow(
      new RegExp(`cannot enforce cores.*cpuset.*${code}`),
    );
    expect((await (await cgroups.create("a", { pids: { max: 3 } })).limits()).pids).toEqual({ max: 3 });
  },
);

test("cores are enforced even if someone has switched cpusets off below reserve", async () => {
  const { cgroups, kernel } = await open();
  kernel.ports.files.write(`${SLICE}/reserve.slice/cgroup.subtree_control`, "-cpuset");
  const group = await cgroups.create("a", { cores: "2" });
  expect((await group.limits()).cores).toBe("2");
});

test("the slices and the parent protect the sum of what their groups protect", async () => {
  const { cgroups, read } = await open();
  const carried = () =>
    ["", "/share.slice", "/reserve.slice"].map((slice) => read(`${SLICE}${slice}/memory.low`) / MiB);
  const a = await cgroups.create("a", { memory: { lowBytes: 8 * MiB } });
  const b = await cgroups.create("b", { memory: { lowBytes: 4 * MiB + 1 } });
  expect(carried()).toEqual([12, 12, 0]);
  await a.update({ cores: 1, memory: { lowBytes: 16 * MiB } });
  expect(carried()).toEqual([20, 4, 16]);
  await Promise.all([a.destroy(), b.destroy()]);
  expect(carried()).toEqual([0, 0, 0]);
});

test("tidying mends sums that a crashed owner left short", async () => {
  const { cgroups, kernel, read } = await open();
  await cgroups.create("a", { memory: { lowBytes: MiB } });
  kernel.ports.files.write(`${SLICE}/memory.low`, "0");
  await cgroups.removeStale();
  expect(read(`${SLICE}/memory.low`)).toBe(`${MiB}`);
});

test("64 device updates leave one program attached", async () => {
  const { cgroups, kernel } = await open();
  const group = await cgroups.create("a");
  for (let minor = 0; minor < 65; minor++) await group.update({ devices: [parseDeviceRule(`c 1:${minor} r`)] });
  expect(kernel.devicePrograms(group.path)).toHaveLength(1);
});

test("what an old kernel cannot tell is absent, not 0", async () => {
  const { cgroups } = await open({ version: "5.10", pressure: false, swapAccounting: false });
  const stats = await (await cgroups.create("a")).stats();
  expect(Object.keys(stats)).toEqual(["cpu", "memory", "pids", "io"]);
  expect(Object.keys(stats.memory)).toEqual([
    "usageBytes",
    "workingSetBytes",
    "anonBytes",
    "fileBytes",
    "oomKills",
    "events",
  ]);
});

test("a group that vanishes between open and read is reported gone", async () => {
  const { cgroups, kernel } = await open();
  const group = await cgroups.create("a");
  kernel.inject({ code: "ENODEV", operation: "read", path: "memory.events" });
  expect(await group.oomKills()).toBeUndefined();
  kernel.inject({ code: "ENODEV", operation: "rmdir" });
  await expect(group.destroy()).resolves.toBeUndefined();
});

test("I/O and pressure files are read by key", () => {
  expect(parseIoStats("8:16 rbytes=1 wbytes=2 rios=3 wios=4 dbytes=9 dios=9")).toEqual([
    { major: 8, minor: 16, readBytes: 1, writeBytes: 2, readOps: 3, writeOps: 4 },
  ]);
  expect(
    parsePressure("some avg10=0.00 avg60=0.00 avg300=0.00 total=1\nfull avg10=12.05 avg60=100.00 avg300=0.07 total=9")
      .full,
  ).toEqual({ avg10: 12.05, avg60: 100, avg300: 0.07, totalMicros: 9 });
  expect(parsePressure("some avg10=1.50 avg60=0.20 avg300=0.00 total=77")).toEqual({
    some: { avg10: 1.5, avg60: 0.2, avg300: 0, totalMicros: 77 },
  });
});
