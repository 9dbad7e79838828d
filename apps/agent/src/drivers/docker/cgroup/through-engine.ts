import { isDeepStrictEqual } from "node:util";
import type { Stats } from "@cgwarden/core";
import { UserError } from "../../../model/errors.ts";
import type { Engine } from "../engine/engine.ts";
import type { EngineResources } from "../spec/resources.ts";

/** Changes the limits of the container's own cgroup. Throws if only a new container can have them. */
export async function updateResources(
  engine: Engine,
  container: string,
  from: EngineResources,
  to: EngineResources,
): Promise<void> {
  if (!isDeepStrictEqual(from.fixed, to.fixed))
    throw new UserError(`${engine.name} cannot change a running container's io_limit`);
  if ((["Memory", "MemoryReservation"] as const).some((field) => from.live[field] > 0 && to.live[field] === 0))
    throw new UserError(`${engine.name} cannot lift a running container's memory limit or reservation`);
  const live = { ...to.live, CpuQuota: to.live.CpuQuota || (from.live.CpuQuota && -1) };
  const what = "change the container's limits";
  if (!(await engine.dialect()).isPodman)
    return engine.call("POST", `/containers/${container}/update`, { what, body: live });
  const set = <T>(value: T): T | undefined => value || undefined;
  const body = {
    memory: { limit: set(live.Memory), swap: set(live.MemorySwap), reservation: set(live.MemoryReservation) },
    cpu: {
      shares: set(live.CpuShares),
      quota: set(live.CpuQuota),
      period: set(live.CpuPeriod),
      cpus: set(live.CpusetCpus),
    },
    pids: { limit: live.PidsLimit },
  };
  await engine.stream("POST", `/libpod/containers/${container}/update`, { what, body }, async (reply) =>
    reply.resume(),
  );
}

type Counters = Readonly<Record<string, number | undefined>>;

interface EngineStats {
  readonly cpu_stats?: { readonly cpu_usage?: Counters; readonly throttling_data?: Counters };
  readonly memory_stats?: { readonly usage?: number; readonly max_usage?: number; readonly stats?: Counters };
  readonly pids_stats?: Counters;
}

export async function readStats(engine: Engine, container: string): Promise<Stats> {
  const call = {
    what: "read the container's usage",
    query: { stream: "false", "one-shot": "true" },
    timeoutMs: 10_000,
  };
  const reply = await engine.call<EngineStats | null>("GET", `/containers/${container}/stats`, call);
  const {
    cpu_stats: { cpu_usage: used, throttling_data: held } = {},
    memory_stats: memory,
    pids_stats: pids,
  } = reply ?? {};
  if (memory?.usage === undefined) return {};
  const micros = (nanos: number | undefined): number | undefined => nanos && Math.round(nanos / 1000);
  return {
    cpu: {
      usageMicros: micros(used?.total_usage),
      userMicros: micros(used?.usage_in_usermode),
      systemMicros: micros(used?.usage_in_kernelmode),
      periods: held?.periods,
      throttledPeriods: held?.throttled_periods,
      throttledMicros: micros(held?.throttled_time),
    },
    memory: {
      usageBytes: memory.usage,
      peakBytes: memory.max_usage || undefined,
      anonBytes: memory.stats?.anon ?? memory.stats?.total_rss,
      fileBytes: memory.stats?.file ?? memory.stats?.total_cache,
    },
    pids: { current: pids?.current },
  };
}
