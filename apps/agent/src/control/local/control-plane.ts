import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { ControlPlane, Scheduling } from "../../ports/control-plane.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import { LocalCatalog } from "./catalog.ts";
import { type SchedulerOptions, startScheduler } from "./start-scheduler.ts";

export interface LocalScheduling extends Scheduling {
  readonly scheduler: Scheduler;
}

/** This node places its own work. */
export async function openLocal(
  context: Omit<NodeContext, "runner">,
  options: Pick<SchedulerOptions, "oneShot" | "newId" | "random"> = {},
): Promise<ControlPlane<LocalScheduling>> {
  const { gcMaxAllocs, gcIntervalMs } = context.config.client;
  const catalog = new LocalCatalog(context.clock);
  return {
    workloads: catalog,
    async start(runner) {
      const scheduler = await startScheduler({
        ...{ ...context, ...options, runner },
        collection: { maxAllocations: gcMaxAllocs, intervalMs: gcIntervalMs },
        onError: (error) => context.log.error(messageOf(error)),
      });
      return { scheduler, catalog, state: scheduler.state, close: () => scheduler.close() };
    },
  };
}
