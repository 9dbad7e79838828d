import type { Cgroup } from "../cgroup.ts";
import { fail } from "../errno.ts";
import type { Machine } from "../machine.ts";
import { least, parseBytes, parseSigned, parseUnsigned, UNLIMITED_BYTES } from "../parse.ts";
import { ownUsage, usageOf } from "../usage.ts";
import { belowRoot, type ControlFile, type Controller, keyed, since } from "./file.ts";
import { enforceLimit, memoryOf, reclaim, residentBytes } from "./memory-charge.ts";

const accountsSwap = (machine: Machine): boolean => machine.swapAccounting;

function v2Limit(key: "max" | "high" | "low" | "min" | "swap"): ControlFile {
  return {
    read: (cgroup) => (memoryOf(cgroup)[key] === UNLIMITED_BYTES ? "max" : memoryOf(cgroup)[key]),
    write(cgroup, text) {
      memoryOf(cgroup)[key] = parseBytes(text, "max");
      if (key === "max") enforceLimit(cgroup);
    },
  };
}

function v1Limit(key: "max" | "memsw" | "soft"): ControlFile {
  return {
    read: (cgroup) => memoryOf(cgroup)[key],
    write(cgroup, text) {
      const memory = memoryOf(cgroup);
      const previous = memory[key];
      const wanted = { ...memory, [key]: parseBytes(text, "-1") };
      if ((key !== "soft" && !cgroup.parent) || wanted.max > wanted.memsw) fail("EINVAL");
      // Late 6.1 releases accept a soft limit and drop it.
      if (key === "soft" && cgroup.machine.profile.since(6, 1)) return;
      memory[key] = wanted[key];
      if (key === "soft" || reclaim(cgroup)) return;
      memory[key] = previous;
      fail("EBUSY");
    },
  };
}

function events(key: "events" | "localEvents"): ControlFile {
  return {
    read(cgroup) {
      const { oom_group_kill, ...older } = memoryOf(cgroup)[key];
      return keyed(cgroup.machine.profile.since(5, 17) ? { ...older, oom_group_kill } : older);
    },
  };
}

function readV1Stat(cgroup: Cgroup): string[] {
  const { anonBytes, cacheBytes, swapBytes } = usageOf(cgroup);
  const swap = cgroup.machine.swapAccounting;
  const tightest = (key: "max" | "memsw"): bigint =>
    cgroup.lineage().reduce((limit, each) => least(limit, memoryOf(each)[key]), UNLIMITED_BYTES);
  return keyed({
    cache: ownUsage(cgroup, "cacheBytes"),
    rss: ownUsage(cgroup, "anonBytes"),
    swap: swap ? ownUsage(cgroup, "swapBytes") : undefined,
    hierarchical_memory_limit: tightest("max"),
    hierarchical_memsw_limit: swap ? tightest("memsw") : undefined,
    total_cache: cacheBytes,
    total_rss: anonBytes,
    total_swap: swap ? swapBytes : undefined,
    total_inactive_file: cacheBytes,
  });
}

function useHierarchy(cgroup: Cgroup, text: string): void {
  const { parent, machine, children } = cgroup;
  const value = parseUnsigned(text);
  if (value === BigInt(memoryOf(cgroup).isHierarchical)) return;
  if (machine.profile.since(5, 11) || value > 1n || (parent && memoryOf(parent).isHierarchical)) fail("EINVAL");
  memoryOf(cgroup).isHierarchical = children.size > 0 ? fail("EBUSY") : value === 1n;
}

export const memory: Controller = {
  inherit: memoryOf,
  v1: {
    "memory.limit_in_bytes": v1Limit("max"),
    "memory.soft_limit_in_bytes": v1Limit("soft"),
    "memory.memsw.limit_in_bytes": { ...v1Limit("memsw"), when: accountsSwap },
    "memory.usage_in_bytes": { read: residentBytes },
    "memory.memsw.usage_in_bytes": {
      when: accountsSwap,
      read: (cgroup) => residentBytes(cgroup) + usageOf(cgroup).swapBytes,
    },
    "memory.max_usage_in_bytes": {
      read: (cgroup) => memoryOf(cgroup).peak,
      write(cgroup) {
        memoryOf(cgroup).peak = residentBytes(cgroup);
      },
    },
    "memory.failcnt": {
      read: (cgroup) => memoryOf(cgroup).events.max,
      write(cgroup) {
        memoryOf(cgroup).events.max = 0;
      },
    },
    "memory.memsw.failcnt": { when: accountsSwap, read: () => 0 },
    "memory.stat": { read: readV1Stat },
    "memory.swappiness": {
      read: (cgroup) => memoryOf(cgroup).swappiness,
      write(cgroup, text) {
        const value = parseUnsigned(text);
        memoryOf(cgroup).swappiness =
          value > (cgroup.machine.profile.since(5, 15) ? 200n : 100n) ? fail("EINVAL") : value;
      },
    },
    "memory.use_hierarchy": {
      read: (cgroup) => Number(memoryOf(cgroup).isHierarchical),
      write: useHierarchy,
    },
    "memory.oom_control": {
      read(cgroup) {
        const { oomKillDisabled, events } = memoryOf(cgroup);
        return keyed({ oom_kill_disable: Number(oomKillDisabled), under_oom: 0, oom_kill: events.oom_kill });
      },
      write(cgroup, text) {
        const value = parseUnsigned(text);
        memoryOf(cgroup).oomKillDisabled = value > 1n || !cgroup.parent ? fail("EINVAL") : value === 1n;
      },
    },
    // Listeners come through `watchOom`; a real descriptor means nothing here.
    "cgroup.event_control": { write: () => fail("EINVAL") },
  },
  v2: {
    "memory.stat": {
      read(cgroup) {
        const { anonBytes, cacheBytes } = usageOf(cgroup);
        return keyed({ anon: anonBytes, file: cacheBytes, shmem: 0, inactive_file: cacheBytes, active_file: 0 });
      },
    },
    ...belowRoot({
      "memory.max": v2Limit("max"),
      "memory.high": v2Limit("high"),
      "memory.low": v2Limit("low"),
      "memory.min": v2Limit("min"),
      "memory.swap.max": { ...v2Limit("swap"), when: accountsSwap },
      "memory.swap.current": { when: accountsSwap, read: (cgroup) => usageOf(cgroup).swapBytes },
      "memory.current": { read: residentBytes },
      "memory.peak": { when: since(5, 19), read: (cgroup) => memoryOf(cgroup).peak },
      "memory.events": events("events"),
      "memory.events.local": { ...events("localEvents"), when: since(5, 3) },
      "memory.oom.group": {
        read: (cgroup) => Number(memoryOf(cgroup).oomGroup),
        write(cgroup, text) {
          const value = parseSigned(text.trim(), 32);
          memoryOf(cgroup).oomGroup = value === 0n || value === 1n ? value === 1n : fail("EINVAL");
        },
      },
    }),
  },
};
