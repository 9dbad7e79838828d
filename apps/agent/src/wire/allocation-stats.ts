import type { AllocationUsage, TaskUsage } from "../model/usage.ts";
import { toNanoseconds } from "./tasks.ts";

/** Numbers by Nomad's field name, and `Measured`: the columns that its CLI should print. */
type Measurements = Readonly<Record<string, number | readonly string[]>>;

export interface ResourceUsage {
  readonly MemoryStats: Measurements;
  readonly CpuStats: Measurements;
}

export interface WireAllocationStats {
  readonly ResourceUsage: ResourceUsage;
  readonly Tasks: Readonly<Record<string, { readonly ResourceUsage: ResourceUsage; readonly Timestamp: number }>>;
  readonly Timestamp: number;
}

type Column = readonly [field: string, heading: string | undefined, read: (usage: TaskUsage) => number | undefined];

const MEMORY: readonly Column[] = [
  ["RSS", "RSS", ({ stats }) => stats.memory?.anonBytes],
  ["Cache", "Cache", ({ stats }) => stats.memory?.fileBytes],
  ["Swap", "Swap", ({ stats }) => stats.memory?.swapBytes],
  ["Usage", "Usage", ({ stats }) => stats.memory?.usageBytes],
  ["MaxUsage", "Max Usage", ({ stats }) => stats.memory?.peakBytes],
];

function cpuColumns(mhzPerCore: number): readonly Column[] {
  return [
    ["Percent", "Percent", ({ rates }) => rates.cpuPercent],
    ["UserMode", "User Mode", ({ rates }) => rates.userPercent],
    ["SystemMode", "System Mode", ({ rates }) => rates.systemPercent],
    ["TotalTicks", undefined, ({ rates }) => scaled(rates.cpuPercent, mhzPerCore / 100)],
    ["ThrottledPeriods", "Throttled Periods", ({ stats }) => stats.cpu?.throttledPeriods],
    ["ThrottledTime", "Throttled Time", ({ stats }) => scaled(stats.cpu?.throttledMicros, 1000)],
  ];
}

export function scaled(value: number | undefined, factor: number): number | undefined {
  return value === undefined ? undefined : value * factor;
}

/** With `task`, that task alone. */
export function toWireAllocationStats(usage: AllocationUsage, mhzPerCore: number, task?: string): WireAllocationStats {
  const Timestamp = toNanoseconds(Date.now());
  const tasks = Object.entries(usage).filter(([name]) => !task || name === task);
  const total = (usages: readonly TaskUsage[]): ResourceUsage => ({
    MemoryStats: measure(MEMORY, usages),
    CpuStats: measure(cpuColumns(mhzPerCore), usages),
  });
  return {
    ResourceUsage: total(tasks.map(([, one]) => one)),
    Tasks: Object.fromEntries(tasks.map(([name, one]) => [name, { ResourceUsage: total([one]), Timestamp }])),
    Timestamp,
  };
}

function measure(columns: readonly Column[], usages: readonly TaskUsage[]): Measurements {
  const Measured: string[] = [];
  const sums: Record<string, number> = {};
  for (const [field, heading, read] of columns) {
    const values = usages.map(read).filter((value) => value !== undefined);
    if (values.length === 0) continue;
    sums[field] = values.reduce((sum, value) => sum + value);
    if (heading) Measured.push(heading);
  }
  return { ...sums, Measured };
}
