import { readFileSync } from "node:fs";
import type { IoDeviceLimits, Limits } from "@cgwarden/core";
import { MIB } from "../../../model/units.ts";

/** Where a container's cgroup is, as far as its limits care. */
export type Whereabouts = "inside-v2" | "inside-v1" | "outside";

export interface EngineResources {
  /** An engine can change these while the container runs. */
  readonly live: {
    readonly Memory: number;
    readonly MemorySwap: number;
    readonly MemoryReservation: number;
    readonly CpuShares: number;
    readonly CpuQuota: number;
    readonly CpuPeriod: number;
    readonly PidsLimit: number;
    readonly CpusetCpus: string;
  };
  readonly fixed: Readonly<Record<string, unknown>>;
}

const SHARES_PER_WEIGHT = 10;
/** `memory.oom.group` acts only if the limit that was hit is not below it. */
const OOM_GROUP_HEADROOM_BYTES = 4 * MIB;
const RATES = {
  BlkioDeviceReadBps: "readBytesPerSecond",
  BlkioDeviceWriteBps: "writeBytesPerSecond",
  BlkioDeviceReadIOps: "readOpsPerSecond",
  BlkioDeviceWriteIOps: "writeOpsPerSecond",
} as const;

/**
 * The task's limits, for the container's own cgroup. Inside ours they are repeated because programs size themselves by
 * what they read there. 0 is the engine's word for "not set".
 */
export function engineResources(limits: Limits, where: Whereabouts, cores: string | undefined): EngineResources {
  const { cpu = {}, memory = {}, pids, io, cpuset } = limits;
  const amount = (limit: number | "max" | undefined): number => (typeof limit === "number" ? limit : 0);
  const Memory =
    amount(memory.maxBytes) && amount(memory.maxBytes) + (memory.oomKillGroup ? OOM_GROUP_HEADROOM_BYTES : 0);
  // v1 refuses a quota below a child's, so one there would keep ours from being lowered.
  const hasQuota = amount(cpu.quota) > 0 && where !== "inside-v1";
  const CpuPeriod = hasQuota ? (cpu.periodMicros ?? 100_000) : 0;
  // v1 does not pass a disk's limits down.
  const disks = where === "inside-v2" ? [] : (io?.devices ?? []);
  return {
    live: {
      Memory,
      MemorySwap: Memory && (memory.swapBytes === "max" ? -1 : Memory + amount(memory.swapBytes)),
      MemoryReservation: amount(memory.lowBytes),
      CpuShares: amount(cpu.weight) * SHARES_PER_WEIGHT,
      CpuQuota: Math.round(amount(cpu.quota) * CpuPeriod),
      CpuPeriod,
      PidsLimit: amount(pids?.max) || -1,
      CpusetCpus: (where === "outside" ? cores : cpuset?.cpus) ?? "",
    },
    fixed: Object.fromEntries(
      Object.entries(disks.length > 0 ? RATES : {}).map(([field, rate]) => [
        field,
        disks.flatMap((disk) => (amount(disk[rate]) ? [{ Path: devicePath(disk), Rate: disk[rate] }] : [])),
      ]),
    ),
  };
}

/** The job's names for the limits that no engine can set. */
export function beyondEngines({ memory }: Limits): string[] {
  return [...(memory?.highBytes ? ["memory_high"] : []), ...(memory?.oomKillGroup ? ["oom_kill_group"] : [])];
}

function devicePath({ major, minor }: IoDeviceLimits): string {
  return `/dev/${/^DEVNAME=(.*)/m.exec(readFileSync(`/sys/dev/block/${major}:${minor}/uevent`, "utf8"))?.[1]}`;
}
