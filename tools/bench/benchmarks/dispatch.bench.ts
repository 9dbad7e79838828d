// nomad: 1.11.3
// timeout: 2400
// Both agents as an unprivileged user, with cgroups off. DISPATCHES sets a smaller size for a trial.
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, nomadPath, waitFor } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { pssMegabytes } from "../src/agents/overhead.ts";
import { expectMarkers, jobOf } from "../src/agents/workload.ts";
import { interleave, median, report, timeMs } from "../src/index.ts";

const DISPATCHES = Number(process.env.DISPATCHES ?? 10_000);
const PER_SECOND = 50;
/** Enough to fill what the agent keeps of finished jobs. */
const WARM_UP = Math.min(1000, DISPATCHES);
/** A finished job is kept for a minute, and the sweep comes each minute. Then V8 hands its heap back. */
const SETTLE_MS = 170_000;
/** The store's log is rewritten only once this much of it is dead, so its size moves by that and its headroom. */
const STORE_SLACK_MB = 9.5;
const Payload = Buffer.alloc(1024, "payload").toString("base64");

const startOurs = (): Promise<Agent> => startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false);

async function registerParent(agent: Agent, script: string): Promise<string> {
  const task = { DispatchPayload: { File: "input" } };
  const Job = { ...jobOf({ count: 1, script, type: "batch", task }), ParameterizedJob: {} };
  await agent.call("jobs", "PUT", { Job });
  return Job.ID;
}

function allEnded(agent: Agent, parent: string, count: number): Promise<boolean> {
  const ended = async (): Promise<boolean> =>
    JSON.parse(await agent.call(`job/${parent}/summary`)).Children.Dead === count;
  return waitFor(ended, { what: `the children of ${parent}`, timeoutMs: 600_000, intervalMs: 100 });
}

/** From the request until the task has made a file. */
async function dispatchToRunning(agent: Agent): Promise<number> {
  const { script, appeared } = expectMarkers(1);
  const parent = await registerParent(agent, script.replace(/; exec .*/, ""));
  // Nomad's client batches its reports, and the last round's must not hold this one up.
  await sleep(500);
  const ms = await timeMs(() =>
    Promise.race([appeared, agent.call(`job/${parent}/dispatch`, "PUT", { Payload }).then(() => appeared)]),
  );
  await allEnded(agent, parent, 1);
  return ms;
}

/** Sends on time, whether or not the earlier ones have been answered. */
async function burst(agent: Agent, count: number): Promise<{ answersMs: number[]; seconds: number }> {
  const parent = await registerParent(agent, ":");
  const startMs = performance.now();
  const answers: Promise<number>[] = [];
  for (let sent = 0; sent < count; sent++) {
    await sleep(Math.max(0, startMs + (sent * 1000) / PER_SECOND - performance.now()));
    answers.push(timeMs(() => agent.call(`job/${parent}/dispatch?idempotency_token=${sent}`, "PUT", { Payload })));
  }
  const answersMs = await Promise.all(answers);
  await allEnded(agent, parent, count);
  return { answersMs, seconds: (performance.now() - startMs) / 1000 };
}

async function levels(agent: Agent): Promise<{ memory: number; store: number; jobs: number }> {
  await sleep(SETTLE_MS);
  const memory = pssMegabytes(agent.pid);
  const { DataDir } = JSON.parse(await agent.call("agent/self")).config;
  const store = statSync(join(DataDir, "client/cgwarden.mdb")).size / 1e6;
  return { memory, store, jobs: JSON.parse(await agent.call("jobs?prefix=")).filter(isChild).length };
}

function isChild({ ParentID }: { ParentID: string }): boolean {
  return ParentID !== "";
}

const agents: Agent[] = [];
try {
  agents.push(await startOurs());
  agents.push(await startAgent([privateCopy(nomadPath("1.11.3"))], [], false));
  const [ours, nomad] = agents as [Agent, Agent];
  const times = await interleave(
    { ours: () => dispatchToRunning(ours), peer: () => dispatchToRunning(nomad) },
    { rounds: 21, warmUp: 3 },
  );
  report("Nomad", [{ measure: "Dispatch to running", unit: "ms", ...times, target: 20 }]);
  await agents.pop()?.stop();

  await burst(ours, WARM_UP);
  const before = await levels(ours);
  const { answersMs, seconds } = await burst(ours, DISPATCHES);
  const after = await levels(ours);
  const tenth = Math.ceil(DISPATCHES / 10);
  const when = `after ${DISPATCHES} dispatches`;
  report("At the start", [
    {
      measure: "Children ended, against those sent",
      unit: "/s",
      ours: DISPATCHES / seconds,
      peer: PER_SECOND,
      moreIsBetter: true,
      target: 0.95,
    },
    {
      measure: "Answer to a dispatch, last tenth",
      unit: "ms",
      ours: median(answersMs.slice(-tenth)),
      peer: median(answersMs.slice(0, tenth)),
      target: 1 / 1.5,
    },
    { measure: `Memory (PSS) ${when}`, unit: "MB", ours: after.memory, peer: before.memory, target: 1 / 1.05 },
    { measure: `Children kept ${when}`, unit: "", ours: after.jobs, peer: before.jobs, target: 1 },
    {
      measure: `Store ${when}`,
      unit: "MB",
      ours: after.store,
      peer: before.store,
      target: before.store / (before.store + STORE_SLACK_MB),
    },
  ]);
} finally {
  await Promise.all(agents.map((agent) => agent.stop()));
}
