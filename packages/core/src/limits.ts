/** A number, or `"max"` for no limit. An absent field means "leave it as it is". */
export type Limit = number | "max";

export interface Limits {
  readonly cpu?: CpuLimits;
  /**
   * Cores that no other group under the parent runs on: a count, or a list such as `"2-3"`. With `0`, as in a new
   * group, it shares the cores that nobody has reserved.
   */
  readonly cores?: number | string;
  /** Takes `cores` from this NUMA node alone, and keeps the group's memory there. */
  readonly numaNode?: number;
  readonly cpuset?: CpusetLimits;
  readonly memory?: MemoryLimits;
  readonly pids?: PidsLimits;
  readonly io?: IoLimits;
  /** Bytes by page size, such as `{ "2MB": 2 ** 30 }`. */
  readonly hugetlb?: Readonly<Record<string, Limit>>;
  /** By device, such as `mlx5_0`. */
  readonly rdma?: Readonly<Record<string, RdmaLimits>>;
  /** By the kernel's name for a resource, such as `sev`. */
  readonly misc?: Readonly<Record<string, Limit>>;
  /** Any other control file, such as `{ "memory.zswap.max": "0" }`. Each line is one write. */
  readonly files?: Readonly<Record<string, string>>;
  /** Applied in order to a group that may use no device, so `[]` denies all. `"unrestricted"` removes the filter. */
  readonly devices?: readonly DeviceRule[] | "unrestricted";
}

export interface CpuLimits {
  /** The share under contention, from 1 to 10000. A new group has 100. */
  readonly weight?: number;
  /** A hard cap in CPUs: 0.5 is half of one. */
  readonly quota?: Limit;
  readonly periodMicros?: number;
  /** Unused quota that may be saved up, at most one period's. */
  readonly burstMicros?: number;
  /** Runs only when its siblings have nothing to do. It then has no `weight`. */
  readonly idle?: boolean;
}

/** Confines a group without reserving anything for it. */
export interface CpusetLimits {
  readonly cpus?: string;
  readonly mems?: string;
}

export interface MemoryLimits {
  readonly maxBytes?: Limit;
  /** Above this the group is throttled, never killed. */
  readonly highBytes?: Limit;
  /** Protected from reclaim. On v1 it is the soft limit: only advice, which some kernels drop. */
  readonly lowBytes?: Limit;
  /** Never reclaimed, even if something must be killed instead. */
  readonly minBytes?: Limit;
  /** Swap alone, on either version. */
  readonly swapBytes?: Limit;
  /** An OOM kills every process of the group, not one. */
  readonly oomKillGroup?: boolean;
}

export interface PidsLimits {
  readonly max?: Limit;
}

export interface RdmaLimits {
  readonly handles?: Limit;
  readonly objects?: Limit;
}

export interface IoLimits {
  /** From 1 to 10000. */
  readonly weight?: number;
  readonly devices?: readonly IoDeviceLimits[];
}

/** Limits for one whole disk. */
export interface IoDeviceLimits {
  readonly major: number;
  readonly minor: number;
  readonly readBytesPerSecond?: Limit;
  readonly writeBytesPerSecond?: Limit;
  readonly readOpsPerSecond?: Limit;
  readonly writeOpsPerSecond?: Limit;
}

export interface DeviceRule {
  readonly allow: boolean;
  /** Block, character or all. */
  readonly type: "b" | "c" | "a";
  readonly major: number | "*";
  readonly minor: number | "*";
  /** Any of `r`, `w` and `m` (mknod). */
  readonly access: string;
}
