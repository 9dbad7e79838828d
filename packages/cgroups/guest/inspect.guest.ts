// ci: v2 v1
// full: systemd hybrid v2@5.10 v2@6.12
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "@cgwarden/launcher";
import { cgroupVersion } from "@cgwarden/vm/guest";
import { inspectCgroup, limitsFromOci } from "../src/index.ts";
import { MiB, openFor, read } from "./support.ts";

test("a user reads every cgroup of the host, and a process's limits up the tree", async (t) => {
  const pool = await (await openFor(t, { parent: "inspected" })).create("pool", {
    cores: "1",
    memory: { maxBytes: 64 * MiB },
  });
  const job = await pool.children.create("job", { pids: { max: 9 } });
  const { pid } = await launch(["sleep", "100"], { cgroup: job });
  const found = await inspectCgroup({ pid });
  process.seteuid?.(65534);
  try {
    const { memory, pids, cpuset } = await found.effectiveLimits();
    assert.deepEqual([memory?.maxBytes, pids?.max, cpuset?.cpus, await found.processes()], [64 * MiB, 9, "1", [pid]]);
    assert.deepEqual([(await found.limits()).memory?.maxBytes, (await found.stats()).pids?.current], ["max", 1]);
    const all = [await inspectCgroup({ path: "/" })];
    for (const cgroup of all) {
      await Promise.all([cgroup.limits(), cgroup.effectiveLimits(), cgroup.stats()]);
      all.push(...(await cgroup.children()));
    }
    for (const { path } of [found, await inspectCgroup()])
      assert.ok(
        all.some((it) => it.path === path),
        path,
      );
  } finally {
    process.seteuid?.(0);
  }
  await pool.destroy();
  await assert.rejects(found.stats(), /job.*ENOENT.*removed/);
});

test("an OCI configuration's limits are in force, v1's rarer ones by request", async (t) => {
  const cgroups = await openFor(t, { parent: "oci", controllers: ["net_cls", "net_prio", "perf_event", "rdma"] });
  const ofV1 = limitsFromOci({
    memory: { swappiness: 7 },
    network: { classID: 5, priorities: [{ name: "lo", priority: 3 }] },
  });
  if (cgroupVersion === 2) {
    await assert.rejects(cgroups.create("a", ofV1), /memory.swappiness.*net_cls.classid.*only cgroup v1/);
    const group = await cgroups.create("a", limitsFromOci({ unified: { "memory.high": "8M" } }));
    return assert.deepEqual(
      [(await group.limits()).memory?.highBytes, await group.readFile("rdma.max")],
      [8 * MiB, ""],
    );
  }
  const group = await cgroups.create("a", ofV1);
  const { pid } = await launch(["sleep", "100"], { cgroup: group });
  const files = ["memory.swappiness", "net_cls.classid", "net_prio.ifpriomap"];
  assert.deepEqual(await Promise.all(files.map((file) => group.readFile(file))), ["7", "5", "lo 3"]);
  for (const name of ["net_cls", "perf_event"])
    assert.match(read(`/proc/${pid}/cgroup`), new RegExp(`${name}[^:]*:/oci/a`));
});
