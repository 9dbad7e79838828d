// full: v2
// cpus: 2
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { start } from "../src/guest.ts";

// Each change of this setting rewrites instructions in the scheduler.
const STATIC_KEY = "/proc/sys/kernel/sched_schedstats";

test("the guest lives on while its kernel patches code that another CPU is running", async () => {
  const load = ["true", "sleep 0.001"].map((command) => start(["sh", "-c", `while :; do busybox ${command}; done`]));
  for (let flip = 1; flip <= 3000; flip++) {
    const value = `${flip % 2}\n`;
    writeFileSync(STATIC_KEY, value);
    assert.equal(readFileSync(STATIC_KEY, "utf8"), value);
  }
  for (const loop of load) assert.equal((await loop.stop("SIGKILL")).signal, "SIGKILL");
});
