// 1,000 tasks on one node, beside 100.
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { pssMegabytes } from "../src/agents/overhead.ts";
import { withProbes } from "../src/agents/probes.ts";
import { startTasks, stopTasks } from "../src/agents/workload.ts";
import { interleave, median, report, timeMs } from "../src/index.ts";

type Burst = Readonly<Record<"startMs" | "p99Ms", number>>;
type AtRest = Readonly<Record<"memory" | "sweepMs", number>>;

const [FEW, MANY] = [100, 1000];
const BURSTS = 5;
const SETTLE_MS = 45_000;
/** Ten times the tasks may cost this much more for each before it is no longer called linear. */
const LINEAR_TOLERANCE = 1.25;
const node = privateCopy(process.execPath);

/** Starts the tasks on a new agent, and hands it to `look` while they run. */
async function burst<T>(count: number, look: (agent: Agent) => Promise<T>): Promise<Burst & { readonly seen: T }> {
  const agent = await startAgent([node, cli], ["--no-cgroups"], false);
  try {
    await stopTasks(agent, await startTasks(agent, 1));
    const [{ startMs }, p99Ms] = await withProbes(agent, startTasks(agent, count));
    return { startMs, p99Ms, seen: await look(agent) };
  } finally {
    await agent.stop();
  }
}

async function atRest(agent: Agent): Promise<AtRest> {
  await sleep(SETTLE_MS);
  const sweep = (): Promise<number> => sleep(1500).then(() => timeMs(() => agent.call("metrics?format=prometheus")));
  return { memory: pssMegabytes(agent.pid), ...(await interleave({ sweepMs: sweep }, { rounds: 3 })) };
}

/** The median start, as one reading moves by a third, and the worst percentile. */
async function measure(count: number): Promise<Burst & AtRest> {
  const first = await burst(count, atRest);
  const bursts: Burst[] = [first];
  while (bursts.length < BURSTS) bursts.push(await burst(count, async () => {}));
  const p99Ms = Math.max(...bursts.map((each) => each.p99Ms));
  return { ...first.seen, startMs: median(bursts.map(({ startMs }) => startMs)), p99Ms };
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
