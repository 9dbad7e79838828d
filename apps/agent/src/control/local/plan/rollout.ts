import type { Job } from "@cgwarden/jobspec";
import { groupOf } from "../../../model/placed-task.ts";
import type { Deployment, GroupDeployment, PlacedAllocation } from "../../../model/scheduler-records.ts";
import { awaitsPromotion } from "../../../model/scheduler-records.ts";
import { toMilliseconds } from "../../../model/units.ts";
import { canariesFor } from "./canaries.ts";
import { hasEnded, healthIn, isBatch, wantedCount } from "./plan.ts";
import { rescheduleDelay } from "./reschedule.ts";

/** The groups that a new version of `job` rolls out step by step. */
export function rolloutGroups(job: Job, allocations: readonly PlacedAllocation[]): [string, GroupDeployment][] {
  if (isBatch(job)) return [];
  return job.TaskGroups.flatMap((group): [string, GroupDeployment][] => {
    const DesiredTotal = wantedCount(job, group);
    if (!group.Update?.MaxParallel || DesiredTotal === 0) return [];
    const { AutoRevert, ProgressDeadline } = group.Update;
    const counts = { PlacedAllocs: 0, HealthyAllocs: 0, UnhealthyAllocs: 0 };
    return [
      [group.Name, { AutoRevert, ProgressDeadline, DesiredTotal, ...counts, ...canariesFor(job, group, allocations) }],
    ];
  });
}

export function describeRunning(groups: Deployment["TaskGroups"]): string {
  const waiting = Object.values(groups).filter(awaitsPromotion);
  if (waiting.length === 0) return "Deployment is running";
  return waiting.every(({ AutoPromote }) => AutoPromote)
    ? "Deployment is running pending automatic promotion"
    : "Deployment is running but requires manual promotion";
}

export interface RolloutInput {
  readonly deployment: Deployment;
  readonly allocations: readonly PlacedAllocation[];
  readonly canRevert: boolean;
  readonly nowMs: number;
  /** Nobody judged health before this, or the node took no work, so the time until then counts against no deadline. */
  readonly watchingSinceMs: number;
}

export interface Verdict extends Pick<Deployment, "Status" | "StatusDescription" | "TaskGroups"> {
  readonly revert: boolean;
  /** The groups whose canaries are to be promoted now. */
  readonly promotes: readonly string[];
  readonly deadlineMs: number;
}

/** Where an active deployment stands. A paused one only has its counts kept. */
export function judgeRollout(input: RolloutInput): Verdict {
  const { deployment } = input;
  const members = new Map(Object.keys(deployment.TaskGroups).map((name) => [name, [] as PlacedAllocation[]]));
  for (const allocation of input.allocations)
    if (allocation.DeploymentID === deployment.ID) members.get(allocation.TaskGroup)?.push(allocation);
  const groups = Object.entries(deployment.TaskGroups).map(([name, before]) => ({
    name,
    ...judgeGroup(input, before, members.get(name) ?? []),
  }));
  const TaskGroups = Object.fromEntries(groups.map(({ name, state }) => [name, state]));
  const failed = groups.find(({ failure }) => failure);
  const ended = { TaskGroups, revert: false, promotes: [], deadlineMs: Infinity };
  const { Status, StatusDescription } = deployment;
  if (Status === "paused") return { ...ended, Status, StatusDescription };
  if (failed?.failure)
    return { ...ended, Status: "failed", StatusDescription: failed.failure, revert: failed.state.AutoRevert };
  const waiting = groups.filter(({ state }) => awaitsPromotion(state));
  if (waiting.length === 0 && groups.every(({ state }) => hasEnoughHealthy(state))) {
    return { ...ended, Status: "successful", StatusDescription: "Deployment completed successfully" };
  }
  const deadlineMs = Math.min(...groups.map((group) => group.deadlineMs));
  const isReady = waiting.every(({ state }) => state.AutoPromote && hasEnoughHealthy(state));
  const promotes = isReady ? waiting.map(({ name }) => name) : [];
  return { ...ended, Status, StatusDescription, promotes, deadlineMs };
}

function hasEnoughHealthy(group: GroupDeployment): boolean {
  return group.HealthyAllocs >= (awaitsPromotion(group) ? (group.DesiredCanaries ?? 0) : group.DesiredTotal);
}

function judgeGroup(
  { deployment, nowMs, canRevert, watchingSinceMs }: RolloutInput,
  before: GroupDeployment,
  members: readonly PlacedAllocation[],
): { state: GroupDeployment; deadlineMs: number; failure?: string } {
  const unhealthy = members.filter((member) => healthIn(deployment, member) === false);
  const isWaiting = awaitsPromotion(before);
  const healthy = members.filter(
    (member) => member.DesiredStatus === "run" && healthIn(deployment, member) && !(isWaiting && hasEnded(member)),
  );
  const allowedMs = toMilliseconds(before.ProgressDeadline);
  const progressed =
    healthy.length > before.HealthyAllocs || (members.length > 0 && before.requireProgressByMs === undefined);
  const state: GroupDeployment = {
    ...before,
    PlacedAllocs: Math.max(before.PlacedAllocs, members.length),
    HealthyAllocs: healthy.length,
    UnhealthyAllocs: Math.max(before.UnhealthyAllocs, unhealthy.length),
    ...(isWaiting && members.length > 0 ? { PlacedCanaries: members.map(({ ID }) => ID) } : {}),
    ...(progressed && allowedMs > 0 ? { requireProgressByMs: nowMs + allowedMs } : {}),
  };
  // Healthy canaries may wait for ever. Should one be lost, its successor has the whole deadline.
  if (hasEnoughHealthy(state))
    return { state: isWaiting ? { ...state, requireProgressByMs: undefined } : state, deadlineMs: Infinity };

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
