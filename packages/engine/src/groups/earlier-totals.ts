import type { IoDeviceStats, Stats } from "@cgwarden/core";

function add<T extends object>(now: T, before: Partial<T> | undefined, keys: readonly (keyof T)[]): T {
  const sum = { ...now };
  for (const key of keys) {
    const [a, b] = [now[key], before?.[key]];
    if (typeof a === "number" && typeof b === "number") sum[key] = (a + b) as T[keyof T];
  }
  return sum;
}

/** A group that moves to a new directory starts counting from zero. This keeps its totals from running backwards. */
export function plusEarlier(now: Stats, before: Stats | undefined): Stats {
  if (!before) return now;
  const { cpu, memory, pids, io } = now;
  const peakBytes = Math.max(memory?.peakBytes ?? Number.NaN, before.memory?.peakBytes ?? 0);
  const sameDisk = (a: IoDeviceStats, b: IoDeviceStats): boolean => a.major === b.major && a.minor === b.minor;
  const earlier = before.io ?? [];
  const disks = io && [
    ...io.map((disk) =>
      add(
        disk,
        earlier.find((it) => sameDisk(it, disk)),
        IO_COUNTERS,
      ),
    ),
    ...earlier.filter((disk) => !io.some((it) => sameDisk(it, disk))),
  ];
  return {
    ...now,
    ...(cpu && { cpu: add(cpu, before.cpu, Object.keys(cpu) as (keyof typeof cpu)[]) }),
    ...(memory && {
      memory: {
        ...add(memory, before.memory, ["oomKills"]),
        ...(peakBytes >= 0 && { peakBytes }),
        ...(memory.events && { events: add(memory.events, before.memory?.events, ["low", "high", "max", "oom"]) }),
      },
    }),
    ...(pids?.events && { pids: { ...pids, events: add(pids.events, before.pids?.events, ["max"]) } }),
    ...(disks && { io: disks }),
  };
}

const IO_COUNTERS = ["readBytes", "writeBytes", "readOps", "writeOps"] as const;
