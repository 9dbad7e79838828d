import type { Job } from "@cgwarden/jobspec";
import { cronsOf, type Periodic, parameterizedOf, periodicOf } from "@cgwarden/jobspec/internal";
import { UserError } from "./errors.ts";

/** As in Nomad. */
export const PAYLOAD_LIMIT_BYTES: number = 16 * 1024;

/** A job with the fields that only a dispatch sets. */
export interface DispatchedJob extends Job {
  /** Base64. */
  readonly Payload?: string | null;
  /** In place of `Payload`, from Nomad's servers: base64 of Snappy. */
  readonly CompressedPayload?: string;
  readonly DispatchIdempotencyToken?: string | null;
}

export interface ChildCounts {
  readonly Pending: number;
  readonly Running: number;
  readonly Dead: number;
}

/** A periodic or parameterized job runs nothing itself: its children do. */
export function isParent(job: Job): boolean {
  return Boolean(job.Periodic || parameterizedOf(job));
}

/** The schedule that is in force. That of a parameterized job is for its children. */
export function scheduleOf(job: Job): Periodic | undefined {
  const periodic = periodicOf(job);
  return periodic?.Enabled && !job.Stop && !parameterizedOf(job) ? periodic : undefined;
}

export async function nextLaunchOf(job: Job, nowMs: number = Date.now()): Promise<Date | undefined> {
  const schedule = scheduleOf(job);
  const atMs = schedule ? (await import("./calendar.ts")).nextLaunchMs(schedule, nowMs) : Infinity;
  return atMs < Infinity ? new Date(atMs) : undefined;
}

/** What is wrong with a job's crons or its time zone. */
export async function scheduleProblems(job: Job, nowMs: number = Date.now()): Promise<string[]> {
  const periodic = periodicOf(job);
  if (!periodic?.Enabled) return [];
  const { nextLaunchMs } = await import("./calendar.ts");
  const problems = cronsOf(periodic).flatMap((Spec) => {
    try {
      if (nextLaunchMs({ ...periodic, Spec }, nowMs) < Infinity) return [];
      const remedy = "Check its day, month and year, or set enabled = false.";
      return `The cron ${JSON.stringify(Spec)} never fires: no time from now on matches it. ${remedy}`;
    } catch (error) {
      if (error instanceof UserError) return error.message;
      throw error;
    }
  });
  return [...new Set(problems)];
}
