// full: v2 v1
// cpus: 2
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, mountDisk, run, scratchDisk, sh, start, tempDir, waitFor } from "@cgwarden/vm/guest";
import {
  Agent,
  type Allocation,
  allTaskPids,
  COUNTER,
  idle,
  isUnbroken,
  keeperPids,
  killKeeper,
  logLines,
  pidsOf,
  shellJob,
  taskCgroups,
} from "./agent-support.ts";

const disk = tempDir();
const agent = new Agent(`${disk}/data`);
let steady: number;
let counter: Allocation;

async function counterAdvances(): Promise<string[]> {
  const { length } = logLines(agent.dataDir, counter);
  await waitFor(() => logLines(agent.dataDir, counter).length > length + 3);
  return logLines(agent.dataDir, counter);
}

before(async () => {
  await mountDisk(scratchDisk, disk);
  await agent.start();
  steady = await agent.runIdle("steady");
  await agent.submit(shellJob("counter", COUNTER));
  counter = await agent.waitForStatus("counter", "running");
});
after(async () => {
  await agent.kill();
  await killKeeper();
  await sh(`umount -l ${disk}`);
});

test("after kill -9 of the keeper tasks live on, no line is lost, and a lost exit code is called unknown", async () => {
  const orphan = await agent.runIdle("orphan");
  assert.ok(await killKeeper());
  await waitFor(() => keeperPids().length === 1);
  assert.ok(isUnbroken(await counterAdvances()));
  assert.deepEqual(pidsOf("steady"), [steady]);
  process.kill(orphan, "SIGTERM");
  await agent.waitForEvent("orphan", /^Terminated: .*unknown/);
});

test("after kill -9 of both no second copy starts, and a reused pid is not taken for a task", async () => {
  const victim = await agent.runIdle("victim", { restarts: 1 });
  await agent.kill();
  await killKeeper();
  process.kill(victim, "SIGKILL");
  const impostor = await waitFor(() => {
    writeFileSync("/proc/sys/kernel/ns_last_pid", `${victim - 1}`);
    const candidate = start(["/bin/sleep", "1000"]);
    if (candidate.pid === victim) return candidate;
    candidate.child.kill();
    return undefined;
  });
  await agent.start();
  await agent.waitForEvent("victim", /^Restarting/);
  await waitFor(() => pidsOf("victim").length === 1);
  await agent.stop("victim");
  await agent.waitForStatus("victim", "complete");
  assert.deepEqual([impostor.child.exitCode, impostor.child.signalCode], [null, null]);
  await impostor.stop();
  assert.deepEqual(pidsOf("steady"), [steady]);
  assert.ok(isUnbroken(await counterAdvances()));
});

test("a full disk fails writes but not the agent or its tasks, and a job can still be stopped", async () => {
  await agent.runIdle("culprit");
  await agent.submit(shellJob("chatty", "while :; do seq 1 500; sleep 0.5; done"));
  await agent.waitForStatus("chatty", "running");
  const fill = () => run(["sh", "-c", `fallocate -l 2G ${disk}/filler; cat /dev/zero >>${disk}/filler2`]);
  await fill();
  await agent.stop("culprit");
  await agent.waitForStatus("culprit", "complete");
  await sleep(3000);

  const big = (ID: string) => ({ ...shellJob(ID, "true"), Datacenters: ["far"], Meta: { text: "x".repeat(300_000) } });
  const acknowledged: string[] = [];
  await assert.rejects(async () => {
    for (let n = 0; n < 50; n++) await agent.submit(big(`big${n}`)).then(() => acknowledged.push(`big${n}`));
  }, /Cannot write to the store .*ENOSPC/);
  const stored = async () => (await agent.call<{ ID: string }[]>("jobs?prefix=big")).map(({ ID }) => ID).sort();
  assert.deepEqual(await stored(), acknowledged.sort());

  await agent.submit(shellJob("folderless", idle("folderless"), { restarts: 1000 }));
  await waitFor(() => /job=folderless.*ENOSPC/.test(agent.process?.output() ?? ""));
  assert.equal((await agent.call<{ client: { ok: boolean } }>("agent/health")).client.ok, true);

  for (const name of ["filler", "filler2"]) rmSync(`${disk}/${name}`);
  await waitFor(() => pidsOf("folderless").length === 1);
  await agent.runIdle("afterwards");
  await agent.waitForEvent("chatty", /^Driver: .*(lost|dropped)/);
  await agent.stop("chatty");
  await agent.kill();
  await agent.start();
  assert.deepEqual([await stored(), pidsOf("steady")], [acknowledged, [steady]]);
});

test("a stopped keeper fails the health check until the agent resumes it", async () => {
  const health = async () => (await fetch("http://127.0.0.1:4646/v1/agent/health")).text();
  process.kill(keeperPids()[0] as number, "SIGSTOP");
  await waitFor(async () => /"ok":false.*kill -CONT/.test(await health()));
  await agent.runIdle("patient");
  assert.doesNotMatch(await health(), /false/);
  assert.ok(isUnbroken(await counterAdvances()));
});

test("what kill -9 of run leaves is reported and cleared by the next run", async () => {
  const file = (name: string, script: string): string =>
    `${tempDir({ "job.json": JSON.stringify(shellJob(name, script, { type: "batch" })) })}/job.json`;
  const first = start([cli, "run", file("left", `${idle("left")}`)]);
  const pid = await waitFor(() => pidsOf("left")[0]);
  const name = /[\da-f-]{36}/.exec(readFileSync(`/proc/${pid}/cgroup`, "utf8"))?.[0] ?? "";
  await first.stop("SIGKILL");
  const next = await run([cli, "run", file("next", "true")]);
  assert.equal(next.code, 0, next.output);
  assert.ok(`${next.output}${agent.process?.output()}`.includes(name), next.output);
  assert.deepEqual([pidsOf("left"), (await taskCgroups()).filter((path) => path.includes(name))], [[], []]);
  assert.deepEqual(pidsOf("steady"), [steady]);
});

test("in the end no task and no cgroup is left", async () => {
  await agent.finish();
  assert.deepEqual([allTaskPids(), await taskCgroups()], [[], []]);
});
