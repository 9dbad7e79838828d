import type { Job } from "@cgwarden/jobspec";
import type { NodeContext } from "../../ports/context.ts";
import type { AssignedAllocations } from "./assigned-allocations.ts";
import { WITH_PAYLOADS, withStorablePayload } from "./job-payload.ts";
import type { ClusterNodes } from "./other-nodes.ts";
import { isLarge, type ServerAllocation } from "./server-allocation.ts";
import { repeatOn, type ServerConnection } from "./server-connection.ts";

interface Listing {
  readonly Index: number;
  /** Each allocation's `AllocModifyIndex`, by id. */
  readonly Allocs?: Readonly<Record<string, number>> | null;
  readonly MigrateTokens?: Readonly<Record<string, string>> | null;
}

const BLOCK_MS = 120_000;
/** Each allocation comes with its whole job, and a reply has a size limit. */
const FETCHED_AT_ONCE = 25;

/** It outlasts a connection. */
export interface Pace {
  atOnce: number;
}

export function newPace(): Pace {
  return { atOnce: FETCHED_AT_ONCE };
}

/** Follows the servers' list of this node's allocations. `onReconciled` gets those whose status they have wrong. */
export function watchAllocations(
  context: NodeContext,
  server: ServerConnection,
  { assigned, pace, otherNodes }: { assigned: AssignedAllocations; pace: Pace; otherNodes: ClusterNodes },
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
    otherNodes.noteTokens(listing.MigrateTokens ?? {}, new Set(Object.keys(listed)));
    const changed = Object.keys(listed).filter((id) => assigned.isBehind(id, listed[id] ?? 0));
    const stale = await assigned.reconcile(new Set(Object.keys(listed)), await fetchAll(server, changed, pace));
    index = listing.Index;
    onReconciled(stale);
  });
}

/** The leader answers these, so they are no older than the list. One that was collected meanwhile is left out. */
async function fetchAll(server: ServerConnection, ids: readonly string[], pace: Pace): Promise<ServerAllocation[]> {
  const fetched: ServerAllocation[] = [];
  const jobs = new Map<string, Job>();
  for (const waiting = [...ids]; waiting.length > 0; ) {
    const AllocIDs = waiting.splice(0, pace.atOnce);
    // A reply that is too large costs the connection. The next one then starts with a single allocation.
    pace.atOnce = 1;
    const reply = await server.call<{ Allocs?: ServerAllocation[] | null }>(
      "Alloc.GetAllocs",
      { AllocIDs },
      undefined,
      WITH_PAYLOADS,
    );
    for (const sent of (reply.Allocs ?? []).map(withStorablePayload)) {
      const key = JSON.stringify([sent.Namespace, sent.JobID, sent.Job.ModifyIndex]);
      jobs.set(key, jobs.get(key) ?? sent.Job);
      fetched.push({ ...sent, Job: jobs.get(key) ?? sent.Job });
    }
    if (![...jobs.values()].some(isLarge)) pace.atOnce = FETCHED_AT_ONCE;
  }
  return fetched;
}
