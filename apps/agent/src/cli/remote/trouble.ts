import type { AllocationStub } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireTaskEvent, WireTaskState } from "../../wire/tasks.ts";

export interface Failure {
  readonly allocation: AllocationStub;
  readonly task: string;
  readonly cause: WireTaskEvent;
}

/** The latest failure of a task that has failed for good, or keeps failing. */
export interface Trouble extends Failure {
  readonly isLoop: boolean;
}

export type Condition = "crash loop" | "failed" | "complete" | "";

/** Two failures within this make a crash loop. */
const LOOP_NANOSECONDS = 5 * 60e9;
/** How Nomad and the runner explain a restart that nobody asked for. */
const BY_POLICY = /^(Restart within policy|Exceeded allowed attempts)/;
const AFTERMATH: ReadonlySet<string> = new Set(["Alloc Unhealthy", "Killed", "Cleanup Failure"]);

export function isLive({ ClientStatus }: AllocationStub): boolean {
  return ClientStatus === "pending" || ClientStatus === "running";
}

/** The events that say why a task failed each time, oldest first. */
export function failuresOf(state: WireTaskState | undefined): WireTaskEvent[] {
  const events = state?.Events ?? [];
  const causes = events.flatMap((event, place) => {
    const isVerdict =
      event.Type === "Not Restarting" ||
      (event.Type === "Restarting" && BY_POLICY.test(event.Details?.restart_reason ?? ""));
    if (isVerdict) return events.slice(0, place).findLast(({ Type }) => !AFTERMATH.has(Type)) ?? [];
    return event.FailsTask ? event : [];
  });
  return [...new Set(causes)];
}

/** The latest first. */
export function allFailures(allocations: readonly AllocationStub[]): Failure[] {
  const failures = allocations.flatMap((allocation) =>
    Object.entries(allocation.TaskStates ?? {}).flatMap(([task, state]) =>
      failuresOf(state).map((cause) => ({ allocation, task, cause })),
    ),
  );
  return failures.sort((one, other) => other.cause.Time - one.cause.Time);
}

/** Of one job's allocations, those that run, and those that ended with nothing newer in their place. */
export function currentAllocations(allocations: readonly AllocationStub[]): AllocationStub[] {
  const version = allocations.reduce((newest, one) => Math.max(newest, one.JobVersion), 0);
  const placeOf = (one: AllocationStub): string => (one.JobType.startsWith("sys") ? one.NodeID : "") + one.Name;
  const oldestFirst = allocations.toSorted((one, other) => one.CreateIndex - other.CreateIndex);
  const newest = new Map(oldestFirst.map((one) => [placeOf(one), one]));
  return oldestFirst.filter(
    (one) =>
      one.DesiredStatus === "run" && (isLive(one) || (one.JobVersion === version && newest.get(placeOf(one)) === one)),
  );
}

/** What is wrong with one job's allocations now, the latest first. Rescheduling does not hide a loop. */
export function troublesOf(allocations: readonly AllocationStub[], nowNanoseconds: number): Trouble[] {
  const before = new Map(allocations.map((one) => [one.NextAllocation, one]));
  const troubles = currentAllocations(allocations).flatMap((current) => {
    const line: AllocationStub[] = [];
    let one: AllocationStub | undefined = current;
    for (; one?.JobVersion === current.JobVersion; one = before.get(one.ID)) line.push(one);
    return Object.entries(current.TaskStates ?? {}).flatMap(([task, state]) => {
      const [latest, earlier] = allFailures(line).filter((failure) => failure.task === task);
      if (!latest) return [];
      const goesOn = state.State === "dead" ? state.Failed && current.FollowupEvalID !== "" : true;
      // A task that waits out a long delay has not recovered.
      const until = state.State === "running" ? nowNanoseconds : latest.cause.Time;
      const isLoop = goesOn && earlier !== undefined && until - earlier.cause.Time < LOOP_NANOSECONDS;
      return isLoop || state.Failed ? { ...latest, isLoop } : [];
    });
  });
  return troubles.sort((one, other) => other.cause.Time - one.cause.Time);
}

/** What Nomad's `running` and `dead` leave unsaid. */
export function conditionOf(
  job: Pick<JobStub, "Status" | "Stop" | "JobSummary">,
  allocations: readonly AllocationStub[],
  nowNanoseconds: number,
): Condition {
  if (job.Stop) return "";
  if (job.Status !== "dead")
    return troublesOf(allocations, nowNanoseconds).some((one) => one.isLoop) ? "crash loop" : "";
  const ended = currentAllocations(allocations);
  if (ended.length > 0) return ended.every((one) => one.ClientStatus === "complete") ? "complete" : "failed";
  if (allocations.length > 0) return "";
  // Its allocations have been collected, and only their counts are left.
  const groups = Object.values(job.JobSummary?.Summary ?? {});
  if (groups.some(({ Failed, Complete }) => Failed > 0 && Complete === 0)) return "failed";
  return groups.some(({ Complete }) => Complete > 0) ? "complete" : "";
}
