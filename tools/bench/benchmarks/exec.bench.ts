// guest: v2
// nomad: 1.11.3
// timeout: 900
// The exec driver through each agent's API, beside `crun run`. A task counts as started when it connects to us.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { cli, nomadPath, tempDir } from "@cgwarden/vm/guest";
import { type Agent, startAgent } from "../src/agents/agent.ts";
import { BUSYBOX, jobOf, waitForSummary } from "../src/agents/workload.ts";
import { describePhases, interleave, report, timeMs } from "../src/index.ts";
import { crunRun, isolatedBundle } from "./crun.ts";

const server = createServer((socket) => socket.resume().end());
await once(server.listen(0, "127.0.0.1"), "listening");
const script = `exec ${BUSYBOX} nc 127.0.0.1 ${(server.address() as AddressInfo).port}`;

async function timeUntilConnected(runToEnd: () => Promise<unknown>): Promise<number> {
  let ended: Promise<unknown> | undefined;
  const elapsedMs = await timeMs(() => {
    const connected = once(server, "connection");
    ended = runToEnd();
    return Promise.race([connected, ended.then(() => connected)]);
  });
  await ended;
  return elapsedMs;
}

const PHASES = ["request, validation, scheduling and a durable write", "folders, cgroup, logs and launch", "the rest"];
const phaseSamples: number[][] = [];

/** Splits a start at the task's own events, whose clock is ours. */
async function notePhases(agent: Agent, job: string, submittedAtMs: number, totalMs: number): Promise<void> {
  const [allocation] = JSON.parse(await agent.call(`job/${job}/allocations`));
  const events: { Type: string; Time: number }[] = allocation.TaskStates.t.Events;
  const [received = 0, started = 0] = ["Received", "Started"].map(
    (type) => (events.find(({ Type }) => Type === type)?.Time ?? Number.NaN) / 1e6 - submittedAtMs,
  );
  phaseSamples.push([received, started - received, totalMs - started]);
}

async function timeJob(agent: Agent): Promise<number> {
  const Job = jobOf({ count: 1, script, type: "batch", driver: "exec" });
  const connected = once(server, "connection");
  const submittedAtMs = Date.now();
  const elapsedMs = await timeUntilConnected(async () => {
    await agent.call("jobs", "PUT", { Job });
    // Polling any earlier would slow the start.
    await connected;
    await waitForSummary(agent, Job.ID, ({ Complete }) => Complete === 1);
  });
  await notePhases(agent, Job.ID, submittedAtMs, elapsedMs);
  return elapsedMs;
}

const writable = Object.fromEntries(["/alloc", "/local", "/secrets", "/tmp"].map((path) => [path, tempDir()]));
const bundle = isolatedBundle([BUSYBOX, "sh", "-c", script], writable);

const warmUp = 5;
const agent = await startAgent([process.execPath, cli], [], true);
const { ours, crun } = await interleave(
  { ours: () => timeJob(agent), crun: () => timeUntilConnected(() => crunRun(bundle)) },
  { rounds: 11, warmUp },
).finally(() => agent.stop());
console.log(describePhases(PHASES, phaseSamples.slice(warmUp)));

// Nomad copies its root for each task, and the default one is gigabytes. Ours above has the default binds.
const smallRoot = tempDir({ "root.hcl": `client {\nchroot_env {\n"${BUSYBOX}" = "${BUSYBOX}"\n}\n}\n` });
const peer = await startAgent([nomadPath("1.11.3")], [`-config=${smallRoot}`], true);
const { nomad } = await interleave({ nomad: () => timeJob(peer) }, { rounds: 5 }).finally(() => peer.stop());
server.close();

const measure = "Job submitted to exec task running, median";
report("Nomad 1.11.3", [{ measure, unit: "ms", ours, peer: nomad }]);
report("crun run", [{ measure, unit: "ms", ours, peer: crun, target: 3 }]);
