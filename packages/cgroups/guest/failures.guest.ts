// ci: v2 v1
// full: comount systemd systemd-v1 v2@6.12
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { launch } from "@cgwarden/launcher";
import {
  cgroupVersion,
  childPath,
  enableSwap,
  layout,
  run,
  scratchDisk,
  sh,
  tempDir,
  waitFor,
} from "@cgwarden/vm/guest";
import { type Cgroup, DEFAULT_DEVICE_RULES, parseDeviceRule } from "../src/index.ts";
import { cpusOf, MiB, openFor, read } from "./support.ts";

const shell = (cgroup: Cgroup, script: string) => launch(["sh", "-c", script], { cgroup, stdio: "ignore" });
const directoriesOf = ({ membership }: Cgroup) =>
  membership.version === 2 ? [membership.directory] : membership.directories;
const ownDirectories = (group: Cgroup) => directoriesOf(group).filter((directory) => directory.includes(group.name));

test("a process launched into a group that was killed before lives", async (t) => {
  const group = await (await openFor(t)).create("again");
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(await (await shell(group, "sleep 1000 & exit 7")).exited, { code: 7 });
    await group.kill();
  }
});

test("access to a device never drops while the rules around it and the cores change", async (t) => {
  const cgroups = await openFor(t);
  const group = await cgroups.create("churn");
  const stop = `${tempDir({})}/stop`;
  const child = await shell(group, `until [ -e ${stop} ]; do true </dev/urandom || exit 1; done`);
  for (let round = 0; round < 12; round++) {
    await group.update({ devices: [parseDeviceRule(`c 99:${round} r`), ...DEFAULT_DEVICE_RULES] });
    await (await cgroups.create("owner", { cores: 1 })).destroy();
    if (round % 4 === 1) await group.update({ cores: round === 5 ? 0 : 1 });
    if (round % 3 === 0) await group.update({ devices: "unrestricted" });
  }
  writeFileSync(stop, "");
  assert.deepEqual(await child.exited, { code: 0 });
});

test("a group that was removed behind its owner's back returns with its limits and its core", async (t) => {
  const cgroups = await openFor(t);
  const group = await cgroups.create("tidied", {
    cores: "2",
    memory: { maxBytes: 32 * MiB },
    devices: DEFAULT_DEVICE_RULES,
  });
  const before = await group.limits();
  for (const directory of ownDirectories(group)) rmdirSync(directory);
  assert.deepEqual(
    (await group.ensure({})).map(({ limit }) => limit),
    ["cgroup"],
  );
  assert.deepEqual(await group.limits(), before);
  assert.equal(cpusOf((await shell(group, "sleep 1000")).pid), "2");
  assert.deepEqual(await group.ensure(before), []);
});

test("destroy takes child cgroups with it, frozen ones included", async (t) => {
  const cgroups = await openFor(t);
  const group = await cgroups.create("nested");
  const child = await shell(group, "exec sleep 1000");
  const inner = `${directoriesOf(group).at(-1)}/inner`;
  mkdirSync(inner);
  if (layout === "comount") for (const file of ["cpuset.cpus", "cpuset.mems"]) writeFileSync(`${inner}/${file}`, "0");
  writeFileSync(`${inner}/cgroup.procs`, `${child.pid}`);
  if (cgroupVersion === 2) writeFileSync(`${inner}/cgroup.freeze`, "1");
  else writeFileSync(`${inner}/freezer.state`, "FROZEN");
  assert.deepEqual([await group.processes(), await group.ensure({})], [[child.pid], []]);
  await group.destroy();
  assert.deepEqual([await child.exited, await cgroups.list()], [{ signal: 9 }, []]);
});

test("a CPU quota throttles, and disk traffic is counted", async (t) => {
  const group = await (await openFor(t)).create("busy", { cpu: { quota: 0.2 } });
  const [major, minor] = read(`/sys/block/${scratchDisk.slice("/dev/".length)}/dev`)
    .split(":")
    .map(Number);
  await group.update({ io: { devices: [{ major, minor, readBytesPerSecond: 500 * MiB }] } });
  await shell(group, `dd if=${scratchDisk} iflag=direct bs=64k count=16; while :; do :; done`);
  await waitFor(async () => {
    const { cpu, io } = await group.stats();
    const disk = io?.find((it) => it.major === major && it.minor === minor);
    return cpu?.throttledPeriods && cpu.throttledMicros && disk && disk.readBytes >= MiB && disk.readOps >= 16;
  }, "throttling and reads are counted");
});

test("on a host with swap, a group gets as much of it as it asks for", async (t) => {
  await enableSwap();
  const cgroups = await openFor(t);
  const fill = "exec dd if=/dev/zero of=/dev/null bs=14M count=1";
  const none = await cgroups.create("none", { memory: { maxBytes: 8 * MiB, swapBytes: 0 } });
  assert.deepEqual([await (await shell(none, fill)).exited, await none.oomKills()], [{ signal: 9 }, 1]);
  const some = await cgroups.create("some", { memory: { maxBytes: 8 * MiB, swapBytes: 64 * MiB } });
  assert.deepEqual(await (await shell(some, fill)).exited, { code: 0 });
});

test("a watched group costs at most two descriptors, and none once it is gone", async (t) => {
  const cgroups = await openFor(t);
  const descriptors = () => readdirSync("/proc/self/fd").length;
  const watched = async (name: string) => {
    const group = await cgroups.create(name);
    group.on("oomKill", () => {});
    group.on("empty", () => {});
    return group;
  };
  await (await watched("warm-up")).destroy();
  const before = descriptors();
  const groups = await Promise.all(Array.from({ length: 20 }, (_, index) => watched(`g${index}`)));
  assert.ok(descriptors() - before <= 2 * groups.length);
  await Promise.all(groups.map((group) => group.destroy()));
  assert.equal(descriptors(), before);
});

test("processes that race on one parent never share a core or remove each other's groups", async (t) => {
  const cgroups = await openFor(t);
  const racer = childPath(new URL("racer.child.ts", import.meta.url));
  const claims = tempDir({});
  for (const { code, output } of await Promise.all(["a", "b"].map((name) => run([racer, name, claims])))) {
    assert.equal(code, 0, output);
  }
  assert.deepEqual([await cgroups.list(), (await cgroups.cores())?.shared], [[], [0, 1, 2, 3]]);
});

if (layout.startsWith("systemd")) {
  test("after systemd reloads and starts a unit, ensure leaves the task inside its limits", async (t) => {
    const limits = { memory: { maxBytes: 32 * MiB }, cores: 1, pids: { max: 9 }, devices: DEFAULT_DEVICE_RULES };
    const cgroups = await openFor(t);
    const [busy, idle] = [await cgroups.create("busy", limits), await cgroups.create("idle", limits)];
    const { pid } = await shell(busy, "exec sleep 1000");
    await sh("systemctl daemon-reload; systemd-run --wait -q -p MemoryMax=100M -p CPUWeight=50 true");
    for (const group of [busy, idle]) {
      await group.ensure(limits);
      assert.deepEqual(await group.ensure(limits), []);
    }
    for (const directory of directoriesOf(busy)) assert.equal(read(`${directory}/cgroup.procs`), `${pid}`);
  });
}
