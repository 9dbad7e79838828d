import { type Cgroup, defineState } from "./cgroup.ts";

const NONE = {
  userMicros: 0,
  systemMicros: 0,
  throttledMicros: 0,
  throttledPeriods: 0,
  stalledMicros: 0,
  anonBytes: 0,
  cacheBytes: 0,
  swapBytes: 0,
  readBytes: 0,
  writeBytes: 0,
  readOps: 0,
  writeOps: 0,
};

export type Counters = typeof NONE;

/** What a cgroup and its descendants, past and present, have used. */
export const usageOf = defineState("usage", (): Counters => ({ ...NONE }));

/** The part of a counter that no present descendant accounts for. */
export function ownUsage(cgroup: Cgroup, counter: keyof Counters): number {
  return [...cgroup.children.values()].reduce(
    (left, child) => left - usageOf(child)[counter],
    usageOf(cgroup)[counter],
  );
}

export function addUsage(cgroup: Cgroup, counter: keyof Counters, amount: number): void {
  for (const ancestor of cgroup.lineage()) usageOf(ancestor)[counter] += amount;
}
