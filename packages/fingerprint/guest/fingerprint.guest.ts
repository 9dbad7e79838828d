// ci: v2 v1 stacked
// full: hybrid split comount devcgroup1 devcgroup2 none systemd systemd-hybrid systemd-v1 v2@6.12 hybrid@6.12
import assert from "node:assert/strict";
import { mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { cpus, release, totalmem } from "node:os";
import { test } from "node:test";
import { cgroupRoot, cgroupVersion, kernel, layout } from "@cgwarden/vm/guest";
import { fingerprintHost, nodeAttributes } from "../src/index.ts";

if (layout === "hybrid" && kernel === "6.12") {
  test("a kernel without v1 memory is named as the reason for the missing controllers", () => {
    const [first] = fingerprintHost().missingControllers;
    assert.match(first.problem, /cpu controller is on cgroup v1.*memory and cpuset stayed on v2.*no v1 support/);
  });
} else {
  test("the version and the mount point are those of the guest, with no controller missing", () => {
    const host = fingerprintHost();
    assert.equal(host.version, cgroupVersion ?? null);
    assert.equal(nodeAttributes(host)["unique.cgroup.mountpoint"], cgroupVersion && cgroupRoot);
    assert.deepEqual(host.missingControllers, []);
    assert.equal(host.hidden.length > 0, layout === "stacked");
  });
}

test("cores, memory and kernel agree with what Node sees", () => {
  const host = fingerprintHost();
  assert.deepEqual(
    [host.cpu.cores.length, host.memory.totalBytes, host.kernel.version],
    [cpus().length, totalmem(), release()],
  );
});

test("an unprivileged user gets the same answers, apart from access", (context) => {
  const asRoot = fingerprintHost();
  // access() goes by the real user id, which a process cannot take back.
  context.after(() => process.seteuid(0));
  process.seteuid(65534);
  assert.deepEqual({ ...fingerprintHost(), delegation: null }, { ...asRoot, delegation: null });
});

if (cgroupVersion === 2) {
  test("v2's features are found once there is a cgroup to look at", (context) => {
    writeFileSync(`${cgroupRoot}/cgroup.subtree_control`, "+memory");
    mkdirSync(`${cgroupRoot}/sample`);
    context.after(() => rmdirSync(`${cgroupRoot}/sample`));
    assert.deepEqual(Object.values(fingerprintHost().features), [true, true, true, true, true]);
  });
}
