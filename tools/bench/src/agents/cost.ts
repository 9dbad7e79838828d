import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../measure.ts";
import type { Agent } from "./agent.ts";

export interface Cost {
  readonly cpuPercent: number;
  readonly memoryMB: number;
}

/** Of the agent's own process, once it has settled. Memory is PSS. */
export async function costOf({ pid }: Agent, settleMs: number, measureMs: number): Promise<Cost> {
  const ticks = (): number => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
    return Number(user) + Number(system);
  };
  const memoryMB = (): number =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1000;
  await sleep(settleMs);
  const [before, samples] = [ticks(), [] as number[]];
  while (samples.length < 12) samples.push(await sleep(measureMs / 12).then(memoryMB));
  return { cpuPercent: (ticks() - before) / (measureMs / 1000), memoryMB: median(samples) };
}
