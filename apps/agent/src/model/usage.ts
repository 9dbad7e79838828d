import type { Stats } from "@cgwarden/core";

/** A task's counters, and how fast they have lately grown. 100 percent is one core. */
export interface TaskUsage {
  readonly stats: Stats;
  readonly rates: Rates;
}

export interface Rates {
  readonly cpuPercent?: number | undefined;
  readonly userPercent?: number | undefined;
  readonly systemPercent?: number | undefined;
  /** The share of CPU periods in which the task hit its quota. */
  readonly throttledPercent?: number | undefined;
  readonly readBytesPerSecond?: number | undefined;
  readonly writeBytesPerSecond?: number | undefined;
}

export type AllocationUsage = Readonly<Record<string, TaskUsage>>;
