import type { Release } from "@cgwarden/core";
import { type Allocation, isTerminal } from "../../model/allocation.ts";
import { toMilliseconds } from "../../model/units.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { AssignedAllocations } from "./assigned-allocations.ts";

export interface DisconnectWatch {
  /** A server has answered a heartbeat, and wants the next in `nextInMs`. */
  noteContact(nextInMs: number): void;
  cancel: Release;
}

/** How long a new agent has to find a server before it counts as disconnected. */
const START_GRACE_MS = 10_000;
const CHECK_EVERY_MS = 1000;

/** Stops each allocation whose group sets `stop_on_client_after`, once a heartbeat is that long overdue. */
export function stopWhenDisconnected(
  { clock, log, runner }: Pick<NodeContext, "clock" | "log" | "runner">,
  assigned: Pick<AssignedAllocations, "all" | "stop">,
): DisconnectWatch {
  let cancel: Release = () => {};
  const noteContact = (nextInMs: number): void => {
    const dueAtMs = clock.now() + nextInMs;
    const check = (): void => {
      for (const allocation of assigned.all()) {
        const running = runner.get(allocation.ID);
        if (running?.allocation.DesiredStatus !== "run" || isTerminal(running.state.ClientStatus)) continue;
        if (clock.now() - dueAtMs < patienceMs(allocation)) continue;
        log.warn("Stopping an allocation, as its job asks when no server answers", { id: allocation.ID });
        assigned.stop(allocation.ID);
      }
      cancel = clock.after(CHECK_EVERY_MS, check);
    };
    cancel();
    cancel = clock.after(nextInMs + CHECK_EVERY_MS, check);
  };
  noteContact(START_GRACE_MS);
  return { noteContact, cancel: () => cancel() };
}

/**
 * Whether this is a service that was stopped here while the servers still want it. If they never saw the node as
 * down, nothing makes them replace it: a report of `complete` starts no evaluation.
 */
export function awaitsReplacement(allocation: Allocation, clientStatus: string): boolean {
  const isWanted = allocation.DesiredStatus === "run" && allocation.Job.Type === "service";
  return isWanted && clientStatus === "complete" && Number.isFinite(patienceMs(allocation));
}

function patienceMs({ Job, TaskGroup }: Allocation): number {
  const group = Job.TaskGroups.find(({ Name }) => Name === TaskGroup);
  // Before Nomad 1.8 the setting was on the group itself.
  const older = (group as { StopAfterClientDisconnect?: unknown } | undefined)?.StopAfterClientDisconnect;
  const setting = group?.Disconnect?.StopOnClientAfter ?? older;
  return typeof setting === "number" && setting > 0 ? toMilliseconds(setting) : Number.POSITIVE_INFINITY;
}
