import type { Job } from "@cgwarden/jobspec";
import type { Allocation, AllocationState } from "./allocation.ts";
import type { ChildCounts } from "./batch.ts";

// Capitalised fields are Nomad's and go on the wire as they are. Times are Unix milliseconds.

export interface JobRef {
  readonly Namespace: string;
  readonly JobID: string;
}

export interface Stamped {
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
  readonly createdAtMs: number;
  readonly modifiedAtMs: number;
}

export interface Submission {
  readonly Source: string;
  readonly Format: string;
  readonly VariableFlags?: Readonly<Record<string, string>> | null;
  readonly Variables?: string;
}

export interface JobVersion {
  readonly job: Job;
  readonly submission?: Submission;
}

export interface GroupSummary {
  readonly Queued: number;
  readonly Starting: number;
  readonly Running: number;
  readonly Complete: number;
  readonly Failed: number;
  readonly Lost: number;
  readonly Unknown: number;
}

export interface JobSummary extends JobRef {
  readonly Summary: Readonly<Record<string, GroupSummary>>;
  readonly Children?: ChildCounts;
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
}

export interface ScalingEvent {
  readonly group: string;
  readonly atMs: number;
  /** `null` where an autoscaler only reports. */
  readonly Count: number | null;
  readonly PreviousCount: number;
  readonly Message: string;
  readonly Error?: boolean;
  readonly Meta?: Readonly<Record<string, unknown>> | null;
  readonly EvalID: string;
}

export interface PlacedAllocation extends Omit<Allocation, "createdAtMs">, Stamped {
  readonly NodeID: string;
  readonly EvalID: string;
  readonly DesiredDescription: string;
  readonly NextAllocation?: string;
  readonly FollowupEvalID?: string;
  /** The failures that led to this allocation, oldest first. */
  readonly reschedules: readonly Reschedule[];
  /** As last reported by the runner. `TaskStates` is empty until the first report. */
  readonly state: AllocationState;
  /** An operator's verdict, which stands in `state` in place of the runner's. */
  readonly manualHealth?: AllocationState["health"];
  readonly endedAtMs?: number;
  /** Its folder and logs are gone, and the runner no longer knows it. */
  readonly collected?: boolean;
}

export interface Reschedule {
  readonly atMs: number;
  readonly delayMs: number;
  readonly PrevAllocID: string;
}

/** Why a group's allocations could not be placed: Nomad's `AllocMetric`, for one node. */
export interface PlacementFailure {
  readonly NodesEvaluated: number;
  readonly NodesInPool: number;
  readonly NodesAvailable: Readonly<Record<string, number>>;
  readonly NodesFiltered: number;
  readonly ConstraintFiltered: Readonly<Record<string, number>> | null;
  readonly NodesExhausted: number;
  readonly DimensionExhausted: Readonly<Record<string, number>> | null;
  /** How many more failed for the same reason. */
  readonly CoalescedFailures: number;
  /** The same as a sentence, with the amounts. */
  readonly reason: string;
}

export interface Evaluation extends JobRef, Stamped {
  readonly ID: string;
  readonly Type: string;
  readonly Priority: number;
  readonly TriggeredBy: string;
  readonly JobModifyIndex: number;
  /** `pending` while it waits for a reschedule's delay, or for room that stopping allocations are about to free. */
  readonly Status: "pending" | "blocked" | "complete" | "canceled";
  readonly StatusDescription: string;
  readonly DeploymentID?: string;
  readonly PreviousEval?: string;
  readonly BlockedEval?: string;
  readonly FailedTGAllocs?: Readonly<Record<string, PlacementFailure>>;
  readonly QueuedAllocations?: Readonly<Record<string, number>>;
  readonly waitUntilMs?: number;
}

export interface Deployment extends JobRef, Stamped {
  readonly ID: string;
  readonly JobVersion: number;
  readonly JobModifyIndex: number;
  readonly JobCreateIndex: number;
  readonly Status: "running" | "paused" | "successful" | "failed" | "cancelled";
  readonly StatusDescription: string;
  readonly TaskGroups: Readonly<Record<string, GroupDeployment>>;
}

export interface GroupDeployment {
  readonly AutoRevert: boolean;
  /** Nanoseconds. */
  readonly ProgressDeadline: number;
  readonly DesiredTotal: number;
  readonly PlacedAllocs: number;
  readonly HealthyAllocs: number;
  readonly UnhealthyAllocs: number;
  readonly AutoPromote?: boolean;
  readonly DesiredCanaries?: number;
  readonly PlacedCanaries?: readonly string[] | null;
  readonly Promoted?: boolean;
  /** The `JobModifyIndex` of the version that serves until the canaries are promoted. */
  readonly priorVersion?: number;
  readonly requireProgressByMs?: number | undefined;
}

export function isActive({ Status }: Pick<Deployment, "Status">): boolean {
  return Status === "running" || Status === "paused";
}

export function awaitsPromotion({ DesiredCanaries = 0, Promoted }: GroupDeployment): boolean {
  return DesiredCanaries > 0 && !Promoted;
}

export function jobKey({ Namespace, JobID }: JobRef): string {
  return `${Namespace}\0${JobID}`;
}

export function newestFirst<Row extends { readonly CreateIndex: number }>(rows: Iterable<Row>): Row[] {
  return [...rows].reverse().sort((a, b) => b.CreateIndex - a.CreateIndex);
}
