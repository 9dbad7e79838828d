// ci: v2 v1
// full: hybrid split stacked comount devcgroup1 devcgroup2 none systemd systemd-hybrid systemd-v1 v2@6.12 hybrid@6.12
import assert from "node:assert/strict";
import { readFileSync, statfsSync } from "node:fs";
import { release } from "node:os";
import { test } from "node:test";
import { cgroupRoot, cgroupVersion, enableSwap, kernel, layout, run, sh } from "../src/guest.ts";

test("the guest has the kernel and the layout that were asked for", () => {
  assert.ok(release().startsWith(`${kernel}.`));
  assert.equal(statfsSync(cgroupRoot).type === 0x63677270, cgroupVersion === 2);
  assert.equal(/ - cgroup \S+ \S*pids/.test(readFileSync("/proc/self/mountinfo", "utf8")), cgroupVersion === 1);
  assert.equal(readFileSync("/proc/1/comm", "utf8") === "systemd\n", layout.startsWith("systemd"));
});

test("programs start with SIGINT at its default", async () => {
  assert.equal((await run(["sh", "-c", "kill -INT $$; sleep 5"])).signal, "SIGINT");
});

test("swap and loop devices are there on request", async () => {
  await enableSwap();
  assert.match(readFileSync("/proc/swaps", "utf8"), /vda/);
  assert.match(await sh("truncate -s 1M /tmp/image; losetup --find --show /tmp/image; losetup -D"), /^\/dev\/loop/);
});
