// full: v2 v1
// cpus: 2
// boots: 2
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { boot, keptDir, start, waitFor } from "@cgwarden/vm/guest";
import { Agent, COUNTER, idle, memoryLimitFile, pidsOf, shellJob, taskCgroups } from "./agent-support.ts";

const kept = await keptDir();
const agent = new Agent(`${kept}/data`);

async function beforeReboot(): Promise<void> {
  await agent.start();
  await agent.submit(shellJob("once", `echo ran >>${kept}/once; sync ${kept}/once`, { type: "batch" }));
  await agent.waitForStatus("once", "complete");
  await agent.submit(shellJob("counter", COUNTER, { restarts: 1 }));
  await agent.runIdle("isolated", { driver: "exec" });
  const pid = await agent.runIdle("web", { resources: { Cores: 1 } });
  writeFileSync(`${kept}/pid`, `${pid}`, { flush: true });
  await agent.submit(shellJob("last", idle("last"), { restarts: 1 }));
  await agent.kill();
}

async function afterReboot(): Promise<void> {
  const oldPid = Number(readFileSync(`${kept}/pid`, "utf8"));
  writeFileSync("/proc/sys/kernel/ns_last_pid", `${oldPid - 1}`);
  const impostor = start(["/bin/sleep", "1000"]);
  await agent.start();
  for (const name of ["web", "isolated", "last"]) {
    const pid = await waitFor(() => pidsOf(name)[0], `${name} to run again`);
    assert.equal(Number(readFileSync(memoryLimitFile(pid), "utf8")), 32 * 2 ** 20);
  }
  await agent.waitForEvent("web", /^Terminated: .*unknown/);
  await agent.waitForEvent("counter", /^Driver: .*lost/);
  assert.equal(readFileSync(`${kept}/once`, "utf8"), "ran\n");
  await agent.finish();
  assert.equal(impostor.child.signalCode, null);
  await impostor.stop();
  assert.deepEqual(await taskCgroups(), []);
}

test(
  "after a reboot every acknowledged job runs again, even with no restart attempts, and a finished one does not",
  boot === 1 ? beforeReboot : afterReboot,
);
