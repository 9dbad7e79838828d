import type { Release } from "@cgwarden/core";
import type { Job } from "@cgwarden/jobspec";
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
}

/**
 * Places jobs on this one node. A write resolves once it is durable and its evaluation has run; one that rejects has
 * changed nothing. Jobs come from `acceptJob`. A bad request rejects with a `UserError`.
 */
export interface Scheduler {
  readonly state: SchedulerState;
  /** Why `register` and `plan` would refuse `job`. */
  refusals(job: Job): string[];
  register(job: Job, options?: RegisterOptions): Promise<WriteResult>;
  /** What `register` would do. */
  plan(job: Job): Promise<PlanResult>;
  deregister(job: JobRef, options?: StopOptions & { readonly purge?: boolean }): Promise<WriteResult>;
  scale(job: JobRef, request: ScaleRequest): Promise<WriteResult>;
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

export interface ScaleRequest {
  readonly group: string;
  readonly count: number;
  readonly message?: string;
  readonly enforceIndex?: number;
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
