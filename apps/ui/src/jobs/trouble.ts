import type { Allocation, Deployment, JobStub } from "../api/records.ts";
import { KEPT_MS } from "../figures/history.ts";
import { counted } from "../format.ts";

export interface Trouble {
  readonly tone: "bad" | "warn";
  readonly text: string;
}

export function allocationTrouble(allocation: Allocation, nowMs = Date.now()): Trouble | undefined {
  const { DesiredStatus, ClientStatus, NextAllocation, TaskStates, DeploymentStatus } = allocation;
  if (DesiredStatus !== "run" || NextAllocation || ClientStatus === "complete") return undefined;
  const events = Object.values(TaskStates ?? {}).flatMap(({ Events }) => Events);
  const recent = events.filter(({ Time }) => ClientStatus === "failed" || nowMs - Time / 1e6 < KEPT_MS);
  const count = (type: string): number => recent.filter(({ Type }) => Type === type).length;
  if (count("Out Of Memory") > 0) return { tone: "bad", text: "killed for lack of memory" };
  if (ClientStatus === "failed") return { tone: "bad", text: "a task has failed" };
  if (count("Restarting") > count("Restart Signaled")) return { tone: "bad", text: "crashed in the last 10 minutes" };
  return DeploymentStatus?.Healthy === false ? { tone: "bad", text: "unhealthy" } : undefined;
}

export function awaitsPromotion({ Status, TaskGroups }: Deployment): boolean {
  return (
    Status === "running" && Object.values(TaskGroups).some((group) => group.DesiredCanaries > 0 && !group.Promoted)
  );
}

export function sumOf({ JobSummary }: JobStub, column: "Queued" | "Running" | "Starting"): number {
  return Object.values(JobSummary?.Summary ?? {}).reduce((sum, group) => sum + group[column], 0);
}

/** `deployment` is the job's latest. */
export function jobTrouble(
  job: JobStub,
  ofAllocations: Trouble | undefined,
  deployment?: Deployment,
): Trouble | undefined {
  if (job.Stop) return undefined;
  if (ofAllocations) return ofAllocations;
  if (deployment?.Status === "failed") return { tone: "bad", text: "its deployment failed" };
  const queued = sumOf(job, "Queued");
  if (queued > 0) return { tone: "warn", text: `${counted(queued, "allocation")} cannot be placed` };
  return deployment && awaitsPromotion(deployment) ? { tone: "warn", text: "waits for promotion" } : undefined;
}

export function gravity(trouble: Trouble | undefined): number {
  return trouble ? { warn: 1, bad: 2 }[trouble.tone] : 0;
}

/** On a node of a cluster, `Status` is only what it was when the job was placed. */
export function statusOf({ Status, Stop }: Pick<JobStub, "Status" | "Stop">, running: number): string {
  if (Stop) return "stopped";
  return running > 0 ? "running" : Status === "dead" ? "ended" : Status;
}

export function kindOf(job: Pick<JobStub, "Periodic" | "ParameterizedJob" | "ParentID" | "Type">): string {
  return job.ParentID ? job.Type : job.Periodic ? "periodic" : job.ParameterizedJob ? "parameterized" : job.Type;
}
