import { setTimeout as sleep } from "node:timers/promises";
import { report } from "../report.ts";
import type { Agent } from "./agent.ts";
import { descriptorCount, pssMegabytes } from "./overhead.ts";
import { jobOf, waitForSummary } from "./workload.ts";

export interface Churn {
  readonly jobs: number;
  readonly tasksPerJob: number;
  readonly config?: object;
  /** More things to count, by name. */
  readonly counters?: Readonly<Record<string, () => Promise<number>>>;
}

/** Long enough for V8 to hand an idle heap back. */
const SETTLE_MS = 45_000;
/** PSS moves by a few percent between any two readings. */
const MEMORY_TOLERANCE = 1.05;

/** Compares the agent after many short tasks with itself after the first job, which loads and compiles its code. */
export async function measureChurn(agent: Agent, { jobs, tasksPerJob, config, counters }: Churn): Promise<void> {
  const gauges = Object.entries({ Descriptors: async () => descriptorCount(agent.pid), ...counters });
  async function levelsAfter(jobCount: number): Promise<{ memory: number; counts: number[] }> {
    for (let done = 0; done < jobCount; done++) {
      const Job = jobOf({ count: tasksPerJob, script: ":", type: "batch", config });
      await agent.call("jobs", "PUT", { Job });
      await waitForSummary(agent, Job.ID, ({ Complete }) => Complete === tasksPerJob);
    }
    await agent.call("system/gc", "PUT");
    await sleep(SETTLE_MS);
    return { memory: pssMegabytes(agent.pid), counts: await Promise.all(gauges.map(([, read]) => read())) };
  }
  try {
    const [before, after] = [await levelsAfter(1), await levelsAfter(jobs)];
    const when = `after ${jobs * tasksPerJob} tasks`;
    report("At the start", [
      {
        measure: `Memory (PSS) ${when}`,
        unit: "MB",
        ours: after.memory,
        peer: before.memory,
        target: 1 / MEMORY_TOLERANCE,
      },
      ...gauges.map(([name], index) => {
        return {
          measure: `${name} ${when}`,
          unit: "",
          ours: after.counts[index] ?? 0,
          peer: before.counts[index] ?? 0,
          target: 1,
        };
      }),
    ]);
  } finally {
    await agent.stop();
  }
}
