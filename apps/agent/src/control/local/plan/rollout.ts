import type { Job } from "@cgwarden/jobspec";
import { groupOf } from "../../../model/placed-task.ts";
import type { Deployment, GroupDeployment, PlacedAllocation } from "../../../model/scheduler-records.ts";
import { toMilliseconds } from "../../../model/units.ts";
import { hasEnded, healthIn, isBatch, wantedCount } from "./plan.ts";
import { rescheduleDelay } from "./reschedule.ts";

/** The groups that a new version of `job` rolls out step by step. */
export function rolloutGroups(job: Job): [string, GroupDeployment][] {
  if (isBatch(job)) return [];
  return job.TaskGroups.flatMap((group): [string, GroupDeployment][] => {
    const DesiredTotal = wantedCount(job, group);
    if (!group.Update?.MaxParallel || DesiredTotal === 0) return [];
    const { AutoRevert, ProgressDeadline } = group.Update;
    const counts = { PlacedAllocs: 0, HealthyAllocs: 0, UnhealthyAllocs: 0 };
    return [[group.Name, { AutoRevert, ProgressDeadline, DesiredTotal, ...counts }]];
  });
}

export interface RolloutInput {
  readonly deployment: Deployment;
  readonly allocations: readonly PlacedAllocation[];
  readonly canRevert: boolean;
  readonly nowMs: number;
  /** Nobody judged health before this, so the time until then counts against no deadline. */
  readonly watchingSinceMs: number;
}

export interface Verdict extends Pick<Deployment, "Status" | "StatusDescription" | "TaskGroups"> {
  readonly revert: boolean;
  readonly deadlineMs: number;
}

/** Where a running deployment stands. */
export function judgeRollout(input: RolloutInput): Verdict {
  const { deployment } = input;
  const members = input.allocations.filter(({ DeploymentID }) => DeploymentID === deployment.ID);
  const groups = Object.entries(deployment.TaskGroups).map(([name, before]) => {
    const own = members.filter(({ TaskGroup }) => TaskGroup === name);
    return { name, ...judgeGroup(input, before, own) };
  });
  const TaskGroups = Object.fromEntries(groups.map(({ name, state }) => [name, state]));
  const failed = groups.find(({ failure }) => failure);
  const ended = { TaskGroups, revert: false, deadlineMs: Infinity };
  if (failed?.failure)
    return { ...ended, Status: "failed", StatusDescription: failed.failure, revert: failed.state.AutoRevert };
  if (groups.every(({ state }) => state.HealthyAllocs >= state.DesiredTotal)) {
    return { ...ended, Status: "successful", StatusDescription: "Deployment completed successfully" };
  }
  const deadlineMs = Math.min(...groups.map((group) => group.deadlineMs));
  return { ...ended, Status: "running", StatusDescription: deployment.StatusDescription, deadlineMs };
}

function judgeGroup(
  { deployment, nowMs, canRevert, watchingSinceMs }: RolloutInput,
  before: GroupDeployment,
  members: readonly PlacedAllocation[],
): { state: GroupDeployment; deadlineMs: number; failure?: string } {
  const unhealthy = members.filter((member) => healthIn(deployment, member) === false);
  const healthy = members.filter((member) => member.DesiredStatus === "run" && healthIn(deployment, member));
  const allowedMs = toMilliseconds(before.ProgressDeadline);
  const progressed = healthy.length > before.HealthyAllocs || (members.length > 0 && before.PlacedAllocs === 0);
  const state: GroupDeployment = {
    ...before,
    PlacedAllocs: Math.max(before.PlacedAllocs, members.length),
    HealthyAllocs: healthy.length,
    UnhealthyAllocs: Math.max(before.UnhealthyAllocs, unhealthy.length),
    ...(progressed && allowedMs > 0 ? { requireProgressByMs: nowMs + allowedMs } : {}),
  };
  if (healthy.length >= state.DesiredTotal) return { state, deadlineMs: Infinity };

  const deadlineMs = Math.max(state.requireProgressByMs ?? Infinity, watchingSinceMs + allowedMs);
  const patient = allowedMs > 0 && !(state.AutoRevert && canRevert);
  const hopeless = (member: PlacedAllocation): boolean =>
    member.DesiredStatus === "run" && !(patient && mayBeReplaced(member, nowMs));
  if (unhealthy.some(hopeless)) return { state, deadlineMs, failure: "Failed due to unhealthy allocations" };
  if (nowMs >= deadlineMs) return { state, deadlineMs, failure: "Failed due to progress deadline" };
  return { state, deadlineMs };
}

/** Only an allocation that fails is rescheduled; one that merely missed its deadline stays as it is. */
function mayBeReplaced(allocation: PlacedAllocation, nowMs: number): boolean {
  const failing = hasEnded(allocation) || Object.values(allocation.state.TaskStates).some(({ Failed }) => Failed);
  const { ReschedulePolicy } = groupOf(allocation);
  return (
    failing && rescheduleDelay(ReschedulePolicy, allocation.reschedules, allocation.endedAtMs ?? nowMs) !== undefined
  );
}
