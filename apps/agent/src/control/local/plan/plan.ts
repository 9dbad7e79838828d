import type { Job, Resolver, TaskGroup } from "@cgwarden/jobspec";
import { type AllocatedResources, isTerminal } from "../../../model/allocation.ts";
import type { LocalNode } from "../../../model/local-node.ts";
import type { Deployment, PlacedAllocation, PlacementFailure, Reschedule } from "../../../model/scheduler-records.ts";
import type { GroupUpdates } from "../../../ports/scheduler.ts";
import type { Demand } from "./demand.ts";
import type { Mismatch } from "./feasibility.ts";
import type { NodeUsage } from "./free-resources.ts";

export interface PlanInput {
  readonly job: Job;
  readonly allocations: readonly PlacedAllocation[];
  /** That of this version of the job, whatever its status. */
  readonly deployment: Deployment | undefined;
  /** An earlier version, by its `JobModifyIndex`. */
  jobAt(index: number): Job | undefined;
  readonly node: LocalNode;
  /** Set while the node takes no new allocation. */
  readonly closure: Mismatch | undefined;
  readonly resolve: Resolver;
  readonly usage: NodeUsage;
  readonly nowMs: number;
}

export interface NewAllocation {
  readonly job: Job;
  readonly isCanary: boolean;
  readonly group: TaskGroup;
  readonly name: string;
  readonly resources: AllocatedResources;
  readonly previous: PlacedAllocation | undefined;
  readonly reschedules: readonly Reschedule[];
}

/** What brings a job's allocations nearer to the job. */
export interface Plan {
  readonly stops: { readonly allocation: PlacedAllocation; readonly description: string }[];
  readonly updates: { readonly allocation: PlacedAllocation; readonly resources: AllocatedResources }[];
  readonly placements: NewAllocation[];
  /** Failed allocations that wait out a reschedule delay. */
  readonly later: { readonly allocation: PlacedAllocation; readonly dueMs: number }[];
  readonly groups: Map<string, GroupPlan>;
  /** Planning again is worthwhile once one of these fits. */
  readonly awaited: Demand[];
  /** Something fits only once stopping allocations have ended, or is left to the next plan. */
  deferred: boolean;
}

/** A plan is stored and handed to the runner in one turn, during which the API answers nobody. */
const MOST_PLACEMENTS = 200;

/** Whether what else fits is left to the next plan. */
export function isFull({ placements }: Plan): boolean {
  return placements.length >= MOST_PLACEMENTS;
}

export interface GroupPlan {
  /** The whole of what the job asks, whatever fits or is due now. */
  readonly changes: GroupUpdates;
  readonly queued: number;
  readonly failure?: PlacementFailure | undefined;
}

export const NO_CHANGES: GroupUpdates = {
  Ignore: 0,
  Place: 0,
  Stop: 0,
  InPlaceUpdate: 0,
  DestructiveUpdate: 0,
  Canary: 0,
};

export const STOP_REASONS = {
  unneeded: "alloc not needed due to job update",
  updated: "alloc is being updated due to job update",
  rescheduled: "alloc was rescheduled because it failed",
  requested: "alloc is being migrated",
  drained: "alloc is being stopped as the agent exits",
} as const;

export function hasEnded(allocation: PlacedAllocation): boolean {
  return isTerminal(allocation.state.ClientStatus);
}

export function isBatch(job: Job): boolean {
  return job.Type === "batch" || job.Type === "sysbatch";
}

export function isSystem(job: Job): boolean {
  return job.Type === "system" || job.Type === "sysbatch";
}

export function wantedCount(job: Job, group: TaskGroup): number {
  if (job.Stop) return 0;
  return isSystem(job) ? Math.min(1, group.Count) : group.Count;
}

export function slotName(job: Job, group: TaskGroup, index: number): string {
  return `${job.ID}.${group.Name}[${index}]`;
}

export function slotIndex({ Name }: PlacedAllocation): number {
  return Number(Name.slice(Name.lastIndexOf("[") + 1, -1));
}

/** The verdict on an allocation of `deployment`, if there is one yet. */
export function healthIn(deployment: Deployment, allocation: PlacedAllocation): boolean | undefined {
  const { health, ClientStatus } = allocation.state;
  if (health?.deploymentId === deployment.ID) return health.healthy;
  return ClientStatus === "failed" ? false : undefined;
}
