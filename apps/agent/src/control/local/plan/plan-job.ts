import type { Job, TaskGroup } from "@cgwarden/jobspec";
import { findGroup, keepsData } from "../../../model/placed-task.ts";
import { awaitsPromotion, isActive, type PlacedAllocation } from "../../../model/scheduler-records.ts";
import { allocationDemand } from "./demand.ts";
import { findMismatch, isLasting, type Mismatch } from "./feasibility.ts";
import { FreeResources } from "./free-resources.ts";
import {
  type GroupPlan,
  hasEnded,
  isSystem,
  NO_CHANGES,
  type Plan,
  type PlanInput,
  STOP_REASONS,
  slotIndex,
  wantedCount,
} from "./plan.ts";
import { GroupPlanner, type Slots } from "./plan-group.ts";

interface GroupSlots {
  readonly regular: Slots;
  readonly canaries?: Slots;
}

/**
 * A group has one slot for each of its count. A slot's holder is its one allocation with the desired status `run`,
 * ended or not; an allocation that is replaced or not needed gets `stop`. This function changes nothing.
 */
export function planJob(input: PlanInput): Plan {
  const { job, node, deployment } = input;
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
  const groups = new Map(job.TaskGroups.map((group) => [group.Name, slotsOf(input, group)]));

  const stopped = new Map<string, number>();
  const stop = (allocation: PlacedAllocation): void => {
    plan.stops.push({ allocation, description: STOP_REASONS.unneeded });
    if (hasEnded(allocation)) return;
    free.stop(allocationDemand(allocation, node.resources));
    stopped.set(allocation.TaskGroup, (stopped.get(allocation.TaskGroup) ?? 0) + 1);
  };
  for (const allocation of input.allocations) {
    const { regular, canaries } = groups.get(allocation.TaskGroup) ?? {};
    const slots = allocation.isCanary ? (allocation.DeploymentID === deployment?.ID ? canaries : undefined) : regular;
    const index = slotIndex(allocation);
    if (allocation.DesiredStatus !== "run") {
      if (awaitsSuccessor(allocation)) slots?.predecessors.set(index, allocation);
    } else if (slots && index < slots.count && !(isSystem(job) && isLasting(slots.mismatch()))) {
      // A canary that has just been promoted takes the slot of its name.
      const rival = slots.holders.get(index);
      const loses = rival && rival.Job.JobModifyIndex > allocation.Job.JobModifyIndex;
      if (rival) stop(loses ? allocation : rival);
      if (!loses) slots.holders.set(index, allocation);
    } else stop(allocation);
  }

  const census = { live: [...groups.values()].reduce((sum, slots) => sum + countLive(slots), 0) };
  for (const [name, slots] of groups) {
    const shared = { plan, free, census, groupCensus: { live: countLive(slots) } };
    const regular = new GroupPlanner(input, slots.regular, shared).run();
    const canaries = slots.canaries && new GroupPlanner(input, slots.canaries, shared).run();
    plan.groups.set(name, canaries ? withCanaries(regular, canaries) : regular);
  }
  for (const [name, Stop] of stopped) {
    const planned = plan.groups.get(name) ?? { queued: 0, changes: NO_CHANGES };
    plan.groups.set(name, { ...planned, changes: { ...planned.changes, Stop } });
  }
  return plan;
}

/** Until they are promoted, canaries have slots of their own, and the regular ones stay with the prior version. */
function slotsOf(input: PlanInput, group: TaskGroup): GroupSlots {
  const { job, deployment, node, resolve } = input;
  const empty = (role: Slots["role"], job: Job, group: TaskGroup, count: number): Slots => {
    let judged: [Mismatch | undefined] | undefined;
    const mismatch = (): Mismatch | undefined => {
      judged ??= [findMismatch(job, group, node, resolve)];
      return judged[0];
    };
    return { role, job, group, count, mismatch, holders: new Map(), predecessors: new Map() };
  };
  const count = wantedCount(job, group);
  const rollout = deployment?.TaskGroups[group.Name];
  if (!deployment || !rollout || !awaitsPromotion(rollout)) return { regular: empty("current", job, group, count) };
  const prior = input.jobAt(rollout.priorVersion ?? 0);
  const priorGroup = prior && findGroup(prior, group.Name);
  if (!prior || !priorGroup) throw new Error(`The job "${job.ID}" has lost the version from before its canaries`);
  return {
    regular: empty("prior", prior, priorGroup, count),
    canaries: empty("canary", job, group, isActive(deployment) ? (rollout.DesiredCanaries ?? 0) : 0),
  };
}

function countLive({ regular, canaries }: GroupSlots): number {
  return [...regular.holders.values(), ...(canaries?.holders.values() ?? [])].filter((each) => !hasEnded(each)).length;
}

function withCanaries(regular: GroupPlan, canaries: GroupPlan): GroupPlan {
  const { Place: Canary, Ignore } = canaries.changes;
  return {
    changes: { ...regular.changes, Canary, Ignore: regular.changes.Ignore + Ignore },
    queued: regular.queued + canaries.queued,
    failure: regular.failure ?? canaries.failure,
  };
}

/** The next allocation in its slot names it, and so never runs beside it, and gets its sticky data. */
function awaitsSuccessor(allocation: PlacedAllocation): boolean {
  if (allocation.NextAllocation) return false;
  return !hasEnded(allocation) || keepsData(allocation) || allocation.DesiredDescription !== STOP_REASONS.unneeded;
}
