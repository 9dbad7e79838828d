// ci: v2 v1
// full: hybrid v2@6.12
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { tempDir, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, coresOf, memoryLimitFile, pidsOf, shellJob, taskCgroups } from "./agent-support.ts";

const agent = new Agent();
const pids = { shared: 0, pinned: 0, isolated: 0 };
const livePids = () => Object.keys(pids).flatMap(pidsOf);

before(async () => {
  await agent.start();
  pids.shared = await agent.runIdle("shared");
  pids.pinned = await agent.runIdle("pinned", { resources: { Cores: 1 } });
  pids.isolated = await agent.runIdle("isolated", { driver: "exec" });
});
after(() => agent.kill());

test("a task that exits with 42 while the agent is dead is reported so, and the others keep their pids", async () => {
  const gate = `${tempDir()}/gate`;
  await agent.submit(shellJob("answer", `while [ ! -e ${gate} ]; do sleep 0.2; done; exit 42`, { type: "batch" }));
  await agent.waitForStatus("answer", "running");
  const [cgroup] = (await agent.events("answer")).flatMap(({ Details }) => Details.cgroup ?? []);
  await agent.kill();
  writeFileSync(gate, "");
  await waitFor(() => readFileSync(`${cgroup}/cgroup.procs`, "utf8") === "");

  await agent.start();
  assert.equal((await agent.waitForEvent("answer", /^Terminated/)).Details.exit_code, "42");
  await agent.waitForStatus("answer", "failed");
  assert.deepEqual(livePids(), Object.values(pids));
});

test("a change to limits alone reaches the running cgroup", async () => {
  await agent.runIdle("shared", { resources: { MemoryMB: 48 } });
  await agent.waitForEvent("shared", /^Limits Updated/);
  assert.equal(Number(readFileSync(memoryLimitFile(pids.shared), "utf8")), 48 * 2 ** 20);
  assert.deepEqual(livePids(), Object.values(pids));
});

test("a restart with fewer reservable_cores narrows live tasks, and keeps the reserved core apart", async () => {
  const reserved = coresOf(pids.pinned);
  const shared = reserved === "1" ? "2" : "1";
  await agent.kill("SIGTERM");
  await agent.start({ client: `reservable_cores = "${reserved},${shared}"`, rawExec: "no_cgroups = true" });
  assert.deepEqual(livePids(), Object.values(pids));
  assert.deepEqual(Object.values(pids).map(coresOf), [shared, reserved, shared]);
});

test("with no_cgroups, raw_exec tasks run and stop with no cgroup while exec tasks have theirs", async () => {
  const bare = await agent.runIdle("bare");
  const boxed = await agent.runIdle("boxed", { driver: "exec" });
  assert.equal(cgroupOf(bare), cgroupOf(process.pid));
  assert.equal(Number(readFileSync(memoryLimitFile(boxed), "utf8")), 32 * 2 ** 20);
  await agent.stop("bare");
  await agent.waitForStatus("bare", "complete");
  assert.deepEqual(pidsOf("bare"), []);
});

test("tasks of earlier agents stop and leave no cgroup", async () => {
  await agent.stopAll();
  assert.deepEqual(livePids(), []);
  await waitFor(async () => (await taskCgroups()).length === 0, { intervalMs: 1000 });
});
