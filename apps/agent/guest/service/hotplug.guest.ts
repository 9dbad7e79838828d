// ci: v1
// full: v2
// fresh
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { cli, run, waitFor } from "@cgwarden/vm/guest";
import { jobOf, runCommand, shellTask } from "../run-jobs.ts";
import { Agent, coresOf } from "./agent-support.ts";

function flick(...cpus: number[]): void {
  for (const state of ["0", "1"])
    for (const cpu of cpus) writeFileSync(`/sys/devices/system/cpu/cpu${cpu}/online`, state);
}

async function coresOfRun(): Promise<string | undefined> {
  const { output } = await run(runCommand(jobOf("batch", shellTask("t", "grep Cpus_allowed_list /proc/self/status"))));
  return /Cpus_allowed_list:\s+(\S+)/.exec(output)?.[1] ?? output;
}

test("a later run uses a CPU that was offline, and none that the operator has left out", async () => {
  assert.equal(await coresOfRun(), "0-3");
  flick(2);
  assert.equal(await coresOfRun(), "0-3");
  assert.equal((await run([cli, "migrate", "--cores", "0-1"])).code, 0);
  assert.equal(await coresOfRun(), "0-1");
});

test("a running agent gives such a CPU back to its tasks, and a reserved one back to its owner", async () => {
  const agent = new Agent();
  await agent.start({ client: 'reservable_cores = "0-2"' });
  const owner = await agent.runIdle("owner", { resources: { Cores: 2 } });
  const sharer = await agent.runIdle("sharer");
  const cores = () => [owner, sharer].map(coresOf).join(" ");
  assert.equal(cores(), "0-1 2");
  flick(1, 3);
  await waitFor(() => cores() === "0-1 2").catch(() => assert.fail(`${cores()}\n${agent.process?.output()}`));
  await agent.stop("owner");
  await waitFor(() => coresOf(sharer) === "0-2");
  await agent.finish();
});
