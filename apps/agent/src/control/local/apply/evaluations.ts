import type { Job } from "@cgwarden/jobspec";
import type { Evaluation, PlacementFailure } from "../../../model/scheduler-records.ts";
import { isFull, type Plan } from "../plan/plan.ts";
import { refOf } from "./versions.ts";
import { amend, stamp, type World } from "./world.ts";

function create(world: World, job: Job, fields: Partial<Evaluation> & { TriggeredBy: string }): Evaluation {
  const { Type, Priority, JobModifyIndex } = job;
  const base = { ID: world.newId(), ...refOf(job), ...stamp(world), Type, Priority, JobModifyIndex };
  return world.tables.put("evaluations", { ...base, Status: "pending", StatusDescription: "", ...fields });
}

export function failuresOf(plan: Plan): Record<string, PlacementFailure> | undefined {
  const failures = [...plan.groups].flatMap(([name, { failure }]) => (failure ? [[name, failure] as const] : []));
  return failures.length > 0 ? Object.fromEntries(failures) : undefined;
}

export function queuedOf(plan: Plan): Record<string, number> {
  return Object.fromEntries([...plan.groups].map(([name, { queued }]) => [name, queued]));
}

/**
 * Writes the evaluations that tell of `plan`, and returns the one that its changes belong to. A job has at most one
 * that is blocked and one that is deferred; a request, named by `trigger`, takes the place of both.
 */
export function recordEvaluations(
  world: World,
  job: Job,
  plan: Plan,
  { trigger, DeploymentID }: { readonly trigger: string | undefined; readonly DeploymentID: string | undefined },
): Evaluation | undefined {
  const open = [...world.tables.of(refOf(job)).evaluations.values()].filter(isOpen);
  let blocked = open.find(({ Status }) => Status === "blocked");
  let active = open.find(({ Status, waitUntilMs }) => Status === "pending" && waitUntilMs === undefined);
  const FailedTGAllocs = failuresOf(plan);
  const changes = plan.stops.length + plan.updates.length + plan.placements.length;
  if (trigger) {
    const superseded = { Status: "canceled", StatusDescription: "canceled by a later evaluation" } as const;
    for (const earlier of [blocked, active]) if (earlier) amend(world, "evaluations", earlier, superseded);
    blocked = undefined;
    active = create(world, job, { TriggeredBy: trigger });
  } else if (!active && !blocked && (changes > 0 || FailedTGAllocs)) {
    const rescheduling = plan.placements.some(({ reschedules }) => reschedules.length > 0);
    const TriggeredBy = rescheduling ? "alloc-failure" : DeploymentID ? "deployment-watcher" : "node-update";
    active = create(world, job, { TriggeredBy });
  }

  const outcome = { FailedTGAllocs, QueuedAllocations: queuedOf(plan), DeploymentID };
  if (FailedTGAllocs) {
    const StatusDescription = "created to place remaining allocations";
    blocked ??= create(world, job, { TriggeredBy: "queued-allocs", StatusDescription, PreviousEval: active?.ID });
  }
  if (blocked) amend(world, "evaluations", blocked, { ...outcome, Status: FailedTGAllocs ? "blocked" : "complete" });
  recordFollowUps(world, job, plan, open);
  if (!active) return blocked;
  return amend(world, "evaluations", active, {
    ...outcome,
    Status: plan.deferred ? "pending" : "complete",
    StatusDescription: plan.deferred && !isFull(plan) ? "waiting for stopping allocations to end" : "",
    BlockedEval: FailedTGAllocs && blocked?.ID,
  });
}

export function isOpen({ Status }: Evaluation): boolean {
  return Status === "pending" || Status === "blocked";
}

function recordFollowUps(world: World, job: Job, plan: Plan, open: readonly Evaluation[]): void {
  const awaited = new Set(plan.later.map(({ allocation }) => allocation.FollowupEvalID));
  for (const evaluation of open) {
    if (evaluation.waitUntilMs === undefined || awaited.has(evaluation.ID)) continue;
    amend(world, "evaluations", evaluation, {
      Status: evaluation.waitUntilMs <= world.clock.now() ? "complete" : "canceled",
    });
  }
  for (const { allocation, dueMs } of plan.later) {
    if (allocation.FollowupEvalID) continue;
    const StatusDescription = "created for delayed rescheduling";
    const { ID } = create(world, job, { TriggeredBy: "alloc-failure", StatusDescription, waitUntilMs: dueMs });
    amend(world, "allocations", allocation, { FollowupEvalID: ID });
  }
}
