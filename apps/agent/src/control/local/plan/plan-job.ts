import { keepsData } from "../../../model/placed-task.ts";
import type { PlacedAllocation } from "../../../model/scheduler-records.ts";
import { allocationDemand } from "./demand.ts";
import { findMismatch, isLasting } from "./feasibility.ts";
import { FreeResources } from "./free-resources.ts";
import { hasEnded, isSystem, type Plan, type PlanInput, STOP_REASONS, slotIndex, wantedCount } from "./plan.ts";
import { GroupPlanner, type Slots } from "./plan-group.ts";

/**
 * A group has one slot for each of its count. A slot's holder is its one allocation with the desired status `run`,
 * ended or not; an allocation that is replaced or not needed gets `stop`. This function changes nothing.
 */
export function planJob(input: PlanInput): Plan {
  const { job, node } = input;
  const plan: Plan = {
    stops: [],
    updates: [],
    placements: [],
    later: [],
    groups: new Map(),
    awaited: [],
    deferred: false,
  };
  const free = new FreeResources(input.usage);
  const groups = new Map<string, Slots>();
  for (const group of job.TaskGroups) {
    const count = wantedCount(job, group);
    const mismatch = count > 0 ? findMismatch(job, group, node, input.resolve) : undefined;
    groups.set(group.Name, { group, count, mismatch, holders: new Map(), predecessors: new Map() });
  }

  const stopped = new Map<string, number>();
  const census = { live: 0 };
  for (const allocation of input.allocations) {
    const slots = groups.get(allocation.TaskGroup);
    const index = slotIndex(allocation);
    if (allocation.DesiredStatus !== "run") {
      if (awaitsSuccessor(allocation)) slots?.predecessors.set(index, allocation);
    } else if (slots && index < slots.count && !(isLasting(slots.mismatch) && isSystem(job))) {
      slots.holders.set(index, allocation);
      if (!hasEnded(allocation)) census.live++;
    } else {
      plan.stops.push({ allocation, description: STOP_REASONS.unneeded });
      if (hasEnded(allocation)) continue;
      free.stop(allocationDemand(allocation, node.resources));
      stopped.set(allocation.TaskGroup, (stopped.get(allocation.TaskGroup) ?? 0) + 1);
    }
  }

  for (const [name, slots] of groups)
    plan.groups.set(name, new GroupPlanner(input, slots, { plan, free, census }).run());
  for (const [name, Stop] of stopped) {
    const planned = plan.groups.get(name) ?? { queued: 0, changes: NO_CHANGES };
    plan.groups.set(name, { ...planned, changes: { ...planned.changes, Stop } });
  }
  return plan;
}

const NO_CHANGES = { Ignore: 0, Place: 0, Stop: 0, InPlaceUpdate: 0, DestructiveUpdate: 0 };

/** The next allocation in its slot names it, and so never runs beside it, and gets its sticky data. */
function awaitsSuccessor(allocation: PlacedAllocation): boolean {
  if (allocation.NextAllocation) return false;
  return !hasEnded(allocation) || keepsData(allocation) || allocation.DesiredDescription !== STOP_REASONS.unneeded;
}
