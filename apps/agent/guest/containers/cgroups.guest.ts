// ci: v2 v1 systemd
// full: hybrid systemd-v1
// engines
// kernel-args: apparmor=0
// timeout: 1200
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { cgroupVersion, layout, sh, startDocker, waitFor } from "@cgwarden/vm/guest";
import { runDoctor } from "../doctor-support.ts";
import { cgroupOf, coresOf, memoryLimitFile } from "../service/agent-support.ts";
import { checkSideBySide } from "./side-by-side.ts";
import { ContainerAgent, containerJob, IDLE, IMAGE, taskGroupOf } from "./support.ts";

const MIB = 2 ** 20;
const engine = await startDocker();
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine);
await agent.start();
after(() => agent.kill("SIGTERM"));

const read = (path) => readFileSync(path, "utf8").trim();
/** The container's own, then its task's. */
const memoryLimits = (pid) =>
  [memoryLimitFile(pid), join(taskGroupOf(pid), basename(memoryLimitFile(pid)))].map(read).map(Number);

test("containers and exec tasks keep their devices and stay off reserved cores, across an agent's kill", () =>
  checkSideBySide(agent));

test("a container lies in its task's cgroup, where top, the metrics and doctor see it, and its limits change live", async () => {
  const options = (MemoryMB, CPU, pids_limit) => ({
    resources: { MemoryMB, CPU },
    config: { pids_limit, cpu_hard_limit: true },
    group: { Update: { MinHealthyTime: 1e6 } },
  });
  const pid = await agent.runContainer("web", IDLE, options(64, 800, 50));
  const { ID } = await agent.allocation("web");
  const group = taskGroupOf(pid);
  assert.match(
    group,
    cgroupVersion === 2 ? new RegExp(`/nomad.slice/share.slice/${ID}.t.scope$`) : new RegExp(`/nomad/${ID}.t$`),
  );
  assert.deepEqual(memoryLimits(pid), [64 * MIB, 64 * MIB]);
  const quota = () =>
    Number.parseInt(read(join(taskGroupOf(pid, "cpu"), cgroupVersion === 2 ? "cpu.max" : "cpu.cfs_quota_us")), 10);
  const fullQuota = quota();

  for (const [megabytes, cpu, pids] of [
    [128, 1600, 80],
    [32, 400, 20],
  ]) {
    await agent.submit(containerJob("web", IDLE, options(megabytes, cpu, pids)));
    await waitFor(() => memoryLimits(pid).every((bytes) => bytes === megabytes * MIB));
    await waitFor(() => read(join(cgroupOf(pid, "pids"), "pids.max")) === `${pids}`);
    assert.ok(Math.abs(quota() - (fullQuota * cpu) / 800) < 3);
  }
  if (layout.startsWith("systemd")) await sh("systemctl daemon-reload");
  assert.deepEqual([(await agent.inspect("web")).State.Pid, memoryLimits(pid)], [pid, [32 * MIB, 32 * MIB]]);

  assert.ok((await agent.call(`client/allocation/${ID}/stats`)).Tasks.t.ResourceUsage.MemoryStats.Usage > 0);
  const metrics = await fetch("http://127.0.0.1:4646/v1/metrics?format=prometheus", {
    headers: { "X-Nomad-Token": agent.token },
  });
  assert.match(await metrics.text(), new RegExp(`memory.*${ID}.*} [1-9]`));
  assert.match((await agent.command(["top"])).output, /web/);
  const { findings, trees } = await runDoctor();
  assert.deepEqual(
    [findings.filter(({ id }) => id !== "no-swap-accounting"), trees[0].tasks[0].processes],
    [[], [pid]],
  );
  await agent.assertNothingLeft();
});

test("a container gains a reserved core live on v1, and with one restart on v2; a second core needs none", async () => {
  const group = { Update: { MinHealthyTime: 1e6 } };
  const pids = [await agent.runContainer("grows", IDLE, { group })];
  for (const Cores of [1, 2]) {
    await agent.submit(containerJob("grows", IDLE, { group, resources: { Cores } }));
    const hasCores = async () => {
      const { Pid } = (await agent.inspect("grows")).State;
      return (Cores === 1 ? /^\d$/ : /^(0-1|1-2|2-3|\d,\d)$/).test(coresOf(Pid)) && Pid;
    };
    pids.push(await waitFor(hasCores, { intervalMs: 1000, timeoutMs: 120_000 }));
  }
  assert.deepEqual([pids[0] === pids[1], pids[1] === pids[2]], [cgroupVersion === 1, true]);
  await agent.assertNothingLeft();
});

test("an OOM kill is reported, and a plain SIGKILL is not taken for one", async () => {
  await agent.submit(containerJob("hog", "sleep 1; exec tail /dev/zero", { type: "batch" }));
  await agent.waitForStatus("hog", "failed");
  const types = (await agent.events("hog")).map(({ Type }) => Type);
  assert.deepEqual(types.slice(-3), ["Out Of Memory", "Terminated", "Not Restarting"]);
  await agent.waitForEvent("hog", /Exit Code: 137, OOM Killed/);
  process.kill(await agent.runContainer("victim", IDLE), "SIGKILL");
  await agent.waitForEvent("victim", /Terminated: Exit Code: 137$/);
  await agent.assertNothingLeft();
});
