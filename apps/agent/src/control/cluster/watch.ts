import type { NodeContext } from "../../ports/context.ts";
import type { AssignedAllocations } from "./assigned-allocations.ts";
import type { ServerAllocation } from "./server-allocation.ts";
import { repeatOn, type ServerConnection } from "./server-connection.ts";

interface Listing {
  readonly Index: number;
  /** Each allocation's `AllocModifyIndex`, by id. */
  readonly Allocs?: Readonly<Record<string, number>> | null;
}

const BLOCK_MS = 120_000;
/** Each allocation comes with its whole job, and a reply has a size limit. */
const FETCHED_AT_ONCE = 25;

/** Follows the servers' list of this node's allocations. `onReconciled` gets those whose status they have wrong. */
export function watchAllocations(
  context: NodeContext,
  server: ServerConnection,
  assigned: AssignedAllocations,
  onReconciled: (stale: readonly string[]) => void,
): Promise<void> {
  let index = 0;
  return repeatOn(server, context, "get this node's allocations", async () => {
    const query = {
      NodeID: context.node.ID,
      SecretID: server.secretId,
      MinQueryIndex: index,
      MaxQueryTime: BLOCK_MS * 1e6,
      // An allocation that is missing from a list gets stopped, so a list must never be older than the last one.
      AllowStale: index > 0,
    };
    const listing = await server.call<Listing>("Node.GetClientAllocs", query, BLOCK_MS * 1.5);
    if (!(listing.Index > index)) return;
    const listed = listing.Allocs ?? {};
    const changed = Object.keys(listed).filter((id) => assigned.isBehind(id, listed[id] ?? 0));
    const stale = await assigned.reconcile(new Set(Object.keys(listed)), await fetchAll(server, changed));
    index = listing.Index;
    onReconciled(stale);
  });
}

/** The leader answers these, so they are no older than the list. One that was collected meanwhile is left out. */
async function fetchAll(server: ServerConnection, ids: readonly string[]): Promise<ServerAllocation[]> {
  const fetched: ServerAllocation[] = [];
  for (let start = 0; start < ids.length; start += FETCHED_AT_ONCE) {
    const AllocIDs = ids.slice(start, start + FETCHED_AT_ONCE);
    const reply = await server.call<{ Allocs?: ServerAllocation[] | null }>("Alloc.GetAllocs", { AllocIDs });
    fetched.push(...(reply.Allocs ?? []));
  }
  return fetched;
}
