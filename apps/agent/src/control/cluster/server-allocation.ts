import type { Job } from "@cgwarden/jobspec";
import type { Allocation } from "../../model/allocation.ts";
import type { NodeClock } from "../../util/steady-clock.ts";

/** An allocation as a server sends it. Empty fields are left out. */
export interface ServerAllocation extends Allocation {
  /** Grows when the servers change it, but not when this node reports on it. */
  readonly AllocModifyIndex: number;
  /** Also `lost` and `unknown`, which servers set when they do not hear from the node. */
  readonly ClientStatus?: string;
  readonly DeploymentStatus?: { readonly Canary?: boolean } | null;
  /** Unix nanoseconds. */
  readonly CreateTime?: number | bigint;
}

const LARGE_JOB_LENGTH = 256 * 1024;
const largeJobs = new WeakMap<Job, boolean>();

export function isLarge(job: Job): boolean {
  if (!largeJobs.has(job)) largeJobs.set(job, JSON.stringify(job).length > LARGE_JOB_LENGTH);
  return largeJobs.get(job) === true;
}

/** Whether the servers count it as over, and so may have replaced it. */
export function hasEnded({ ClientStatus = "" }: ServerAllocation): boolean {
  return ["complete", "failed", "lost"].includes(ClientStatus);
}

/** Keeps what the runner needs. Scores, task histories and workload identities stay out of the store and the API. */
export function toAllocation(sent: ServerAllocation, clock: NodeClock): Allocation {
  const { ID, Name, Namespace, JobID, Job, TaskGroup, DesiredTransition, DeploymentID, PreviousAllocation } = sent;
  const { Tasks, Shared } = sent.AllocatedResources;
  const nowMs = clock.now();
  return {
    PreemptedAllocations: sent.PreemptedAllocations,
    createdAtMs: sent.CreateTime ? Number(sent.CreateTime) / 1e6 + nowMs - clock.wallTime(nowMs) : nowMs,
    ...{ ID, Name, Namespace, JobID, Job, TaskGroup, DesiredTransition, DeploymentID, PreviousAllocation },
    AllocatedResources: { Tasks, Shared: Shared ?? {} },
    DesiredStatus: hasEnded(sent) && sent.DesiredStatus === "run" ? "stop" : sent.DesiredStatus,
    judgeByMigrate: true,
    ...(sent.DeploymentStatus?.Canary && { isCanary: true }),
  };
}
