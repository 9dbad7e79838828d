import { isTerminal } from "../model/allocation.ts";
import { UserError } from "../model/errors.ts";
import type { PlacedAllocation } from "../model/scheduler-records.ts";
import type { Store } from "../ports/store.ts";
import { type AllocationRecord, stateOf } from "../runner/state/record.ts";

/** The local scheduler and the cluster client each take up only their own allocations. The other's would run on unseen. */
export function requireNoOtherModesTasks(store: Store, dataDir: string, hasServers: boolean): void {
  const ids = hasServers
    ? (store.values("allocations") as PlacedAllocation[]).map(({ ID }) => ID)
    : (store.values("cluster") as { allocation?: { ID: string } }[]).flatMap(({ allocation }) => allocation?.ID ?? []);
  const whose = hasServers
    ? "this agent placed itself. Start it without client.servers, and stop their jobs first"
    : "Nomad's servers placed. Set client.servers again, and drain the node first";
  const live = ids.filter((id) => {
    const record = store.get("runner", id) as AllocationRecord | undefined;
    return record && !isTerminal(stateOf(record).ClientStatus);
  });
  if (live.length > 0) throw new UserError(`${dataDir} holds ${live.length} live allocation(s) that ${whose}.`);
}
