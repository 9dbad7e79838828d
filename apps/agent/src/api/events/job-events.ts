import { isDeepStrictEqual } from "node:util";
import type { Job } from "@cgwarden/jobspec";
import type { NodeIdentity } from "../../model/node.ts";
import type { Deployment, Evaluation, JobRef, PlacedAllocation } from "../../model/scheduler-records.ts";
import type { SchedulerState } from "../../ports/scheduler.ts";
import { wireAllocation } from "../../wire/allocation.ts";
import type { StreamEvent } from "../../wire/events.ts";
import { wireDeployment, wireEvaluation } from "../../wire/progress.ts";

/** A job and what belongs to it, at one moment. */
export interface JobRecords {
  readonly ref: JobRef;
  readonly job: Job | undefined;
  readonly evaluations: readonly Evaluation[];
  readonly deployments: readonly Deployment[];
  readonly allocations: readonly PlacedAllocation[];
}

export function readRecords(state: SchedulerState, { Namespace, JobID }: JobRef): JobRecords {
  const ref = { Namespace, JobID };
  const [evaluations, deployments] = [state.evaluations(ref), state.deployments(ref)];
  return { ref, job: state.job(ref), evaluations, deployments, allocations: state.allocations(ref) };
}

/**
 * The events that lead from `before` to `after`. Nomad names an event for the write that caused it, so a placement, a stop
 * and the success of a deployment are each a `PlanResult`.
 * Without `index`, each has that of its record's last change.
 */
export function jobEvents(
  before: JobRecords | undefined,
  after: JobRecords,
  node: NodeIdentity,
  index?: number,
): StreamEvent[] {
  const { Namespace, JobID } = after.ref;
  const about = ({ ID, ModifyIndex }: Pick<Job, "ID" | "ModifyIndex">) => ({
    Key: ID,
    Namespace,
    Index: index ?? ModifyIndex,
  });
  const events: StreamEvent[] = [];
  const job = after.job ?? before?.job;
  const Type = jobEventType(before?.job, after.job);
  if (job && Type) {
    const payload = (): object => (after.job ? { Job: job } : { Job: job, Deleted: true });
    events.push({ Topic: "Job", Type, ...about(job), FilterKeys: null, payload });
  }
  for (const [, now] of changes(before?.evaluations, after.evaluations)) {
    const FilterKeys = [JobID, now.DeploymentID ?? ""];
    const payload = (): object => ({ Evaluation: wireEvaluation(now) });
    events.push({ Topic: "Evaluation", Type: "EvaluationUpdated", ...about(now), FilterKeys, payload });
  }
  for (const [old, now] of changes(before?.deployments, after.deployments)) {
    const payload = (): object => ({ Deployment: wireDeployment(now) });
    events.push({
      Topic: "Deployment",
      Type: deploymentEventType(old, now),
      ...about(now),
      FilterKeys: [JobID],
      payload,
    });
  }
  for (const [old, now] of changes(before?.allocations, after.allocations)) {
    const FilterKeys = [JobID, now.DeploymentID ?? ""];
    const payload = (): object => ({ Allocation: { ...wireAllocation(now, node), Job: undefined } });
    events.push({ Topic: "Allocation", Type: allocationEventType(old, now), ...about(now), FilterKeys, payload });
  }
  return events;
}

/** Stamps that move with any write, and what no reader is shown. */
const UNSEEN = { ModifyIndex: 0, modifiedAtMs: 0, createdAtMs: 0, collected: false };

/** Each row that is new or different, oldest first, with what it was. */
function changes<Row extends { readonly ID: string }>(
  before: readonly Row[] | undefined,
  after: readonly Row[],
): (readonly [Row | undefined, Row])[] {
  const earlier = new Map(before?.map((row) => [row.ID, row]));
  return after
    .map((now) => [earlier.get(now.ID), now] as const)
    .filter(([old, now]) => old !== now && !(old && isDeepStrictEqual({ ...old, ...UNSEEN }, { ...now, ...UNSEEN })))
    .reverse();
}

function jobEventType(old: Job | undefined, now: Job | undefined): string | undefined {
  if (!now) return "JobDeregistered";
  if (old?.JobModifyIndex !== now.JobModifyIndex) return now.Stop ? "JobDeregistered" : "JobRegistered";
  if (old.Status !== now.Status) return now.Status === "running" ? "PlanResult" : "AllocationUpdated";
  return old.Stable === now.Stable ? undefined : "PlanResult";
}

function deploymentEventType(old: Deployment | undefined, now: Deployment): string {
  if (!old || now.Status === "successful" || now.Status === "cancelled")
    return now.Status === "failed" ? "DeploymentStatusUpdate" : "PlanResult";
  const differs = (field: string): boolean =>
    Object.entries(now.TaskGroups).some(
      ([name, group]) => Reflect.get(group, field) !== Reflect.get(old.TaskGroups[name] ?? {}, field),
    );
  if (differs("Promoted")) return "DeploymentPromotion";
  if (old.Status !== now.Status || old.StatusDescription !== now.StatusDescription) return "DeploymentStatusUpdate";
  return differs("PlacedAllocs") ? "PlanResult" : "AllocationUpdated";
}

function allocationEventType(old: PlacedAllocation | undefined, now: PlacedAllocation): string {
  const isReport = old ? !isDeepStrictEqual(old.state, now.state) : Object.keys(now.state.TaskStates).length > 0;
  return isReport ? "AllocationUpdated" : "PlanResult";
}
