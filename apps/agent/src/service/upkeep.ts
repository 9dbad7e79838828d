import { sleep } from "@cgwarden/core";
import type { NodeContext } from "./context.ts";

const SHORTEST_PAUSE_MS = 5000;
/** The pause grows with the cost of a round, so checking never takes more than this part of a core. */
const CPU_SHARE = 1 / 250;
const LONGEST_PAUSE_MS = 120_000;

/** Repairs drift and removes stale cgroups, now and then, until the function that it returns is called. */
export function startUpkeep({ runner, cgroups, clock, log }: NodeContext): () => Promise<void> {
  if (!cgroups) return async () => {};
  const stop = new AbortController();
  const warn = (error: unknown): void => log.warn("checking the cgroups failed", { error });

  async function round(): Promise<void> {
    await runner.repairDrift().catch(warn);
    for (const cgroup of (await cgroups?.removeStale().catch(warn)) ?? [])
      log.info("removed a stale cgroup", { cgroup });
  }

  async function loop(): Promise<void> {
    for (const cgroup of (await cgroups?.listAbandoned().catch(warn)) ?? []) {
      log.warn("a cgroup that is not this agent's has processes and no owner; they are left running", { cgroup });
    }
    let lastCostMs = 0;
    while (!stop.signal.aborted) {
      const before = process.cpuUsage();
      await round();
      const { user, system } = process.cpuUsage(before);
      const costMs = (user + system) / 1000;
      // The lesser of two rounds, since other work or a cold start may have been counted in one.
      const pauseMs = Math.min(costMs, lastCostMs) / CPU_SHARE;
      lastCostMs = costMs;
      await sleep(clock, Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, pauseMs)), stop.signal);
    }
  }

  const running = loop();
  return () => {
    stop.abort();
    return running;
  };
}
