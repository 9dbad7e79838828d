import type { ReschedulePolicy } from "@cgwarden/jobspec";
import type { Reschedule } from "../../../model/scheduler-records.ts";
import { toMilliseconds } from "../../../model/units.ts";

/** The wait before replacing an allocation that failed at `failedAtMs`, or `undefined` if the policy is spent. */
export function rescheduleDelay(
  policy: ReschedulePolicy | null,
  history: readonly Reschedule[],
  failedAtMs: number,
): number | undefined {
  if (!policy) return undefined;
  const recent = history.filter(({ atMs }) => failedAtMs - atMs < toMilliseconds(policy.Interval));
  if (!policy.Unlimited && recent.length >= policy.Attempts) return undefined;

  const baseMs = toMilliseconds(policy.Delay);
  const last = history.at(-1);
  if (!last || (policy.DelayFunction !== "exponential" && policy.DelayFunction !== "fibonacci")) return baseMs;
  const beforeMs = history.at(-2)?.delayMs ?? 0;
  // A delay below the one before it marks a series that started afresh.
  const stepMs = policy.DelayFunction === "exponential" ? last.delayMs : beforeMs > last.delayMs ? 0 : beforeMs;
  const delayMs = last.delayMs + stepMs;
  const maxMs = toMilliseconds(policy.MaxDelay);
  if (maxMs <= 0 || delayMs <= maxMs) return delayMs;
  return failedAtMs - last.atMs > maxMs ? baseMs : maxMs;
}

/** Keeps as much history as `rescheduleDelay` reads. */
export function extendHistory(
  policy: ReschedulePolicy | null,
  history: readonly Reschedule[],
  next: Reschedule,
): Reschedule[] {
  return [...history, next].slice(-Math.max(5, policy?.Attempts ?? 0));
}
