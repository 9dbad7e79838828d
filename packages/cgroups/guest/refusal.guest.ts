// full: none hybrid@6.12
import assert from "node:assert/strict";
import { test } from "node:test";
import { layout, sh } from "@cgwarden/vm/guest";
import { migrateCgroups, openCgroups } from "../src/index.ts";

test("a host that cannot enforce limits is refused with the reason, and nothing is made", async () => {
  const expected =
    layout === "none"
      ? { reason: "no-mount", message: /mount -t cgroup2/ }
      : { reason: "missing-controller", message: /cpu controller.*no v1 support.*systemd.unified_cgroup_hierarchy=1/ };
  await assert.rejects(openCgroups(), expected);
  await assert.rejects(migrateCgroups(), expected);
  assert.equal(await sh("find /sys/fs/cgroup -name 'nomad*'"), "");
});

if (layout !== "none") {
  test("with best effort, it enforces what it can and names the rest", async () => {
    const cgroups = await openCgroups({ bestEffort: true });
    const memory = { maxBytes: 2 ** 25 };
    assert.deepEqual(
      cgroups.unsupported({ memory, cpu: { weight: 5 } }).map(({ limit }) => limit),
      ["cpu.weight"],
    );
    const group = await cgroups.create("a", { memory });
    assert.equal((await group.limits()).memory?.maxBytes, memory.maxBytes);
    await group.destroy();
    await cgroups.close();
  });
}
