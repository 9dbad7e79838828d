import type { Job } from "@cgwarden/jobspec";
import { isParent } from "../../../model/batch.ts";
import type { NodeStanding } from "../../../model/node-standing.ts";
import { type Deployment, type Evaluation, isActive, type JobRef } from "../../../model/scheduler-records.ts";
import type { JobProgress } from "../../../ports/scheduler.ts";
import { evaluateParent } from "../batch/parent.ts";
import type { Mismatch } from "../plan/feasibility.ts";
import type { NodeUsage } from "../plan/free-resources.ts";
import { hasEnded, isBatch, isFull, type Plan } from "../plan/plan.ts";
import { planJob } from "../plan/plan-job.ts";
import type { JobHead } from "../state/tables.ts";
import { queuedOf, recordEvaluations } from "./evaluations.ts";
import { addVersion, advanceDeployment, currentDeployment, refOf } from "./versions.ts";
import { amend, differs, stamp, type World } from "./world.ts";

export interface Evaluated {
  readonly plan: Plan;
  readonly evaluation: Evaluation | undefined;
}

function usageOf({ tables, node, foreign, random }: World): NodeUsage {
  return { held: tables.held, wanted: tables.wanted, resources: node.resources, foreign, random };
}

function closureOf({ isEligible }: NodeStanding): Mismatch | undefined {
  if (isEligible) return undefined;
  // Nomad's CLI shows only the constraint.
  const reason = "the node is ineligible for scheduling";
  return { filter: "constraint", constraint: reason, reason };
}

/** Plans for one job and applies the plan. With a `trigger`, there is an evaluation even if nothing changes. */
export function evaluate(world: World, start: JobHead, trigger?: string): Evaluated {
  const { tables, node, resolve } = world;
  if (isParent(tables.version(start).job))
    return { plan: evaluateParent(world, start, evaluate), evaluation: undefined };
  // A version's key is the index, so one made by this very request is not judged, and perhaps replaced, yet.
  const { revertTo } = start.current === tables.index ? {} : advanceDeployment(world, start);
  if (revertTo) {
    tables.index++;
    return evaluate(world, addVersion(world, revertTo), trigger ?? "deployment-watcher");
  }
  const { job } = tables.version(start);
  const deployment = currentDeployment(world, start);
  const running = deployment && isActive(deployment) ? deployment : undefined;
  const allocations = [...tables.of(start).allocations.values()];
  const plan = planJob({
    job,
    allocations,
    deployment,
    jobAt: (index) => tables.all.versions.get(`${index}`)?.job,
    closure: closureOf(tables.standing),
    node,
    resolve,
    usage: usageOf(world),
    nowMs: world.clock.now(),
  });
  const evaluation = recordEvaluations(world, job, plan, { trigger, DeploymentID: running?.ID });
  applyPlan(world, job, plan, evaluation?.ID ?? "", running);
  recordProgress(world, start, plan, advanceDeployment(world, start).deadlineMs);
  return { plan, evaluation };
}

export function evaluateJob(world: World, job: JobRef): void {
  const head = world.tables.head(job);
  if (head && !world.draining) evaluate(world, head);
}

/**
 * Gives freed room to the jobs that wait: those that were promised it first, then by priority and age. It returns the
 * jobs that it evaluated.
 */
export function evaluateWaiting(world: World): JobRef[] {
  const { tables } = world;
  const usage = usageOf(world);
  const mayFit = (head: JobHead): boolean =>
    head.deferred || head.awaited.some((demand) => !tables.held.shortage(demand, usage));
  const evaluated: JobRef[] = [];
  for (const head of tables.waiting.inTurn(mayFit)) {
    evaluateJob(world, head);
    evaluated.push(head);
  }
  return evaluated;
}

function applyPlan(world: World, Job: Job, plan: Plan, EvalID: string, deployment: Deployment | undefined): void {
  const joins = (group: string): string | undefined =>
    deployment && Object.hasOwn(deployment.TaskGroups, group) ? deployment.ID : undefined;
  for (const { allocation, description } of plan.stops) {
    amend(world, "allocations", allocation, { DesiredStatus: "stop", DesiredDescription: description });
  }
  for (const { allocation, resources } of plan.updates) {
    const DeploymentID = joins(allocation.TaskGroup);
    // `EvalID` comes first, as it differs and so spares comparing two jobs for each allocation.
    amend(world, "allocations", allocation, { EvalID, Job, AllocatedResources: resources, DeploymentID });
  }
  for (const { job, isCanary, group, name, resources, previous, reschedules } of plan.placements) {
    const { ID } = world.tables.put("allocations", {
      ID: world.newId(),
      Name: name,
      ...refOf(Job),
      ...stamp(world),
      Job: job,
      TaskGroup: group.Name,
      NodeID: world.node.ID,
      EvalID,
      AllocatedResources: resources,
      DesiredStatus: "run",
      DesiredDescription: "",
      DeploymentID: job === Job ? joins(group.Name) : undefined,
      ...(isCanary && { isCanary }),
      PreviousAllocation: previous?.ID,
      reschedules,
      state: { ClientStatus: "pending", ClientDescription: "", TaskStates: {} },
    });
    if (previous) amend(world, "allocations", previous, { NextAllocation: ID });
  }
}

function recordProgress(world: World, head: JobHead, plan: Plan, deadlineMs: number): void {
  const { tables } = world;
  const { job } = tables.version(head);
  const allocations = [...tables.of(head).allocations.values()];
  const holders = allocations.filter(({ DesiredStatus }) => DesiredStatus === "run");
  const live = allocations.filter((allocation) => !hasEnded(allocation)).length;
  const groups = [...plan.groups];
  const waits = plan.later.length > 0 || groups.some(([, { queued }]) => queued > 0);
  const rescheduleAtMs = plan.later.reduce((soonest, { dueMs }) => Math.min(soonest, dueMs), Infinity);
  const failed = holders.some(({ state }) => state.ClientStatus === "failed");
  const progress: JobProgress = {
    live,
    blocked: groups.flatMap(([name, { failure }]) =>
      failure ? `Group "${name}" cannot be placed: ${failure.reason}.` : [],
    ),
    ...(live > 0 || waits ? {} : { outcome: job.Stop ? "stopped" : failed ? "failed" : "complete" }),
    ...(plan.later.length > 0 ? { rescheduleAtMs } : {}),
  };
  const wakeAtMs = plan.deferred && isFull(plan) ? world.clock.now() : Math.min(rescheduleAtMs, deadlineMs);
  const finished = progress.outcome !== undefined && (job.Stop || isBatch(job));
  const fields = {
    Status: holders.some((holder) => !hasEnded(holder)) ? "running" : waits ? "pending" : "dead",
    progress,
    queued: queuedOf(plan),
    awaited: plan.awaited,
    deferred: plan.deferred,
    wakeAtMs: Number.isFinite(wakeAtMs) ? wakeAtMs : undefined,
    finishedAtMs: finished ? (head.finishedAtMs ?? world.clock.now()) : undefined,
  };
  if (differs(head, fields)) tables.put("jobs", { ...head, ...fields, ModifyIndex: tables.index });
}
