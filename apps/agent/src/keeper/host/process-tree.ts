import { setTimeout as sleep } from "node:timers/promises";
import type { Stats } from "@cgwarden/core";
import { findInSessions, findWriters, isUnused } from "./census.ts";
import { childrenOf, type ProcessIdentity, readProcessFile, readStatus, signalIfPresent } from "./processes.ts";

const KILL_DEADLINE_MS = 30_000;
const LONGEST_PAUSE_MS = 100;
/** USER_HZ is 100 on every architecture that we run on. */
const MICROS_PER_TICK = 10_000;

/**
 * Kills what can be found of a task that has no cgroup: its session, whatever still writes to its logs, and the
 * descendants of both. A daemon that has left the session and redirected its output is out of reach.
 */
export async function killTree(leader: ProcessIdentity, openPipes: () => string[]): Promise<void> {
  const deadline = performance.now() + KILL_DEADLINE_MS;
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const session = await sessionOf(leader);
    const pids = withDescendants(session.length > 0 ? session : await findWriters(openPipes()));
    if (pids.length === 0) return;
    if (performance.now() > deadline) throw new Error(`processes ${pids.join(", ")} are still there after SIGKILL`);
    // One signal to the group is atomic against forks.
    if (session.length > 0) signalIfPresent(-leader.pid, "SIGKILL");
    for (const pid of pids) signalIfPresent(pid, "SIGKILL");
    await sleep(pauseMs);
  }
}

async function sessionOf(leader: ProcessIdentity): Promise<number[]> {
  if (leader.startTicks < 0 || isUnused(leader.pid)) return [];
  const members = await findInSessions([leader.pid]);
  // The kernel reuses a pid only once the session of that number is empty.
  if ((readStatus(leader.pid)?.startTicks ?? leader.startTicks) !== leader.startTicks) return [];
  // One that has gone since may have forked first, so it calls for another round.
  return members.filter((pid) => !readStatus(pid)?.isZombie);
}

function withDescendants(roots: readonly number[]): number[] {
  const found = new Set(roots);
  for (const pid of found) for (const child of childrenOf(pid)) found.add(child);
  return [...found];
}

/** What procfs shows of a process and its descendants. */
export function treeStats(leader: ProcessIdentity): Stats {
  if (readStatus(leader.pid)?.startTicks !== leader.startTicks) return {};
  const statuses = withDescendants([leader.pid]).flatMap((pid) => readStatus(pid) ?? []);
  const summaries = statuses.map(({ pid }) => readProcessFile(pid, "status"));
  const total = (key: string): number =>
    sum(summaries.map((text) => Number(text.match(new RegExp(`^${key}:\\s*(\\d+)`, "m"))?.[1] ?? 0)));
  const userMicros = sum(statuses.map((status) => status.userTicks)) * MICROS_PER_TICK;
  const systemMicros = sum(statuses.map((status) => status.systemTicks)) * MICROS_PER_TICK;
  return {
    cpu: { usageMicros: userMicros + systemMicros, userMicros, systemMicros },
    memory: {
      usageBytes: total("VmRSS") * 1024,
      anonBytes: total("RssAnon") * 1024,
      fileBytes: total("RssFile") * 1024,
      swapBytes: total("VmSwap") * 1024,
    },
    pids: { current: total("Threads") },
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
