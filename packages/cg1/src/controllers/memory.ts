import { type Limit, type MemoryLimits, type MemoryStats, type Release, UnsupportedLimitError } from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";
import {
  type Cgroupfs,
  type CurrentText,
  fieldOf,
  holdsBytes,
  NO_SWAP_ACCOUNTING,
  numberOf,
  parseLimit,
  type ReadFile,
  type Setting,
  workingSetOf,
} from "@cgwarden/engine";

export const SWAP_FILE = "memory.memsw.limit_in_bytes";
const SWAP_NEEDS_MAX = 'v1 limits only memory and swap together; give memory.maxBytes a number, or swapBytes "max"';

export interface SwapSupport {
  readonly isAccounted: boolean;
  exists(): boolean;
}

const bytesSetting = (limit: string, path: string, bytes: Limit): Setting => ({
  limit,
  path,
  value: bytes === "max" ? "-1" : `${bytes}`,
  holds: holdsBytes(bytes),
  reclaims: true,
});

const swapOf = (memory: Limit, both: Limit): Limit => (memory === "max" || both === "max" ? "max" : both - memory);

export function memoryRefusal(path: string, limits: MemoryLimits, swap: SwapSupport): string | undefined {
  if (path === "memory.highBytes" && limits.highBytes !== "max") return "cgroup v1 cannot throttle memory; it needs v2";
  if (path === "memory.minBytes" && limits.minBytes !== 0) return "cgroup v1 cannot guarantee memory; it needs v2";
  if (path === "memory.oomKillGroup" && limits.oomKillGroup)
    return "cgroup v1 kills one process at a time; it needs v2";
  if (path !== "memory.swapBytes" || limits.swapBytes === "max") return undefined;
  if (!swap.isAccounted) return swap.exists() ? NO_SWAP_ACCOUNTING : undefined;
  return limits.maxBytes === "max" && swap.exists() ? SWAP_NEEDS_MAX : undefined;
}

export function memorySettings(
  directory: string,
  limits: MemoryLimits,
  present: CurrentText,
  swap: SwapSupport,
): Setting[] {
  const { maxBytes, lowBytes, swapBytes } = limits;
  // The soft limit is v1's protection: under pressure, groups above theirs are reclaimed first. Unset, it protects none.
  const soft =
    lowBytes === undefined
      ? []
      : [
          {
            ...bytesSetting("memory.lowBytes", `${directory}/memory.soft_limit_in_bytes`, lowBytes || "max"),
            isAdvice: true,
          },
        ];
  if (maxBytes === undefined && swapBytes === undefined) return soft;
  const memoryPath = `${directory}/memory.limit_in_bytes`;
  const setMemory = maxBytes === undefined ? [] : [bytesSetting("memory.maxBytes", memoryPath, maxBytes)];
  if (!swap.isAccounted) return [...soft, ...setMemory];

  const bothPath = `${directory}/${SWAP_FILE}`;
  const memoryBefore = parseLimit(present(memoryPath, "-1"));
  const bothBefore = parseLimit(present(bothPath, "-1"));
  const memory = maxBytes ?? memoryBefore;
  const swapAlone = swapBytes ?? swapOf(memoryBefore, bothBefore);
  if (memory === "max" && swapAlone !== "max" && swap.exists()) {
    throw new UnsupportedLimitError([{ limit: "memory.swapBytes", reason: SWAP_NEEDS_MAX }]);
  }
  const both = memory === "max" || swapAlone === "max" ? "max" : parseLimit(`${memory - (memory % 4096) + swapAlone}`);
  if (swapBytes === undefined && both === bothBefore) return [...soft, ...setMemory];
  const setBoth = bytesSetting("memory.swapBytes", bothPath, both);
  // The kernel keeps memory <= memory + swap after every write.
  const fitsAlready = bothBefore === "max" || (memory !== "max" && memory <= bothBefore);
  return fitsAlready ? [...soft, ...setMemory, setBoth] : [...soft, setBoth, ...setMemory];
}

export function readMemoryLimits(read: ReadFile): MemoryLimits {
  const maxBytes = parseLimit(read("memory.limit_in_bytes") ?? "-1");
  const soft = parseLimit(read("memory.soft_limit_in_bytes") ?? "-1");
  const both = read(SWAP_FILE);
  return defined({
    maxBytes,
    lowBytes: soft === "max" ? 0 : soft,
    swapBytes: both === undefined ? both : swapOf(maxBytes, parseLimit(both)),
  });
}

export function readMemoryStats(read: ReadFile): MemoryStats {
  const stat = read("memory.stat");
  const usageBytes = numberOf(read("memory.usage_in_bytes"));
  // With swap limited too, the kernel counts a refusal against the sum first.
  const max = numberOf(read("memory.failcnt"));
  return defined({
    usageBytes,
    workingSetBytes: workingSetOf(usageBytes, fieldOf(stat, "total_inactive_file")),
    events: max === undefined ? max : { max: max + (numberOf(read("memory.memsw.failcnt")) ?? 0) },
    peakBytes: numberOf(read("memory.max_usage_in_bytes")),
    anonBytes: fieldOf(stat, "total_rss"),
    fileBytes: fieldOf(stat, "total_cache"),
    swapBytes: fieldOf(stat, "total_swap"),
    oomKills: fieldOf(read("memory.oom_control"), "oom_kill"),
  });
}

/** The notice comes when the limit is hit, before a victim is chosen and counted, so the count is read again later. */
const RECHECKS_MS = [5, 50, 500, 3000];

export function watchOom({ ports }: Cgroupfs, directory: string, listener: () => void): Release {
  let timers: Release[] = [];
  const cancelTimers = (): void => {
    for (const cancel of timers) cancel();
  };
  const stop = ports.events.watchOom(directory, () => {
    cancelTimers();
    timers = RECHECKS_MS.map((delayMs) => ports.clock.after(delayMs, listener));
    listener();
  });
  return () => {
    stop();
    cancelTimers();
  };
}
