// 10,000 tasks of one job beside 1,000, as an unprivileged user with cgroups off.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "@cgwarden/vm/host";
import { type Agent, privateCopy, roomForAll, startAgent } from "../src/agents/agent.ts";
import { cpuPercent, pssMegabytes } from "../src/agents/overhead.ts";
import { withProbes } from "../src/agents/probes.ts";
import { startTasks, stopTasks, waitForSummary } from "../src/agents/workload.ts";
import { interleave, report, timeMs } from "../src/index.ts";

const [FEW, MANY] = [1000, 10_000];
/** Past `min_healthy_time`, and the lull after which memory is handed back. */
const SETTLE_MS = 35_000;
/** As for 100 tasks. It is long enough to hold the periodic work. */
const IDLE_WINDOW_MS = 60_000;
/** The keeper holds one for each task's process, and two for its logs. */
const DESCRIPTORS = { spare: 200, withLogs: 3, withoutLogs: 1 };
const SPARE_PROCESSES = 2000;
const node = privateCopy(process.execPath);

function mostTasks(descriptorsEach: number): number {
  const limits = readFileSync("/proc/self/limits", "utf8");
  const limitOf = (name: string): number =>
    Number(new RegExp(`^Max ${name} +(\\d+)`, "m").exec(limits)?.[1] ?? Infinity);
  const processes = Math.min(limitOf("processes"), Number(readFileSync("/proc/sys/kernel/pid_max", "utf8")));
  const byDescriptors = Math.floor((limitOf("open files") - DESCRIPTORS.spare) / descriptorsEach);
  return Math.min(MANY, byDescriptors, processes - SPARE_PROCESSES);
}

async function withAgent<T>(use: (agent: Agent) => Promise<T>): Promise<T> {
  // The folder is made in the agent's own, where it starts.
  const agent = await startAgent([node, cli], ["--no-cgroups", "--data-dir=data", roomForAll()], false);
  try {
    await stopTasks(agent, await startTasks(agent, 1));
    return await use(agent);
  } finally {
    await agent.stop();
  }
}

async function measure(count: number, label: string, task?: object): Promise<void> {
  const burst = (agent: Agent, size: number) => withProbes(agent, startTasks(agent, size, task));
  const timeFew = (): Promise<number> => withAgent(async (agent) => (await burst(agent, FEW))[0].startMs / FEW);
  const { few } = await interleave({ few: timeFew }, { rounds: 3, warmUp: 0 });
  await withAgent(async (agent) => {
    const [started, p99Ms] = await burst(agent, count);
    const { job, startMs } = started;
    await sleep(SETTLE_MS);
    const idle = await cpuPercent(agent.pid, IDLE_WINDOW_MS);
    const memory = pssMegabytes(agent.pid);
    const restoreMs = await timeMs(() => agent.restart());
    await waitForSummary(agent, job, ({ Running }) => Running === count);
    const [, stoppingP99Ms] = await withProbes(agent, stopTasks(agent, started));
    const measure = `Start, a task of ${count} ${label}`;
    report(`With ${FEW}`, [{ measure, unit: "ms", ours: startMs / count, peer: few, target: 1 / 1.5 }]);
    report("Limit", [
      { measure: "Agent and keeper (PSS)", unit: "MB", ours: memory, peer: 400, target: 1 },
      { measure: "From a kill to the next agent's answer", unit: "s", ours: restoreMs / 1000, peer: 5, target: 1 },
      { measure: "Idle CPU", unit: "% of a core", ours: idle, peer: 1, target: 1 },
      { measure: "API's 99th percentile in the burst", unit: "ms", ours: p99Ms, peer: 100, target: 1 },
      { measure: "API's 99th percentile as all stop", unit: "ms", ours: stoppingP99Ms, peer: 100, target: 1 },
    ]);
  });
}

const withLogs = mostTasks(DESCRIPTORS.withLogs);
if (withLogs < MANY) console.log(`This machine's limits hold ${withLogs} tasks with logs, not ${MANY}.\n`);
await measure(withLogs, "with logs");
if (withLogs < MANY)
  await measure(mostTasks(DESCRIPTORS.withoutLogs), "without logs", {
    LogConfig: { Disabled: true, MaxFiles: 1, MaxFileSizeMB: 1 },
  });
