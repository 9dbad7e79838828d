import { setTimeout as sleep } from "node:timers/promises";
import { awaitsPromotion } from "../../model/scheduler-records.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import type { WireDeployment, WireEvaluation } from "../../wire/progress.ts";
import { CommandFailure, EXIT_BAD_INPUT, EXIT_FAILED } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { type ApiClient, unlessAbsent } from "./api-client.ts";
import { type JobAddress, jobAddress } from "./find.ts";
import { localTime, say, shortId } from "./print.ts";
import { stderrTail } from "./stderr-tail.ts";
import { allFailures, currentAllocations, isLive, troublesOf } from "./trouble.ts";

/** With more allocations than this, only events that mean trouble are shown. */
const FEW = 10;
const ROUTINE_EVENTS: ReadonlySet<string> = new Set(["Received", "Task Setup", "Started", "Killing", "Killed"]);
const PAUSE_MS = 100;

/**
 * Shows what follows from a write, until the job is healthy, waits for a promotion, or has started where nothing
 * judges its health. It rejects if the job fails or cannot be placed.
 */
export async function followRollout(api: ApiClient, job: JobAddress, evaluationId: string): Promise<void> {
  const first = await api.get<WireEvaluation>(`evaluation/${evaluationId}`, job.scope);
  let outcome: string | undefined;
  let hasDeployment = false;
  const last = await follow(api, job, first.CreateTime, async (_, progress) => {
    const evaluation = await api.get<WireEvaluation>(`evaluation/${evaluationId}`, job.scope);
    if (evaluation.Status === "pending") return false;
    refuseUnplaced(job, evaluation);
    hasDeployment = Boolean(evaluation.DeploymentID);
    if (hasDeployment) {
      outcome = judgeDeployment(job, await api.get(`deployment/${evaluation.DeploymentID}`, job.scope), progress);
      return outcome !== undefined;
    }
    // Read after the evaluation, so that what it placed is among them.
    const allocations = await api.get<AllocationStub[]>(`${job.path}/allocations`, job.scope);
    if (!judgeAllocations(job, allocations, first.CreateTime, progress)) return false;
    const hasPlaced = allocations.some(({ CreateTime }) => CreateTime >= first.CreateTime);
    outcome = hasPlaced ? "has started" : await explainIdleness(api, job, allocations);
    return true;
  });
  // A failure that came since the verdict has been shown, and must not be followed by good news.
  if (!hasDeployment) refuseFailed(job, last, first.CreateTime);
  say(`Job "${job.id}" ${outcome}.`);
}

/** What to say of a job when a write has started nothing. It rejects if the job stays failed. */
export async function explainIdleness(
  api: ApiClient,
  job: JobAddress,
  allocations: readonly AllocationStub[],
  failureStatus: number = EXIT_FAILED,
): Promise<string> {
  const current = currentAllocations(allocations);
  if (current.some(isLive)) return "is running, and nothing new was started";
  if (current.length === 0) return "has nothing to run";
  const again = `so nothing was started. To run it anew, change it or first do "cgwarden job stop --purge ${job.id}"`;
  if (current.every(({ ClientStatus }) => ClientStatus === "complete")) return `had already finished, ${again}`;
  const [trouble] = troublesOf(allocations, Date.now() * 1e6);
  if (trouble) process.stderr.write(await stderrTail(api, trouble.allocation, trouble.task));
  const next = current.some(({ FollowupEvalID }) => FollowupEvalID) ? "and waits to be rescheduled" : again;
  throw new CommandFailure(printable(`Job "${job.id}" had already failed, ${next}.`), failureStatus);
}

/** The same, from now on, for a deployment that is under way. */
export async function followDeployment(api: ApiClient, { ID, JobID, Namespace }: WireDeployment): Promise<void> {
  const job = jobAddress(JobID, Namespace);
  let outcome: string | undefined;
  await follow(api, job, Date.now() * 1e6, async (_, progress) => {
    outcome = judgeDeployment(job, await api.get(`deployment/${ID}`, job.scope), progress);
    return outcome !== undefined;
  });
  say(`Job "${job.id}" ${outcome}.`);
}

export function refuseUnplaced(job: JobAddress, evaluation: WireEvaluation): void {
  const failures = placementFailures(evaluation);
  if (failures.length === 0) return;
  const outcome = `Job "${printable(job.id)}" is registered. What does not fit waits, and starts when it does.`;
  throw new CommandFailure([...failures.map(printable), outcome].join("\n"), EXIT_BAD_INPUT);
}

/** Shows the allocations that `concerns` picks, until they have ended. */
export async function followStop(
  api: ApiClient,
  job: JobAddress,
  evaluationId: string,
  concerns: (allocation: AllocationStub) => boolean,
): Promise<void> {
  const evaluation = evaluationId
    ? await unlessAbsent(api.get<WireEvaluation>(`evaluation/${evaluationId}`, job.scope))
    : undefined;
  await follow(
    api,
    job,
    evaluation?.CreateTime ?? Date.now() * 1e6,
    async (allocations) => !allocations.filter(concerns).some(isLive),
  );
}

export function placementFailures({ FailedTGAllocs }: Pick<WireEvaluation, "FailedTGAllocs">): string[] {
  return Object.entries(FailedTGAllocs ?? {}).map(([group, failure]) => {
    const causes = Object.keys({ ...failure.ConstraintFiltered, ...failure.DimensionExhausted }).join(", ");
    const reason = failure.Reason ?? `no node fits${causes && ` (${causes})`}`;
    return `Group "${group}" cannot place ${failure.CoalescedFailures + 1}: ${reason}`;
  });
}

/** Shows events and failures until `isDone`, and returns the allocations as it last showed them. */
export async function follow(
  api: ApiClient,
  job: JobAddress,
  sinceNanoseconds: number,
  isDone: (allocations: readonly AllocationStub[], progress: (line: string) => void) => Promise<boolean>,
): Promise<AllocationStub[]> {
  const shown = new Set<string>();
  const showFailures = failurePrinter(api, sinceNanoseconds);
  const showEvents = async (allocations: readonly AllocationStub[]): Promise<void> => {
    for (const line of eventLines(allocations, sinceNanoseconds)) {
      if (!shown.has(line.key)) say(line.text);
      shown.add(line.key);
    }
    await showFailures(allocations);
  };
  let lastProgress = "";
  const progress = (line: string): void => {
    if (line !== lastProgress) say(`${clock(Date.now() * 1e6)}  ${line}`);
    lastProgress = line;
  };
  const path = `${job.path}/allocations`;
  let last: AllocationStub[];
  try {
    for (let index = 0; ; ) {
      const reply = await api.watch<AllocationStub[]>(path, index, job.scope);
      index = reply.index;
      await showEvents(reply.value);
      if (await isDone(reply.value, progress)) break;
      // A long list costs the agent more, and it is busy starting tasks.
      await sleep(PAUSE_MS + reply.value.length);
    }
  } finally {
    // The events that explain the verdict may be newer than those shown.
    last = await api.get(path, job.scope);
    await showEvents(last);
  }
  return last;
}

/** Prints the stderr of each task's latest failure, unless all its lines were there the time before. */
function failurePrinter(api: ApiClient, since: number): (allocations: readonly AllocationStub[]) => Promise<void> {
  const shown = new Map<string, { time: number; lines: readonly string[] }>();
  return async (allocations) => {
    for (const { allocation, task, cause } of allFailures(allocations)) {
      const time = cause.Time;
      const key = JSON.stringify([allocation.TaskGroup, task]);
      const last = shown.get(key);
      if (time < since || (last && time <= last.time)) continue;
      const tail = await stderrTail(api, allocation, task);
      const lines = tail.split("\n").slice(1);
      if (!lines.every((line) => last?.lines.includes(line))) process.stderr.write(tail);
      shown.set(key, { time, lines });
    }
  };
}

function eventLines(allocations: readonly AllocationStub[], since: number): { key: string; text: string }[] {
  const brief =
    allocations.filter(isLive).length > FEW || allocations.filter((one) => one.ModifyTime >= since).length > 2 * FEW;
  return allocations
    .flatMap(({ ID, TaskStates }) =>
      Object.entries(TaskStates ?? {}).flatMap(([task, state]) =>
        (state.Events ?? []).map((event) => ({ ID, task, ...event })),
      ),
    )
    .filter(({ Time, Type }) => Time >= since && !(brief && ROUTINE_EVENTS.has(Type)))
    .sort((one, other) => one.Time - other.Time)
    .map(({ ID, task, Time, Type, DisplayMessage }) => {
      const text = `${clock(Time)}  ${shortId(ID)} ${task}: ${Type}: ${DisplayMessage}`;
      return { key: `${Time} ${text}`, text };
    });
}

/** What to say of the job, once there is no more to wait for. */
function judgeDeployment(
  job: JobAddress,
  deployment: WireDeployment,
  progress: (line: string) => void,
): string | undefined {
  const groups = Object.entries(deployment.TaskGroups).map(([name, group]) => {
    const unhealthy = group.UnhealthyAllocs > 0 ? `, ${group.UnhealthyAllocs} unhealthy` : "";
    const wanted = awaitsPromotion(group) ? `${group.DesiredCanaries} canaries` : group.DesiredTotal;
    return `${name} ${group.HealthyAllocs}/${wanted} healthy${unhealthy}`;
  });
  progress(
    `Deployment ${shortId(deployment.ID)}: ${groups.join("; ")}${deployment.Status === "paused" ? "; paused" : ""}`,
  );
  if (deployment.Status === "failed" || deployment.Status === "cancelled") {
    throw new CommandFailure(printable(`Job "${job.id}" is not healthy: ${deployment.StatusDescription}`));
  }
  if (deployment.Status === "successful") return "is healthy";
  const waiting = Object.values(deployment.TaskGroups).filter(awaitsPromotion);
  const isReady = waiting.every(({ HealthyAllocs, DesiredCanaries = 0 }) => HealthyAllocs >= DesiredCanaries);
  if (!isReady || waiting.every(({ AutoPromote }) => AutoPromote)) return undefined;
  return `has healthy canaries, which wait for "cgwarden deployment promote ${shortId(deployment.ID)}"`;
}

/** With no deployment there is no verdict on health, so running, or having completed, has to do. */
function judgeAllocations(
  job: JobAddress,
  allocations: readonly AllocationStub[],
  since: number,
  progress: (line: string) => void,
): boolean {
  const wanted = allocations.filter(
    (one) => one.DesiredStatus === "run" && !one.NextAllocation && (isLive(one) || one.ModifyTime >= since),
  );
  const count = (status: string): number => wanted.filter((one) => one.ClientStatus === status).length;
  refuseFailed(job, allocations, since);
  const counts = ["pending", "running", "complete"].filter(count).map((status) => `${count(status)} ${status}`);
  progress(`Allocations: ${counts.join(", ") || "none to start"}`);
  return count("pending") === 0 && !allocations.some((one) => one.DesiredStatus !== "run" && isLive(one));
}

function refuseFailed(job: JobAddress, allocations: readonly AllocationStub[], since: number): void {
  const hasFailed = ({ ClientStatus, TaskStates }: AllocationStub): boolean =>
    ClientStatus === "failed" || Object.values(TaskStates ?? {}).some(({ Failed }) => Failed);
  const failed = allocations.find((one) => one.CreateTime >= since && hasFailed(one));
  if (!failed) return;
  throw new CommandFailure(`Job "${printable(job.id)}" has failed. See: cgwarden alloc status ${shortId(failed.ID)}`);
}

function clock(nanoseconds: number): string {
  return localTime(nanoseconds).slice(11);
}
