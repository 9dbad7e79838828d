import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import type { Stats } from "@cgwarden/core";
import type { AllocationUsage, Rates } from "../model/usage.ts";
import type { RunningAllocation } from "../ports/node-runner.ts";

interface Sample {
  readonly atMs: number;
  /** The first has no rates yet, so a caller that finds it waits as the one who took it does. */
  readonly hasRates: boolean;
  readonly stats: Readonly<Record<string, Stats>>;
  readonly rates: Readonly<Record<string, Rates>>;
}

/** A rate is measured over a span between these two. */
export const WINDOW_MS = { shortest: 200, longest: 90_000 } as const;
const BATCH = 16;

/** Derives rates from the caller's previous reading, so that an agent which nobody watches samples nothing. */
export class UsageMeter {
  readonly #samples = new WeakMap<RunningAllocation, Sample>();

  async read(running: RunningAllocation): Promise<AllocationUsage> {
    return (await this.readAll([running])).get(running) ?? {};
  }

  async readAll(allocations: readonly RunningAllocation[]): Promise<Map<RunningAllocation, AllocationUsage>> {
    const unseen = allocations.filter(
      (running) => running.state.ClientStatus === "running" && !this.#recent(running)?.hasRates,
    );
    if (unseen.length > 0) {
      await this.#sweep(unseen);
      await sleep(WINDOW_MS.shortest + 5);
    }
    return this.#sweep(allocations);
  }

  #recent(running: RunningAllocation): Sample | undefined {
    const sample = this.#samples.get(running);
    return sample && performance.now() - sample.atMs < WINDOW_MS.longest ? sample : undefined;
  }

  async #sweep(allocations: readonly RunningAllocation[]): Promise<Map<RunningAllocation, AllocationUsage>> {
    const usages = new Map<RunningAllocation, AllocationUsage>();
    for (let start = 0; start < allocations.length; start += BATCH) {
      // Cgroup files are read synchronously, so a long sweep must let other requests in.
      if (start > 0) await breathe();
      const batch = allocations.slice(start, start + BATCH);
      const read = await Promise.all(batch.map(async (running) => [running, await this.#sample(running)] as const));
      for (const [running, usage] of read) usages.set(running, usage);
    }
    return usages;
  }

  async #sample(running: RunningAllocation): Promise<AllocationUsage> {
    const stats = await running.stats();
    const atMs = performance.now();
    const before = this.#recent(running);
    let rates = before?.rates ?? {};
    if (!before || atMs - before.atMs >= WINDOW_MS.shortest) {
      const seconds = (atMs - (before?.atMs ?? 0)) / 1000;
      rates = Object.fromEntries(
        Object.entries(stats).map(([task, now]) => [task, ratesBetween(before?.stats[task] ?? {}, now, seconds)]),
      );
      this.#samples.set(running, { atMs, stats, rates, hasRates: before !== undefined });
    }
    return Object.fromEntries(
      Object.entries(stats).map(([task, now]) => [task, { stats: now, rates: rates[task] ?? {} }]),
    );
  }
}

export function ratesBetween(before: Stats, now: Stats, seconds: number): Rates {
  const growth = (pick: (stats: Stats) => number | undefined, scale: number): number | undefined => {
    const [from, to] = [pick(before), pick(now)];
    if (from === undefined || to === undefined) return undefined;
    // A counter that fell belongs to a new run of the task.
    return (to >= from ? to - from : to) * scale;
  };
  const percent = 100 / 1e6 / seconds;
  const periods = growth((stats) => stats.cpu?.periods, 1);
  return {
    cpuPercent: growth((stats) => stats.cpu?.usageMicros, percent),
    userPercent: growth((stats) => stats.cpu?.userMicros, percent),
    systemPercent: growth((stats) => stats.cpu?.systemMicros, percent),
    throttledPercent: growth((stats) => stats.cpu?.throttledPeriods, periods ? 100 / periods : 0),
    readBytesPerSecond: growth((stats) => totalIo(stats, "readBytes"), 1 / seconds),
    writeBytesPerSecond: growth((stats) => totalIo(stats, "writeBytes"), 1 / seconds),
  };
}

export function totalIo(stats: Stats, field: "readBytes" | "writeBytes"): number | undefined {
  return stats.io?.reduce((sum, device) => sum + device[field], 0);
}
