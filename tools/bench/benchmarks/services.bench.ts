// nomad: 1.11.3
// What health checks cost an agent, and how soon a watcher of a service hears of a task's start and end.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, nomadPath, waitFor } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { type Cost, costOf } from "../src/agents/cost.ts";
import { expectMarkers, jobOf, waitForSummary } from "../src/agents/workload.ts";
import { report } from "../src/index.ts";
import { median, timeMs } from "../src/measure.ts";

const [ALLOCATIONS, CHECKS_EACH, INTERVAL_SECONDS] = [50, 20, 10];
const CHECKS = ALLOCATIONS * CHECKS_EACH;
const [SETTLE_MS, MEASURE_MS] = [30_000, 60_000];
const WATCH_ROUNDS = 15;

function withServices(job: { ID: string }, Services: readonly object[]): object {
  const { TaskGroups } = job as object as { TaskGroups: { Tasks: object[] }[] };
  const Update = { MaxParallel: 0 };
  return { ...job, TaskGroups: TaskGroups.map((group) => ({ ...group, Update, Services })) };
}

/** What the checks add to the same allocations and services without them. */
async function costOfChecks(agent: Agent): Promise<Cost> {
  let answered = 0;
  const target = createServer((_request, reply) => reply.setHeader("Connection", "close").end(`${++answered}`));
  await once(target.listen(0, "127.0.0.1", CHECKS), "listening");
  const PortLabel = `${(target.address() as AddressInfo).port}`;
  const job = jobOf({ count: ALLOCATIONS, script: "exec sleep 100000" });
  const submit = (Checks: object[]): Promise<unknown> =>
    agent.call("jobs", "PUT", {
      Job: withServices(job, [{ Name: "checked", Provider: "nomad", Address: "127.0.0.1", PortLabel, Checks }]),
    });
  try {
    await submit([]);
    await waitForSummary(agent, job.ID, ({ Running }) => Running === ALLOCATIONS);
    const without = await costOf(agent, SETTLE_MS, MEASURE_MS);
    const check = { Type: "http", Path: "/", Interval: INTERVAL_SECONDS * 1e9, Timeout: 2e9 };
    await submit(Array.from({ length: CHECKS_EACH }, (_, index) => ({ ...check, Name: `c${index}` })));
    const loaded = await costOf(agent, SETTLE_MS, MEASURE_MS);
    const due = (CHECKS * (SETTLE_MS + MEASURE_MS)) / 1000 / INTERVAL_SECONDS;
    if (answered < 0.85 * due) throw new Error(`only ${answered} of about ${due} checks were made`);
    return { cpuPercent: loaded.cpuPercent - without.cpuPercent, memoryMB: loaded.memoryMB - without.memoryMB };
  } finally {
    target.close();
  }
}

/** From the submission of a job, and from the death of its task, until a blocking query has the news. */
async function watchOnce(agent: Agent): Promise<[startMs: number, endMs: number]> {
  const { script, appeared } = expectMarkers(1);
  const job = jobOf({ count: 1, script }) as { ID: string; TaskGroups: { Tasks: object[] }[] };
  for (const task of job.TaskGroups.flatMap(({ Tasks }) => Tasks))
    Object.assign(task, { Services: [{ Name: job.ID, Provider: "nomad" }] });
  const timeUntil = async (count: number, cause: () => unknown): Promise<number> => {
    const heard = agent.watch(`service/${job.ID}`, (text) => (JSON.parse(text) ?? []).length === count);
    await sleep(100);
    return timeMs(() => Promise.all([heard, cause()]));
  };
  const startMs = await timeUntil(1, () => agent.call("jobs", "PUT", { Job: job }));
  const [marker = ""] = await appeared;
  const pid = await waitFor(() => Number(readFileSync(marker, "utf8")));
  const endMs = await timeUntil(0, () => process.kill(pid, "SIGKILL"));
  await agent.call(`job/${job.ID}?purge=true`, "DELETE");
  return [startMs, endMs];
}

const agents: Agent[] = [];
try {
  agents.push(await startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false));
  agents.push(await startAgent([privateCopy(nomadPath("1.11.3"))], [], false));
  const samples = agents.map((): [number, number][] => []);
  for (let round = 0; round < WATCH_ROUNDS; round++)
    for (const [index, agent] of agents.entries()) samples[index]?.push(await watchOnce(agent));
  const costs = await Promise.all(agents.map(costOfChecks));
  const waits = (phase: 0 | 1): number[] => samples.map((own) => median(own.map((sample) => sample[phase])));
  const checks = `${CHECKS} http checks at ${INTERVAL_SECONDS} s`;
  const rows = [
    { measure: `CPU of ${checks}`, unit: "% of a core", budget: 2, both: costs.map(({ cpuPercent }) => cpuPercent) },
    { measure: `Memory of ${checks} (PSS)`, unit: "MB", budget: 15, both: costs.map(({ memoryMB }) => memoryMB) },
    { measure: "From a job's submission to its service's watcher", unit: "ms", budget: 50, both: waits(0) },
    { measure: "From a task's death to its service's watcher", unit: "ms", budget: 50, both: waits(1) },
  ].map(({ both: [ours = 0, peer = 0], ...row }) => ({ ...row, ours, peer }));
  report("Nomad 1.11.3", rows);
  report(
    "The budget",
    rows.map((row) => ({ ...row, ours: Math.max(0, row.ours), peer: row.budget, target: 1 })),
  );
} finally {
  for (const agent of agents) await agent.stop();
}
