import type { Job } from "@cgwarden/jobspec";
import { type Periodic, parameterizedOf } from "@cgwarden/jobspec/internal";
import { scheduleOf } from "../../../model/batch.ts";
import { UserError } from "../../../model/errors.ts";
import { wallTime } from "../../../util/steady-clock.ts";
import { differs, type World } from "../apply/world.ts";
import type { Plan } from "../plan/plan.ts";
import type { JobHead } from "../state/tables.ts";
import { addChild, periodicChild } from "./children.ts";

/** A timer does not notice that the host slept or that its clock was set. */
const LONGEST_SLEEP_MS = 60_000;
/** A clock that is set back by more than this was wrong, so the launches that it saw are not held against the new time. */
const LARGEST_STEP_MS = 3 * 3_600_000;
/** After a start, a child that ended meanwhile may still seem to run for this long. */
const SETTLE_MS = 10_000;
const SETTLE_POLL_MS = 500;

let calendar: typeof import("../../../model/calendar.ts") | undefined;

/** A transaction cannot wait, so call this before one that may see any of `jobs`. */
export async function loadCalendarFor(jobs: readonly Job[]): Promise<void> {
  if (jobs.some(({ Periodic }) => Periodic)) calendar ??= await import("../../../model/calendar.ts");
}

/**
 * Launches the child that is due, and notes when the next is. Both are in one write, so a crash neither loses nor
 * doubles a launch. All the launches that were missed make one.
 */
export function evaluateParent(
  world: World,
  start: JobHead,
  evaluate: (world: World, child: JobHead, trigger: string) => unknown,
): Plan {
  const { tables, clock } = world;
  const { job } = tables.version(start);
  const schedule = scheduleOf(job);
  const nowMs = wallTime(clock.now());
  let { nextMs, lastMs } = start.launches ?? {};
  let isOwed = false;
  if (schedule && nextMs !== undefined && nextMs <= nowMs) {
    if (schedule.ProhibitOverlap && tables.families.hasUnfinishedChild(start)) {
      isOwed = nextMs < wallTime(world.startedAtMs) && clock.now() < world.startedAtMs + SETTLE_MS;
    } else {
      evaluate(world, addChild(world, start, periodicChild(world, job, nextMs)), "periodic-job");
      lastMs = nowMs;
    }
  }
  if (!isOwed) nextMs = schedule && following(schedule, nowMs, lastMs);
  const head = tables.head(start) ?? start;
  const fields: Partial<JobHead> = {
    Status: job.Stop ? "dead" : "running",
    progress: { live: 0, blocked: [], ...(job.Stop && { outcome: "stopped" }) },
    launches: { ...(nextMs !== undefined && { nextMs }), ...(lastMs !== undefined && { lastMs }) },
    finishedAtMs: job.Stop ? (head.finishedAtMs ?? clock.now()) : undefined,
  };
  if (differs(head, fields)) tables.put("jobs", { ...head, ...fields, ModifyIndex: tables.index });
  return { stops: [], updates: [], placements: [], later: [], groups: new Map(), awaited: [], deferred: false };
}

function following(schedule: Periodic, nowMs: number, lastMs: number = nowMs): number | undefined {
  if (!calendar) throw new Error("The calendar of periodic jobs has not been loaded");
  const atMs = calendar.nextLaunchMs(schedule, lastMs - nowMs > LARGEST_STEP_MS ? nowMs : Math.max(nowMs, lastMs));
  return atMs < Infinity ? atMs : undefined;
}

/** When to evaluate the job for its next launch, by the node's clock. */
export function launchWakeMs({ launches }: JobHead, nowMs: number): number {
  if (launches?.nextMs === undefined) return Infinity;
  const leftMs = launches.nextMs - wallTime(nowMs);
  return nowMs + (leftMs < -SETTLE_POLL_MS ? SETTLE_POLL_MS : Math.min(leftMs, LONGEST_SLEEP_MS));
}

/** As in Nomad, a job stays the kind that it was registered as. */
export function checkKind(previous: Job | undefined, job: Job): void {
  if (job.Dispatched !== (previous?.Dispatched ?? false))
    throw new UserError('the field "Dispatched" is read-only: only a dispatch of the parent job sets it');
  for (const [kind, has] of [
    ["periodic", ({ Periodic }: Job) => Periodic],
    ["parameterized", parameterizedOf],
  ] as const) {
    if (!previous || Boolean(has(previous)) === Boolean(has(job))) continue;
    const [from, to] = has(job) ? [`non-${kind}`, kind] : [kind, `non-${kind}`];
    throw new UserError(`cannot update ${from} job to being ${to}; purge it first`);
  }
}
