import type { Job } from "@cgwarden/jobspec";
import type { Deployment, JobRef, JobVersion } from "../../../model/scheduler-records.ts";
import { isActive } from "../../../model/scheduler-records.ts";
import { wallTime } from "../../../util/steady-clock.ts";
import { sameSpec } from "../plan/compare.ts";
import { describeRunning, judgeRollout, rolloutGroups } from "../plan/rollout.ts";
import type { JobHead } from "../state/tables.ts";
import { registeredHead, versionsOf } from "../state/view.ts";
import { amend, stamp, type World } from "./world.ts";

export function refOf(job: Job): JobRef {
  return { Namespace: job.Namespace, JobID: job.ID };
}

/** Makes `version` the job's latest, and starts its deployment in place of any that runs. */
export function addVersion(world: World, version: JobVersion): JobHead {
  const { tables } = world;
  const { index } = tables;
  const ref = refOf(version.job);
  const registered = registeredHead(tables, ref);
  const previous = registered && tables.version(registered).job;
  const job: Job = {
    ...version.job,
    Status: version.job.Stop ? "dead" : "running",
    Stable: false,
    Version: previous ? previous.Version + 1 : 0,
    SubmitTime: wallTime(world.clock.now()) * 1e6,
    CreateIndex: previous?.CreateIndex ?? index,
    ModifyIndex: index,
    JobModifyIndex: index,
  };
  tables.put("versions", { ...version, job });
  startDeployment(world, job);
  const fresh = { purged: false, Status: "pending", progress: { live: 0, blocked: [] }, queued: {}, deferred: false };
  const key = tables.head(ref)?.key ?? `${index}`;
  const head = registered ?? { ...ref, ...fresh, key, forgotten: [], scaling: [], awaited: [] };
  return tables.put("jobs", { ...head, current: index, ModifyIndex: index });
}

function startDeployment(world: World, job: Job): void {
  const reason = job.Stop ? "Cancelled because job is stopped" : "Cancelled due to newer version of job";
  const { deployments, allocations } = world.tables.of(refOf(job));
  for (const deployment of deployments.values()) {
    if (!isActive(deployment)) continue;
    amend(world, "deployments", deployment, { Status: "cancelled", StatusDescription: reason });
  }
  const groups = world.rollsOut ? rolloutGroups(job, [...allocations.values()]) : [];
  if (groups.length === 0) return;
  const TaskGroups = Object.fromEntries(groups);
  world.tables.put("deployments", {
    ID: world.newId(),
    ...refOf(job),
    ...stamp(world),
    JobVersion: job.Version,
    JobModifyIndex: job.JobModifyIndex,
    JobCreateIndex: job.CreateIndex,
    Status: "running",
    StatusDescription: describeRunning(TaskGroups),
    TaskGroups,
  });
}

export function currentDeployment({ tables }: World, head: JobHead): Deployment | undefined {
  return [...tables.of(head).deployments.values()].find(({ JobModifyIndex }) => JobModifyIndex === head.current);
}

/** Records where the job's deployment stands. It returns the version to go back to, or when to look again. */
export function advanceDeployment(
  world: World,
  head: JobHead,
): { revertTo?: JobVersion | undefined; deadlineMs: number } {
  const { tables } = world;
  const deployment = currentDeployment(world, head);
  if (!deployment || !isActive(deployment)) return { deadlineMs: Infinity };
  const current = tables.version(head);
  const { target, remark } = findWayBack(world, head);
  const { isEligible, eligibleSinceMs } = tables.standing;
  const { revert, promotes, deadlineMs, ...fields } = judgeRollout({
    deployment,
    allocations: [...tables.of(head).allocations.values()],
    canRevert: target !== undefined,
    nowMs: world.clock.now(),
    watchingSinceMs: isEligible ? Math.max(world.startedAtMs, eligibleSinceMs) : Infinity,
  });
  const StatusDescription = fields.StatusDescription + (revert ? remark : "");
  const judged = amend(world, "deployments", deployment, { ...fields, StatusDescription });
  if (promotes.length > 0) promote(world, judged, promotes);
  if (fields.Status === "successful") tables.put("versions", { ...current, job: { ...current.job, Stable: true } });
  return { revertTo: revert ? target : undefined, deadlineMs };
}

/** Makes the canaries of `groups` regular allocations. The job's next plan stops those whose slots they take. */
export function promote(world: World, deployment: Deployment, groups: readonly string[]): void {
  for (const allocation of world.tables.of(deployment).allocations.values()) {
    const { DeploymentID, DesiredStatus, TaskGroup } = allocation;
    if (DeploymentID === deployment.ID && DesiredStatus === "run" && groups.includes(TaskGroup))
      amend(world, "allocations", allocation, { isCanary: false });
  }
  const TaskGroups = Object.fromEntries(
    Object.entries(deployment.TaskGroups).map(([name, group]) => [
      name,
      groups.includes(name) ? { ...group, Promoted: true } : group,
    ]),
  );
  const description = deployment.Status === "running" && { StatusDescription: describeRunning(TaskGroups) };
  amend(world, "deployments", deployment, { TaskGroups, ...description });
}

/** The version that `auto_revert` would go back to, and what a failed deployment says about it. */
export function findWayBack({ tables }: World, head: JobHead): { target: JobVersion | undefined; remark: string } {
  const stable = versionsOf(tables, head).find(({ job }) => job.Stable);
  // Going back to the very same job would fail again, for ever.
  const target = stable && !sameSpec(stable.job, tables.version(head).job) ? stable : undefined;
  return { target, remark: describeRevert(stable, target) };
}

function describeRevert(stable: JobVersion | undefined, target: JobVersion | undefined): string {
  if (target) return ` - rolling back to job version ${target.job.Version}`;
  if (!stable) return " - no stable job version to auto revert to";
  return ` - not rolling back to stable job version ${stable.job.Version} as current job has same specification`;
}
