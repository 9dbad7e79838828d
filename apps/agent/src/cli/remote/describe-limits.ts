import { formatDeviceRule, type IoDeviceLimits, type Limit, type Limits } from "@cgwarden/core";
import { formatBytes } from "../../model/units.ts";

type Fact = readonly [name: string, value: string | number | undefined];

/** The limits in force, for a person. */
export function describeLimits({ cpu, cores, cpuset, memory, pids, io, devices }: Limits): Fact[] {
  const count = (value: number): string => String(value);
  return [
    ["CPU weight", cpu?.weight],
    ["CPU quota", limit(cpu?.quota, (cpus) => `${Number(cpus.toFixed(3))} CPUs`)],
    ["Cores", cores === undefined ? cpuset?.cpus : cores ? `${cores} (reserved)` : "shared"],
    ["Memory max", limit(memory?.maxBytes, formatBytes)],
    ["Memory high", limit(memory?.highBytes, formatBytes)],
    ["Memory protected", limit(memory?.lowBytes || undefined, formatBytes)],
    ["Swap max", limit(memory?.swapBytes, formatBytes)],
    ["OOM kills", memory?.oomKillGroup ? "the whole task" : undefined],
    ["Pids max", limit(pids?.max, count)],
    ...(io?.devices ?? []).map((disk): Fact => [`IO ${disk.major}:${disk.minor}`, describeDisk(disk)]),
    ["Devices", typeof devices === "object" ? devices.map(formatDeviceRule).join(", ") || "none" : devices],
  ];
}

function limit(value: Limit | undefined, format: (amount: number) => string): string | undefined {
  return typeof value === "number" ? format(value) : value && "no limit";
}

function describeDisk(disk: IoDeviceLimits): string {
  const parts = [
    typeof disk.readBytesPerSecond === "number" && `read ${formatBytes(disk.readBytesPerSecond)}/s`,
    typeof disk.writeBytesPerSecond === "number" && `write ${formatBytes(disk.writeBytesPerSecond)}/s`,
    typeof disk.readOpsPerSecond === "number" && `${disk.readOpsPerSecond} reads/s`,
    typeof disk.writeOpsPerSecond === "number" && `${disk.writeOpsPerSecond} writes/s`,
  ];
  return parts.filter(Boolean).join(", ");
}
