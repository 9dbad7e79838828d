import type { JobType, UpdateStrategy } from "@cgwarden/jobspec";
import { formatDuration, toMilliseconds } from "../../model/units.ts";
import { runsToCompletion } from "../task/restart-policy.ts";
import { isDead, type Member, phaseOf } from "./lifecycle.ts";

export type HealthVerdict =
  | { readonly healthy: true }
  | { readonly healthy: false; readonly reason: string }
  | { readonly healthy: undefined; readonly lookAgainAtMs: number };

/** What keeps the checks from passing, or since when they all have. */
export type ChecksState = { readonly problem: string } | { readonly passingSinceMs: number };

/** Healthy means that every task has been up and every check passed, unbroken, for `min_healthy_time` since `sinceMs`. */
export function judgeHealth(
  type: JobType,
  members: readonly Member[],
  update: Pick<UpdateStrategy, "MinHealthyTime" | "HealthyDeadline">,
  sinceMs: number,
  nowMs: number,
  checks: ChecksState = { passingSinceMs: sinceMs },
): HealthVerdict {
  const watched = members.filter((member) => phaseOf(member) !== "poststop");
  if (watched.some(({ record }) => record.state.Failed))
    return { healthy: false, reason: "Unhealthy because of failed task" };
  const minimumMs = toMilliseconds(update.MinHealthyTime);
  const upSince = watched.map((member) => {
    const { State, startedAtMs = nowMs } = member.record.state;
    if (runsToCompletion(type, member.task) && isDead(member)) return sinceMs;
    return State === "running" ? startedAtMs : Number.POSITIVE_INFINITY;
  });
  const tasksReadyAtMs = Math.max(sinceMs, ...upSince) + minimumMs;
  const healthyAtMs = Math.max(tasksReadyAtMs, ("problem" in checks ? Infinity : checks.passingSinceMs) + minimumMs);
  const deadlineMs = sinceMs + toMilliseconds(update.HealthyDeadline);
  if (nowMs >= healthyAtMs) return { healthy: true };
  if (nowMs < deadlineMs) return { healthy: undefined, lookAgainAtMs: Math.min(healthyAtMs, deadlineMs) };
  const deadline = formatDuration(deadlineMs - sinceMs);
  const inTime = `for min_healthy_time of ${formatDuration(minimumMs)} by healthy_deadline of ${deadline}`;
  if (nowMs < tasksReadyAtMs) return { healthy: false, reason: `Task not running ${inTime}` };
  return { healthy: false, reason: `Checks not passing ${inTime}${"problem" in checks ? `: ${checks.problem}` : ""}` };
}
