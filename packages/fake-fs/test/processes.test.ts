import { expect, test } from "vitest";
import { createVirtualClock } from "../src/index.ts";
import { MIB, outcome, settle, withCgroup } from "./support.ts";

test("death comes after the kill returns, so an immediate rmdir is refused", async () => {
  const { kernel, files, path, write } = withCgroup("pids");
  const child = kernel.spawn({ cgroup: path }).fork();
  write("cgroup.kill", 1);
  expect(outcome(() => files.rmdir(path))).toBe("EBUSY");
  expect(await child.exited).toEqual({ signal: "SIGKILL" });
  expect(outcome(() => files.rmdir(path))).toBe("ok");
});

test("a process may ignore SIGTERM and be slow to die of SIGKILL", async () => {
  const { kernel, path } = withCgroup("pids", { clock: createVirtualClock() });
  const process = kernel.spawn({ cgroup: path, ignoredSignals: ["SIGTERM", "SIGKILL"], exitDelayMs: 50 });
  process.kill("SIGTERM");
  await kernel.clock.advance(1000);
  process.kill();
  await kernel.clock.advance(49);
  expect(process.alive).toBe(true);
  await kernel.clock.advance(1);
  expect(process.status).toEqual({ signal: "SIGKILL" });
  expect(process.signals).toEqual(["SIGTERM", "SIGKILL"]);
});

test("v1's freezer holds SIGKILL until the thaw, and v2's does not", async () => {
  const v1 = withCgroup("freezer", { layout: "v1" });
  const v2 = withCgroup("freezer");
  const [held, free] = [v1, v2].map(({ kernel, path }) => kernel.spawn({ cgroup: path }));
  v1.write("freezer.state", "FROZEN");
  v2.write("cgroup.freeze", 1);
  held.kill();
  free.kill();
  await settle();
  expect([held.alive, free.alive]).toEqual([true, false]);
  v1.write("freezer.state", "THAWED");
  expect(await held.exited).toEqual({ signal: "SIGKILL" });
});

test("a slow process keeps a v1 cgroup in FREEZING", async () => {
  const { kernel, path, read, write } = withCgroup("freezer", { layout: "v1", clock: createVirtualClock() });
  kernel.spawn({ cgroup: path, freezeDelayMs: 100 });
  write("freezer.state", "FROZEN");
  expect(read("freezer.state")).toBe("FREEZING");
  await kernel.clock.advance(100);
  expect(read("freezer.state")).toBe("FROZEN");
});

test("a fork storm outruns one pass of signals", async () => {
  const { kernel, path, read } = withCgroup("pids");
  kernel.spawn({ cgroup: path, forkStorm: true });
  for (const pid of read("cgroup.procs").split("\n")) kernel.ports.processes.signal(Number(pid), "SIGKILL");
  await settle();
  expect(read("cgroup.procs")).not.toBe("");
});

test("pids.max refuses a fork but not a move", () => {
  const { kernel, path, read, write } = withCgroup("pids");
  write("pids.max", 1);
  expect(outcome(() => kernel.spawn({ cgroup: path }).fork())).toBe("EAGAIN");
  expect(write("cgroup.procs", kernel.spawn().pid)).toBe("ok");
  expect([read("pids.current"), read("pids.events")]).toEqual(["2", "max 1"]);
});

test.each([
  ["v2", "memory.max", "memory.events", "memory.peak"],
  ["v1", "memory.limit_in_bytes", "memory.oom_control", "memory.max_usage_in_bytes"],
] as const)("on %s the OOM killer drops cache, then takes the largest process", async (layout, max, events, peak) => {
  const { kernel, path, read, write } = withCgroup("memory", { layout });
  let notified = false;
  const notice = () => {
    notified = true;
  };
  if (layout === "v2") kernel.ports.events.watchFile(`${path}/${events}`, notice);
  else kernel.ports.events.watchOom(path, notice);
  write(max, "64M");
  const parent = kernel.spawn({ cgroup: path });
  const child = parent.fork();
  parent.consume({ cacheBytes: 60 * MIB });
  child.allocate(60 * MIB);
  expect(read(events)).toContain("oom_kill 0");
  parent.allocate(10 * MIB);
  await settle();
  expect([parent.alive, child.alive, notified]).toEqual([true, false, true]);
  expect(read(events)).toContain("oom_kill 1");
  expect(read(peak)).toBe(`${64 * MIB}`);
});

test("memory.oom.group takes every process", async () => {
  const { kernel, path, write } = withCgroup("memory");
  write("memory.max", "1M");
  write("memory.oom.group", 1);
  kernel
    .spawn({ cgroup: path })
    .fork()
    .allocate(2 * MIB);
  await settle();
  expect(kernel.processes()).toEqual([]);
});

test("swap saves a process until it is limited too", async () => {
  const { kernel, path, read, write } = withCgroup("memory", { swapBytes: 1024 * MIB });
  write("memory.max", "64M");
  write("memory.swap.max", "40M");
  const process = kernel.spawn({ cgroup: path });
  process.allocate(100 * MIB);
  expect(read("memory.swap.current")).toBe(`${36 * MIB}`);
  process.allocate(10 * MIB);
  expect(await process.exited).toEqual({ signal: "SIGKILL" });
});

test("a limit below usage is refused on v1 and kills on v2", async () => {
  const v1 = withCgroup("memory", { layout: "v1" });
  const v2 = withCgroup("memory");
  for (const { kernel, path } of [v1, v2]) kernel.spawn({ cgroup: path }).allocate(8 * MIB);
  expect([v1.write("memory.limit_in_bytes", "4M"), v2.write("memory.max", "4M")]).toEqual(["EBUSY", "ok"]);
  await settle();
  expect([v1.kernel.processes().length, v2.kernel.processes().length]).toEqual([1, 0]);
});

test("usage shows in each version's units", () => {
  const v1 = withCgroup("cpuacct", { layout: "v1" });
  const v2 = withCgroup("io");
  for (const { kernel, path } of [v1, v2])
    kernel.spawn({ cgroup: path }).consume({ userMicros: 30_000, readBytes: 512 });
  expect([v1.read("cpuacct.usage"), v1.read("cpuacct.stat")]).toEqual(["30000000", "user 3\nsystem 0"]);
  expect(v2.read("cpu.stat")).toContain("usage_usec 30000");
  expect(v2.read("io.stat")).toContain("8:0 rbytes=512 wbytes=0 rios=1");
});

test("an offline CPU comes back to a v2 cpuset but not to a v1 one", () => {
  const results = (["v1", "v2"] as const).map((layout) => {
    const { kernel, path, write } = withCgroup("cpuset", { layout });
    write("cpuset.cpus", "2-3");
    write("cpuset.mems", "0");
    const process = kernel.spawn({ cgroup: path });
    kernel.setOnlineCpus("0-2");
    kernel.setOnlineCpus("0-3");
    return process.cpus();
  });
  expect(results).toEqual([[2], [2, 3]]);
});
