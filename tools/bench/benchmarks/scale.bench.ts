// 1,000 tasks on one node, beside 100.
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { pssMegabytes } from "../src/agents/overhead.ts";
import { startTasks, stopTasks } from "../src/agents/workload.ts";
import { interleave, report, timeMs } from "../src/index.ts";

const [FEW, MANY] = [100, 1000];
const PROBE_EVERY_MS = 10;
const SETTLE_MS = 45_000;
/** Ten times the tasks may cost this much more for each before it is no longer called linear. */
const LINEAR_TOLERANCE = 1.25;
const node = privateCopy(process.execPath);

/** Requests go out on a timer, whether or not the last was answered, so that a stall counts for its whole length. */
async function withProbes<T>(agent: Agent, work: Promise<T>): Promise<[T, number]> {
  const probes: Promise<number>[] = [];
  const timer = setInterval(() => probes.push(timeMs(() => agent.call("jobs"))), PROBE_EVERY_MS);
  const result = await work.finally(() => clearInterval(timer));
  const latencies = (await Promise.all(probes)).sort((a, b) => a - b);
  return [result, latencies[Math.ceil(latencies.length * 0.99) - 1] ?? Number.NaN];
}

async function measure(count: number): Promise<Record<"startMs" | "p99Ms" | "memory" | "sweepMs", number>> {
  const agent = await startAgent([node, cli], ["--no-cgroups"], false);
  try {
    await stopTasks(agent, await startTasks(agent, 1));
    const [started, p99Ms] = await withProbes(agent, startTasks(agent, count));
    await sleep(SETTLE_MS);
    const memory = pssMegabytes(agent.pid);
    const sweep = (): Promise<number> => sleep(1500).then(() => timeMs(() => agent.call("metrics?format=prometheus")));
    return { startMs: started.startMs, p99Ms, memory, ...(await interleave({ sweepMs: sweep }, { rounds: 3 })) };
  } finally {
    await agent.stop();
  }
}

const [few, many] = [await measure(FEW), await measure(MANY)];
const target = 1 / LINEAR_TOLERANCE;
report(`With ${FEW}`, [
  { measure: `Start, a task of ${MANY}`, unit: "ms", ours: many.startMs / MANY, peer: few.startMs / FEW, target },
  { measure: `Memory, a task of ${MANY}`, unit: "MB", ours: many.memory / MANY, peer: few.memory / FEW, target },
  { measure: `Stats sweep, a task of ${MANY}`, unit: "ms", ours: many.sweepMs / MANY, peer: few.sweepMs / FEW, target },
]);
report("Limit", [
  {
    measure: "Memory for each further task",
    unit: "MB",
    ours: (many.memory - few.memory) / (MANY - FEW),
    peer: 0.3,
    target: 1,
  },
  { measure: "API's 99th percentile in the burst", unit: "ms", ours: many.p99Ms, peer: 100, target: 1 },
]);
