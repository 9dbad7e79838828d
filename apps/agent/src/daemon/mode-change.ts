import { isTerminal } from "../model/allocation.ts";
import { UserError } from "../model/errors.ts";
import type { PlacedAllocation } from "../model/records.ts";
import type { NodeContext } from "../ports/context.ts";
import { type AllocationRecord, stateOf } from "../runner/state/record.ts";

type Context = Pick<NodeContext, "store" | "dataDir">;

// The local scheduler and the cluster client each take up only their own allocations. The other's would run on unseen.

export function requireNoLocalTasks(context: Context): void {
  const ids = (context.store.values("allocations") as PlacedAllocation[]).map(({ ID }) => ID);
  requireEnded(context, ids, "this agent placed itself. Start it without client.servers, and stop their jobs first");
}

export function requireNoClusterTasks(context: Context): void {
  const records = context.store.values("cluster") as { allocation?: { ID: string } }[];
  const ids = records.flatMap(({ allocation }) => allocation?.ID ?? []);
  requireEnded(context, ids, "Nomad's servers placed. Set client.servers again, and drain the node first");
}

function requireEnded({ store, dataDir }: Context, ids: readonly string[], whose: string): void {
  const live = ids.filter((id) => {
    const record = store.get("runner", id) as AllocationRecord | undefined;
    return record && !isTerminal(stateOf(record).ClientStatus);
  });
  if (live.length > 0) throw new UserError(`${dataDir} holds ${live.length} live allocation(s) that ${whose}.`);
}
