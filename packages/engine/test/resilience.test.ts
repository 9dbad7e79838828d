import { DEFAULT_DEVICE_RULES, sleep } from "@cgwarden/core";
import { snapshot } from "@cgwarden/trees/snapshot";
import { describe, expect, test } from "vitest";
import { migrateCgroups, openCgroups, openFakeCgroups } from "./support.ts";

const MiB = 2 ** 20;
const LIMITS = {
  cpu: { weight: 50 },
  memory: { maxBytes: 64 * MiB, lowBytes: 8 * MiB, swapBytes: 0 },
  pids: { max: 30 },
  devices: DEFAULT_DEVICE_RULES,
};
const driftOf = async (group, limits) => (await group.ensure(limits)).map(({ limit }) => limit);
const removeAll = (kernel, pattern) => {
  for (const path of Object.keys(snapshot(kernel)).reverse()) if (pattern.test(path)) kernel.ports.files.rmdir(path);
};

describe.each(["v2", "v1", "comount"])("%s", (layout) => {
  test.each([0, 1])("a removed group with %i cores comes back with all that it had", async (cores) => {
    const { cgroups, kernel } = await openFakeCgroups({ layout, cores: "1-3" });
    const group = await cgroups.create("task", { ...LIMITS, cores });
    const before = [await group.limits(), await cgroups.cores()];
    for (const pattern of [/\/task/, /\/nomad/]) {
      removeAll(kernel, pattern);
      await expect(group.stats()).rejects.toMatchObject({ code: "ENOENT" });
      expect(await driftOf(group, {})).toEqual(["cgroup"]);
      expect([await group.limits(), await cgroups.cores()]).toEqual(before);
      await expect((await openCgroups({ ports: kernel.connect().ports })).open("task")).rejects.toMatchObject({
        code: "EBUSY",
      });
    }
  });

  test("create puts back a tree that was tidied away, and destroy does not mind it", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout, cores: "1-3" });
    const old = await cgroups.create("old", { ...LIMITS, cores: 1 });
    removeAll(kernel, /\/nomad/);
    await old.destroy();
    const group = await cgroups.create("new", LIMITS);
    expect(kernel.spawn({ cgroup: group.membership }).cpus()).toEqual([1, 2, 3]);
  });

  test("ensure takes sharers back off a reserved core", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    await cgroups.create("owner", { cores: "0" });
    const group = await cgroups.create("sharer");
    const task = kernel.spawn({ cgroup: group.membership });
    const share = Object.keys(snapshot(kernel)).find((path) => /share(\.slice)?$/.test(path));
    kernel.ports.files.write(`${share}/cpuset.cpus`, "0-3");
    expect(await driftOf(group, {})).toEqual(["cores"]);
    expect(task.cpus()).toEqual([1, 2, 3]);
  });

  test("whichever write fails, create fails and leaves nothing", async () => {
    const limits = { ...LIMITS, cores: 1 };
    const whole = await openFakeCgroups({ layout });
    whole.kernel.clearWrites();
    await whole.cgroups.create("a", limits);
    for (const operation of ["write", "mkdir"]) {
      for (let skip = 0; skip < whole.kernel.writes.filter((it) => it.operation === operation).length; skip++) {
        const { cgroups, kernel } = await openFakeCgroups({ layout });
        const before = snapshot(kernel);
        kernel.inject({ code: "EIO", operation, skip });
        await expect(cgroups.create("a", limits)).rejects.toMatchObject({ name: "KernelError", code: "EIO" });
        expect(snapshot(kernel)).toEqual(before);
        await cgroups.create("a", limits);
      }
    }
  });

  test.each([
    [0, 1],
    [1, 0],
    [1, 2],
  ])("a crash at any write of a change from %i cores to %i loses no process and no limit", async (from, to) => {
    for (let writes = 1, finished = false; !finished; writes++) {
      const { cgroups, kernel } = await openFakeCgroups({ layout });
      const other = kernel.spawn({ cgroup: (await cgroups.create("other")).membership });
      const client = kernel.connect();
      const group = await (await openCgroups({ ports: client.ports })).create("a", { ...LIMITS, cores: from });
      const tasks = [kernel.spawn({ cgroup: group.membership }), kernel.spawn({ cgroup: group.membership })];
      client.crashAfterWrites(writes);
      await Promise.race([group.update({ cores: to }).catch(() => undefined), client.process.exited]);
      finished = client.process.alive;
      client.crash();

      const reopened = await cgroups.open("a");
      expect((await reopened.limits()).memory.maxBytes).toBe(64 * MiB);
      await reopened.ensure({ ...LIMITS, cores: to });
      const shared = [0, 1, 2, 3].slice(to);
      const own = to === 0 ? shared : [0, 1].slice(0, to);
      expect(
        [other, ...tasks].map((task) => task.cpus()),
        `crash after ${writes} writes`,
      ).toEqual([shared, own, own]);
      await reopened.destroy();
      expect([await cgroups.list(), other.cpus()]).toEqual([["other"], [0, 1, 2, 3]]);
    }
  });

  test.each([{ cores: 1 }, { cpuset: { cpus: "0" } }, {}])(
    "after a crash at any write of create(%j), the next owner gets a whole group",
    async (placement) => {
      const limits = { ...LIMITS, ...placement };
      for (let writes = 1, finished = false; !finished; writes++) {
        const { cgroups, kernel } = await openFakeCgroups({ layout });
        const client = kernel.connect();
        const doomed = await openCgroups({ ports: client.ports });
        client.crashAfterWrites(writes);
        await Promise.race([doomed.create("a", limits).catch(() => undefined), client.process.exited]);
        finished = client.process.alive;
        client.crash();

        const group = (await cgroups.open("a")) ?? (await cgroups.create("a", limits));
        await group.ensure(limits);
        const cpus = kernel.spawn({ cgroup: group.membership }).cpus();
        expect(cpus, `crash after ${writes} writes`).toEqual(Object.keys(placement).length > 0 ? [0] : [0, 1, 2, 3]);
        expect(await group.ensure(limits)).toEqual([]);
        await group.destroy();
        expect(Object.keys(snapshot(kernel)).filter((path) => /\/a(\.scope)?$/.test(path))).toEqual([]);
      }
    },
  );

  test.each([0, 1])("another owner's group with %i cores may vanish at any moment of our work", async (cores) => {
    for (let moment = 0, vanished = true; vanished; moment++) {
      const { cgroups, kernel } = await openFakeCgroups({ layout });
      const other = kernel.connect();
      await (await openCgroups({ ports: other.ports })).create("leaver", { cores });
      let seen = 0;
      const stop = kernel.beforeOperation(({ operation }) => {
        if (operation === "list" || seen++ !== moment) return;
        stop();
        removeAll(kernel, /\/leaver/);
      });
      await (await cgroups.create("a", { cores: 1 })).destroy();
      await migrateCgroups({ ports: kernel.ports, cores: "0-2" });
      stop();
      vanished = seen > moment;
      await cgroups.removeStale();
      if (vanished) expect((await cgroups.cores()).shared).toEqual([0, 1, 2]);
    }
  });

  test("a group that its owner removes during tidying is not reported as stale", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    await (await openCgroups({ ports: kernel.connect().ports })).create("leaver");
    const stop = kernel.beforeOperation(({ operation, path }) => {
      if (operation !== "lock" || !path.includes("leaver")) return;
      stop();
      removeAll(kernel, /\/leaver/);
    });
    expect([await cgroups.removeStale(), await cgroups.list()]).toEqual([[], []]);
  });

  test("a process that will not die ends in an error that names it, not in a hang", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const group = await cgroups.create("a");
    const { pid } = kernel.spawn({ cgroup: group.membership, command: "stuck", exitDelayMs: 45_000 });
    await expect(group.destroy()).rejects.toThrow(new RegExp(`ETIMEDOUT.*pid ${pid} stuck`));
    await group.destroy();
    expect(await cgroups.list()).toEqual([]);
  });

  test("a group that will not freeze is thawed again, and can still be killed", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const group = await cgroups.create("a");
    const willing = kernel.spawn({ cgroup: group.membership });
    kernel.spawn({ cgroup: group.membership, freezeDelayMs: Number.POSITIVE_INFINITY });
    await expect(group.freeze()).rejects.toMatchObject({ code: "ETIMEDOUT" });
    expect(willing.frozen).toBe(false);
    await group.kill();
    expect(kernel.processes()).toEqual([]);
  });

  test("a lock that is never released ends in an error, not in a hang", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const stopped = kernel.connect();
    for (const path of Object.keys(snapshot(kernel)))
      if (/nomad(\.slice)?$/.test(path)) stopped.ports.locks.tryLock(path, "exclusive");
    await expect(cgroups.create("a")).rejects.toMatchObject({ code: "ETIMEDOUT", operation: "lock" });
    stopped.crash();
    await cgroups.create("a");
  });

  test("out of inotify watches or descriptors, events still come", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const group = await cgroups.create("a", LIMITS);
    kernel.inject({ code: "ENOSPC", operation: "watch", times: 2 });
    const events = [];
    for (const event of ["oomKill", "empty"]) group.on(event, () => events.push(event));
    const task = kernel.spawn({ cgroup: group.membership });
    task.consume({ userMicros: 100 });
    task.allocate(2 ** 30);
    await sleep(kernel.clock, 1000);
    expect(events.sort()).toEqual(["empty", "oomKill"]);
    await cgroups.close();
  });

  test("a move to other cores is not taken for the group's end, and keeps its count of kills", async () => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const group = await cgroups.create("a", LIMITS);
    const task = kernel.spawn({ cgroup: group.membership });
    const events = [];
    for (const event of ["oomKill", "empty"]) group.on(event, () => events.push(event));
    for (const cores of [1, 0]) {
      task.fork().allocate(2 ** 30);
      await sleep(kernel.clock, 1000);
      await group.update({ cores });
    }
    expect([events, await group.oomKills()]).toEqual([["oomKill", "oomKill"], 2]);
    await cgroups.close();
  });
});

test("on a kernel without cgroup.kill, a fork storm is frozen and killed", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ version: "5.10" });
  const group = await cgroups.create("a");
  kernel.spawn({ cgroup: group.membership, forkStorm: true });
  await group.destroy();
  expect(kernel.processes()).toEqual([]);
});

test("ensure brings back a process that systemd took out of one v1 hierarchy", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "systemd-v1" });
  const group = await cgroups.create("a", LIMITS);
  const task = kernel.spawn({ cgroup: group.membership });
  kernel.ports.files.write("/sys/fs/cgroup/memory/cgroup.procs", `${task.pid}`);
  kernel.ports.files.rmdir(group.path);
  expect(await driftOf(group, LIMITS)).toContain("memory.maxBytes");
  expect(task.cgroup("memory")).toBe(group.path);
});

test("ensure switches a v2 controller back on", async () => {
  const { cgroups, kernel } = await openFakeCgroups();
  const group = await cgroups.create("a", LIMITS);
  kernel.ports.files.write("/sys/fs/cgroup/nomad.slice/share.slice/cgroup.subtree_control", "-memory");
  expect(await driftOf(group, LIMITS)).toContain("memory.maxBytes");
  expect(await driftOf(group, LIMITS)).toEqual([]);
});

describe.each(["v2", "v1"])("the cost on %s", (layout) => {
  async function operationsWith(sharers, action) {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    for (let index = 0; index < sharers; index++)
      kernel.spawn({ cgroup: (await cgroups.create(`g${index}`, LIMITS)).membership });
    const operations = [];
    kernel.beforeOperation(({ operation, path }) => operations.push(`${operation} ${path}`));
    await action(cgroups);
    return operations;
  }

  test.each([0, 1])(
    "of making, checking and removing a group with %i cores does not grow with the others",
    async (cores) => {
      const action = async (cgroups) => {
        const group = await cgroups.create("a", { ...LIMITS, cores });
        await group.ensure({ ...LIMITS, cores });
        await group.destroy();
      };
      const crowded = await operationsWith(200, action);
      expect(crowded).toEqual(await operationsWith(1, action));
      expect(crowded.filter((operation) => /^list .*(share\.slice|freezer\/nomad)$/.test(operation))).toEqual([]);
    },
  );
});

test.each(["ENOMEM", "EMFILE"])("%s while probing for device filters is not taken for a lack of root", async (code) => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "v2" });
  kernel.inject({ code, operation: "bpf" });
  expect(cgroups.unsupported({ devices: [] })).toEqual([]);
  const group = await cgroups.create("task", { devices: DEFAULT_DEVICE_RULES });
  expect(() => kernel.spawn({ cgroup: group.membership }).openDevice("c", 60, 1)).toThrow("EPERM");
});
