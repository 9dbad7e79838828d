import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "@cgwarden/launcher";
import { interleave, median, timeMs } from "../measure.ts";
import { report } from "../report.ts";
import type { Agent } from "./agent.ts";
import { cpuPercent, pssMegabytes } from "./overhead.ts";
import { BUSYBOX, expectMarkers, startTasks, stopTasks } from "./workload.ts";

export interface Comparison {
  readonly ours: () => Promise<Agent>;
  readonly nomad: () => Promise<Agent>;
  readonly tasks: number;
  readonly rounds: number;
  readonly targets: Readonly<Partial<Record<keyof Figures, number>>>;
}

interface Figures {
  readonly startOne: number;
  readonly startMany: number;
  readonly memory: number;
  readonly idleCpu: number;
  readonly stop: number;
}

/** As in the sample configuration of Prometheus. */
const SCRAPE_INTERVAL_MS = 15_000;
const WARM_UP_ROUNDS = 3;
const PAUSE_MS = 300;
/** Past `min_healthy_time`, so that the deployment is over. */
const SETTLE_MS = 20_000;
/** Long enough to hold each agent's periodic work, the drift check included. */
const IDLE_WINDOW_MS = 60_000;

/** The same requests to each agent. One runs at a time, as an idle Nomad would slow the other. */
export async function compareAgents({ ours, nomad, tasks, rounds, targets }: Comparison): Promise<void> {
  const { floor } = await interleave({ floor: timeBareStart }, { rounds });
  const own = await measure(scraped(await ours()), tasks, rounds);
  console.error("cgwarden is measured; now Nomad.");
  const peer = await measure(await nomad(), tasks, rounds);
  const row = (key: keyof Figures, name: string, unit: string) => ({
    measure: name,
    unit,
    ours: own[key],
    peer: peer[key],
    target: targets[key],
  });
  report("Nomad 1.11.3", [
    row("startOne", "Job submitted to task running, median", "ms"),
    row("startMany", `${tasks} tasks submitted to all running`, "ms"),
    row("memory", `Overhead memory with ${tasks} tasks (PSS)`, "MB"),
    row("idleCpu", `Idle CPU with ${tasks} tasks`, "% of a core"),
    row("stop", "Stop request to task gone, median", "ms"),
  ]);
  const distance = `${(own.startOne - floor).toFixed(1)} ms above it, or ${(own.startOne / floor).toFixed(1)} times`;
  console.log(`The floor, a bare fork and exec of that shell, is ${floor.toFixed(2)} ms. A start is ${distance}.`);
}

/** Only ours is scraped, so the cost of a scrape counts against us alone. */
function scraped(agent: Agent): Agent {
  const scrapes: Promise<string>[] = [];
  const timer = setInterval(() => scrapes.push(agent.call("metrics?format=prometheus")), SCRAPE_INTERVAL_MS);
  return {
    ...agent,
    async stop() {
      clearInterval(timer);
      await Promise.all(scrapes).finally(agent.stop);
    },
  };
}

async function measure(agent: Agent, tasks: number, rounds: number): Promise<Figures> {
  try {
    const [starts, stops]: [number[], number[]] = [[], []];
    for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
      const one = await startTasks(agent, 1);
      await sleep(PAUSE_MS);
      starts.push(one.startMs);
      stops.push(await stopTasks(agent, one));
      await sleep(PAUSE_MS);
    }
    const many = await startTasks(agent, tasks);
    await sleep(SETTLE_MS);
    const idleCpu = await cpuPercent(agent.pid, IDLE_WINDOW_MS);
    const memory = pssMegabytes(agent.pid);
    await stopTasks(agent, many);
    const [startOne = 0, stop = 0] = [starts, stops].map((samples) => median(samples.slice(WARM_UP_ROUNDS)));
    return { startOne, startMany: many.startMs, memory, idleCpu, stop };
  } finally {
    await agent.stop();
  }
}

async function timeBareStart(): Promise<number> {
  const { script, appeared } = expectMarkers(1);
  let launching: ReturnType<typeof launch> | undefined;
  const elapsedMs = await timeMs(() => {
    launching = launch([BUSYBOX, "sh", "-c", script], { stdio: "ignore" });
    return appeared;
  });
  const child = await launching;
  child?.kill("SIGKILL");
  await child?.exited;
  return elapsedMs;
}
