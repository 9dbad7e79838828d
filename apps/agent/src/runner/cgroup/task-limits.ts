import { DEFAULT_DEVICE_RULES, formatCpuSet, type IoDeviceLimits, type Limits } from "@cgwarden/core";
import type { IoLimit } from "@cgwarden/jobspec";
import type { AllocatedTaskResources } from "../../model/allocation.ts";
import type { LimitSettings } from "../../model/limit-settings.ts";
import { MIB } from "../../model/units.ts";

export interface LimitInputs {
  readonly resources: AllocatedTaskResources;
  /** The task's `cores`. */
  readonly coreCount: number;
  readonly config: LimitSettings;
  readonly mhzPerCore: number;
  readonly findDisk: (device: string) => { readonly major: number; readonly minor: number };
}

const MHZ_PER_WEIGHT = 10;
const DEFAULT_PERIOD_MICROS = 100_000;
const SHORTEST_QUOTA_MICROS = 1000;

/** The cgroup limits that a task's `resources` and `config` ask for. What it does not ask for is absent. */
export function taskLimits(inputs: LimitInputs): Limits {
  const { resources, coreCount, config } = inputs;
  const namedCores = resources.Cpu.ReservedCores ?? [];
  return {
    cpu: cpuLimits(inputs),
    memory: memoryLimits(inputs),
    ...(coreCount > 0 && { cores: coreCount }),
    ...(namedCores.length > 0 && { cores: formatCpuSet([...namedCores].sort((a, b) => a - b)) }),
    ...(config.cpusetCpus ? { cpuset: { cpus: config.cpusetCpus } } : {}),
    ...(config.pidsLimit ? { pids: { max: config.pidsLimit } } : {}),
    ...(config.ioLimits.length > 0 && { io: { devices: config.ioLimits.map((limit) => diskLimits(limit, inputs)) } }),
    ...(config.deviceRules && { devices: [...DEFAULT_DEVICE_RULES, ...config.deviceRules] }),
  };
}

function cpuLimits({ resources, coreCount, config, mhzPerCore }: LimitInputs): Limits["cpu"] {
  const mhz = resources.Cpu.CpuShares;
  const weight = Math.min(10_000, Math.max(1, Math.round(mhz / MHZ_PER_WEIGHT)));
  if (!config.cpuHardLimit) return { weight };
  const periodMicros = config.cpuCfsPeriodMicros ?? DEFAULT_PERIOD_MICROS;
  const quotaMicros = Math.max(SHORTEST_QUOTA_MICROS, Math.round((coreCount || mhz / mhzPerCore) * periodMicros));
  return { weight, quota: quotaMicros / periodMicros, periodMicros };
}

function memoryLimits({ resources, config }: LimitInputs): Limits["memory"] {
  const { MemoryMB, MemoryMaxMB: asked = 0 } = resources.Memory;
  const MemoryMaxMB = asked === -1 ? asked : Math.max(asked, config.memoryHardLimitMB ?? 0);
  const reservedMB = config.memoryReservationMB ?? (MemoryMaxMB && MemoryMB);
  const total = config.memoryAndSwapMB;
  const swapMB =
    total === undefined ? config.memorySwapMB : total < 0 ? -1 : Math.max(0, total - (MemoryMaxMB || MemoryMB));
  const bytes = (megabytes: number): number | "max" => (megabytes < 0 ? "max" : megabytes * MIB);
  const unbounded = MemoryMaxMB === -1;
  return {
    maxBytes: bytes(MemoryMaxMB || MemoryMB),
    ...(reservedMB ? { lowBytes: bytes(reservedMB) } : {}),
    ...(config.memoryHighMB ? { highBytes: bytes(config.memoryHighMB) } : {}),
    // v1 limits memory and swap as one sum, which an unbounded task does not have.
    ...(unbounded && swapMB === undefined ? {} : { swapBytes: bytes(swapMB ?? 0) }),
    ...(config.oomKillGroup && { oomKillGroup: true }),
  };
}

function diskLimits(limit: IoLimit, { findDisk }: LimitInputs): IoDeviceLimits {
  return {
    ...findDisk(limit.device),
    readBytesPerSecond: limit.readBps || "max",
    writeBytesPerSecond: limit.writeBps || "max",
    readOpsPerSecond: limit.readIops || "max",
    writeOpsPerSecond: limit.writeIops || "max",
  };
}
