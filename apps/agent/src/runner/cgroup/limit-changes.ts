import type { IoDeviceLimits, Limits } from "@cgwarden/core";

/** An absent limit is left alone, so each one that `next` has dropped is lifted by name. */
export function liftingDropped(previous: Limits, next: Limits): Limits {
  const { cpu, memory, pids, io, cores, devices } = previous;
  const disks = next.io?.devices ?? [];
  const freedDisks = (io?.devices ?? []).filter((old) => !disks.some((disk) => isSameDisk(disk, old))).map(unlimited);
  return {
    ...(cores !== undefined && { cores: 0 }),
    ...(previous.numaNode !== undefined && next.numaNode === undefined && { cpuset: { mems: "" } }),
    ...(pids && { pids: { max: "max" } }),
    ...(devices && { devices: "unrestricted" }),
    ...next,
    ...(cpu?.quota !== undefined && { cpu: { quota: "max", ...next.cpu } }),
    ...(freedDisks.length > 0 && { io: { devices: [...disks, ...freedDisks] } }),
    ...(memory && {
      memory: {
        ...(memory.lowBytes !== undefined && { lowBytes: 0 }),
        ...(memory.highBytes !== undefined && { highBytes: "max" }),
        ...(memory.swapBytes !== undefined && { swapBytes: "max" }),
        ...(memory.oomKillGroup && { oomKillGroup: false }),
        ...next.memory,
      },
    }),
  };
}

function isSameDisk(a: IoDeviceLimits, b: IoDeviceLimits): boolean {
  return a.major === b.major && a.minor === b.minor;
}

function unlimited({ major, minor }: IoDeviceLimits): IoDeviceLimits {
  const rates = { readBytesPerSecond: "max", writeBytesPerSecond: "max" } as const;
  return { major, minor, ...rates, readOpsPerSecond: "max", writeOpsPerSecond: "max" };
}
