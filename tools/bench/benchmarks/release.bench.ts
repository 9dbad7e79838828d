// This build beside the last release, both unprivileged with cgroups off. A plain job must not pay for new features.
import { setTimeout as sleep } from "node:timers/promises";
import { buildLastRelease, cli, LAST_RELEASE } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { pssMegabytes } from "../src/agents/overhead.ts";
import { startTasks, stopTasks } from "../src/agents/workload.ts";
import { interleave, report } from "../src/index.ts";

const TASKS = 100;
const SETTLE_MS = 20_000;
const WITHIN_5_PERCENT = 1 / 1.05;

const programs = { ours: cli, peer: buildLastRelease() };
const nodes = { ours: privateCopy(process.execPath), peer: privateCopy(process.execPath) };
type Side = keyof typeof programs;

async function withAgent<T>(side: Side, use: (agent: Agent) => Promise<T>): Promise<T> {
  const agent = await startAgent([nodes[side], programs[side]], ["--no-cgroups"], false);
  return use(agent).finally(() => agent.stop());
}

function compare(sample: (side: Side) => Promise<number>, rounds: number, warmUp = 0): Promise<Record<Side, number>> {
  return interleave({ ours: () => sample("ours"), peer: () => sample("peer") }, { rounds, warmUp });
}

async function timeStart(agent: Agent, count: number): Promise<number> {
  const started = await startTasks(agent, count);
  await stopTasks(agent, started);
  return started.startMs;
}

async function memoryWithTasks(agent: Agent): Promise<number> {
  await startTasks(agent, TASKS);
  await sleep(SETTLE_MS);
  return pssMegabytes(agent.pid);
}

const [one, stop] = await withAgent("ours", (ours) =>
  withAgent("peer", async (peer) => {
    const agents = { ours, peer };
    const timeStop = async (side: Side): Promise<number> => stopTasks(agents[side], await startTasks(agents[side], 1));
    return [await compare((side) => timeStart(agents[side], 1), 101, 5), await compare(timeStop, 101)] as const;
  }),
);
const warmedUp = (agent: Agent): Promise<number> => timeStart(agent, 1).then(() => timeStart(agent, TASKS));
const many = await compare((side) => withAgent(side, warmedUp), 15);
const memory = await compare((side) => withAgent(side, memoryWithTasks), 3);

const target = WITHIN_5_PERCENT;
report(LAST_RELEASE, [
  { measure: "Job submitted to task running", unit: "ms", ...one, target },
  { measure: "Stop request to task gone", unit: "ms", ...stop, target },
  { measure: `${TASKS} tasks submitted to all running`, unit: "ms", ...many, target },
  { measure: `Overhead memory with ${TASKS} tasks`, unit: "MB", ...memory, target },
]);
