/** What a group has used, in the same units on both versions. What the host cannot tell is absent, never 0. */
export interface Stats {
  readonly cpu?: CpuStats;
  readonly memory?: MemoryStats;
  readonly pids?: PidsStats;
  readonly io?: readonly IoDeviceStats[];
  readonly pressure?: Readonly<Partial<Record<"cpu" | "memory" | "io", Pressure>>>;
}

export interface CpuStats {
  readonly usageMicros?: number;
  readonly userMicros?: number;
  readonly systemMicros?: number;
  readonly periods?: number;
  readonly throttledPeriods?: number;
  readonly throttledMicros?: number;
}

export interface MemoryStats {
  /** Includes the page cache. */
  readonly usageBytes?: number;
  /** Usage less the file cache that is not in active use: what Kubernetes and `docker stats` show. */
  readonly workingSetBytes?: number;
  readonly peakBytes?: number;
  readonly anonBytes?: number;
  readonly fileBytes?: number;
  readonly swapBytes?: number;
  readonly oomKills?: number;
  readonly events?: MemoryEvents;
}

/** How often each has happened. v1 counts only `max`. */
export interface MemoryEvents {
  /** It was reclaimed from, though below `lowBytes`. */
  readonly low?: number;
  /** It was throttled at `highBytes`. */
  readonly high?: number;
  /** It reached `maxBytes`. */
  readonly max?: number;
  /** Reclaim could not make room. */
  readonly oom?: number;
}

export interface PidsStats {
  readonly current?: number;
  /** `max` is how often a limit has refused a fork. */
  readonly events?: { readonly max: number };
}

export interface IoDeviceStats {
  readonly major: number;
  readonly minor: number;
  readonly readBytes: number;
  readonly writeBytes: number;
  readonly readOps: number;
  readonly writeOps: number;
}

export interface Pressure {
  readonly some: Stall;
  readonly full?: Stall;
}

/** The percentage of time stalled over 10, 60 and 300 seconds, and the total. */
export interface Stall {
  readonly avg10: number;
  readonly avg60: number;
  readonly avg300: number;
  readonly totalMicros: number;
}
