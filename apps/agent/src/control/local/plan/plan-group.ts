import type { Job, TaskGroup } from "@cgwarden/jobspec";
import { groupOf } from "../../../model/placed-task.ts";
import type { PlacedAllocation, Reschedule } from "../../../model/scheduler-records.ts";
import { type ChangeKind, classifyChange } from "./compare.ts";
import { allocationDemand, type Demand, groupDemand, NO_DEMAND, portsHeld, resourcesOf } from "./demand.ts";
import { describeFailure, findCrowding, findMissingVolume, type Mismatch } from "./feasibility.ts";
import type { FreeResources } from "./free-resources.ts";
import {
  type GroupPlan,
  hasEnded,
  healthIn,
  isBatch,
  isFull,
  NO_CHANGES,
  type Plan,
  type PlanInput,
  STOP_REASONS,
  slotName,
} from "./plan.ts";
import { extendHistory, rescheduleDelay } from "./reschedule.ts";
import type { Shortage } from "./usage.ts";

export interface Slots {
  /** `prior` slots keep what they hold, and are refilled with the version from before the canaries. */
  readonly role: "current" | "prior" | "canary";
  readonly job: Job;
  readonly group: TaskGroup;
  readonly count: number;
  /** Most plans leave most groups as they are, and never ask. */
  mismatch(): Mismatch | undefined;
  readonly holders: Map<number, PlacedAllocation>;
  readonly predecessors: Map<number, PlacedAllocation>;
}

/** What the groups of one job plan into together. */
interface Shared {
  readonly plan: Plan;
  readonly free: FreeResources;
  /** The job's allocations that run or will, for `distinct_*`. */
  readonly census: { live: number };
  readonly groupCensus: { live: number };
}

export class GroupPlanner {
  readonly #input: PlanInput;
  readonly #slots: Slots;
  readonly #shared: Shared;
  readonly #changes = { ...NO_CHANGES };
  readonly #kinds = new Map<Job, ChangeKind>();
  /** How many more allocations may be disturbed before others prove healthy. */
  #budget: number;
  #knownDemand: Demand | undefined;
  #queued = 0;
  #refused = 0;
  #cause: Mismatch | Shortage | undefined;
  /** Unlike `#cause`, it holds up no later slot. */
  #missingVolume: Mismatch | undefined;

  constructor(input: PlanInput, slots: Slots, shared: Shared) {
    this.#input = input;
    this.#slots = slots;
    this.#shared = shared;
    this.#budget = updateBudget(input, slots);
  }

  run(): GroupPlan {
    const { job, role } = this.#slots;
    const outdated: [number, PlacedAllocation][] = [];
    for (let index = 0; index < this.#slots.count; index++) {
      const holder = this.#slots.holders.get(index);
      if (!holder) this.#fillEmpty(index);
      else if (hasEnded(holder)) this.#replaceEnded(index, holder);
      else if (role === "prior" || holder.Job.JobModifyIndex === job.JobModifyIndex) this.#changes.Ignore++;
      else outdated.push([index, holder]);
    }
    // Those that never proved healthy go first, so a repair disturbs working allocations last.
    const proven = ({ state }: PlacedAllocation): number => (state.health?.healthy ? 1 : 0);
    for (const [index, holder] of outdated.sort(([, a], [, b]) => proven(a) - proven(b))) this.#update(index, holder);
    const cause = this.#cause ?? this.#missingVolume;
    const failure = cause && describeFailure(cause, this.#refused, job, this.#input.node);
    return { changes: this.#changes, queued: this.#queued, failure };
  }

  get #demand(): Demand {
    this.#knownDemand ??= groupDemand(this.#slots.group, this.#input.node.resources);
    return this.#knownDemand;
  }

  /** A higher count waits for a promotion, or for a pause to end. What was lost does not. */
  #fillEmpty(index: number): void {
    const { role, group, predecessors } = this.#slots;
    const previous = predecessors.get(index);
    if (role === "prior" && index >= group.Count) return;
    if (role !== "prior" && !previous && this.#input.deployment?.Status === "paused") this.#queued++;
    else this.#fill(index, previous);
  }

  #replaceEnded(index: number, holder: PlacedAllocation): void {
    const { job } = this.#slots;
    const { nowMs } = this.#input;
    const { plan } = this.#shared;
    if (holder.Job.JobModifyIndex !== job.JobModifyIndex) {
      if (this.#fill(index, holder)) plan.stops.push({ allocation: holder, description: STOP_REASONS.updated });
      return;
    }
    const policy = this.#slots.group.ReschedulePolicy;
    const endedAtMs = holder.endedAtMs ?? nowMs;
    const done = isBatch(job) && holder.state.ClientStatus === "complete";
    const delayMs = done ? undefined : rescheduleDelay(policy, holder.reschedules, endedAtMs);
    if (delayMs === undefined || endedAtMs + delayMs > nowMs) {
      this.#changes.Ignore++;
      if (delayMs !== undefined) plan.later.push({ allocation: holder, dueMs: endedAtMs + delayMs });
      return;
    }
    const history = extendHistory(policy, holder.reschedules, { atMs: nowMs, delayMs, PrevAllocID: holder.ID });
    if (this.#fill(index, holder, history))
      plan.stops.push({ allocation: holder, description: STOP_REASONS.rescheduled });
  }

  #fill(index: number, previous: PlacedAllocation | undefined, reschedules: readonly Reschedule[] = []): boolean {
    this.#changes.Place++;
    const { census, groupCensus } = this.#shared;
    const cause = this.#cause ?? this.#input.closure ?? this.#mismatch(0);
    const missingVolume = !cause && findMissingVolume(this.#slots.group, this.#input.node, index);
    if (missingVolume) {
      this.#queued++;
      this.#refused++;
      this.#missingVolume ??= missingVolume;
      return false;
    }
    const outcome = cause ?? this.#place(index, previous, reschedules);
    if (typeof outcome === "object") {
      this.#queued++;
      this.#refuse(outcome, this.#demand);
      return false;
    }
    this.#budget--;
    groupCensus.live++;
    census.live++;
    return outcome === "now";
  }

  #place(
    index: number,
    previous: PlacedAllocation | undefined,
    reschedules: readonly Reschedule[],
  ): "now" | "soon" | Shortage {
    const { node } = this.#input;
    const { job, group, role } = this.#slots;
    const { plan, free } = this.#shared;
    const ports = isFull(plan) ? free.promise(this.#demand) : free.place(group, this.#demand);
    if (ports === "soon") {
      this.#queued++;
      plan.deferred = true;
    }
    if (ports === "soon" || "dimension" in ports) return ports;
    const resources = resourcesOf(group, node.resources, ports);
    const name = slotName(job, group, index);
    plan.placements.push({ job, group, isCanary: role === "canary", name, resources, previous, reschedules });
    return "now";
  }

  #update(index: number, holder: PlacedAllocation): void {
    const { node, closure } = this.#input;
    const { job, group } = this.#slots;
    const { plan, free } = this.#shared;
    const kind = this.#kinds.get(holder.Job) ?? classifyChange(holder.Job, groupOf(holder), job, group);
    this.#kinds.set(holder.Job, kind);
    this.#changes[kind === "destructive" ? "DestructiveUpdate" : "InPlaceUpdate"]++;
    if (kind !== "none" && this.#budget <= 0) return;

    // The old allocation runs on for as long as the new one has no room.
    const present = allocationDemand(holder, node.resources);
    const mismatch = (kind === "destructive" && closure) || this.#mismatch(1) || findMissingVolume(group, node, index);
    if (mismatch) this.#refuse(mismatch, NO_DEMAND);
    else if (kind === "destructive") {
      const shortage = free.makeWay(present, this.#demand);
      if (shortage) this.#refuse(shortage, NO_DEMAND);
      else this.#replaceLive(index, holder);
    } else {
      const fit = free.resize(present, { ...this.#demand, ports: present.ports });
      if (fit === "now")
        plan.updates.push({ allocation: holder, resources: resourcesOf(group, node.resources, portsHeld(holder)) });
      else if (fit === "soon") plan.deferred = true;
      else this.#refuse(fit, NO_DEMAND);
      if (typeof fit === "string") this.#budget--;
    }
  }

  #replaceLive(index: number, holder: PlacedAllocation): void {
    this.#budget--;
    this.#shared.plan.stops.push({ allocation: holder, description: STOP_REASONS.updated });
    const outcome = this.#place(index, holder, []);
    if (typeof outcome === "string") return;
    this.#queued++;
    this.#refuse(outcome, this.#demand);
  }

  /** `own` is 1 where the allocation in question is among those counted. */
  #mismatch(own: number): Mismatch | undefined {
    return (
      this.#slots.mismatch() ??
      findCrowding(this.#slots.job.Constraints, this.#shared.census.live - own) ??
      findCrowding(this.#slots.group.Constraints, this.#shared.groupCensus.live - own)
    );
  }

  #refuse(cause: Mismatch | Shortage, awaited: Demand): void {
    const { plan } = this.#shared;
    if ("dimension" in cause && !plan.awaited.includes(awaited)) plan.awaited.push(awaited);
    this.#cause ??= cause;
    this.#refused++;
  }
}

function updateBudget({ deployment }: PlanInput, { group, holders }: Slots): number {
  if (deployment?.Status === "failed" || deployment?.Status === "paused") return 0;
  if (deployment?.Status !== "running" || !Object.hasOwn(deployment.TaskGroups, group.Name)) return Infinity;
  const unproven = [...holders.values()].filter(
    (holder) => holder.DeploymentID === deployment.ID && healthIn(deployment, holder) !== true,
  );
  return (group.Update?.MaxParallel ?? 0) - unproven.length;
}
