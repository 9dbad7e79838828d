import type { JobType, RestartPolicy, Task } from "@cgwarden/jobspec";
import { formatDuration, toMilliseconds } from "../../model/units.ts";

/** The restarts counted in the policy's present interval. */
export interface RestartWindow {
  readonly sinceMs: number;
  readonly count: number;
}

export type RestartDecision =
  | { readonly restart: true; readonly reason: string; readonly delayMs: number; readonly window: RestartWindow }
  | { readonly restart: false; readonly reason: string };

const JITTER = 0.25;

/** Whether an exit with 0 is the end of the task, rather than something to restart it for. */
export function runsToCompletion(type: JobType, task: Pick<Task, "Lifecycle">): boolean {
  if (task.Lifecycle) return task.Lifecycle.Hook === "poststop" || !task.Lifecycle.Sidecar;
  return type === "batch" || type === "sysbatch";
}

/** What follows a failure at `nowMs`. `random` is from 0 up to 1. */
export function decideRestart(
  policy: RestartPolicy,
  previous: RestartWindow,
  nowMs: number,
  random: number,
): RestartDecision {
  if (policy.Attempts === 0) return { restart: false, reason: "Policy allows no restarts" };
  const intervalMs = toMilliseconds(policy.Interval);
  const expired = nowMs >= previous.sinceMs + intervalMs;
  const window = expired ? { sinceMs: nowMs, count: 1 } : { sinceMs: previous.sinceMs, count: previous.count + 1 };
  if (window.count <= policy.Attempts) {
    const delayMs = toMilliseconds(policy.Delay) * (1 + JITTER * random);
    return { restart: true, reason: "Restart within policy", delayMs, window };
  }
  if (policy.Mode === "delay") {
    const delayMs = window.sinceMs + intervalMs - nowMs;
    return { restart: true, reason: "Exceeded allowed attempts, applying a delay", delayMs, window };
  }
  const limit = `${policy.Attempts} in interval ${formatDuration(intervalMs)}`;
  return { restart: false, reason: `Exceeded allowed attempts ${limit} and mode is "fail"` };
}
