import { formatCpuSet, sleep } from "@cgwarden/core";
import { isTerminal } from "../model/allocation.ts";
import { takeBackCores } from "../node/returning-cores.ts";
import type { NodeContext } from "../ports/context.ts";

const SHORTEST_PAUSE_MS = 10_000;
/** The pause grows with the work of a round, so that checking takes no larger part of a core on a busy node. */
const PAUSE_PER_ALLOCATION_MS = 100;

/** Repairs drift and removes stale cgroups, now and then, until the function that it returns is called. */
export function startUpkeep({ runner, cgroups, clock, log }: NodeContext): () => Promise<void> {
  if (!cgroups) return async () => {};
  const stop = new AbortController();
  const warn = (error: unknown): void => log.warn("checking the cgroups failed", { error });

  async function round(): Promise<void> {
    const returned = cgroups && (await takeBackCores(cgroups).catch(warn));
    if (returned?.length) log.info("CPUs that were offline are in use again", { cores: formatCpuSet(returned) });
    await runner.repairDrift().catch(warn);
    for (const cgroup of (await cgroups?.removeStale().catch(warn)) ?? [])
      log.info("removed a stale cgroup", { cgroup });
  }

  async function loop(): Promise<void> {
    for (const cgroup of (await cgroups?.listAbandoned().catch(warn)) ?? []) {
      log.warn("a cgroup that is not this agent's has processes and no owner; they are left running", { cgroup });
    }
    while (!stop.signal.aborted) {
      await round();
      const live = runner.list().filter(({ state }) => !isTerminal(state.ClientStatus));
      await sleep(clock, Math.max(SHORTEST_PAUSE_MS, live.length * PAUSE_PER_ALLOCATION_MS), stop.signal);
    }
  }

  const running = loop();
  return () => {
    stop.abort();
    return running;
  };
}
