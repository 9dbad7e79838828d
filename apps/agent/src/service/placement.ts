import { messageOf } from "../model/errors.ts";
import type { NodeContext, Placement } from "./context.ts";

export async function startPlacement(context: NodeContext): Promise<Placement> {
  const { startScheduler } = await import("../scheduler/index.ts");
  const { gcMaxAllocs, gcIntervalMs } = context.config.client;
  const scheduler = await startScheduler({
    ...context,
    collection: { maxAllocations: gcMaxAllocs, intervalMs: gcIntervalMs },
    onError: (error) => context.log.error(messageOf(error)),
  });
  return { scheduler, state: scheduler.state, close: () => scheduler.close() };
}
