// Charging memory to cgroups, and what happens past a limit: reclaim, then swap, then the OOM killer.
import { type Cgroup, defineState } from "../cgroup.ts";
import { UNLIMITED_BYTES } from "../parse.ts";
import type { Process } from "../process.ts";
import { addUsage, ownUsage, usageOf } from "../usage.ts";

const NO_EVENTS = { low: 0, high: 0, max: 0, oom: 0, oom_kill: 0, oom_group_kill: 0 };

export interface MemoryState {
  max: bigint;
  high: bigint;
  low: bigint;
  min: bigint;
  soft: bigint;
  /** v2: swap alone. */
  swap: bigint;
  /** v1: memory plus swap. */
  memsw: bigint;
  swappiness: bigint;
  /** v1 before Linux 5.11: whether its limits bind its descendants. */
  isHierarchical: boolean;
  oomGroup: boolean;
  oomKillDisabled: boolean;
  peak: number;
  readonly events: typeof NO_EVENTS;
  readonly localEvents: typeof NO_EVENTS;
  readonly oomListeners: Set<() => void>;
}

export const memoryOf: (cgroup: Cgroup) => MemoryState = defineState("memory", ({ parent, isV2, machine }) => ({
  max: UNLIMITED_BYTES,
  high: UNLIMITED_BYTES,
  low: 0n,
  min: 0n,
  soft: UNLIMITED_BYTES,
  swap: UNLIMITED_BYTES,
  memsw: UNLIMITED_BYTES,
  swappiness: parent ? memoryOf(parent).swappiness : 60n,
  isHierarchical: parent ? memoryOf(parent).isHierarchical : isV2 || machine.profile.since(5, 11),
  oomGroup: false,
  oomKillDisabled: parent ? memoryOf(parent).oomKillDisabled : false,
  peak: 0,
  events: { ...NO_EVENTS },
  localEvents: { ...NO_EVENTS },
  oomListeners: new Set(),
}));

export const residentBytes = (cgroup: Cgroup): number => usageOf(cgroup).anonBytes + usageOf(cgroup).cacheBytes;

const limitOf = (cgroup: Cgroup): number => (cgroup.parent ? Number(memoryOf(cgroup).max) : cgroup.machine.memoryBytes);

function excessBytes(cgroup: Cgroup): number {
  const resident = residentBytes(cgroup);
  return Math.max(resident - limitOf(cgroup), resident + usageOf(cgroup).swapBytes - Number(memoryOf(cgroup).memsw));
}

function count(cgroup: Cgroup, event: keyof typeof NO_EVENTS): void {
  memoryOf(cgroup).localEvents[event]++;
  const hierarchical = cgroup.isV2 && cgroup.machine.profile.since(5, 2);
  for (const each of hierarchical ? cgroup.lineage() : [cgroup]) memoryOf(each).events[event]++;
  cgroup.changed();
}

function swapRoom(cgroup: Cgroup): number {
  if (memoryOf(cgroup).swappiness === 0n) return 0;
  const room = (each: Cgroup): number =>
    (each.parent ? Number(memoryOf(each).swap) : each.machine.swapBytes) - usageOf(each).swapBytes;
  return Math.max(0, Math.min(...cgroup.lineage().map(room)));
}

/** Drops cache and swaps out until `cgroup` is within its limits. Returns whether that was enough. */
export function reclaim(cgroup: Cgroup): boolean {
  for (const each of cgroup.subtree()) {
    addUsage(each, "cacheBytes", -Math.max(0, Math.min(excessBytes(cgroup), ownUsage(each, "cacheBytes"))));
  }
  for (const process of cgroup.allProcesses()) {
    for (const [payer, charge] of process.charges) {
      const bytes = Math.min(residentBytes(cgroup) - limitOf(cgroup), charge.anonBytes, swapRoom(payer));
      if (bytes <= 0 || !payer.isWithin(cgroup)) continue;
      adjust(process, payer, "anonBytes", -bytes);
      adjust(process, payer, "swapBytes", bytes);
    }
  }
  return excessBytes(cgroup) <= 0;
}

function adjust(process: Process, payer: Cgroup, counter: "anonBytes" | "swapBytes", bytes: number): void {
  const charge = process.charges.get(payer) ?? { anonBytes: 0, swapBytes: 0 };
  process.charges.set(payer, charge);
  charge[counter] += bytes;
  addUsage(payer, counter, bytes);
}

export function uncharge(process: Process, bytes = Number.POSITIVE_INFINITY): void {
  let left = bytes;
  for (const [payer, charge] of process.charges) {
    for (const counter of ["swapBytes", "anonBytes"] as const) {
      const freed = Math.min(left, charge[counter]);
      adjust(process, payer, counter, -freed);
      left -= freed;
    }
  }
}

function sizeOf(process: Process): number {
  return [...process.charges.values()].reduce((sum, charge) => sum + charge.anonBytes + charge.swapBytes, 0);
}

function killForMemory(cgroup: Cgroup): boolean {
  count(cgroup, "oom");
  for (const each of cgroup.subtree()) for (const listener of memoryOf(each).oomListeners) listener();
  const killable = (process: Process): boolean => !process.oomKilled && process.pid !== 1;
  const [largest] = cgroup
    .allProcesses()
    .filter(killable)
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  if (!largest || memoryOf(cgroup).oomKillDisabled) return false;
  const lineage = largest.governor("memory").lineage();
  const group = lineage.findLast((each) => each.isWithin(cgroup) && memoryOf(each).oomGroup);
  if (group) count(group, "oom_group_kill");
  for (const victim of group?.allProcesses().filter(killable) ?? [largest]) {
    victim.oomKilled = true;
    uncharge(victim);
    victim.receive("SIGKILL");
    count(victim.governor("memory"), "oom_kill");
  }
  return true;
}

export function enforceLimit(cgroup: Cgroup): void {
  while (!reclaim(cgroup) && killForMemory(cgroup));
}

/** Memory stays charged to the cgroup that the process was in when it touched it. */
export function charge(process: Process, counter: "anonBytes" | "cacheBytes", bytes: number): void {
  const payer = process.governor("memory");
  if (counter === "cacheBytes") addUsage(payer, counter, bytes);
  else adjust(process, payer, counter, bytes);
  const lineage = payer.lineage().filter((each) => each === payer || !each.parent || memoryOf(each).isHierarchical);
  const refused = Math.max(0, ...lineage.map(excessBytes));
  for (const cgroup of lineage) {
    const memory = memoryOf(cgroup);
    memory.peak = Math.max(memory.peak, residentBytes(cgroup) - refused);
  }
  for (const cgroup of lineage) {
    if (residentBytes(cgroup) > memoryOf(cgroup).high) count(cgroup, "high");
    if (excessBytes(cgroup) <= 0) continue;
    count(cgroup, "max");
    enforceLimit(cgroup);
  }
}
