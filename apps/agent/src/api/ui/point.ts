import type { Limit, Limits, Stats } from "@cgwarden/core";
import { ratesBetween } from "../../access/usage-meter.ts";

/** A task over the `seconds` before `atMs`. What the host cannot tell is absent. */
export type Point = { readonly atMs: number; readonly seconds: number } & Readonly<Record<string, number | undefined>>;

export function pointBetween(before: Stats, now: Stats, limits: Limits, seconds: number, atMs: number): Point {
  const growth = (pick: (stats: Stats) => number | undefined): number | undefined => {
    const [from, to] = [pick(before), pick(now)];
    return from === undefined || to === undefined ? undefined : Math.max(0, to - from);
  };
  const share = (micros: number | undefined): number | undefined => micros && Math.min(100, micros / 1e4 / seconds);
  const stall = (resource: "cpu" | "memory" | "io"): number | undefined =>
    share(growth(({ pressure }) => pressure?.[resource]?.some.totalMicros));
  const { cpuPercent, readBytesPerSecond, writeBytesPerSecond } = ratesBetween(before, now, seconds);
  const quota = finite(limits.cpu?.quota);
  // The kernel adds up the throttled time of every CPU, but a task is held back only in the periods that it counts.
  const mostMicros = (growth(({ cpu }) => cpu?.throttledPeriods) ?? 0) * (limits.cpu?.periodMicros ?? 100_000);
  const throttledMicros = growth(({ cpu }) => cpu?.throttledMicros);
  const figures = {
    seconds,
    cpuPercent,
    cpuLimitPercent: quota && quota * 100,
    throttledPercent: share(throttledMicros && Math.min(throttledMicros, mostMicros)),
    memoryBytes: now.memory?.usageBytes ?? now.memory?.anonBytes,
    workingSetBytes: now.memory?.workingSetBytes,
    memoryLimitBytes: finite(limits.memory?.maxBytes),
    memoryHighBytes: finite(limits.memory?.highBytes),
    memoryLimitHits: growth(({ memory }) => memory?.events && (memory.events.max ?? 0) + (memory.events.high ?? 0)),
    cpuPressurePercent: stall("cpu"),
    memoryPressurePercent: stall("memory"),
    ioPressurePercent: stall("io"),
    readBytesPerSecond,
    writeBytesPerSecond,
    forksRefused: growth(({ pids }) => pids?.events?.max),
  };
  const rounded = Object.entries(figures).map(([name, value]) => [name, value && Math.round(value * 100) / 100]);
  return { atMs, ...Object.fromEntries(rounded) };
}

function finite(limit: Limit | undefined): number | undefined {
  return limit === "max" ? undefined : limit;
}
