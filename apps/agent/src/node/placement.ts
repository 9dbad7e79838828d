import { messageOf } from "../model/errors.ts";
import type { NodeContext, Placement } from "../ports/context.ts";

/** Each is imported only if it is used, which keeps the other out of memory. */
export function startPlacement(context: NodeContext): Promise<Placement> {
  return context.config.client.servers.length > 0 ? placeByServers(context) : placeLocally(context);
}

async function placeByServers(context: NodeContext): Promise<Placement> {
  const [{ joinCluster }, { stateOfRunner }] = await Promise.all([
    import("../control/cluster/index.ts"),
    import("../control/cluster/runner-state.ts"),
  ]);
  const { close } = await joinCluster(context);
  return { state: stateOfRunner(context), close };
}

async function placeLocally(context: NodeContext): Promise<Placement> {
  const { startScheduler } = await import("../control/local/index.ts");
  const { gcMaxAllocs, gcIntervalMs } = context.config.client;
  const scheduler = await startScheduler({
    ...context,
    collection: { maxAllocations: gcMaxAllocs, intervalMs: gcIntervalMs },
    onError: (error) => context.log.error(messageOf(error)),
  });
  return { scheduler, state: scheduler.state, close: () => scheduler.close() };
}
