import type { Release } from "@cgwarden/core";
import type { Job } from "@cgwarden/jobspec";
import type { DrainSpec, NodeStanding } from "../model/node-standing.ts";
import type {
  Deployment,
  Evaluation,
  JobRef,
  JobSummary,
  JobVersion,
  PlacedAllocation,
  PlacementFailure,
  ScalingEvent,
  Submission,
} from "../model/scheduler-records.ts";
import type { BatchScheduler } from "./batch.ts";

export type Topic = "jobs" | "allocations" | "evaluations" | "deployments";

/** What is durable, read from memory. Lists are newest first; without a job they cover every namespace. */
export interface SchedulerState {
  /** The index of the last change under `topic`, or of any. At least 1. A summary changes under `jobs`. */
  index(topic?: Topic): number;
  /** Resolves once `index(topic)` is above `index`, or `signal` aborts. */
  changed(index: number, signal: AbortSignal, topic?: Topic): Promise<void>;
  jobs(): Job[];
  job(job: JobRef): Job | undefined;
  versions(job: JobRef): JobVersion[];
  summary(job: JobRef): JobSummary | undefined;
  scalingEvents(job: JobRef): readonly ScalingEvent[];
  /** These three include what an earlier, purged job of the same name left: compare the job's `CreateIndex`. */
  allocations(job?: JobRef): PlacedAllocation[];
  evaluations(job?: JobRef): Evaluation[];
  deployments(job?: JobRef): Deployment[];
  allocation(id: string): PlacedAllocation | undefined;
  evaluation(id: string): Evaluation | undefined;
  deployment(id: string): Deployment | undefined;
  /** Absent where Nomad's servers keep it. */
  standing?(): NodeStanding;
}

/**
 * Places jobs on this one node. A write resolves once it is durable and its evaluation has run; one that rejects has
 * changed nothing. Jobs come from `acceptJob`. A bad request rejects with a `UserError`.
 */
export interface Scheduler {
  readonly state: SchedulerState;
  readonly batch: BatchScheduler;
  /** Why `register` and `plan` would refuse `job`. */
  refusals(job: Job): string[];
  register(job: Job, options?: RegisterOptions): Promise<WriteResult>;
  /** What `register` would do. */
  plan(job: Job): Promise<PlanResult>;
  deregister(job: JobRef, options?: StopOptions & { readonly purge?: boolean }): Promise<WriteResult>;
  scale(job: JobRef, request: ScaleRequest): Promise<WriteResult>;
  /** Adds to a group's scaling events, and changes nothing else. */
  noteScaling(job: JobRef, note: ScalingNote): Promise<{ readonly Index: number }>;
  /** Registers an earlier version again, as a new one. */
  revert(job: JobRef, request: RevertRequest): Promise<WriteResult>;
  markStable(job: JobRef, version: number, isStable: boolean): Promise<{ readonly Index: number }>;
  /** Plans the job again. With `forceReschedule`, failed allocations are replaced now, whatever their delay. */
  evaluate(job: JobRef, options?: { readonly forceReschedule?: boolean }): Promise<WriteResult>;
  steerDeployment(id: string, action: DeploymentAction): Promise<DeploymentResult>;
  /** Starts, changes or cancels an operator's drain, which outlasts the agent. */
  setDrain(request: DrainRequest): Promise<NodeResult>;
  setEligibility(isEligible: boolean): Promise<NodeResult>;
  /** Plans every job again. */
  evaluateNode(): Promise<NodeResult>;
  /** Stops one allocation, and places another in its stead. */
  stopAllocation(id: string, options?: StopOptions): Promise<WriteResult>;
  /** Removes all that has ended, now. */
  collectGarbage(): Promise<void>;
  progress(job: JobRef): JobProgress | undefined;
  /** Called after each durable change to a job or to what belongs to it. */
  onChange(listener: (job: JobRef) => void): Release;
  /** Stops every allocation and places no more. The jobs stay, so the next scheduler places them again. */
  drain(): Promise<void>;
  /** Finishes the writes under way and places nothing more. The runner and the store stay open. */
  close(): Promise<void>;
}

export interface RegisterOptions {
  readonly submission?: Submission;
  /** Refuse unless this is the job's `JobModifyIndex`; 0 means that the job must be new. */
  readonly enforceIndex?: number;
}

export interface StopOptions {
  readonly noShutdownDelay?: boolean;
}

export interface ScalingNote {
  readonly group: string;
  readonly message?: string;
  readonly isError?: boolean;
  readonly meta?: ScalingEvent["Meta"];
}

export interface ScaleRequest extends ScalingNote {
  readonly count: number;
  readonly enforceIndex?: number;
}

export interface RevertRequest {
  readonly version: number;
  /** Refuse unless this is the job's version. */
  readonly enforcePriorVersion?: number;
}

export type DeploymentAction =
  | { readonly kind: "fail" | "pause" | "resume" }
  /** Without `groups`, all that have canaries. */
  | { readonly kind: "promote"; readonly groups?: readonly string[] }
  | { readonly kind: "health"; readonly healthy: readonly string[]; readonly unhealthy: readonly string[] };

export interface DeploymentResult extends WriteResult {
  readonly RevertedJobVersion: number | null;
}

export interface DrainRequest {
  /** Without one, the drain is cancelled, and `markEligible` may open the node again. */
  readonly spec?: DrainSpec;
  readonly markEligible?: boolean;
  readonly meta?: Readonly<Record<string, string>>;
}

export interface NodeResult {
  readonly EvalIDs: readonly string[];
  readonly Index: number;
}

export interface WriteResult {
  readonly EvalID: string;
  readonly EvalCreateIndex: number;
  readonly JobModifyIndex: number;
  readonly Index: number;
}

export interface GroupUpdates {
  readonly Ignore: number;
  readonly Place: number;
  readonly Stop: number;
  readonly InPlaceUpdate: number;
  readonly DestructiveUpdate: number;
  readonly Canary: number;
}

export interface PlanResult {
  /** The registered job, to compare with. */
  readonly previous?: Job;
  readonly JobModifyIndex: number;
  readonly DesiredTGUpdates: Readonly<Record<string, GroupUpdates>>;
  readonly FailedTGAllocs?: Readonly<Record<string, PlacementFailure>>;
}

export interface JobProgress {
  /** Set once nothing runs and nothing more will be placed. */
  readonly outcome?: "complete" | "failed" | "stopped";
  /** Allocations that have not ended. */
  readonly live: number;
  /** One sentence for each group that cannot be placed now. */
  readonly blocked: readonly string[];
  /** When the next failed allocation is replaced. */
  readonly rescheduleAtMs?: number;
}
